"""What this process may use of the machine, and ordered work on its threads."""

import math
import os
import re
import sys
from pathlib import Path

from fastvec.core.arguments import whole_number

CGROUP = Path("/sys/fs/cgroup")
ASSUMED_MEMORY = 8 << 30
SMALLEST_BUDGET = 10_000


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


def usable_memory() -> int:
    """Bytes: the machine's memory, or a container's or the process's limit if that is lower."""
    if sys.platform == "win32":
        return ASSUMED_MEMORY
    import resource

    limits = [
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
        resource.getrlimit(resource.RLIMIT_AS)[0],
    ]
    limits += _container_limits("memory.max", "memory/memory.limit_in_bytes")
    return min(limit for limit in limits if limit > 0)


def memory_budget(memory: int | str | None) -> int:
    """The bytes that a `memory` argument allows: a number of bytes, a text such as "2GB", or None."""
    if memory is None:
        return usable_memory() // 4
    size = re.fullmatch(r"(\d+\.?\d*) ?(?:([kmgt])(i?))?b?", str(memory).strip().lower())
    budget = float(size[1]) * (1024 if size[3] else 1000) ** " kmgt".index(size[2] or " ") if size else 0
    if budget < SMALLEST_BUDGET:
        raise ValueError(f'memory must be a size of at least 10KB, such as "2GB", not {memory!r}')
    return int(budget)


def worker_count(workers: int | None) -> int:
    """The number of threads that a `workers` argument asks for."""
    if workers is None or workers == -1:
        return usable_cores()
    return whole_number("workers", workers, least=1, hint="; -1 means all usable cores")
