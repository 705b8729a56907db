"""Linux's control groups, through which containers, SLURM and systemd limit cores and memory.

Groups are nested, and the limit of every group above a process holds for it too. Both versions of
the interface are read, since a machine may have either or both.
"""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

PROCESS = Path("/proc/self")


class Limit(NamedTuple):
    """What all processes in one group may use together."""

    #: The device and inode of the group's folder, which are the same from within any container.
    group: tuple[int, int]
    amount: float


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def _own_groups() -> dict[str, PurePosixPath]:
    """The process's group for each controller of version 1, and under "" its group of version 2."""
    groups = {}
    for line in _text(PROCESS / "cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        for controller in controllers.split(","):
            groups[controller] = PurePosixPath(group)
    return groups


def _folders(controller: str) -> Iterator[Path]:
    """The folders of the process's own groups, and of all visible groups above those."""
    groups = _own_groups()
    for line in _text(PROCESS / "mountinfo").splitlines():
        mount, _, filesystem = line.partition(" - ")
        if filesystem.startswith("cgroup2 "):
            group = groups.get("")
        elif filesystem.startswith("cgroup ") and controller in filesystem.split()[-1].split(","):
            group = groups.get(controller)
        else:
            continue
        # A container often sees only its own part of the tree, which starts at `root`.
        root, mount_point = mount.split()[3:5]
        if group is not None and group.is_relative_to(root):
            within = group.relative_to(root)
            yield from (Path(mount_point, folder) for folder in (within, *within.parents))
        else:
            yield Path(mount_point)


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in some files. A missing file, "max" and -1 all mean no limit, and give none."""
    fields = [field for name in names for field in _text(folder / name).split()]
    return [int(field) for field in fields if field.isdigit()]


def _limit(folder: Path, amount: float) -> Limit:
    status = folder.stat()
    return Limit((status.st_dev, status.st_ino), amount)


def core_limits() -> list[Limit]:
    """The quotas of processor time that hold for this process, in cores."""
    limits = []
    for folder in _folders("cpu"):
        match _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(_limit(folder, quota / period))
    return limits


def memory_limits() -> list[Limit]:
    """The limits on memory that hold for this process, in bytes."""
    return [
        _limit(folder, amount)
        for folder in _folders("memory")
        for amount in _numbers(folder, "memory.max", "memory.limit_in_bytes")
    ]
