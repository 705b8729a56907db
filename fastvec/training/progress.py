"""Tells people how training is going: a bar where one is watching, and the log."""

import logging
import time
from typing import TYPE_CHECKING, NoReturn

from fastvec.core.display import BAR_DELAY_SECONDS, duration_listener, new_bar, someone_is_watching

if TYPE_CHECKING:
    from tqdm import tqdm

logger = logging.getLogger("fastvec.training")

# The speed of this much training is steady enough to tell how long all will take.
ESTIMATE_AFTER_SECONDS = 1.0
LOG_EVERY_SECONDS = 10.0
LOGGED_EPOCHS = 10
BAR_FORMAT = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"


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
        self._duration_listener = duration_listener.get()
        if self._silent:
            return
        if bar:
            self._bar = new_bar(BAR_FORMAT, total=1.0, delay=0, stays=True)
        elif bar is None and someone_is_watching():
            self._bar = new_bar(BAR_FORMAT, total=1.0, delay=BAR_DELAY_SECONDS, stays=True)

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
        elapsed = max(now - self._started, 1e-9)
        seconds_left = elapsed * (1 - done) / max(done - self._done_before, 1e-9)
        is_steady = elapsed > ESTIMATE_AFTER_SECONDS and done > self._done_before
        if self._duration_listener is not None and self._bar is None and is_steady:  # A bar says it anyway.
            self._duration_listener(elapsed + seconds_left)
            self._duration_listener = None

        # Many short epochs would flood the log.
        is_milestone = epoch_ended and (epoch < LOGGED_EPOCHS or epoch == self._epochs - 1)
        log_is_due = is_milestone or now - self._last_logged > LOG_EVERY_SECONDS
        logs = log_is_due and logger.isEnabledFor(logging.INFO)
        if self._bar is None and not logs:
            return
        speed = (read - self._read_before) / elapsed
        text = f"epoch {epoch + 1}/{self._epochs}, {speed:,.0f} {self._unit}/s, loss {loss:.4f}"
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)
            self._bar.update(done - self._bar.n)
        if logs:
            self._last_logged = now
            logger.info("%.0f%%: %s, %.0f s left", 100 * done, text, seconds_left)

    def close(self) -> None:
        """Finish the bar's line."""
        if self._bar is not None:
            self._bar.close()
