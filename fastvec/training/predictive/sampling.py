"""How likely each word is to be kept by subsampling, and to be drawn as noise."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs
from fastvec.corpus.counts import keep_probabilities
from fastvec.training.predictive.tables import alias_table

# Most words of a large vocabulary share a few small counts, whose powers are computed once.
SMALL_COUNTS = 1 << 10


def keep_probabilities_at(rows: Ids, counts: Longs, sample: float) -> NDArray[np.float64]:
    """`keep_probabilities(counts, sample)[rows]`, with little work for the other words.

    The rows are distinct, except for -1, whose probability means nothing.
    """
    if len(counts) < 2 * len(rows):
        return keep_probabilities(counts, sample)[rows]
    own_counts = np.where(rows >= 0, counts[rows], 0)
    # The other words matter only through the total, so one entry stands for them all.
    others = counts.sum() - own_counts.sum()
    return keep_probabilities(np.append(own_counts, others), sample)[:-1]


def noise_probabilities(counts: Longs, exponent: float) -> NDArray[np.float64]:
    """Probabilities in proportion to `counts ** exponent`, where a count of 0 is taken as 1."""

    def logarithms(some_counts: Longs) -> NDArray[np.float64]:
        return np.asarray(exponent * np.log(np.maximum(some_counts, 1)))

    # Dividing by the largest power keeps a large exponent from overflowing.
    lowest = max(int(counts.min()), 0)
    largest = logarithms(np.array([lowest, counts.max()])).max()

    def powers(some_counts: Longs) -> NDArray[np.float64]:
        return np.asarray(np.exp(logarithms(some_counts) - largest))

    small_counts = np.arange(SMALL_COUNTS).clip(lowest, counts.max())
    weights = powers(small_counts).take(counts.astype(np.intp, copy=False), mode="clip")
    common = np.flatnonzero(counts >= SMALL_COUNTS)
    weights[common] = powers(counts[common])
    weights /= weights.sum()
    return weights


class NoiseDistribution(NamedTuple):
    """What negative sampling draws from."""

    probabilities: NDArray[np.float64]
    aliases: NDArray[np.uint32]


class _Cached(NamedTuple):
    counts: Longs
    exponent: float
    noise: NoiseDistribution


class SamplingCache:
    """Keeps a model's noise distribution, since for a short text that costs more than the training.

    Any number of threads may share one. A copy of it is empty.
    """

    _cached: _Cached | None = None

    def __getstate__(self) -> dict[str, object]:
        return {}

    def noise(self, counts: Longs, exponent: float) -> NoiseDistribution:
        """The distribution for these counts, which may have been changed in place since the last call."""
        cached = self._cached
        if cached is not None and cached.exponent == exponent and np.array_equal(cached.counts, counts):
            return cached.noise
        probabilities = noise_probabilities(counts, exponent)
        noise = NoiseDistribution(probabilities, alias_table(probabilities))
        self._cached = _Cached(np.array(counts), exponent, noise)
        return noise
