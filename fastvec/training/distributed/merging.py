"""Combines what several ranks learned about the same rows. Busy rows are exchanged most often.

Where the ranks' changes to a row point in unrelated directions, each learned something else, and they
add up. Where they agree, each made the same correction, and their sum would overshoot. One direction,
the main axis of the rows on the other side of the dot product, is over ten times stiffer than any other
and always makes them agree. So it is judged on its own, and does not hold back the rest.
"""

import logging
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Longs, grown
from fastvec.training.distributed.changes import EXTRA_COLUMNS, Changes
from fastvec.training.distributed.cluster import Cluster

logger = logging.getLogger(__name__)

# A row is exchanged once the ranks together have met it about this often, divided by the learning
# rate and by their number to this power. Both are from scores on 2 to 8 ranks.
STEPS_APART, RANKS_POWER = 3.4, 1.5
# Less often where that exceeds both of these, so that exchanging stays in proportion to training.
EXCHANGES_PER_ROW, EXCHANGES_PER_TOKEN = 32, 0.4
# What a correction that all ranks make counts for: along the main axis, and across it. From 2 up, its
# error would grow with each exchange.
GAIN_ALONG, GAIN_ACROSS = 1.5, 1.9
AXIS_ROWS = 256
# A message and its rows stay in a core's cache from one pass to the next.
BYTES_AT_ONCE = 1 << 18


class Traffic(NamedTuple):
    """How often one rank's epoch meets the first rows of a matrix, and the rows that they meet."""

    matrix: Floats
    touches: NDArray[Any]
    facing: Floats


class Pace(NamedTuple):
    """An epoch's rounds, the tokens that one thread trains in it, and its learning rate."""

    rounds: int
    thread_tokens: int
    alpha: float


def _periods(touches: NDArray[Any], apart: float, rounds: int, thread_tokens: int) -> Longs:
    """The rounds between two exchanges of each row, from how often all ranks meet it in a round.

    They are powers of two, so that whenever a row is due, all busier ones are too.
    """
    budget = max(EXCHANGES_PER_ROW * len(touches), EXCHANGES_PER_TOKEN * thread_tokens)
    while True:
        periods = np.exp2(np.log2(apart / touches).round().clip(0, rounds.bit_length())).astype(np.int64)
        if np.ceil(rounds / periods).sum() <= budget:
            return np.asarray(periods)
        apart *= 2**0.5


class _Matrix:
    def __init__(self, cluster: Cluster, traffic: Traffic, pace: Pace) -> None:
        touches = np.zeros(len(traffic.matrix))
        touches[: len(traffic.touches)] = traffic.touches / pace.rounds
        cluster.all_reduce(touches)
        met = np.flatnonzero(touches)
        apart = STEPS_APART / cluster.size**RANKS_POWER / pace.alpha
        periods = _periods(touches[met], apart, pace.rounds, pace.thread_tokens)
        order = np.argsort(periods, kind="stable")
        self.periods, self.changes = periods[order], Changes(traffic.matrix, met[order])
        self.width, self.facing = traffic.matrix.shape[1], traffic.facing

    def due(self, round: int, everything: bool) -> int:
        """How many of the first rows."""
        longest_period = (round + 1) & -(round + 1)
        return len(self.periods) if everything else int(self.periods.searchsorted(longest_period, "right"))

    def axis(self) -> Floats:
        rows = self.facing[:AXIS_ROWS, : self.width]
        found = rows[np.einsum("ij,ij->i", rows, rows).argmax()]
        for _ in range(3):
            found = unit_rows(np.einsum("i,ij", np.einsum("ij,j", rows, found), rows))
        return grown(found[None], 1, self.width)[0]  # type: ignore[no-any-return]


class Merger:
    """For one epoch, at whose start all ranks have the same weights."""

    def __init__(self, cluster: Cluster, traffic: Iterable[Traffic], pace: Pace) -> None:
        pace = pace._replace(thread_tokens=min(cluster.all_gather(pace.thread_tokens)))
        self._cluster, self._matrices = cluster, [_Matrix(cluster, each, pace) for each in traffic]
        sent = sum(4 * each.width * np.ceil(pace.rounds / each.periods).sum() for each in self._matrices)
        logger.info("each rank exchanges %.0f MB of rows in this epoch's %d rounds", sent / 1e6, pace.rounds)

    def exchange(self, round: int, everything: bool) -> None:
        with np.errstate(all="ignore"):  # Divergence has its own error.
            axes = self._cluster.broadcast(lambda: [matrix.axis() for matrix in self._matrices])
        with self._cluster.in_step():
            for matrix, axis in zip(self._matrices, axes, strict=True):
                due, width = matrix.due(round, everything), matrix.width + EXTRA_COLUMNS
                room = np.empty((max(BYTES_AT_ONCE // (4 * width), 1), width), np.float32)
                for first in range(0, due, len(room)):
                    message = room[: due - first]
                    matrix.changes.write(first, axis, message)
                    self._cluster.all_reduce(message)
                    matrix.changes.apply(first, axis, message, (GAIN_ALONG, GAIN_ACROSS))
