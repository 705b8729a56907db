"""Combines what several ranks learned about the same rows. Busy rows are exchanged most often.

Where the ranks' changes to a row point in unrelated directions, each learned something else, and they
add up. Where they agree, each made the same correction, and their sum would overshoot. One direction,
the main axis of the rows on the other side of the dot product, is over ten times stiffer than any other
and always makes them agree. So it is judged on its own, and does not hold back the rest.
"""

import logging
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Longs
from fastvec.training.distributed.changes import EXTRA_COLUMNS, Changes
from fastvec.training.distributed.cluster import Cluster

logger = logging.getLogger(__name__)

# A row is exchanged once the ranks together have touched it TOUCHES_APART / (alpha * ranks ** RANKS_POWER)
# times. Both numbers are from scores on 2 to 8 ranks.
TOUCHES_APART = 3.4
RANKS_POWER = 1.5
# It is exchanged less often where an epoch would exceed both of these, so that training keeps its share.
EXCHANGES_PER_ROW = 32
EXCHANGES_PER_TOKEN = 0.4
# What a correction that all ranks make counts for: along the main axis, and across it. From 2 up, its
# error would grow with each exchange.
GAIN_ALONG = 1.5
GAIN_ACROSS = 1.9
# The main axis is found from this many of the first rows, in this many steps of power iteration.
AXIS_ROWS = 256
AXIS_STEPS = 3
# A message and its rows stay in a core's cache from one pass to the next.
MESSAGE_BYTES = 1 << 18


class Traffic(NamedTuple):
    """How one rank's epoch uses a matrix."""

    matrix: Floats
    #: How often each row is trained.
    touches: NDArray[np.float64]
    #: The matrix on the other side of the dot product.
    facing: Floats


def _periods(touches: NDArray[np.float64], touches_apart: float, rounds: int, thread_tokens: int) -> Longs:
    """The rounds between two exchanges of each row, from how often all ranks touch it in a round.

    They are powers of two, so that whenever a row is due, all busier ones are too.
    """
    most_exchanges = max(EXCHANGES_PER_ROW * len(touches), EXCHANGES_PER_TOKEN * thread_tokens)
    while True:
        exponents = np.log2(touches_apart / touches).round().clip(0, rounds.bit_length())
        periods: Longs = np.exp2(exponents).astype(np.int64)
        if np.ceil(rounds / periods).sum() <= most_exchanges:
            return periods
        touches_apart *= math.sqrt(2)


class _SharedMatrix:
    """The rows of one matrix that any rank trains, in order of how often they are exchanged."""

    def __init__(
        self, cluster: Cluster, traffic: Traffic, rounds: int, thread_tokens: int, alpha: float
    ) -> None:
        touches = traffic.touches / rounds
        cluster.all_reduce(touches)
        touched = np.flatnonzero(touches)
        touches_apart = TOUCHES_APART / cluster.size**RANKS_POWER / alpha
        periods = _periods(touches[touched], touches_apart, rounds, thread_tokens)
        order = np.argsort(periods, kind="stable")

        self._cluster = cluster
        self._facing = traffic.facing
        self._width = traffic.matrix.shape[1]
        self._periods = periods[order]
        self._changes = Changes(traffic.matrix, touched[order])
        self.bytes_per_epoch = traffic.matrix[0].nbytes * np.ceil(rounds / periods).sum()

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

    def _rows_due(self, rounds_done: int) -> int:
        longest_period = rounds_done & -rounds_done  # The highest power of two that divides it.
        return int(self._periods.searchsorted(longest_period, "right"))

    def exchange(self, axis: Floats, rounds_done: int, everything: bool) -> None:
        """Merge the rows that are due after so many rounds, or else all of them."""
        due = len(self._periods) if everything else self._rows_due(rounds_done)
        columns = self._width + EXTRA_COLUMNS
        rows_per_message = max(MESSAGE_BYTES // (4 * columns), 1)
        buffer = np.empty((rows_per_message, columns), np.float32)
        for first in range(0, due, rows_per_message):
            message = buffer[: due - first]
            self._changes.write(first, axis, message)
            self._cluster.all_reduce(message)
            self._changes.apply(first, axis, message, GAIN_ALONG, GAIN_ACROSS)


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
    thread_tokens
        The tokens that one thread of this rank trains in it.
    alpha
        Its mean learning rate.
    """

    def __init__(
        self, cluster: Cluster, traffic: Iterable[Traffic], rounds: int, thread_tokens: int, alpha: float
    ) -> None:
        fewest_tokens = min(cluster.all_gather(thread_tokens))
        self._cluster = cluster
        self._matrices = [_SharedMatrix(cluster, each, rounds, fewest_tokens, alpha) for each in traffic]
        megabytes = sum(matrix.bytes_per_epoch for matrix in self._matrices) / 1e6
        logger.info("each rank exchanges %.0f MB of rows in this epoch's %d rounds", megabytes, rounds)

    def exchange(self, stage: int, everything: bool) -> None:
        """Merge the rows that are due after a stage, or else all that any rank trains."""
        with np.errstate(all="ignore"):  # Divergence has its own error.
            axes = self._cluster.broadcast(lambda: [matrix.main_axis() for matrix in self._matrices])
        with self._cluster.in_step():
            for matrix, axis in zip(self._matrices, axes, strict=True):
                matrix.exchange(axis, stage + 1, everything)
