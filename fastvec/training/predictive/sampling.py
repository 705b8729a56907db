"""How likely each word is to be kept, and to be drawn as noise."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Longs
from fastvec.corpus.counts import keep_probabilities
from fastvec.training.predictive.tables import alias_table


def noise_probabilities(counts: Longs, exponent: float) -> NDArray[np.float64]:
    logarithms = exponent * np.log(np.maximum(counts, 1))
    weights: NDArray[np.float64] = np.exp(logarithms - logarithms.max())
    return weights / float(weights.sum())


class SamplingTables(NamedTuple):
    keep: NDArray[np.float64]
    noise: NDArray[np.float64]
    aliases: NDArray[np.uint32]


class SamplingCache:
    """Remembers its last answer, since for a short text this costs more than the training."""

    _last: tuple[Longs, tuple[float, float], SamplingTables] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {}

    def of(self, counts: Longs, sample: float, exponent: float) -> SamplingTables:
        last = self._last
        if last is None or last[1] != (sample, exponent) or not np.array_equal(last[0], counts):
            noise = noise_probabilities(counts, exponent)
            chances = SamplingTables(keep_probabilities(counts, sample), noise, alias_table(noise))
            last = self._last = np.array(counts), (sample, exponent), chances
        return last[2]
