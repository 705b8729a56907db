"""Searching all the vectors for neighbours."""

import math
from collections.abc import Iterable
from functools import reduce
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.arrays import Floats
from fastvec.vectors.comparisons import Comparisons
from fastvec.vectors.nearest import QUERIES_AT_ONCE, best_rows, cosines, search

Neighbours: TypeAlias = list[tuple[Any, float]]


def cosmul(positive: Iterable[Floats], negative: Iterable[Floats]) -> Floats:
    above, below = (math.prod((1 + cosine) / 2 for cosine in side) for side in (positive, negative))
    return np.asarray(above / (below + 1e-6), np.float32)


class Queries(Comparisons):
    def _items(self, given: Any) -> list[Any]:
        """A list of keys or vectors, from one of them or from several."""
        if given is None:
            return []
        if isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind == "f":
            return [given]
        return [given] if self._is_one_key(given) else list(given)

    def _weighted(self, positive: Any, negative: Any) -> list[tuple[Any, float]]:
        def weigh(item: Any, weight: float) -> tuple[Any, float]:
            is_pair = isinstance(item, (tuple, list)) and len(item) == 2 and isinstance(item[1], Real)
            return (item[0], item[1]) if is_pair and not self._is_one_key(item) else (item, weight)

        items = [weigh(item, 1.0) for item in self._items(positive)]
        items += [weigh(item, -1.0) for item in self._items(negative)]
        if not items:
            raise ValueError("cannot compute similarity with no input")
        return items

    def _best(self, scores: NDArray[Any], topn: int, items: Iterable[Any], first_row: int = 0) -> Neighbours:
        found = best_rows(
            scores, max(int(topn), 0), [row - first_row for row in self._known_rows(items).tolist()]
        )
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
        query = reduce(np.add, [weight * self._vector(item, norm=True) for item, weight in weighted])
        if indexer is not None and topn is not None:
            return indexer.most_similar(unit_rows(query), topn)
        start, stop = (0, restrict_vocab) if restrict_vocab else (clip_start, clip_end or None)
        rows = range(len(self))[start:stop]
        scores = cosines(self.vectors[rows.start : rows.stop], query)
        return (
            scores if topn is None else self._best(scores, topn, [item for item, _ in weighted], rows.start)
        )

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Any:
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """As `most_similar`, by Levy and Goldberg's product of cosines (3CosMul)."""
        positive, negative = self._items(positive), self._items(negative)
        if not positive:
            raise ValueError("cannot compute similarity with no positive input")
        matrix = self.vectors[: restrict_vocab or None]

        def likeness(item: Any) -> Floats:
            vector = self._vector(item, norm=True)
            scores = cosines(matrix, vector)
            return scores * np.float32(np.linalg.norm(vector)) if isinstance(item, np.ndarray) else scores

        scores = cosmul(map(likeness, positive), map(likeness, negative))
        return scores if topn is None else self._best(scores, topn, positive + negative)

    def most_similar_batch(
        self, keys_or_vectors: Iterable[Any], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """`most_similar` for each of many keys or vectors, exact and several times faster than a loop."""
        items, topn, results = self._items(keys_or_vectors), whole_number("topn", topn, 0), []
        for start in range(0, len(items), QUERIES_AT_ONCE):
            part = items[start : start + QUERIES_AT_ONCE]
            queries = np.stack([self._vector(item) for item in part])
            found = search(self.vectors[: restrict_vocab or None], queries, topn + 1)
            for own, ranking in zip(self._known_rows(part).tolist(), found, strict=True):
                others = ((row, min(max(score, -1.0), 1.0)) for row, score in ranking if row != own)
                results.append([(self.index_to_key[row], score) for row, score in others][:topn])
        return results

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """The cosine of two keys, over the sum of the cosines of the first one's `topn` neighbours."""
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb) / sum(score for _, score in neighbours))
