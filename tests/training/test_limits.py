import os
import subprocess
import sys

import pytest

from fastvec.core import cgroups, limits
from fastvec.core.cgroups import Limit
from fastvec.core.limits import Allowance, memory_budget

MB = 1_000_000


@pytest.fixture
def machine(monkeypatch, tmp_path, write):
    """A machine of 64 cores whose control groups are given as files."""

    def machine(membership, mounts, files):
        write(membership, "self/cgroup")
        lines = [
            f"30 20 0:9 {root} {tmp_path / folder} rw shared:4 - {kind}\n" for root, folder, kind in mounts
        ]
        write("22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + "".join(lines), "self/mountinfo")
        for name, text in files.items():
            write(f"{text}\n", name)

    monkeypatch.setattr(cgroups, "PROCESS", tmp_path / "self")
    monkeypatch.setattr(limits, "_affinity", lambda: frozenset(range(64)))
    monkeypatch.setattr(limits, "_group_limits", limits._group_limits.__wrapped__)
    return machine


def test_limits_of_enclosing_groups_hold_in_version_2(machine):
    files = {
        "cg/slurm/cpu.max": "3200000 100000",
        "cg/slurm/job/cpu.max": "250000 100000",
        "cg/slurm/job/memory.max": 300 * MB,
        "cg/slurm/job/step/cpu.max": "max 100000",
        "cg/slurm/job/step/memory.max": "max",
        "cg/slurm/other/memory.max": MB,
    }
    machine("0::/slurm/job/step\n", [("/", "cg", "cgroup2 cgroup2 rw")], files)
    assert (limits.usable_cores(), limits.usable_memory()) == (3, 300 * MB)


def test_limits_hold_in_version_1_where_a_container_sees_part_of_the_tree(machine):
    files = {
        "cpu/cpu.cfs_quota_us": 400000,
        "cpu/cpu.cfs_period_us": 100000,
        "cpu/app/cpu.cfs_quota_us": -1,
        "cpu/app/cpu.cfs_period_us": 100000,
        "memory/memory.limit_in_bytes": 2**63 - 4096,
        "memory/app/memory.limit_in_bytes": 200 * MB,
    }
    mounts = [
        ("/docker/a", "cpu", "cgroup cgroup rw,cpu,cpuacct"),
        ("/docker/a", "memory", "cgroup cgroup rw,memory"),
    ]
    machine("4:memory:/docker/a/app\n2:cpu,cpuacct:/docker/a/app\n0::/\n", mounts, files)
    assert (limits.usable_cores(), limits.usable_memory()) == (4, 200 * MB)


def test_without_control_groups_the_machine_is_the_limit(machine):
    assert limits.usable_cores() == 64
    assert limits.available_memory() == limits.usable_memory() > 300 * MB


def test_processes_divide_what_they_have_in_common():
    def process(cores, group):
        return Allowance(frozenset(cores), [Limit((0, group), 12)], [Limit((0, group), 300 * MB)])

    one_container = [process(range(64), 1)] * 3
    assert (one_container[0].cores(one_container), one_container[0].memory(one_container)) == (4, 100 * MB)
    own_groups = [process(range(6), 1), process(range(6), 2), process(range(6), 3), process(range(8, 16), 4)]
    assert [each.cores(own_groups) for each in own_groups] == [2, 2, 2, 8]
    assert own_groups[0].memory(own_groups) == 300 * MB
    crowded = [process([0], group) for group in range(5)]
    assert crowded[0].cores(crowded) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what a process holds")
@pytest.mark.parametrize("kind", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_available_memory_is_what_can_be_allocated(kind):
    script = f"""
import resource, numpy as np
from fastvec.core.limits import available_memory, usable_memory
resource.setrlimit(resource.{kind}, (2**31, 2**31))
held = np.empty(2**28, np.uint8)
left = available_memory()
assert left < usable_memory() - 2**28 <= 2**31
np.empty(left - 2**24, np.uint8)
try: np.empty(left + 2**24, np.uint8)
except MemoryError: print("refused")
"""
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # Each of its threads reserves memory.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert done.stdout == "refused\n", done.stderr


def test_memory_sizes():
    sizes = {"2GB": 2e9, "1.5 MiB": 1.5 * 2**20, "300m": 3e8, 50_000: 5e4}
    assert {size: memory_budget(size) for size in sizes} == sizes
    assert memory_budget(None, usable=400 * MB) == 100 * MB
    for wrong in 4.0, "plenty", "-2GB":
        with pytest.raises(ValueError, match="2GB"):
            memory_budget(wrong)
