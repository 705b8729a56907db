"""The processes that train one model together: one alone, or the ranks of an MPI job."""

import atexit
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from fastvec.core import limits
from fastvec.core.optional import optional_module
from fastvec.core.signals import Terminated
from fastvec.training.distributed.launchers import check_started_alone, undo_default_binding

# MPI waits by spinning. Sleeping between tests leaves the core to ranks that still have work.
POLL_SECONDS = 1e-4
# MPI counts a message's numbers in 32 bits, and to add one up it may allocate as much again.
NUMBERS_AT_ONCE = 1 << 22
# How long an interrupted rank waits for the others to clean up, before it ends them.
CLEANUP_SECONDS = 5.0
# The launcher drops output that is still on its way when a job is aborted.
OUTPUT_SECONDS = 0.2


class Cluster:
    """A single process, behind the interface of several.

    The methods that exchange values have the names of MPI's. Every rank must call those in the same order.

    Attributes
    ----------
    rank
        The number of this process, from 0.
    size
        The number of processes.
    """

    rank = 0
    size = 1

    def cores(self) -> int:
        """This rank's share of the usable cores."""
        return limits.usable_cores()

    def memory(self) -> int:
        """This rank's share of the usable memory, in bytes."""
        return limits.usable_memory()

    def available_memory(self) -> int:
        """What is left of `memory` after what this rank holds already."""
        return limits.available_memory()

    def all_gather[Value](self, value: Value) -> list[Value]:
        """Every rank's value, on every rank."""
        return [value]

    def broadcast[Value](self, make: Callable[[], Value]) -> Value:
        """What `make` returns on the first rank, which alone calls it."""
        return make()

    def reduce[Value](self, value: Value, join: Callable[[Value, Value], Value]) -> Value:
        """All ranks' values, joined in order of rank, on every rank."""
        return value

    def all_to_all[Value](self, parts: list[Value]) -> list[Value]:
        """Send parts[r] to rank r, and return what each rank sent here."""
        return parts

    def send_receive[Value](self, value: Value) -> Value:
        """Send to the rank before, and return what the next one sent."""
        return value

    def all_reduce(self, array: NDArray[np.generic]) -> None:
        """Replace a contiguous array by its sum over the ranks."""

    def broadcast_array(self, array: NDArray[np.generic], root: int = 0) -> None:
        """Replace a contiguous array by that of rank `root`."""

    @contextmanager
    def in_step(self) -> Iterator[None]:
        """Make the exchanges within this quicker, by spinning and not sleeping while others arrive.

        Use it right after another exchange, and only where all ranks have equal work between them.
        """
        yield

    @contextmanager
    def together(self) -> Iterator[None]:
        """End every rank if this one meets an exception, so that none waits for it for ever."""
        yield


class MpiCluster(Cluster):
    """The ranks of MPI's world."""

    def __init__(self) -> None:
        self._mpi = optional_module("mpi4py.MPI", "cluster")
        # pkl5 sends objects of over 2 GB too.
        self._world = optional_module("mpi4py.util.pkl5", "cluster").Intracomm(self._mpi.COMM_WORLD.Dup())
        # Apart from the world, in which an interrupted rank may have left an exchange unfinished.
        self._interrupted = self._mpi.COMM_WORLD.Dup()
        self.rank = self._world.rank
        self.size = self._world.size
        self._in_step = False

        undo_default_binding()
        own = limits.allowance()
        on_this_machine = self._world.Split_type(self._mpi.COMM_TYPE_SHARED).allgather(own)
        self._cores = own.cores(on_this_machine)
        self._memory = own.memory(on_this_machine)
        processors = frozenset().union(*(allowance.affinity for allowance in on_this_machine))
        self._oversubscribed = any(self.all_gather(len(on_this_machine) > len(processors)))
        atexit.register(self._leave)

    def _meet(self, leaving: bool = False) -> None:
        """Wait for all ranks before an exchange, and end the job if the program of one has ended."""
        if self._in_step:
            return
        ranks_leaving = np.array([leaving], np.int32)
        request = self._world.Iallreduce(self._mpi.IN_PLACE, ranks_leaving)
        while not request.Test():
            time.sleep(POLL_SECONDS)
        if ranks_leaving[0] and not leaving:
            self._abort(f"{ranks_leaving[0]} of the ranks ended while others were still training")

    def _leave(self) -> None:
        if not self._mpi.Is_finalized():
            self._meet(leaving=True)

    def _abort(self, reason: str, status: int = 1) -> NoReturn:
        print(f"fastvec: rank {self.rank} ends the job: {reason}", file=sys.stderr, flush=True)
        time.sleep(OUTPUT_SECONDS)
        self._mpi.COMM_WORLD.Abort(status)
        os._exit(status)  # MPICH may return before its launcher has ended this process.

    def _end_on_signal(self, number: signal.Signals) -> NoReturn:
        try:
            all_have_cleaned_up = self._interrupted.Ibarrier()
            give_up = time.monotonic() + CLEANUP_SECONDS
            while not all_have_cleaned_up.Test() and time.monotonic() < give_up:
                time.sleep(POLL_SECONDS)
        finally:
            self._abort(f"it was interrupted by {number.name}", 128 + number)

    def cores(self) -> int:
        """This rank's share of the cores that it has in common with others on its machine."""
        return self._cores

    def memory(self) -> int:
        """This rank's share of the memory of its machine or container, in bytes."""
        return limits.usable_memory(self._memory)

    def available_memory(self) -> int:
        """What is left of `memory` after what this rank holds already."""
        return limits.available_memory(self._memory)

    def all_gather[Value](self, value: Value) -> list[Value]:
        """Every rank's value, on every rank."""
        self._meet()
        return list(self._world.allgather(value))

    def broadcast[Value](self, make: Callable[[], Value]) -> Value:
        """What `make` returns on the first rank, which alone calls it."""
        if self.rank == 0:
            value = make()
            self._meet()
            self._world.bcast(value)
        else:
            self._meet()
            value = self._world.bcast(None)
        return value

    def reduce[Value](self, value: Value, join: Callable[[Value, Value], Value]) -> Value:
        """All ranks' values, joined in order of rank, on every rank."""
        self._meet()
        joined: Value = self._world.reduce(value, join)
        return self.broadcast(lambda: joined)

    def all_to_all[Value](self, parts: list[Value]) -> list[Value]:
        """Send parts[r] to rank r, and return what each rank sent here."""
        self._meet()
        return list(self._world.alltoall(parts))

    def send_receive[Value](self, value: Value) -> Value:
        """Send to the rank before, and return what the next one sent."""
        self._meet()
        before = (self.rank - 1) % self.size
        after = (self.rank + 1) % self.size
        received: Value = self._world.sendrecv(value, before, source=after)
        return received

    def all_reduce(self, array: NDArray[np.generic]) -> None:
        """Replace a contiguous array by its sum over the ranks."""
        self._meet()
        for message in _messages(array):
            self._world.Allreduce(self._mpi.IN_PLACE, message)

    def broadcast_array(self, array: NDArray[np.generic], root: int = 0) -> None:
        """Replace a contiguous array by that of rank `root`."""
        self._meet()
        for message in _messages(array):
            self._world.Bcast(message, root)

    @contextmanager
    def in_step(self) -> Iterator[None]:
        """Leave out the sleeping wait before each exchange, unless ranks must take turns on a core."""
        self._in_step = not self._oversubscribed
        try:
            yield
        finally:
            self._in_step = False

    @contextmanager
    def together(self) -> Iterator[None]:
        """End every rank on an exception: with its traceback, or for a signal with one line."""
        try:
            yield
        except KeyboardInterrupt:
            self._end_on_signal(signal.SIGINT)
        except Terminated:
            self._end_on_signal(signal.SIGTERM)
        except BaseException:
            self._abort(traceback.format_exc().rstrip())


def _messages(array: NDArray[np.generic]) -> list[NDArray[np.generic]]:
    """Views of an array that are short enough for MPI."""
    flat = array.reshape(-1)
    return [flat[start : start + NUMBERS_AT_ONCE] for start in range(0, len(flat), NUMBERS_AT_ONCE)]


ALONE = Cluster()


@cache
def _world() -> Cluster:
    return MpiCluster()


def cluster_for(distributed: bool) -> Cluster:
    """The cluster that a `distributed` argument asks for.

    Raises
    ------
    RuntimeError
        If a launcher has started several processes that MPI does not connect.
    """
    if not distributed:
        return ALONE
    if _world().size > 1:
        return _world()
    check_started_alone()
    return ALONE
