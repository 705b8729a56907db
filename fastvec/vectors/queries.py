"""Questions about similarity."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import unit_rows
from fastvec.vectors.nearest import best_rows, cosines
from fastvec.vectors.store import VectorStore

Neighbours: TypeAlias = list[tuple[Any, float]]


class Queries(VectorStore):
    def _items(self, given: Any) -> list[Any]:
        """A list of keys or vectors, from one of them or from several."""
        if given is None:
            return []
        if isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f":
            return [given]
        return [given] if self._is_one_key(given) else list(given)

    def _vector(self, item: Any, norm: bool = False) -> NDArray[Any]:
        """A key's vector, or the vector that was given, which `norm` leaves alone."""
        if not isinstance(item, np.ndarray):
            return self.get_vector(item, norm=norm)
        if item.shape != (self.vector_size,):
            raise ValueError(f"a vector must have shape ({self.vector_size},), not {item.shape}")
        return item

    def _weighted(self, positive: Any, negative: Any) -> list[tuple[Any, float]]:
        def weigh(item: Any, weight: float) -> tuple[Any, float]:
            is_pair = isinstance(item, tuple | list) and len(item) == 2 and isinstance(item[1], Real)
            return (item[0], item[1]) if is_pair and not self._is_one_key(item) else (item, weight)

        items = [weigh(item, 1.0) for item in self._items(positive)]
        items += [weigh(item, -1.0) for item in self._items(negative)]
        if not items:
            raise ValueError("cannot compute similarity with no input")
        return items

    def _rows_of(self, items: Iterable[Any]) -> list[int]:
        return [self.get_index(item, -1) for item in items if not isinstance(item, np.ndarray)]

    def _best(self, scores: NDArray[Any], topn: int, items: Iterable[Any], first_row: int = 0) -> Neighbours:
        found = best_rows(scores, max(topn, 0), [row - first_row for row in self._rows_of(items)])
        return [(self.index_to_key[first_row + row], score) for row, score in found]

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The (key, cosine) pairs nearest to the sum of `positive` minus `negative`, those left out.

        Each is a key, a vector, or a list of keys, vectors and (key or vector, weight) pairs. With
        `topn=None`, returns an array of every row's cosine.
        """
        weighted = self._weighted(positive, negative)
        query = np.sum([weight * self._vector(item, norm=True) for item, weight in weighted], axis=0)
        if indexer is not None and topn is not None:
            return indexer.most_similar(unit_rows(query), topn)
        start, stop = (0, restrict_vocab) if restrict_vocab else (clip_start, clip_end or None)
        rows = range(len(self))[start:stop]
        scores = cosines(self.vectors[rows.start : rows.stop], query)
        return (
            scores if topn is None else self._best(scores, topn, [item for item, _ in weighted], rows.start)
        )

    def similarity(self, w1: Any, w2: Any) -> np.float32:
        """The cosine of two keys."""
        return np.float32(cosines(self._vector(w1)[None], self._vector(w2))[0])
