"""The processes that train one model together: one alone, or the ranks of an MPI job."""

import atexit
import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fastvec.core.limits import usable_cores
from fastvec.core.optional import optional_module

Value = TypeVar("Value")

# MPI waits by spinning. Sleeping first leaves the core to ranks that still have work.
POLL_SECONDS = 1e-4
# MPI counts a message's numbers in 32 bits.
NUMBERS_AT_ONCE = 1 << 26


class Cluster:
    """One process. Every rank must call the same methods in the same order."""

    rank, size = 0, 1

    def cores(self) -> int:
        return usable_cores()

    def all_gather(self, value: Value) -> list[Value]:
        """Every rank's value, on every rank."""
        return [value]

    def broadcast(self, make: Callable[[], Value]) -> Value:
        """What `make` gives on the first rank, which alone calls it."""
        return make()

    def reduce(self, value: Value, join: Callable[[Value, Value], Value]) -> Value:
        """The values joined in order of rank."""
        return value

    def all_to_all(self, parts: list[Value]) -> list[Value]:
        """Send parts[r] to rank r, and return what each sent here."""
        return parts

    def send_receive(self, value: Value) -> Value:
        """Send to the rank before, and return what the next one sent."""
        return value

    def all_reduce(self, array: NDArray[Any]) -> None:
        """Replace a contiguous array by its sum over the ranks."""

    def broadcast_array(self, array: NDArray[Any], root: int = 0) -> None:
        """Replace a contiguous array by that of `root`."""

    @contextmanager
    def in_step(self) -> Iterator[None]:
        """For many exchanges with equal work between them, right after another, where no rank waits long."""
        yield

    @contextmanager
    def together(self) -> Iterator[None]:
        """An exception within this ends every rank."""
        yield


class MpiCluster(Cluster):
    def __init__(self) -> None:
        self._mpi = optional_module("mpi4py.MPI", "cluster")
        self._world = optional_module("mpi4py.util.pkl5", "cluster").Intracomm(self._mpi.COMM_WORLD.Dup())
        self.rank, self.size = self._world.rank, self._world.size
        self._neighbours = self._world.Split_type(self._mpi.COMM_TYPE_SHARED).size
        self._in_step = False
        self._crowded = any(self.all_gather(self._neighbours > (os.cpu_count() or 1)))
        atexit.register(self._leave)

    def _meet(self, leaving: bool = False) -> None:
        """Comes before every exchange, so that no rank waits for one whose program has ended."""
        if self._in_step:
            return
        left = np.array([leaving], np.int32)
        request = self._world.Iallreduce(self._mpi.IN_PLACE, left)
        while not request.Test():
            time.sleep(POLL_SECONDS)
        if left[0] and not leaving:
            self._abort(f"{left[0]} of the ranks ended while others were still training\n")

    def _leave(self) -> None:
        if not self._mpi.Is_finalized():
            self._meet(leaving=True)

    def _abort(self, reason: str) -> None:
        print(f"fastvec: rank {self.rank} ends the job: {reason}", end="", file=sys.stderr, flush=True)
        time.sleep(0.2)  # The launcher drops output that is still on its way.
        self._mpi.COMM_WORLD.Abort(1)

    def cores(self) -> int:
        return max(min(usable_cores(), (os.cpu_count() or 1) // int(self._neighbours)), 1)

    def all_gather(self, value: Value) -> list[Value]:
        self._meet()
        return list(self._world.allgather(value))

    def broadcast(self, make: Callable[[], Value]) -> Value:
        value = None if self.rank else make()
        self._meet()
        shared = self._world.bcast(value)
        return shared if self.rank else value  # type: ignore[return-value]

    def reduce(self, value: Value, join: Callable[[Value, Value], Value]) -> Value:
        self._meet()
        joined: Value = self._world.reduce(value, join)
        return self.broadcast(lambda: joined)

    def all_to_all(self, parts: list[Value]) -> list[Value]:
        self._meet()
        return list(self._world.alltoall(parts))

    def send_receive(self, value: Value) -> Value:
        self._meet()
        before, after = (self.rank - 1) % self.size, (self.rank + 1) % self.size
        received: Value = self._world.sendrecv(value, before, source=after)
        return received

    def _parts(self, array: NDArray[Any]) -> list[NDArray[Any]]:
        self._meet()
        flat = array.reshape(-1)
        return [flat[start : start + NUMBERS_AT_ONCE] for start in range(0, len(flat), NUMBERS_AT_ONCE)]

    def all_reduce(self, array: NDArray[Any]) -> None:
        for part in self._parts(array):
            self._world.Allreduce(self._mpi.IN_PLACE, part)

    def broadcast_array(self, array: NDArray[Any], root: int = 0) -> None:
        for part in self._parts(array):
            self._world.Bcast(part, root)

    @contextmanager
    def in_step(self) -> Iterator[None]:
        self._in_step = not self._crowded
        try:
            yield
        finally:
            self._in_step = False

    @contextmanager
    def together(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self._abort(traceback.format_exc())
            raise


ALONE = Cluster()


@cache
def _world() -> Cluster:
    cluster = MpiCluster()
    return cluster if cluster.size > 1 else ALONE


def cluster_for(distributed: bool) -> Cluster:
    return _world() if distributed else ALONE
