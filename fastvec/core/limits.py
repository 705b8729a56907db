"""The cores and the memory that this process may use: those of its job, not those of the host."""

import math
import mmap
import os
import re
import sys
import time
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from fastvec.core import cgroups
from fastvec.core.arguments import whole_number
from fastvec.core.cgroups import Limit

# Where the system does not tell.
ASSUMED_MEMORY = 8 << 30
SMALLEST_BUDGET = 10_000
# Reading the control groups takes longer than a small call, so their limits are kept for this long.
REREAD_SECONDS = 5
SIZE = re.compile(r"(?P<number>\d+\.?\d*) ?(?:(?P<prefix>[kmgt])(?P<binary>i)?)?b?")
POWERS = {None: 0, "k": 1, "m": 2, "g": 3, "t": 4}


class Allowance(NamedTuple):
    """What the system allows one process, some of which it may have to share with others."""

    #: The cores that it may run on.
    affinity: frozenset[int]
    core_limits: list[Limit]
    memory_limits: list[Limit]

    def cores(self, processes: Sequence[Allowance]) -> int:
        """Its even share of cores among `processes` of one machine, which include itself."""
        share = math.fsum(1 / sum(core in other.affinity for other in processes) for core in self.affinity)
        cores = math.floor(round(share, 6))
        for limit in self.core_limits:
            sharers = sum(limit in other.core_limits for other in processes)
            cores = min(cores, math.ceil(limit.amount) // sharers)
        return max(cores, 1)

    def memory(self, processes: Sequence[Allowance]) -> int:
        """Its even share of bytes among `processes` of one machine, which include itself."""
        memory = _physical_memory() // len(processes)
        for limit in self.memory_limits:
            sharers = sum(limit in other.memory_limits for other in processes)
            memory = min(memory, int(limit.amount) // sharers)
        return memory


class _Memory(NamedTuple):
    """Bytes, in the three measures that can be limited."""

    resident: float
    address_space: float
    data: float


@lru_cache(maxsize=1)
def _group_limits(period: float) -> tuple[list[Limit], list[Limit]]:
    return cgroups.core_limits(), cgroups.memory_limits()


def _affinity() -> frozenset[int]:
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    return frozenset(range(os.cpu_count() or 1))


def allowance() -> Allowance:
    """What the system allows this process."""
    core_limits, memory_limits = _group_limits(time.monotonic() // REREAD_SECONDS)
    return Allowance(_affinity(), core_limits, memory_limits)


def usable_cores() -> int:
    """The cores that the affinity mask and the quotas of all enclosing control groups leave."""
    allowed = allowance()
    quotas = [math.ceil(limit.amount) for limit in allowed.core_limits]
    return min([len(allowed.affinity), *quotas])


def _physical_memory() -> int:
    if sys.platform == "win32":
        return ASSUMED_MEMORY
    return os.sysconf("SC_PHYS_PAGES") * mmap.PAGESIZE


def _memory_limits(resident: int | None) -> _Memory:
    if resident is None:
        allowed = allowance()
        resident = allowed.memory([allowed])
    if sys.platform == "win32":
        return _Memory(resident, math.inf, math.inf)
    import resource

    def soft_limit(kind: int) -> float:
        limit, _ = resource.getrlimit(kind)
        return math.inf if limit == resource.RLIM_INFINITY else limit

    return _Memory(resident, soft_limit(resource.RLIMIT_AS), soft_limit(resource.RLIMIT_DATA))


def _memory_held() -> _Memory:
    """Pages of mapped files do not count as resident, since the system can drop them."""
    try:
        pages = (cgroups.PROCESS / "statm").read_bytes().split()
    except OSError:  # Only Linux tells.
        return _Memory(0, 0, 0)
    address_space, resident, of_files, _, _, data, _ = (int(count) * mmap.PAGESIZE for count in pages)
    return _Memory(resident - of_files, address_space, data)


def usable_memory(share: int | None = None) -> int:
    """Bytes: the least of the machine's memory, the limits of its control groups and those of `ulimit`.

    A process that shares the first two with others gives its `share` of them.
    """
    return int(min(_memory_limits(share)))


def available_memory(share: int | None = None) -> int:
    """The bytes that the limits of `usable_memory` leave, after what the process holds already."""
    left = [limit - held for limit, held in zip(_memory_limits(share), _memory_held(), strict=True)]
    return max(int(min(left)), 0)


def memory_budget(memory: int | str | None, usable: int | None = None) -> int:
    """The bytes that a `memory` argument allows: a number of bytes, or a text such as "2GB".

    None stands for a quarter of `usable`, which by default is all that this process may use.
    """
    if memory is None:
        return (usable or usable_memory()) // 4
    budget = 0.0
    if size := SIZE.fullmatch(str(memory).strip().lower()):
        base = 1024 if size["binary"] else 1000
        budget = float(size["number"]) * base ** POWERS[size["prefix"]]
    if budget < SMALLEST_BUDGET:
        raise ValueError(f'memory must be a size of at least 10KB, such as "2GB", not {memory!r}')
    return int(budget)


def worker_count(workers: int | None) -> int:
    """The number of threads that a `workers` argument asks for. None and -1 mean all usable cores."""
    if workers is None or workers == -1:
        return usable_cores()
    return whole_number("workers", workers, least=1, hint="; -1 means all usable cores")
