"""Comparing two sets of vectors that were trained apart, and so point in unrelated directions."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.arrays import ROWS_AT_ONCE
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of
from fastvec.vectors.means import HasVectors

type Doubles = NDArray[np.float64]

#: A word is compared with about this many words of similar frequency.
BAND_WORDS = 300
#: Turns a median absolute deviation into the standard deviation of a normal distribution.
MAD_TO_STANDARD_DEVIATION = 1.4826
#: Smaller changes of a cosine are the rounding of float32.
SMALLEST_CHANGE = 1e-6
#: Keeps the scores finite where most words did not move at all.
SMALLEST_SPREAD = 0.05


class Change(NamedTuple):
    """How one word differs between two sets of vectors.

    Attributes
    ----------
    word : key
        The word.
    distance : float
        The cosine distance between its two vectors after the rotation, from 0 to 2.
    z_score : float
        How far it moved beyond the words of similar frequency, in standard deviations. Among 10,000
        words, chance alone gives up to about 4.
    count_before, count_after : int or None
        Its counts in the source and in the target. None for a file that has no counts.
    neighbours_before, neighbours_after : list of keys
        Its nearest neighbours in each, among the words that the rotation was fitted on.
    """

    word: Hashable
    distance: float
    z_score: float
    count_before: int | None
    count_after: int | None
    neighbours_before: list[Hashable]
    neighbours_after: list[Hashable]


class Alignment:
    """The rotation that brings one set of vectors closest to another, by orthogonal Procrustes.

    It lets vectors from two corpora be compared, and finds the words whose meaning differs.

    Parameters
    ----------
    source : model or KeyedVectors
        The vectors to rotate.
    target : model or KeyedVectors
        The vectors to rotate them onto.
    restrict_vocab : int or None
        Fit the rotation on this many of the first keys that both have, since rare words are mostly
        noise. None uses all of them.

    Attributes
    ----------
    keys : list of keys
        The keys that the rotation was fitted on. These are the ones that are ranked.
    rotation : ndarray of shape (vector_size, vector_size)
        An orthogonal matrix, to multiply the source's vectors by from the right.

    Raises
    ------
    ValueError
        If the vectors are untrained or not finite, differ in size, or share too few keys.

    Examples
    --------
    >>> import numpy as np
    >>> from fastvec import Alignment, KeyedVectors
    >>> words = [f"w{number}" for number in range(100)]
    >>> matrix = np.random.default_rng(0).normal(size=(100, 5))
    >>> before, after = KeyedVectors(5), KeyedVectors(5)
    >>> before.add_vectors(words, matrix)
    >>> after.add_vectors(words, matrix[:, ::-1])
    >>> after["w7"] = -after["w7"]
    >>> word, distance = Alignment(before, after).moved_most(1)[0]
    >>> word, round(distance, 1)
    ('w7', 2.0)
    """

    def __init__(
        self,
        source: HasVectors | KeyedVectors,
        target: HasVectors | KeyedVectors,
        restrict_vocab: int | None = 10_000,
    ) -> None:
        self._source = vectors_of(source, "the source")
        self._target = vectors_of(target, "the target")
        self._source.check_trained()
        self._target.check_trained()
        size = self._source.vector_size
        if self._target.vector_size != size:
            raise ValueError(
                f"vectors of size {size} cannot be aligned with those of size {self._target.vector_size}"
            )
        if restrict_vocab is not None:
            restrict_vocab = whole_number("restrict_vocab", restrict_vocab, 1)

        shared = [key for key in self._source.index_to_key if key in self._target.key_to_index]
        self.keys = shared[:restrict_vocab]
        if len(self.keys) <= size:
            raise ValueError(
                f"{len(self.keys)} shared keys are too few to align vectors of size {size}: "
                "a rotation could fit them all, whatever they mean"
            )
        self.rotation = self._fit_rotation()

    def _unit_blocks(self, keys: list[Hashable]) -> Iterator[tuple[Doubles, Doubles]]:
        """Yield the source's and the target's unit vectors of `keys`, some rows at a time."""
        for start in range(0, len(keys), ROWS_AT_ONCE):
            block = keys[start : start + ROWS_AT_ONCE]
            source = unit_rows(self._source[block].astype(np.float64))
            target = unit_rows(self._target[block].astype(np.float64))
            yield source, target

    def _rotated_blocks(self, keys: list[Hashable]) -> Iterator[tuple[Doubles, Doubles]]:
        for source, target in self._unit_blocks(keys):
            yield source @ self.rotation, target

    def _fit_rotation(self) -> NDArray[np.float32]:
        covariance = sum(source.T @ target for source, target in self._unit_blocks(self.keys))
        if not np.isfinite(covariance).all():
            raise ValueError("vectors that hold NaN or infinity cannot be aligned")
        left, _, right = np.linalg.svd(covariance)
        return np.asarray(left @ right, np.float32)

    def _distances(self, keys: list[Hashable]) -> list[float]:
        distances = []
        for before, after in self._rotated_blocks(keys):
            cosines = np.einsum("ij,ij->i", before, after)
            distances += np.clip(1 - cosines, 0, 2).tolist()
        return distances

    def _similarity_changes(self) -> Doubles:
        """For each key, the root mean square change of its cosines with all the keys.

        Noise moves a vector in any direction. A new meaning moves it towards other words, so it shows
        far more clearly here than in the distance.
        """
        # With this matrix, the mean over all keys takes one product instead of one for each key.
        second_moment = np.zeros(self.rotation.shape)
        for before, after in self._rotated_blocks(self.keys):
            second_moment += before.T @ before + after.T @ after
        second_moment /= 2 * len(self.keys)

        mean_squares = []
        for before, after in self._rotated_blocks(self.keys):
            moves = after - before
            mean_squares.append(np.einsum("ij,ij->i", moves @ second_moment, moves))
        changes: Doubles = np.sqrt(np.concatenate(mean_squares).clip(min=SMALLEST_CHANGE**2))
        return changes

    def _z_scores(self) -> Doubles:
        ranks = _frequency_ranks(self._source, self.keys) + _frequency_ranks(self._target, self.keys)
        commonest_first = np.argsort(ranks, kind="stable")
        # The changes are skewed, and their logarithms are about normal.
        log_changes = np.log(self._similarity_changes())
        z_scores = np.empty(len(self.keys))
        z_scores[commonest_first] = _local_z_scores(log_changes[commonest_first])
        return z_scores

    def aligned(self) -> KeyedVectors:
        """Rotate all the source's vectors into the target's space.

        Returns
        -------
        KeyedVectors
            A rotated copy. The source is left as it is.
        """
        result = self._source.vectors_for_all(self._source.index_to_key, copy_vecattrs=True)
        result.vectors = result.vectors @ self.rotation
        return result

    def moved_most(self, topn: int = 10) -> list[tuple[Hashable, float]]:
        """Find the words that moved most, measured against what chance gives at their frequency.

        Parameters
        ----------
        topn : int
            How many words to list.

        Returns
        -------
        list of (key, float)
            The words with their cosine distances, in the order of `changes`. Rare words move far by
            chance, so a later word may have a larger distance.
        """
        words = [self.keys[row] for row in _highest(self._z_scores(), topn)]
        return list(zip(words, self._distances(words), strict=True))

    def changes(self, topn: int = 10, neighbours: int = 5) -> list[Change]:
        """Describe the words that moved most, with their counts and neighbours before and after.

        A word ranks high if its similarities to the other words changed more than is usual for words
        of its frequency. Where there are no counts, the order of the keys stands for their frequency.

        Parameters
        ----------
        topn : int
            How many words to list.
        neighbours : int
            How many neighbours to give for each, on each side.

        Returns
        -------
        list of Change
            The words, by falling `z_score`.
        """
        z_scores = self._z_scores()
        rows = _highest(z_scores, topn)
        words = [self.keys[row] for row in rows]
        distances = self._distances(words)
        counts_before = _real_counts(self._source, words)
        counts_after = _real_counts(self._target, words)
        neighbours_before = self._neighbours(self._source, words, neighbours)
        neighbours_after = self._neighbours(self._target, words, neighbours)
        return [
            Change(
                word=words[place],
                distance=distances[place],
                z_score=float(z_scores[row]),
                count_before=counts_before[place],
                count_after=counts_after[place],
                neighbours_before=neighbours_before[place],
                neighbours_after=neighbours_after[place],
            )
            for place, row in enumerate(rows)
        ]

    def _neighbours(self, vectors: KeyedVectors, words: list[Hashable], count: int) -> list[list[Hashable]]:
        candidates = vectors.vectors_for_all(self.keys)
        rankings = candidates.most_similar_batch(words, whole_number("neighbours", count, 0))
        return [[key for key, _ in ranking] for ranking in rankings]


def _highest(scores: Doubles, topn: int) -> list[int]:
    order = np.argsort(-scores, kind="stable")
    return [int(row) for row in order[: whole_number("topn", topn, 0)]]


def _frequency_ranks(vectors: KeyedVectors, keys: list[Hashable]) -> NDArray[np.intp]:
    """Give each key's place among all the keys of `vectors`, the commonest being 0."""
    rows = np.array([vectors.key_to_index[key] for key in keys], np.intp)
    if "count" not in vectors.expandos:
        return rows
    commonest_first = np.argsort(-vectors.expandos["count"].astype(np.float64), kind="stable")
    ranks = np.empty_like(commonest_first)
    ranks[commonest_first] = np.arange(len(ranks))
    return ranks[rows]


def _real_counts(vectors: KeyedVectors, keys: list[Hashable]) -> list[int | None]:
    counts = vectors.expandos.get("count")
    # As in gensim, a file without counts is given a countdown in their place.
    if counts is None or (np.diff(counts) == -1).all():
        return [None] * len(keys)
    return [int(counts[vectors.key_to_index[key]]) for key in keys]


def _local_medians(values: Doubles) -> Doubles:
    """Smooth a series: take the median of each band of it, and interpolate between the bands."""
    places = np.arange(len(values))
    bands = np.array_split(places, max(len(values) // BAND_WORDS, 1))
    centres = [band.mean() for band in bands]
    medians = [np.median(values[band]) for band in bands]
    return np.asarray(np.interp(places, centres, medians))


def _local_z_scores(values: Doubles) -> Doubles:
    """Standardise each value by those around it. Medians keep the outliers from hiding each other."""
    deviations = values - _local_medians(values)
    spread = MAD_TO_STANDARD_DEVIATION * _local_medians(np.abs(deviations))
    return deviations / np.maximum(spread, SMALLEST_SPREAD)
