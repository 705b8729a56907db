"""GloVe's weights, and its schedule: tiles in an order that keeps threads apart."""

from dataclasses import dataclass

import numpy as np

from fastvec.core.arrays import ROWS_AT_ONCE, Floats, grown, padded
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import DIVERGED_LOSS, Plan, Tally
from fastvec.training.glove.dealing import Rotation
from fastvec.training.glove.fitting import BIAS_LANES, Fitter
from fastvec.training.glove.tiles import Tiles

WORDS, CONTEXTS = 0, 1
# Bounded steps never overflow. Above this rate they may scatter the weights, which shows as such a cost.
STABLE_RATE, SCATTERED_COST = 0.5, 2.0


def vectors_in(rows: Floats, vector_size: int) -> Floats:
    return rows[:, BIAS_LANES : BIAS_LANES + vector_size]


def sums_in(rows: Floats) -> Floats:
    return rows[:, rows.shape[1] // 2 :]


def row_width(vector_size: int) -> int:
    return 2 * padded(vector_size + BIAS_LANES)


def grown_side(old: Floats | None, words: int, vector_size: int, side: int, seed: int) -> Floats:
    """The rows of WORDS or CONTEXTS, with starting values for those that `old` lacks."""
    rows, first = grown(old, words, row_width(vector_size)), 0 if old is None else len(old)
    rng, used = np.random.default_rng([seed, first, side]), BIAS_LANES + vector_size
    for start in range(first, words, ROWS_AT_ONCE):
        part = rows[start : start + ROWS_AT_ONCE]
        part[:, :used] = (rng.random((len(part), used), np.float32) - 0.5) / vector_size
        part[:, 1 - side] = sums_in(part)[:] = 1
    return rows


@dataclass(kw_only=True)
class GloVeJob:
    """Plans the epochs of one run."""

    tiles: Tiles
    vector_size: int
    x_max: float
    power: float
    learning_rates: list[float]
    seed: int
    epochs_before: int
    cluster: Cluster
    unit = "pairs"

    def plan(self, epoch: int, words: Floats, contexts: Floats) -> Plan:
        """The work of one epoch, counted from 0, on rows as `grown_side` makes them."""
        tiles, groups = self.tiles, self.tiles.groups
        rng = np.random.default_rng([self.seed, self.epochs_before + epoch])
        rotation, seed = Rotation(self.cluster, groups, (words, contexts), rng), int(rng.integers(1 << 62))
        fitters: dict[int, Fitter] = {}

        def run(worker: int, tile: tuple[int, int]) -> Tally:
            if max(tile) >= groups:  # The groups of an imported matrix may not go evenly into the ranks.
                return Tally()
            if worker not in fitters:
                fitters[worker] = Fitter(words, contexts, self.vector_size, groups, self.x_max, self.power)
            mirrored = tiles.stored(*tile[::-1]) if tiles.mirrored else []
            cost, count = fitters[worker].fit(
                *tile, tiles.stored(*tile), mirrored, self.learning_rates[epoch], seed + tile[1]
            )
            return Tally(cost, count, count, count)

        limit = DIVERGED_LOSS if self.learning_rates[epoch] <= STABLE_RATE else SCATTERED_COST
        return Plan(
            tiles.count // self.cluster.size, rotation.stages, run, limit, rotation.exchange, rotation.overlap
        )

    def changed_words(self) -> slice:
        return slice(None)
