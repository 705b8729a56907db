"""What this process may use of the machine, and ordered work on its threads."""

import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from fastvec.checks import whole_number

Item = TypeVar("Item")
Result = TypeVar("Result")

CGROUP = Path("/sys/fs/cgroup")


def _container_limits(*names: str) -> list[int]:
    """The positive numbers in some cgroup files; a missing file or "max" means no limit."""
    paths = [CGROUP / name for name in names]
    fields = [field for path in paths if os.access(path, os.R_OK) for field in path.read_text().split()]
    return [int(field) for field in fields if field.isdigit()]


def usable_cores() -> int:
    """The cores left by the affinity mask and by a container's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _container_limits("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period]:
            return min(cores, math.ceil(quota / period))
    return cores


def worker_count(workers: int | None) -> int:
    """The number of threads that a `workers` argument asks for."""
    if workers is None or workers == -1:
        return usable_cores()
    return whole_number("workers", workers, least=1, hint="; -1 means all usable cores")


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
