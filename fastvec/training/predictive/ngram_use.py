"""Which n-grams a corpus uses, and how often, at a cost that grows with the corpus and not the model."""

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs
from fastvec.training.predictive.parameters import Ngrams

# Sorting one number costs about as much as passing over this many.
SORTING_COST = 32


def _distinct(rows: Ids, bucket: int) -> tuple[Longs, Ids]:
    """The distinct rows in rising order, and the place of each of `rows` among those."""
    if len(rows) * SORTING_COST < bucket:
        distinct, places = np.unique(rows, return_inverse=True)
        return distinct.astype(np.int64), places.astype(np.int32)
    present = np.zeros(bucket, bool)
    present[rows] = True
    distinct_rows = np.flatnonzero(present)
    place_of_row = np.empty(bucket, np.int32)
    place_of_row[distinct_rows] = np.arange(len(distinct_rows))
    return distinct_rows, place_of_row[rows]


class NgramUse:
    """The n-grams of some words.

    Parameters
    ----------
    ngrams
        Those of the whole vocabulary.
    words, word_touches
        Distinct rows of the vocabulary, and how often each is trained.

    Attributes
    ----------
    rows
        The rows of the n-gram matrix that these words have, in rising order.
    touches
        How often each of those is trained.
    """

    def __init__(self, ngrams: Ngrams, words: Ids, word_touches: NDArray[np.float64]) -> None:
        order = np.argsort(words)
        self._ngrams = ngrams
        self._words = words[order]
        firsts = ngrams.starts[self._words]
        self._sizes = ngrams.starts[self._words + 1] - firsts

        # The words' lists of n-grams, laid end to end.
        listed_before = np.cumsum(self._sizes) - self._sizes
        sources = np.repeat(firsts - listed_before, self._sizes)
        sources += np.arange(len(sources))
        self.rows, self._places = _distinct(ngrams.rows[sources], len(ngrams.vectors))
        touches = np.bincount(self._places, np.repeat(word_touches[order], self._sizes))
        self.touches = touches.astype(np.float64, copy=False)

    def busiest(self, least_touches: float, most: int) -> Longs:
        """The places in `rows` of the `most` busiest n-grams that have `least_touches`, the busiest first."""
        busy = np.flatnonzero(self.touches >= least_touches)
        return busy[np.argsort(-self.touches[busy], kind="stable")][:most]

    def renumbered(self, hot: Longs) -> Ngrams:
        """The n-grams of these words alone, numbered for threads that copy the rows at the places `hot`.

        The copies come first, and row r of the matrix is number r + len(hot).
        """
        numbers = (self.rows + len(hot)).astype(np.int32)
        numbers[hot] = np.arange(len(hot))
        starts = np.zeros(len(self._ngrams.starts), np.int64)
        starts[self._words + 1] = self._sizes
        np.cumsum(starts, out=starts)
        locks = self._ngrams.locks
        if len(locks) > 1:
            locks = np.concatenate([locks[self.rows[hot]], locks])
        return Ngrams(vectors=self._ngrams.vectors, locks=locks, starts=starts, rows=numbers[self._places])

    def all_touches(self) -> NDArray[np.float64]:
        """How often each row of the whole matrix is trained."""
        touches = np.zeros(len(self._ngrams.vectors))
        touches[self.rows] = self.touches
        return touches
