"""Ending in good order on Ctrl-C, and on the SIGTERM that schedulers send.

Only the main thread hears signals, so on any other these have no effect.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Terminated(BaseException):
    """Is to SIGTERM what `KeyboardInterrupt` is to Ctrl-C."""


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
    received = False

    def unwind(number: int, frame: FrameType | None) -> None:
        nonlocal received
        if not received:  # Launchers pass the signal on, so it may come twice.
            received = True
            raise Terminated

    try:
        signal.signal(signal.SIGTERM, unwind)
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received:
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
