"""Changes that happen whole or not at all, and the locks that keep threads from seeing half of one.

A change is first prepared out of sight, which may fail or be interrupted at no cost, and then committed.
Three rules make that safe on threads:

- A writer holds its object's `Turns` from the first thing that it reads until it has committed.
- A reader that needs several attributes to agree reads them while holding `NO_COMMITS`, briefly.
- Nobody waits for a turn while holding `NO_COMMITS`.
"""

import operator
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable
from itertools import starmap

#: While a thread holds this, no other commits a transaction.
NO_COMMITS = threading.RLock()


class Transaction:
    """Steps that are noted one by one, and then all taken at once."""

    def __init__(self) -> None:
        self._steps: list[tuple[object, ...]] = []

    def set(self, target: object, **attributes: object) -> None:
        """Note that these attributes of `target` are to get these values."""
        for name, value in attributes.items():
            self._steps.append((setattr, target, name, value))

    def call(self, method: Callable[..., object], *arguments: object) -> None:
        """Note a call of a built-in method that cannot fail, such as a list's `extend`."""
        self._steps.append((method, *arguments))

    def commit(self) -> None:
        """Take all the steps."""
        # Python handles Ctrl-C only between bytecodes, and this loop runs none.
        with NO_COMMITS:
            deque(starmap(operator.call, self._steps), maxlen=0)


class Turns:
    """Holds the `lock` with which the writers of one object take turns."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        _all_turns.add(self)


_all_turns: weakref.WeakSet[Turns] = weakref.WeakSet()


def _free_locks_in_child() -> None:
    # The threads that held locks do not exist after a fork, and what they were preparing is unseen.
    for turns in _all_turns:
        turns.lock = threading.RLock()
    NO_COMMITS.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=NO_COMMITS.acquire, after_in_parent=NO_COMMITS.release, after_in_child=_free_locks_in_child
    )
