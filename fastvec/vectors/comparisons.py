"""Comparing given keys, and groups of them, with each other."""

import logging
import math
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.optional import optional_module
from fastvec.vectors.nearest import cosines
from fastvec.vectors.store import VectorStore

logger = logging.getLogger(__name__)


def cosine(one: NDArray[Any], other: NDArray[Any]) -> np.float32:
    one, other = one.astype(np.float64), other.astype(np.float64)
    lengths = math.sqrt(one.dot(one) * other.dot(other))
    return np.float32(one.dot(other) / lengths if lengths else 0)


class Comparisons(VectorStore):
    def _vector(self, item: Any, norm: bool = False) -> NDArray[Any]:
        """A key's vector, or the vector that was given, which `norm` leaves alone."""
        if not isinstance(item, np.ndarray):
            return self.get_vector(item, norm=norm)
        if item.shape != (self.vector_size,):
            raise ValueError(f"a vector must have shape ({self.vector_size},), not {item.shape}")
        return item

    def get_mean_vector(
        self,
        keys: Collection[Any],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> NDArray[Any]:
        """The weighted mean of keys' vectors, and of vectors given as they are; zeros if no key is known."""
        if not len(keys):
            raise ValueError("cannot compute mean with no input")
        factors = np.ones(len(keys)) if weights is None else np.asarray(weights, np.float64)
        if factors.shape != (len(keys),):
            raise ValueError(f"there are {len(keys)} keys, but the weights have shape {factors.shape}")
        items, rows = list(keys), self._known_rows(keys)
        found = rows >= 0
        matrix = self.vectors[rows[found]]
        total = factors[found] @ (unit_rows(matrix) if pre_normalize else matrix)
        for place in np.flatnonzero(~found).tolist():
            if isinstance(items[place], np.ndarray) or not ignore_missing or items[place] in self:
                total += factors[place] * self._vector(items[place], pre_normalize)
                found[place] = True
        mean = total / (np.abs(factors[found]).sum() or 1)
        return np.asarray(unit_rows(mean) if post_normalize else mean, self.vectors.dtype)

    def similarity(self, w1: Any, w2: Any) -> np.float32:
        """The cosine of two keys."""
        return cosine(self._vector(w1), self._vector(w2))

    def distance(self, w1: Any, w2: Any) -> np.float32:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Collection[Any], ws2: Collection[Any]) -> np.float32:
        """The cosine of the mean vectors of two groups of keys."""
        if not len(ws1) or not len(ws2):
            raise ZeroDivisionError("n_similarity needs at least one key in each group")
        return cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> NDArray[Any]:
        return cosines(np.asarray(vectors_all), np.asarray(vector_1))

    def distances(self, word_or_vector: Any, other_words: Collection[Any] = ()) -> NDArray[Any]:
        """One minus the cosine with each of `other_words`, or with every row."""
        query = self._vector(
            word_or_vector if self._is_one_key(word_or_vector) else np.asarray(word_or_vector)
        )
        return 1 - cosines(self[list(other_words)] if len(other_words) else self.vectors, query)

    def most_similar_to_given(self, key1: Any, keys_list: Sequence[Any]) -> Any:
        return keys_list[int(cosines(self[list(keys_list)], self._vector(key1)).argmax())]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are closer to `key1` than `key2` is."""
        distances = self.distances(key1)
        closer = distances < distances[self.get_index(key2)]
        closer[self.get_index(key1)] = False
        return [self.index_to_key[row] for row in np.flatnonzero(closer).tolist()]

    def words_closer_than(self, word1: Any, word2: Any) -> list[Any]:
        return self.closer_than(word1, word2)

    def rank(self, key1: Any, key2: Any) -> int:
        """The place of `key2` among the neighbours of `key1`, from 1."""
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(self, words: Collection[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """(score, word) pairs, the word nearest to the mean of all first."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError(f"none of these words has a vector: {list(words)}")
        if len(known) < len(words):
            logger.warning(
                "ignoring words that have no vector: %s", [word for word in words if word not in self]
            )
        matrix = unit_rows(self[known]) if use_norm else self[known]
        scores = matrix @ unit_rows(matrix.sum(axis=0))
        return sorted(zip(scores, known, strict=True), key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match(self, words: Collection[Any]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """Word mover's distance between two lists of tokens; infinite if one has no known word."""
        from scipy.spatial.distance import cdist

        transport = optional_module("ot", "wmd")
        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        points = [unit_rows(self[list(bag)]) if norm else self[list(bag)] for bag in bags]
        masses = [np.array(list(bag.values())) / bag.total() for bag in bags]
        return float(transport.emd2(*masses, cdist(points[0], points[1])))

    def similarity_matrix(self, keys: Iterable[Any], other_keys: Iterable[Any] | None = None) -> Any:
        """A pandas DataFrame of cosines, with `keys` as rows and `other_keys`, or the same, as columns."""
        rows = list(keys)
        columns = rows if other_keys is None else list(other_keys)
        scores = np.clip(unit_rows(self[rows]) @ unit_rows(self[columns]).T, -1, 1)
        return optional_module("pandas", "pandas").DataFrame(scores, rows, columns)
