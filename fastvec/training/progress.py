"""Tells people how training is going: a bar where one is watching, and the log."""

import logging
import sys
import time
from typing import Any

logger = logging.getLogger("fastvec.training")

# Runs shorter than this show no bar.
BAR_DELAY_SECONDS = 0.5
LOG_EVERY_SECONDS = 10.0


def someone_is_watching() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Progress:
    """`bar` is True, False, or None for a bar on terminals and in notebooks only."""

    def __init__(self, epochs: int, unit: str, bar: bool | None, rank: int, resumed: bool) -> None:
        self._epochs, self._unit, self._silent = epochs, unit, rank > 0
        self._started = self._logged = time.perf_counter()
        self._resumed = resumed
        self._first: tuple[float, int] | None = None
        self._bar: Any = None
        if not rank and (bar or (bar is None and someone_is_watching())):
            from tqdm import tqdm

            layout = "{percentage:3.0f}%|{bar}| {desc}, {remaining} left"
            self._bar = tqdm(total=1.0, bar_format=layout, delay=0 if bar else BAR_DELAY_SECONDS, smoothing=0)

    def update(self, epoch: int, fraction: float, read: int, loss: float, *, ended: bool = False) -> None:
        """`fraction` is of this epoch, and `read` counts units since the start."""
        now = time.perf_counter()
        log = (ended or now - self._logged > LOG_EVERY_SECONDS) and logger.isEnabledFor(logging.INFO)
        done = (epoch + fraction) / self._epochs
        if self._first is None:  # A resumed run has not done all that in this time.
            self._first = (done, read) if self._resumed else (0, 0)
        if self._silent or (self._bar is None and not log):
            return
        elapsed, progress, read = max(now - self._started, 1e-9), done - self._first[0], read - self._first[1]
        text = f"epoch {epoch + 1}/{self._epochs}, {read / elapsed:,.0f} {self._unit}/s, loss {loss:.4f}"
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)
            self._bar.update(done - self._bar.n)
        if log:
            self._logged = now
            logger.info(
                "%.0f%%: %s, %.0f s left", 100 * done, text, elapsed * (1 - done) / max(progress, 1e-9)
            )

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
