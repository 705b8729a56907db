"""What the program that started the ranks says about them, and what it did to them."""

import os
import re
import sys
from pathlib import Path

# An MPI launcher may run within a larger SLURM job, so the innermost comes first.
SIZE_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", "SLURM_NTASKS")

OPEN_MPI_LAUNCHERS = {"mpirun", "mpiexec", "orterun", "orted", "prterun", "prted"}
BINDING_OPTION = re.compile(r"bind-to|binding_policy|cpu[-_](set|list)|rankfile|\bpe[=-]|taskset|numactl")


def check_started_alone() -> None:
    """For a process that MPI finds to be alone: raise RuntimeError if its launcher started more."""
    for name in SIZE_VARIABLES:
        size = os.environ.get(name, "")
        if not size.isdigit():
            continue
        if int(size) > 1:
            raise RuntimeError(
                f"{name}={size} says that this job has {size} processes, but MPI connected this one to no "
                "other, so each would train alone and write the same files. Start them with the mpiexec of "
                "the MPI that mpi4py uses, or with srun --mpi=pmix (or pmi2)."
            )
        return


def _is_one_core(processors: set[int]) -> bool:
    """Whether they are all hardware threads of the same core."""
    topologies = [Path(f"/sys/devices/system/cpu/cpu{number}/topology") for number in processors]
    return len({(folder / "thread_siblings_list").read_text() for folder in topologies}) == 1


def _open_mpi_bound_unasked(launcher: int) -> bool:
    command = os.fsdecode(Path(f"/proc/{launcher}/cmdline").read_bytes()).split("\0")
    if Path(command[0]).stem not in OPEN_MPI_LAUNCHERS:
        return False
    settings = [f"{name}={value}" for name, value in os.environ.items() if "_MCA_" in name]
    return not BINDING_OPTION.search(" ".join(command + settings).lower())


def undo_default_binding() -> None:
    """Let a rank that Open MPI has bound to one core run on all the cores of its launcher.

    Open MPI does that by default, for programs that have no threads. A binding that was asked for stays.
    """
    if sys.platform != "linux" or "OMPI_COMM_WORLD_SIZE" not in os.environ:
        return
    launcher = os.getppid()
    try:
        if _is_one_core(os.sched_getaffinity(0)) and _open_mpi_bound_unasked(launcher):
            os.sched_setaffinity(0, os.sched_getaffinity(launcher))
    except OSError:  # The launcher lies outside this container, so the binding is all that is known.
        return
