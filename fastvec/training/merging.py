"""Combines what several ranks learned about the same rows. Busy rows are exchanged most often.

Where the ranks' changes to a row point in unrelated directions, each learned something else, and they
add up. Where they agree, each made the same correction, and their sum would overshoot. One direction,
the main axis of the rows on the other side of the dot product, is over ten times stiffer than any other
and always makes them agree. So it is judged on its own, and does not hold back the rest.
"""

import logging
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Floats, unit_rows
from fastvec.training.cluster import Cluster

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
BYTES_AT_ONCE = 1 << 20


class Traffic(NamedTuple):
    """How often one rank's epoch meets the first rows of a matrix, and the rows that they meet."""

    matrix: Floats
    touches: NDArray[Any]
    facing: Floats


class _Tier(NamedTuple):
    period: int
    rows: NDArray[Any]
    #: The rows as all ranks last agreed on them.
    agreed: Floats


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _shares(apart: Floats, together: Floats, gain: float) -> Floats:
    """From the sum of the changes' squares, and the square of their sum."""
    return np.asarray(np.minimum(gain * apart / np.maximum(together, np.float32(1e-30)), 1).clip(0))


def _periods(touches: NDArray[Any], apart: float, rounds: int, thread_tokens: int) -> NDArray[Any]:
    """The rounds between two exchanges of each row, from how often all ranks meet it in a round."""
    budget = max(EXCHANGES_PER_ROW * len(touches), EXCHANGES_PER_TOKEN * thread_tokens)
    wanted = np.exp2(np.log2(apart / touches).round())
    while np.ceil(rounds / (periods := wanted.clip(1, rounds))).sum() > budget:
        wanted *= 2
    return np.asarray(periods, np.int64)


class _Matrix:
    def __init__(
        self, cluster: Cluster, traffic: Traffic, rounds: int, thread_tokens: int, alpha: float
    ) -> None:
        self.cluster, self.matrix, self.facing = cluster, traffic.matrix, traffic.facing
        touches = np.zeros(len(self.matrix))
        touches[: len(traffic.touches)] = traffic.touches / rounds
        cluster.add_up(touches)
        met, step = np.flatnonzero(touches), max(BYTES_AT_ONCE // self.matrix[0].nbytes, 1)
        apart = STEPS_APART / cluster.size**RANKS_POWER / alpha
        periods = _periods(touches[met], apart, rounds, thread_tokens)
        self.tiers = []
        for period in np.unique(periods).tolist():
            rows = met[periods == period]
            for part in np.split(rows, range(step, len(rows), step)):
                self.tiers.append(_Tier(period, part, self.matrix[part]))

    def _axis(self) -> Floats:
        axis = np.zeros(self.matrix.shape[1], np.float32)
        rows = self.facing[:AXIS_ROWS, : len(axis)]
        found = rows[_squares(rows).argmax()]
        for _ in range(3):
            found = unit_rows(np.einsum("i,ij", np.einsum("ij,j", rows, found), rows))
        axis[: len(found)] = found
        self.cluster.spread(axis)
        return axis

    def exchange(self, round: int, everything: bool) -> None:
        tiers = [tier for tier in self.tiers if everything or (round + 1) % tier.period == 0]
        axis = self._axis() if tiers else np.zeros(0, np.float32)
        for _, rows, agreed in tiers:
            message = np.empty(agreed.size + 2 * len(rows), np.float32)
            undo, apart = message[: agreed.size].reshape(agreed.shape), message[agreed.size :].reshape(2, -1)
            # The change is subtracted, so that a frozen row keeps even the sign of its zeros.
            np.subtract(agreed, self.matrix.take(rows, axis=0, out=undo, mode="clip"), out=undo)
            apart[0] = np.einsum("ij,j", undo, axis) ** 2
            apart[1] = _squares(undo) - apart[0]
            self.cluster.add_up(message)
            along = np.einsum("ij,j", undo, axis)
            across = _shares(apart[1], _squares(undo) - along**2, GAIN_ACROSS)
            along *= _shares(apart[0], along**2, GAIN_ALONG) - across
            undo *= across[:, None]
            undo += along[:, None] * axis
            agreed -= undo
            self.matrix[rows] = agreed


class Merger:
    """For one epoch of `rounds` rounds, at whose start all ranks have the same weights."""

    def __init__(
        self, cluster: Cluster, traffic: list[Traffic], rounds: int, thread_tokens: int, alpha: float
    ) -> None:
        thread_tokens = min(cluster.gather(thread_tokens))
        self._matrices = [_Matrix(cluster, each, rounds, thread_tokens, alpha) for each in traffic]
        tiers = (tier for matrix in self._matrices for tier in matrix.tiers)
        sent = sum(tier.agreed.nbytes * -(-rounds // tier.period) for tier in tiers)
        logger.info("each rank exchanges %.0f MB of rows in this epoch's %d rounds", sent / 1e6, rounds)

    def exchange(self, round: int, everything: bool) -> None:
        with np.errstate(all="ignore"):  # Divergence has its own error.
            for matrix in self._matrices:
                matrix.exchange(round, everything)
