"""Combines what several ranks learned about the same rows. Busy rows are exchanged most often.

Where the ranks' changes to a row point in unrelated directions, each learned something else, and they
add up. Where they agree, each made the same correction, and their sum would overshoot. One direction,
the main axis of the rows on the other side of the dot product, is over ten times stiffer than any other
and always makes them agree. So it is judged on its own, and does not hold back the rest.

Only the busiest rows are merged while training waits. The changes to the others travel during the next
round, and are applied when that ends, however early they arrived. So no result depends on timing.
"""

import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats
from fastvec.core.threads import ordered_map, run_on_threads
from fastvec.training.distributed.changes import Changes
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.distributed.messages import Message, Span, batches
from fastvec.training.distributed.timetable import Timetable

logger = logging.getLogger(__name__)

# The main axis is found from this many of the first rows, in this many steps of power iteration.
AXIS_ROWS = 256
AXIS_STEPS = 3
# While training waits, rows are merged in batches. Those of one thread stay in its cache from one pass to
# the next. Those of several are larger, so that they are worth waking the threads for.
CACHED_FLOATS = 1 << 18
BATCH_FLOATS_PER_THREAD = 1 << 20
# The rows that travel during a round take memory: up to this share of all, or else up to this many floats.
TRAVELLING_SHARE = 0.25
TRAVELLING_FLOATS = 1 << 22


class Traffic(NamedTuple):
    """How one rank's epoch uses a matrix."""

    matrix: Floats
    #: How often each row is trained.
    touches: NDArray[np.float64]
    #: The matrix on the other side of the dot product.
    facing: Floats


class _SharedMatrix:
    """The rows of one matrix that any rank trains: when they are exchanged, and how they have changed."""

    def __init__(self, traffic: Traffic, timetable: Timetable, threads: int) -> None:
        self.timetable = timetable
        self.everything = range(len(self.timetable.rows))
        self.changes = Changes(traffic.matrix, self.timetable.rows)
        self._facing = traffic.facing
        self._width = traffic.matrix.shape[1]

        step = max(BATCH_FLOATS_PER_THREAD // self._width, 1)
        firsts = self.everything[::step]
        list(ordered_map(lambda first: self.changes.agree(first, step), firsts, threads))

    def main_axis(self) -> Floats:
        """The unit vector along which the busiest facing rows extend most."""
        # einsum, since BLAS would start threads of its own.
        rows = self._facing[:AXIS_ROWS, : self._width]
        squared_lengths = np.einsum("ij,ij->i", rows, rows)
        direction = rows[squared_lengths.argmax()]
        for _ in range(AXIS_STEPS):
            projections = np.einsum("ij,j", rows, direction)
            direction = unit_rows(np.einsum("i,ij", projections, rows))
        axis = np.zeros(self._width, np.float32)
        axis[: len(direction)] = direction
        return axis


def _side_by_side(own: Callable[[], None], other: Callable[[], None], threads: int) -> None:
    """Call `own` on this thread, and `other` on a second one if there is any."""
    waiting = iter([other])

    def work(thread: int) -> None:
        if thread == 0:
            own()
        for function in waiting:
            function()

    run_on_threads(work, min(threads, 2), stop=lambda: None)


class Merger:
    """The exchanges of one epoch, at whose start all ranks hold the same weights.

    Parameters
    ----------
    cluster
        The ranks.
    traffic
        How this rank uses each matrix.
    rounds
        The stages of the epoch.
    threads
        How many this rank may use.
    thread_tokens
        The tokens that one of them trains in the epoch.
    alpha
        Its mean learning rate.
    """

    def __init__(
        self,
        cluster: Cluster,
        traffic: Iterable[Traffic],
        rounds: int,
        threads: int,
        thread_tokens: int,
        alpha: float,
    ) -> None:
        # All ranks must plan alike.
        fewest_tokens = min(cluster.all_gather(thread_tokens))
        fewest_threads = min(cluster.all_gather(threads))
        may_be_late = fewest_threads > 1  # A single thread cannot train while it sends.
        self._cluster = cluster
        self._threads = threads
        self._matrices: list[_SharedMatrix] = []
        for each in traffic:
            sums = np.array([each.touches, each.touches > 0], np.float64)
            cluster.all_reduce(sums)
            touches, ranks_touching = sums
            is_shared = ranks_touching > 1
            timetable = Timetable(touches, is_shared, cluster.size, rounds, fewest_tokens, alpha, may_be_late)
            self._matrices.append(_SharedMatrix(each, timetable, threads))

        self._batch_floats = BATCH_FLOATS_PER_THREAD * fewest_threads if may_be_late else CACHED_FLOATS
        all_floats = sum(len(matrix.everything) * matrix.changes.columns for matrix in self._matrices)
        self._travelling_floats = max(int(TRAVELLING_SHARE * all_floats), TRAVELLING_FLOATS)
        self._batch = Message(threads)
        self._travelling = Message(max(threads - 1, 1))  # The calling thread is busy with MPI.
        self._unsent = False

        floats = sum(matrix.timetable.exchanges * matrix.changes.columns for matrix in self._matrices)
        logger.info("each rank exchanges %.0f MB of rows in this epoch's %d rounds", 4 * floats / 1e6, rounds)

    def send(self) -> None:
        """Add up the changes that the last exchange left to travel. Other threads may train meanwhile."""
        if self._unsent:
            self._unsent = False
            self._cluster.all_reduce(self._travelling.total)

    def exchange(self, stage: int, everything: bool) -> None:
        """Apply what has travelled during a stage, and begin on the rows that are due after it.

        With `everything`, merge all rows now, so that the ranks hold the same weights.
        """
        self.send()
        with np.errstate(all="ignore"):  # Divergence has its own error.
            axes = self._cluster.broadcast(lambda: [matrix.main_axis() for matrix in self._matrices])
        whole = [
            Span(matrix.changes, matrix.everything, axis)
            for matrix, axis in zip(self._matrices, axes, strict=True)
        ]
        if everything:
            self._travelling.apply()
            self._merge(whole)
            return

        now, later = self._due(stage, whole)

        def replace_travelling() -> None:
            self._travelling.apply()
            self._travelling.write(later)

        # No row is in both, since one that travels is never due in two rounds running.
        _side_by_side(lambda: self._merge(now), replace_travelling, self._threads)
        self._unsent = bool(later)

    def _due(self, stage: int, whole: list[Span]) -> tuple[list[Span], list[Span]]:
        """The parts of each matrix to merge after a stage: at once, and during the next."""
        urgent: list[Span] = []
        others: list[Span] = []
        for matrix, span in zip(self._matrices, whole, strict=True):
            for due in matrix.timetable.due(stage):
                spans = urgent if due.is_urgent else others
                spans.append(span._replace(places=due.places))
        within_memory = batches(others, self._travelling_floats)
        travelling = next(within_memory, [])
        for excess in within_memory:
            urgent += excess
        return urgent, travelling

    def _merge(self, spans: list[Span]) -> None:
        with self._cluster.in_step():
            for batch in batches(spans, self._batch_floats):
                self._batch.write(batch)
                self._cluster.all_reduce(self._batch.total)
                self._batch.apply()
