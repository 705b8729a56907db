"""Tells people how training is going: a bar where one is watching, and the log."""

import logging
import sys
import time
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("fastvec.training")

# Runs shorter than this show no bar.
BAR_DELAY_SECONDS = 0.5
LOG_EVERY_SECONDS = 10.0
BAR_FORMAT = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"


def someone_is_watching() -> bool:
    """Whether this runs in a notebook, or with its messages going to a terminal."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def _new_bar(delay: float) -> "tqdm[NoReturn]":
    from tqdm import tqdm

    return tqdm(total=1.0, bar_format=BAR_FORMAT, delay=delay, smoothing=0)


class Progress:
    """Shows how far a run has come, how fast it goes and what its loss is.

    Parameters
    ----------
    epochs
        The length of the run.
    unit
        What the speed is counted in.
    bar
        Whether to show a bar; None shows one on terminals and in notebooks.
    rank
        Only rank 0 shows anything.
    resumed
        Whether part of the run was done earlier, and must not count towards the speed.
    """

    def __init__(self, epochs: int, unit: str, bar: bool | None, rank: int, resumed: bool) -> None:
        self._epochs = epochs
        self._unit = unit
        self._silent = rank > 0
        self._started = time.perf_counter()
        self._last_logged = self._started
        self._awaits_starting_point = resumed
        self._done_before = 0.0
        self._read_before = 0
        self._bar: tqdm[NoReturn] | None = None
        if self._silent:
            return
        if bar:
            self._bar = _new_bar(delay=0)
        elif bar is None and someone_is_watching():
            self._bar = _new_bar(BAR_DELAY_SECONDS)

    def update(self, epoch: int, fraction: float, read: int, loss: float, epoch_ended: bool = False) -> None:
        """Report that `fraction` of this epoch is done, and that `read` units were read since the start."""
        if self._silent:
            return
        done = (epoch + fraction) / self._epochs
        if self._awaits_starting_point:
            self._awaits_starting_point = False
            self._done_before = done
            self._read_before = read

        now = time.perf_counter()
        log_is_due = epoch_ended or now - self._last_logged > LOG_EVERY_SECONDS
        logs = log_is_due and logger.isEnabledFor(logging.INFO)
        if self._bar is None and not logs:
            return
        elapsed = max(now - self._started, 1e-9)
        speed = (read - self._read_before) / elapsed
        text = f"epoch {epoch + 1}/{self._epochs}, {speed:,.0f} {self._unit}/s, loss {loss:.4f}"
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)
            self._bar.update(done - self._bar.n)
        if logs:
            self._last_logged = now
            seconds_left = elapsed * (1 - done) / max(done - self._done_before, 1e-9)
            logger.info("%.0f%%: %s, %.0f s left", 100 * done, text, seconds_left)

    def close(self) -> None:
        """Finish the bar's line."""
        if self._bar is not None:
            self._bar.close()
