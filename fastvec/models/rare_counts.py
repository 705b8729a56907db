"""How often the words that a vocabulary left out were seen, so that an update can judge them by totals."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arrays import Longs
from fastvec.core.transactions import Transaction

type Hashes = NDArray[np.uint64]


class RareCounts:
    """Counts by the hashes of words.

    The first corpus's, which may be many millions, stay in arrays. Those of updates lie over them in a
    dict, so an update takes time for its own words only.
    """

    def __init__(self, hashes: ArrayLike = (), counts: ArrayLike = ()) -> None:
        self._hashes = np.asarray(hashes, np.uint64)
        self._counts = np.asarray(counts, np.int64)
        self._updated: dict[int, int] = {}
        if self._hashes.ndim != 1 or self._hashes.shape != self._counts.shape:
            raise ValueError("the rare words do not match their counts")

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(self._hashes)

    def counts_of(self, hashes: Hashes) -> Longs:
        """Look up some words. One that was never seen has 0."""
        counts = np.zeros(len(hashes), np.int64)
        if len(self._hashes):
            places = self._order[np.searchsorted(self._hashes, hashes, sorter=self._order) % len(self._order)]
            counts = np.where(self._hashes[places] == hashes, self._counts[places], 0)
        return np.fromiter(
            map(self._updated.get, hashes.tolist(), counts.tolist(), strict=True), np.int64, len(hashes)
        )

    def set_counts(self, transaction: Transaction, hashes: Hashes, counts: Longs) -> None:
        """Note that some words are to have these totals, with 0 for those that are no longer left out."""
        transaction.call(self._updated.update, dict(zip(hashes.tolist(), counts.tolist(), strict=True)))

    def as_arrays(self) -> tuple[Hashes, Longs]:
        """Return all the hashes and their counts."""
        updated = self._updated.copy()
        updated_hashes = np.fromiter(updated, np.uint64)
        unchanged = ~np.isin(self._hashes, updated_hashes)
        hashes = np.concatenate([self._hashes[unchanged], updated_hashes])
        counts = np.concatenate([self._counts[unchanged], np.fromiter(updated.values(), np.int64)])
        return hashes[counts > 0], counts[counts > 0]
