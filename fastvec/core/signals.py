"""Ending in good order on Ctrl-C, and on the SIGTERM that schedulers send.

Only the main thread hears signals, so on any other these have no effect.
"""

import _thread
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)
REPEAT_SECONDS = 0.5


class Terminated(BaseException):
    """Is to SIGTERM what `KeyboardInterrupt` is to Ctrl-C."""


class _Termination:
    """Keeps one `Terminated` under way from the first SIGTERM on.

    Python drops an exception that is raised within a finalizer, so the signal is repeated until the end.
    """

    def __init__(self) -> None:
        self.has_begun = False
        self._under_way: weakref.WeakSet[Terminated] = weakref.WeakSet()

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        """Raise `Terminated`, unless that would disturb the cleaning up after an earlier one."""
        if not self.has_begun:
            self.has_begun = True
            with suppress(RuntimeError):  # The system allows no more threads.
                threading.Thread(target=_repeat_sigterm, daemon=True).start()
        if not self._under_way:
            raise self._new_exception()

    def _new_exception(self) -> Terminated:
        exception = Terminated()
        self._under_way.add(exception)
        return exception


def _repeat_sigterm() -> None:
    while True:
        time.sleep(REPEAT_SECONDS)
        _thread.interrupt_main(signal.SIGTERM)


def _hears_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM run the `finally` blocks within this, and only then end the process.

    A program that has a handler of its own keeps it.
    """
    if not _hears_signals() or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    termination = _Termination()
    try:
        signal.signal(signal.SIGTERM, termination.on_signal)
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if termination.has_begun:
            signal.raise_signal(signal.SIGTERM)


@contextmanager
def deferring_signals(on_signal: Callable[[], None] | None = None) -> Iterator[None]:
    """Hold Ctrl-C and SIGTERM back until the block ends, and call `on_signal` so that it can end soon.

    Someone who presses Ctrl-C again does not want to wait, so that is delivered at once.
    """
    numbers = ENDING_SIGNALS if _hears_signals() else ()
    handlers = {number: signal.getsignal(number) for number in numbers}
    # None stands for a handler from outside Python, which could not be put back.
    handlers = {
        number: handler for number, handler in handlers.items() if handler not in (None, signal.SIG_IGN)
    }
    held: list[int] = []

    def hold(number: int, frame: FrameType | None) -> None:
        if number not in held:
            held.append(number)
        elif number == signal.SIGINT:
            held.remove(number)
            raise KeyboardInterrupt
        if on_signal is not None:
            on_signal()

    try:
        for number in handlers:
            signal.signal(number, hold)
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for held_number in held:
            signal.raise_signal(held_number)
