"""Combines what several ranks learned about the same rows. Busy rows are exchanged most often."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Floats
from fastvec.training import tuning
from fastvec.training.cluster import Cluster

# A row is exchanged once the ranks together have met it about this often.
TOUCHES_PER_EXCHANGE = 40
BYTES_AT_ONCE = 1 << 22


class Traffic(NamedTuple):
    """How often one rank's epoch meets the first rows of a matrix, and the predictions each time."""

    matrix: Floats
    touches: NDArray[Any]
    predictions: float


class _Tier(NamedTuple):
    period: int
    rows: NDArray[Any]
    #: The rows as all ranks last agreed on them.
    agreed: Floats
    #: For each row, the predictions that one rank makes with it in a round.
    load: Floats


class Merger:
    """For one epoch of `rounds` rounds, at whose start all ranks have the same weights."""

    def __init__(self, cluster: Cluster, traffic: list[Traffic], rounds: int) -> None:
        self._cluster = cluster
        self._tiers: list[tuple[Floats, _Tier]] = []
        for matrix, own_touches, predictions in traffic:
            touches = np.zeros(len(matrix))
            touches[: len(own_touches)] = own_touches / rounds
            cluster.add_up(touches)
            load = touches * (max(cluster.gather(predictions)) / cluster.size)
            met = np.flatnonzero(touches)
            levels = np.log2(TOUCHES_PER_EXCHANGE / touches[met]).round().clip(0, rounds.bit_length())
            for level in np.unique(levels).astype(int).tolist():
                rows, step = met[levels == level], max(BYTES_AT_ONCE // matrix[0].nbytes, 1)
                for part in np.split(rows, range(step, len(rows), step)):
                    tier = _Tier(min(2**level, rounds), part, matrix[part], load[part].astype(np.float32))
                    self._tiers.append((matrix, tier))

    def exchange(self, round: int, everything: bool, alpha: float) -> None:
        for matrix, tier in self._tiers:
            if everything or (round + 1) % tier.period == 0:
                change = matrix.take(tier.rows, axis=0)
                change -= tier.agreed
                self._cluster.add_up(change)
                change *= tuning.merge_shares(tier.load * tier.period, alpha, self._cluster.size)[:, None]
                # Subtracted, so that a frozen row keeps even the sign of its zeros.
                np.subtract(tier.agreed, np.subtract(0, change, out=change), out=tier.agreed)
                matrix[tier.rows] = tier.agreed
