"""Whether and how progress is shown. A caller's choice holds for everything that it calls."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn

from fastvec.core.messages import printable

if TYPE_CHECKING:
    from tqdm import tqdm

# Work that is shorter than this shows no bar unasked.
BAR_DELAY_SECONDS = 0.5

_shows_bars: ContextVar[bool | None] = ContextVar("shows_bars", default=None)
#: Is told once in each run how many seconds that will take.
duration_listener: ContextVar[Callable[[float], None] | None] = ContextVar("duration_listener", default=None)


def note(message: str) -> None:
    """Tell the user something that is not part of the result."""
    print(printable(message), file=sys.stderr)


def someone_is_watching() -> bool:
    """Whether this runs in a notebook, or with its messages going to a terminal."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def showing_bars(choice: bool | None) -> Iterator[None]:
    """Show or hide the bars of the work within this. None leaves things as they are."""
    with _shows_bars.set(_shows_bars.get() if choice is None else choice):
        yield


def new_bar(layout: str, total: float | None, delay: float, stays: bool) -> "tqdm[NoReturn]":
    """Make a bar that appears after `delay` seconds, and that `stays` on the screen once it is closed."""
    from tqdm import tqdm  # Late, because it takes longer to import than small work takes to do.

    return tqdm(total=total, bar_format=layout, delay=delay, leave=stays, smoothing=0)


class ReadingBar:
    """Counts the words that have been read, once reading has taken a moment. Close it at the end."""

    def __init__(self) -> None:
        self._started = time.perf_counter()
        self._words = 0
        self._bar: tqdm[NoReturn] | None = None

    def add(self, words: int) -> None:
        """Count some more words."""
        self._words += words
        seconds = time.perf_counter() - self._started
        if seconds < BAR_DELAY_SECONDS:
            return
        choice = _shows_bars.get()
        if self._bar is None and (someone_is_watching() if choice is None else choice):
            self._bar = new_bar("{desc}", total=None, delay=0, stays=False)
        if self._bar is not None:
            text = f"reading: {self._words:,} words, {self._words / seconds:,.0f} words/s"
            self._bar.set_description_str(text, refresh=self._bar.n == 0)
            self._bar.update(words)

    def close(self) -> None:
        """Clear its line."""
        if self._bar is not None:
            self._bar.close()
