"""GloVe's weights as its kernel lays them out, and the plan of its epochs.

Words and contexts are two sides, each a matrix. A row is its weights, padded with zeros, and then 16 floats
for AdaGrad's sums. The weights begin with (bias, 1) for a word and (1, bias) for a context, so that one dot
product adds both biases. The bias's sum has the same column among the sums, and the vector's is the third.
"""

from dataclasses import dataclass

import numpy as np

from fastvec.core.arrays import ROWS_AT_ONCE, Floats, grown, padded
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import DIVERGED_LOSS, Plan, Tally
from fastvec.training.glove.fitting import BIAS_LANES, TileTrainer, row_width
from fastvec.training.glove.rotation import Rotation
from fastvec.training.glove.tiles import Tiles

__all__ = [
    "CONTEXTS",
    "WORDS",
    "GloVeJob",
    "grown_side",
    "row_width",
    "sums_in",
    "vectors_in",
    "with_row_sums",
]

# The two sides. Each is also the column of that side's bias.
WORDS = 0
CONTEXTS = 1
# The sums have a cache line to themselves.
SUM_COLUMNS = padded(BIAS_LANES + 1)
# AdaGrad's steps are bounded, so they never overflow. Above this rate they may still scatter the
# weights, which shows as a cost this high.
STABLE_RATE = 0.5
SCATTERED_COST = 2.0


def vectors_in(rows: Floats, vector_size: int) -> Floats:
    """A view of the vectors in a side's rows, or of the one sum that each has in `sums_in(rows)`."""
    return rows[:, BIAS_LANES : BIAS_LANES + vector_size]


def sums_in(rows: Floats) -> Floats:
    """A view of the AdaGrad sums in a side's rows."""
    return rows[:, -SUM_COLUMNS:][:, : BIAS_LANES + 1]


def with_row_sums(rows: Floats, vector_size: int) -> Floats:
    """Convert a side that was saved with a sum for each weight. Any other is returned as it is."""
    weights = padded(vector_size + BIAS_LANES)
    width = row_width(vector_size)
    if rows.shape[1:] != (2 * weights,) or rows.shape[1] == width:
        return rows
    converted = grown(rows[:, :width], len(rows), width)
    sums_in(converted)[:, BIAS_LANES] = vectors_in(rows[:, weights:], vector_size).mean(axis=1)
    return converted


def grown_side(old: Floats | None, words: int, vector_size: int, side: int, seed: int) -> Floats:
    """The rows of WORDS or of CONTEXTS, with starting values for those that `old` lacks."""
    rows = grown(old, words, row_width(vector_size))
    first_new = 0 if old is None else len(old)
    rng = np.random.default_rng([seed, first_new, side])
    weights_per_row = BIAS_LANES + vector_size
    other_side = 1 - side
    for start in range(first_new, words, ROWS_AT_ONCE):
        part = rows[start : start + ROWS_AT_ONCE]
        uniform = rng.random((len(part), weights_per_row), np.float32)
        part[:, :weights_per_row] = (uniform - 0.5) / vector_size
        part[:, other_side] = 1
        sums_in(part)[:] = 1
    return rows


@dataclass(kw_only=True)
class GloVeJob:
    """Plans the epochs of one run. The result is the same for any number of threads."""

    tiles: Tiles
    vector_size: int
    x_max: float
    power: float
    #: One for each epoch.
    learning_rates: list[float]
    seed: int
    #: Epochs of earlier runs, so that a further run makes new random draws.
    epochs_before: int
    cluster: Cluster

    unit = "pairs"

    def plan(self, epoch: int, words: Floats, contexts: Floats) -> Plan:
        """The work of one epoch, counted from 0, on rows as `grown_side` makes them."""
        tiles = self.tiles
        if min(len(words), len(contexts)) < tiles.words:
            raise ValueError(f"the co-occurrence matrix has {tiles.words:,} words, more than the model")
        learning_rate = self.learning_rates[epoch]
        rng = np.random.default_rng([self.seed, self.epochs_before + epoch])
        rotation = Rotation(self.cluster, tiles.groups, words, contexts, rng)
        seed = int(rng.integers(1 << 62))
        trainers: dict[int, TileTrainer] = {}

        def run(worker: int, task: int) -> Tally:
            word_group, context_group = rotation.tiles[task]
            if max(word_group, context_group) >= tiles.groups:
                return Tally()
            if worker not in trainers:
                trainers[worker] = TileTrainer(
                    words, contexts, self.vector_size, tiles.groups, self.x_max, self.power, learning_rate
                )
            own = tiles.stored(word_group, context_group)
            mirrored = tiles.stored(context_group, word_group) if tiles.mirrored else []
            cost, pairs = trainers[worker].train(
                word_group, context_group, own, mirrored, seed + context_group
            )
            return Tally(loss=cost, predictions=pairs, trained=pairs, read=pairs)

        return Plan(
            size=tiles.count // self.cluster.size,
            stages=rotation.stages,
            run=run,
            diverged_loss=DIVERGED_LOSS if learning_rate <= STABLE_RATE else SCATTERED_COST,
            exchange=rotation.exchange,
            overlap=rotation.overlap,
        )

    def changed_words(self) -> slice:
        """An index that takes in every word that this run has trained."""
        return slice(None)
