"""Work on threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from fastvec.core.limits import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """`map` on threads, reading only a few items ahead. Items are taken on the caller's thread."""
    items = iter(items)
    head = list(islice(items, 2))
    if workers == 1 or len(head) < 2:
        yield from map(function, chain(head, items))
        return
    pool = ThreadPoolExecutor(workers, thread_name_prefix="fastvec")
    pending: deque[Future[Result]] = deque()
    try:
        for item in chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _standing_helpers(process: int) -> tuple[ThreadPoolExecutor, int]:
    """By process, since threads do not survive a fork."""
    cores = usable_cores()
    return ThreadPoolExecutor(cores, thread_name_prefix="fastvec-standing"), cores - 1


def share_out(function: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Call `function` on each item, here and on threads that stay: for work too short to start any for."""
    pool, most = _standing_helpers(os.getpid())
    remaining = iter(items)

    def work() -> None:
        for item in remaining:
            function(item)

    helpers = [pool.submit(work) for _ in range(min(most, len(items) - 1))]
    try:
        work()
    finally:
        deque(remaining, maxlen=0)
        for helper in helpers:
            if not helper.cancel():
                helper.result()
