"""Vectors by key: the one class through which users look them up, query, edit and save them."""

import logging
import math
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, cast, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from fastvec._native.lengths import unit_rows
from fastvec.compat.vector_names import GensimVectorNames
from fastvec.core.arguments import LARGEST_INT64, list_of_words, whole_number
from fastvec.core.arrays import ROWS_AT_ONCE, Floats, Longs, SpareRows, largest_magnitude, writable
from fastvec.core.optional import optional_module
from fastvec.core.signals import deferring_signals
from fastvec.core.transactions import NO_COMMITS, Transaction, Turns
from fastvec.corpus.text import Preprocessing
from fastvec.formats import stanford
from fastvec.formats.saveable import Fields, FileOrPath, Saveable
from fastvec.formats.saved import Saved
from fastvec.formats.word2vec_reading import Word2VecReader
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.vectors import editing, evaluation, measures
from fastvec.vectors.evaluation import Correlation, Lexicon, Score, Section
from fastvec.vectors.keys import Item, KeyKinds, Query, is_one_key, items_of, row_numbered, weighted_items
from fastvec.vectors.nearest import QUERIES_AT_ONCE, best_rows, cosines, cosmul, search
from fastvec.vectors.word2vec_files import write_word2vec

if TYPE_CHECKING:
    from pandas import DataFrame  # type: ignore[import-untyped]

logger = logging.getLogger(__name__)

#: Pairs of a key and its score, best first. Only the caller knows the type of the keys.
type Neighbours = list[tuple[Any, float]]


class Indexer(Protocol):
    """An approximate index of the vectors, such as gensim's `AnnoyIndexer`."""

    def most_similar(self, vector: Floats, count: int, /) -> Neighbours:
        """Find the keys that are nearest to a vector of length 1."""


class KeyedVectors(Saveable, GensimVectorNames, kind="KeyedVectors"):
    """A vector for each key, with the interface of gensim's class.

    A key is usually a word, but may be any hashable value. Where no key is an integer, an integer stands
    for a row number. Nothing is cached, so every answer follows edits to `vectors`.

    Parameters
    ----------
    vector_size : int
        The number of dimensions.
    count : int
        Reserve room for this many keys. The room stays out of sight until keys are added.
    dtype : data type
        The type of the vectors' values.
    mapfile_path : None
        gensim's argument, which has no effect.

    Attributes
    ----------
    vectors : ndarray of shape (keys, vector_size)
        A row for each key.
    index_to_key : list
        The keys, in the order of the rows.
    key_to_index : dict
        Each key's row.
    expandos : dict of ndarray
        Attributes of the keys by name, such as "count".
    vectors_lockf : ndarray
        A factor on the changes that training makes: one for all rows, or one for each. 0 freezes a row.
    preprocessing : Preprocessing or None
        What made the keys from raw text, if `Prose` did. A word that is no key is looked up through it.

    Examples
    --------
    >>> from fastvec import KeyedVectors
    >>> vectors = KeyedVectors.from_arrays(["cat", "dog", "car"], [[4, 3], [3, 4], [-1, 0]])
    >>> [(word, round(cosine, 2)) for word, cosine in vectors.most_similar("cat")]
    [('dog', 0.96), ('car', -0.8)]
    >>> vectors["bus"] = [-2, 0]
    >>> vectors.doesnt_match(["car", "bus", "dog"])
    'dog'
    """

    preprocessing: Preprocessing | None = None

    _matrix_names: tuple[str, ...] = ("vectors",)
    _lock_names: tuple[str, ...] = ("vectors_lockf",)
    #: Why the vectors mean nothing for as long as they are random starting values.
    _why_untrained: str | None = None
    #: Why the vectors mean nothing, whatever their values.
    _why_spoiled: str | None = None
    _spare: SpareRows
    _key_kinds: KeyKinds
    _turns: Turns

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        self._spare = SpareRows()
        self._key_kinds = KeyKinds()
        self._turns = Turns()
        self.vector_size = whole_number("vector_size", vector_size, 0)
        no_rows = np.zeros((0, self.vector_size), dtype)
        self.vectors: Floats = self._spare.reserve("vectors", no_rows, whole_number("count", count, 0))
        self.index_to_key: list[Any] = []
        self.key_to_index: dict[Hashable, int] = {}
        self.expandos: dict[str, np.ndarray] = {}
        self.vectors_lockf: Floats = np.ones(1, np.float32)

    @staticmethod
    def from_arrays(keys: Iterable[Hashable], vectors: ArrayLike) -> "KeyedVectors":
        """Make vectors from keys and a matrix. An array of floats is used as it is, not copied.

        Parameters
        ----------
        keys : iterable
            Distinct keys.
        vectors : array-like of shape (keys, vector_size)
            A row for each key.

        Returns
        -------
        KeyedVectors

        Raises
        ------
        ValueError
            If a key occurs twice, or the shape does not match.
        """
        matrix = np.asarray(vectors)
        if matrix.ndim != 2:
            raise ValueError(f"the vectors must be a matrix, not of shape {matrix.shape}")
        result = KeyedVectors(matrix.shape[1])
        result._set_keys(list_of_words("keys", keys))
        result.vectors = matrix if matrix.dtype.kind == "f" else matrix.astype(np.float32)
        if len(result.key_to_index) < len(result):
            repeated, _ = Counter(result.index_to_key).most_common(1)[0]
            raise ValueError(f"the key {repeated!r} occurs more than once")
        result._check_shapes()
        return result

    @classmethod
    def _from_rows(cls, keys: Sequence[Hashable], vectors: np.ndarray) -> Self:
        """Take the distinct keys and the rows of a file that has no counts, but lists the commonest first."""
        self = cls(vectors.shape[1])
        self._set_keys(list(keys))
        self.vectors = vectors
        self.expandos["count"] = np.arange(len(self), 0, -1)
        return self

    def _set_keys(self, keys: list[Hashable]) -> None:
        """Only for vectors that nobody else can see yet."""
        self.index_to_key = keys
        self.key_to_index = editing.index_of(keys)

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def check_trained(self) -> None:
        """Make sure that the vectors mean something. Every comparison and every export does this.

        Raises
        ------
        ValueError
            If they are still a model's random starting values, or its training diverged.
        """
        if self._why_spoiled is not None:
            raise ValueError(self._why_spoiled)
        reason = self._why_untrained
        if reason is not None:
            # Starting values lie within this bound. Any that a user has put in their place do not.
            if largest_magnitude(self.vectors) * self.vector_size <= 1.001:
                raise ValueError(reason)
            self._why_untrained = None

    def _check_shapes(self) -> None:
        if self.vectors.shape != (len(self), self.vector_size) or self.vectors.dtype.kind not in "fiu":
            raise ValueError(
                f"there are {len(self):,} keys of size {self.vector_size}, but the vectors are "
                f"{self.vectors.dtype} of shape {self.vectors.shape}"
            )

    # Looking up

    def __contains__(self, key: Hashable) -> bool:
        return key in self.key_to_index or self.get_index(key, -1) >= 0

    def __getitem__(self, key_or_keys: Hashable | Iterable[Hashable]) -> Floats:
        """Look up one key's vector, or a matrix for several keys."""
        if isinstance(key_or_keys, str) or is_one_key(key_or_keys, self.key_to_index):
            return self.get_vector(key_or_keys)
        keys = list(cast(Iterable[Hashable], key_or_keys))
        with NO_COMMITS:
            rows = self._known_rows(keys)
            if rows.min(initial=0) >= 0:
                return self.vectors[rows]
            matrix = np.empty((len(keys), self.vector_size), self.vectors.dtype)
            matrix[rows >= 0] = self.vectors[rows[rows >= 0]]
            for place in np.flatnonzero(rows < 0).tolist():
                matrix[place] = self.get_vector(keys[place])
        return matrix

    def get_index(self, key: Hashable, default: int | None = None) -> int:
        """Find a key's row.

        Parameters
        ----------
        key : hashable
            A key; a word that `preprocessing` turns into one; or a row number, if no key is an integer.
        default : int, optional
            The result for an unknown key.

        Returns
        -------
        int

        Raises
        ------
        KeyError
            If the key is unknown and there is no `default`, or if an integer such as 138 could mean both
            a row and the key "138".
        """
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, str):
            if self.preprocessing is not None:
                row = self.key_to_index.get(self.preprocessing.key_for(key))
        elif isinstance(key, Integral):
            with NO_COMMITS:
                row = row_numbered(int(key), self.index_to_key, self.key_to_index, self._key_kinds)
        if row is not None:
            return row
        if default is None:
            raise KeyError(f"Key {key!r} not present")
        return default

    def has_index_for(self, key: Hashable) -> bool:
        """Tell whether a key has a row of its own.

        Parameters
        ----------
        key : hashable
            As for `get_index`.

        Returns
        -------
        bool
        """
        return self.get_index(key, -1) >= 0

    def _known_rows(self, items: Iterable[Item]) -> Longs:
        """Find each key's row, with -1 for an unknown key and for a vector."""
        rows = [-1 if isinstance(item, np.ndarray) else self.get_index(item, -1) for item in items]
        return np.array(rows, np.int64)

    def get_vector(self, key: Hashable, norm: bool = False) -> Floats:
        """Look up one vector.

        Parameters
        ----------
        key : hashable
            As for `get_index`.
        norm : bool
            Scale the vector to length 1.

        Returns
        -------
        ndarray of shape (vector_size,)
            Read-only.

        Raises
        ------
        KeyError
            If the key has no vector.
        """
        if key in self.key_to_index:
            # Python switches threads only at calls and loops, so the matrix and the row agree without a lock.
            vector: Floats = self.vectors[self.key_to_index[key]]
        else:
            with NO_COMMITS:
                vector = self._vector_without_key(key)
        if norm:
            vector = unit_rows(vector)
        vector.setflags(False)  # type: ignore[call-arg]  # A keyword would double the time of a lookup.
        return vector

    def _vector_without_key(self, word: Hashable) -> Floats:
        """Find a vector for something that is no key as it is written."""
        vector: Floats = self.vectors[self.get_index(word)]
        return vector

    def _vector_of(self, item: Item, norm: bool = False) -> Floats:
        """Return a key's vector, or the vector that was given, which `norm` leaves alone."""
        if not isinstance(item, np.ndarray):
            return self.get_vector(item, norm=norm)
        if item.shape != (self.vector_size,):
            raise ValueError(f"a vector must have shape ({self.vector_size},), not {item.shape}")
        return item

    def get_normed_vectors(self) -> Floats:
        """Copy the matrix with each row scaled to length 1.

        Returns
        -------
        ndarray of shape (keys, vector_size)
            A row of zeros stays as it is.
        """
        return unit_rows(self.vectors)

    @property
    def norms(self) -> Floats:
        """The rows' lengths as they are now. Nothing is cached, so setting this has no effect."""
        return np.asarray(np.linalg.norm(self.vectors, axis=1))

    @norms.setter
    def norms(self, ignored: object) -> None:
        pass

    def get_mean_vector(
        self,
        keys: Iterable[Item],
        weights: ArrayLike | None = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> Floats:
        """Average some vectors.

        Parameters
        ----------
        keys : list
            Keys, and vectors that are taken as they are.
        weights : array-like, optional
            A weight for each of `keys`.
        pre_normalize : bool
            Scale each key's vector to length 1 first.
        post_normalize : bool
            Scale the result to length 1.
        ignore_missing : bool
            Pass over unknown keys.

        Returns
        -------
        ndarray of shape (vector_size,)
            Zeros if no key is known.

        Raises
        ------
        TypeError
            If `keys` is one string.
        ValueError
            If there are no keys, or the weights do not match them.
        KeyError
            If a key is unknown and `ignore_missing` is off.
        """
        items = list_of_words("keys", keys)
        if not items:
            raise ValueError("cannot compute mean with no input")
        factors = np.ones(len(items)) if weights is None else np.asarray(weights, np.float64)
        if factors.shape != (len(items),):
            raise ValueError(f"there are {len(items)} keys, but the weights have shape {factors.shape}")
        with NO_COMMITS:
            rows = self._known_rows(items)
            found = rows >= 0
            matrix = self.vectors[rows[found]]
            total = factors[found] @ (unit_rows(matrix) if pre_normalize else matrix)
            for place in np.flatnonzero(~found).tolist():
                item = items[place]
                if isinstance(item, np.ndarray) or not ignore_missing or item in self:
                    total += factors[place] * self._vector_of(item, pre_normalize)
                    found[place] = True
        mean = total / (np.abs(factors[found]).sum() or 1)
        return np.asarray(unit_rows(mean) if post_normalize else mean, self.vectors.dtype)

    # Comparing given keys

    def similarity(self, w1: Item, w2: Item) -> np.float32:
        """Compute the cosine of two keys.

        Parameters
        ----------
        w1, w2 : hashable or ndarray
            Keys or vectors.

        Returns
        -------
        float
            From -1 to 1, and 0 if either vector is all zeros.

        Raises
        ------
        KeyError
            If a key has no vector.
        """
        self.check_trained()
        with NO_COMMITS:
            return measures.cosine(self._vector_of(w1), self._vector_of(w2))

    def distance(self, w1: Item, w2: Item) -> np.float32:
        """Compute one minus the cosine of two keys.

        Parameters
        ----------
        w1, w2 : hashable or ndarray
            Keys or vectors.

        Returns
        -------
        float
            From 0 to 2.
        """
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Iterable[Hashable], ws2: Iterable[Hashable]) -> np.float32:
        """Compute the cosine of the mean vectors of two groups of keys.

        Parameters
        ----------
        ws1, ws2 : list
            The groups. Unknown keys are passed over.

        Returns
        -------
        float

        Raises
        ------
        ZeroDivisionError
            If a group is empty, as in gensim.
        """
        self.check_trained()
        groups = list_of_words("ws1", ws1), list_of_words("ws2", ws2)
        if not all(groups):
            raise ZeroDivisionError("n_similarity needs at least one key in each group")
        with NO_COMMITS:
            one, other = (self.get_mean_vector(group, pre_normalize=False) for group in groups)
        return measures.cosine(one, other)

    @staticmethod
    def cosine_similarities(vector_1: ArrayLike, vectors_all: ArrayLike) -> Floats:
        """Compute the cosine of one vector with each of some others.

        Parameters
        ----------
        vector_1 : array-like of shape (size,)
            The vector.
        vectors_all : array-like of shape (count, size)
            The others.

        Returns
        -------
        ndarray of shape (count,)
        """
        return cosines(np.asarray(vectors_all), np.asarray(vector_1))

    def distances(self, word_or_vector: Hashable | ArrayLike, other_words: Iterable[Hashable] = ()) -> Floats:
        """Compute one minus the cosine of a key with each of some others.

        Parameters
        ----------
        word_or_vector : hashable or array-like
            A key or a vector.
        other_words : list
            The keys to compare with. By default, all of them.

        Returns
        -------
        ndarray

        Raises
        ------
        KeyError
            If a key has no vector.
        """
        self.check_trained()
        others = list_of_words("other_words", other_words)
        is_key = is_one_key(word_or_vector, self.key_to_index)
        with NO_COMMITS:
            query = self._vector_of(cast(Item, word_or_vector) if is_key else np.asarray(word_or_vector))
            matrix = self[others] if others else self.vectors
        return 1 - cosines(matrix, query)

    def most_similar_to_given[Word: Hashable](self, key1: Item, keys_list: Iterable[Word]) -> Word:
        """Pick the one of some keys that is nearest to a key.

        Parameters
        ----------
        key1 : hashable
            The key to measure from.
        keys_list : list
            The candidates.

        Returns
        -------
        hashable
            One of `keys_list`.
        """
        candidates = list_of_words("keys_list", keys_list)
        if not candidates:
            raise ValueError("keys_list is empty")
        return candidates[int(self.distances(key1, candidates).argmin())]

    def closer_than(self, key1: Hashable, key2: Hashable) -> list[Any]:
        """List the keys that are closer to one key than another is.

        Parameters
        ----------
        key1 : hashable
            The key to measure from, which is left out of the result.
        key2 : hashable
            The key whose distance is the limit.

        Returns
        -------
        list
            In the order of the rows.
        """
        self.check_trained()
        with NO_COMMITS:
            own_row = self.get_index(key1)
            limit_row = self.get_index(key2)
            keys = self.index_to_key
            matrix = self.vectors
        scores = cosines(matrix, matrix[own_row])
        closer = scores > scores[limit_row]
        closer[own_row] = False
        return [keys[row] for row in np.flatnonzero(closer).tolist()]

    def rank(self, key1: Hashable, key2: Hashable) -> int:
        """Find the place of one key among the neighbours of another.

        Parameters
        ----------
        key1 : hashable
            The key whose neighbours are ranked.
        key2 : hashable
            The neighbour.

        Returns
        -------
        int
            1 for the nearest.
        """
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality[Word: Hashable](
        self, words: Iterable[Word], use_norm: bool = True
    ) -> list[tuple[float, Word]]:
        """Order some words by how near each is to the mean of all.

        Parameters
        ----------
        words : list
            The words. Those without a vector are left out, with a note in the log.
        use_norm : bool
            Scale each vector to length 1 first.

        Returns
        -------
        list of (float, word)
            The most central word first.

        Raises
        ------
        ValueError
            If no word has a vector.
        """
        self.check_trained()
        given = list_of_words("words", words)
        with NO_COMMITS:
            known = [word for word in given if word in self]
            matrix = self[known]
        if not known:
            raise ValueError(f"none of these words has a vector: {given}")
        if len(known) < len(given):
            logger.warning("ignoring words that have no vector: %s", [w for w in given if w not in known])
        scores = measures.centralities(unit_rows(matrix) if use_norm else matrix)
        return sorted(zip(scores, known, strict=True), key=lambda pair: (pair[0], str(pair[1])), reverse=True)

    def doesnt_match[Word: Hashable](self, words: Iterable[Word]) -> Word:
        """Pick the odd one out.

        Parameters
        ----------
        words : list
            The words. Those without a vector are left out, with a note in the log.

        Returns
        -------
        hashable
            The word that is farthest from the mean of all.
        """
        _, least_central = self.rank_by_centrality(words)[-1]
        return least_central

    def wmdistance(
        self, document1: Iterable[Hashable], document2: Iterable[Hashable], norm: bool = True
    ) -> float:
        """Compute the word mover's distance between two documents. This needs the extra `wmd`.

        Parameters
        ----------
        document1, document2 : list
            Tokens. Those without a vector are passed over.
        norm : bool
            Scale each vector to length 1 first.

        Returns
        -------
        float
            Infinite if a document has no known word.
        """
        self.check_trained()
        documents = list_of_words("document1", document1), list_of_words("document2", document2)
        with NO_COMMITS:
            counts, other_counts = (Counter(filter(self.__contains__, words)) for words in documents)
            points, other_points = self[counts], self[other_counts]
        if not counts or not other_counts:
            return math.inf
        if norm:
            points, other_points = unit_rows(points), unit_rows(other_points)
        return measures.earth_movers_distance(points, counts.values(), other_points, other_counts.values())

    def similarity_matrix(
        self, keys: Iterable[Hashable], other_keys: Iterable[Hashable] | None = None
    ) -> "DataFrame":
        """Tabulate the cosines between keys. This needs the extra `pandas`.

        Parameters
        ----------
        keys : list
            The keys of the rows.
        other_keys : list, optional
            The keys of the columns. By default, those of the rows.

        Returns
        -------
        pandas.DataFrame
        """
        self.check_trained()
        rows = list_of_words("keys", keys)
        columns = rows if other_keys is None else list_of_words("other_keys", other_keys)
        with NO_COMMITS:
            row_vectors, column_vectors = self[rows], self[columns]
        scores = measures.cosine_matrix(row_vectors, column_vectors)
        table: DataFrame = optional_module("pandas", "pandas").DataFrame(scores, rows, columns)
        return table

    # Searching for neighbours

    @overload
    def most_similar(
        self,
        positive: Query = None,
        negative: Query = None,
        topn: int = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
    ) -> Neighbours: ...

    @overload
    def most_similar(
        self,
        positive: Query = None,
        negative: Query = None,
        *,
        topn: None,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
    ) -> Floats: ...

    def most_similar(
        self,
        positive: Query = None,
        negative: Query = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Indexer | None = None,
    ) -> Neighbours | Floats:
        """Find the keys that are nearest, by cosine, to the sum of some keys minus some others.

        Parameters
        ----------
        positive, negative : key, vector or list
            What to add and what to subtract. A list may hold keys, vectors, and pairs of one of those and
            its weight. Each key's vector is scaled to length 1, and the key is left out of the result.
        topn : int or None
            How many keys to list. With None, the result is every row's cosine instead.
        clip_start, clip_end : int
            Search only the rows between these.
        restrict_vocab : int, optional
            Search only this many of the first rows, which are usually the commonest words.
        indexer : object, optional
            An approximate index to ask instead, with a method `most_similar(vector, topn)`.

        Returns
        -------
        list of (key, float), or ndarray
            The keys with their cosines, nearest first; or with `topn=None`, the cosines of all rows.

        Raises
        ------
        KeyError
            If a key has no vector.
        ValueError
            If nothing is given, or the vectors have not been trained.

        Examples
        --------
        >>> from fastvec import KeyedVectors
        >>> words = ["man", "king", "woman", "queen", "apple"]
        >>> vectors = KeyedVectors.from_arrays(words, [[1, 0], [1, 1], [-1, 0], [-1, 1], [0, -1]])
        >>> word, cosine = vectors.most_similar(["king", "woman"], ["man"])[0]
        >>> word
        'queen'
        """
        self.check_trained()
        terms = weighted_items(positive, 1.0, self.key_to_index)
        terms += weighted_items(negative, -1.0, self.key_to_index)
        if not terms:
            raise ValueError("cannot compute similarity with no input")
        searched = slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        with NO_COMMITS:
            first, *others = [weight * self._vector_of(item, norm=True) for item, weight in terms]
            own_rows = self._known_rows([item for item, _ in terms])
            keys = self.index_to_key
            first_row = range(len(keys))[searched].start
            matrix = self.vectors[: len(keys)][searched]
        query = sum(others, first)
        if indexer is not None and topn is not None:
            return indexer.most_similar(unit_rows(query), topn)
        return _ranked(cosines(matrix, query), topn, keys, own_rows, first_row)

    @overload
    def similar_by_key(self, key: Item, topn: int = 10, restrict_vocab: int | None = None) -> Neighbours: ...

    @overload
    def similar_by_key(self, key: Item, topn: None, restrict_vocab: int | None = None) -> Floats: ...

    def similar_by_key(
        self, key: Item, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Neighbours | Floats:
        """Find the neighbours of one key.

        Parameters
        ----------
        key : hashable
            The key.
        topn, restrict_vocab : int or None
            As for `most_similar`.

        Returns
        -------
        list of (key, float), or ndarray
            As for `most_similar`.
        """
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(
        self, word: Hashable, topn: int = 10, restrict_vocab: int | None = None
    ) -> Neighbours:
        """Find the neighbours of one word.

        Parameters
        ----------
        word : hashable
            The word.
        topn, restrict_vocab : int
            As for `most_similar`.

        Returns
        -------
        list of (key, float)
        """
        return self.similar_by_key(word, topn, restrict_vocab)

    def similar_by_vector(
        self, vector: ArrayLike, topn: int = 10, restrict_vocab: int | None = None
    ) -> Neighbours:
        """Find the keys that are nearest to a vector.

        Parameters
        ----------
        vector : array-like of shape (vector_size,)
            The vector.
        topn, restrict_vocab : int
            As for `most_similar`.

        Returns
        -------
        list of (key, float)
        """
        return self.similar_by_key(np.asarray(vector), topn, restrict_vocab)

    @overload
    def most_similar_cosmul(
        self,
        positive: Query = None,
        negative: Query = None,
        topn: int = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours: ...

    @overload
    def most_similar_cosmul(
        self, positive: Query = None, negative: Query = None, *, topn: None, restrict_vocab: int | None = None
    ) -> Floats: ...

    def most_similar_cosmul(
        self,
        positive: Query = None,
        negative: Query = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Neighbours | Floats:
        """Answer an analogy by multiplying cosines, not adding them (Levy and Goldberg's 3CosMul).

        Parameters
        ----------
        positive, negative : key, vector or list
            The answers are near the first and far from the second.
        topn, restrict_vocab : int or None
            As for `most_similar`.

        Returns
        -------
        list of (key, float), or ndarray
            The keys with their scores, best first; or with `topn=None`, the scores of all rows.

        Raises
        ------
        KeyError
            If a key has no vector.
        ValueError
            If `positive` is empty.
        """
        self.check_trained()
        positives = items_of(positive, self.key_to_index)
        items = positives + items_of(negative, self.key_to_index)
        if not positives:
            raise ValueError("cannot compute similarity with no positive input")
        with NO_COMMITS:
            queries = [self._vector_of(item) for item in items]
            own_rows = self._known_rows(items)
            keys = self.index_to_key
            matrix = self.vectors[: restrict_vocab or None]
        factors = [cosines(matrix, query) for query in queries]
        for item, factor in zip(items, factors, strict=True):
            if isinstance(item, np.ndarray):  # A given vector counts with its length, as in gensim.
                factor *= np.float32(np.linalg.norm(item))
        scores = cosmul(factors[: len(positives)], factors[len(positives) :])
        return _ranked(scores, topn, keys, own_rows)

    def most_similar_batch(
        self, keys_or_vectors: Iterable[Item], topn: int = 10, restrict_vocab: int | None = None
    ) -> list[Neighbours]:
        """Find the neighbours of many keys or vectors: exactly, and several times faster than a loop.

        Parameters
        ----------
        keys_or_vectors : list
            The queries.
        topn, restrict_vocab : int
            As for `most_similar`.

        Returns
        -------
        list of list of (key, float)
            For each query, what `most_similar` gives.
        """
        self.check_trained()
        items = items_of(keys_or_vectors, self.key_to_index)
        topn = whole_number("topn", topn, 0)
        results = []
        for start in range(0, len(items), QUERIES_AT_ONCE):
            batch = items[start : start + QUERIES_AT_ONCE]
            with NO_COMMITS:
                queries = np.stack([self._vector_of(item) for item in batch])
                own_rows = self._known_rows(batch).tolist()
                keys = self.index_to_key
                matrix = self.vectors[: restrict_vocab or None]
            for own_row, ranking in zip(own_rows, search(matrix, queries, topn + 1), strict=True):
                others = [(keys[row], min(max(score, -1.0), 1.0)) for row, score in ranking if row != own_row]
                results.append(others[:topn])
        return results

    def relative_cosine_similarity(self, wa: Hashable, wb: Hashable, topn: int = 10) -> float:
        """Divide the cosine of two keys by the sum of the cosines of the first one's neighbours.

        Parameters
        ----------
        wa, wb : hashable
            The keys.
        topn : int
            How many neighbours to sum over.

        Returns
        -------
        float

        Raises
        ------
        ValueError
            If there are no neighbours.
        """
        neighbours = self.similar_by_key(wa, topn)
        if not neighbours:
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb) / sum(score for _, score in neighbours))

    # Evaluating

    def _lexicon(self, restrict_vocab: int | None, case_insensitive: bool) -> Lexicon:
        self.check_trained()
        with NO_COMMITS:
            keys = self.index_to_key[:restrict_vocab]
            vectors = self.vectors[:restrict_vocab]
        return Lexicon(keys, vectors, self.preprocessing, case_insensitive)

    def evaluate(
        self,
        path: FilePath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        encoding: str = "utf-8",
        part: slice = evaluation.WHOLE,
    ) -> Score:
        """Score the vectors on a file of analogies or of rated word pairs.

        Parameters
        ----------
        path : path
            The evaluation set. Its kind is known from its content.
        restrict_vocab : int or None
            Use only this many of the first keys.
        case_insensitive : bool
            Take a key in another case for a word that is no key as it is written.
        encoding : str
            The file's encoding.
        part : slice
            Use only these of the pairs, or of each section's questions. `slice(0, None, 2)` is every other.

        Returns
        -------
        Score
            The accuracy or Spearman's correlation, and the share of the set that the vectors cover.

        Raises
        ------
        ValueError
            If the file is no evaluation set, or the vectors cover too little of it to give a score.
        """
        return evaluation.score_set(self._lexicon(restrict_vocab, case_insensitive), path, encoding, part)

    def evaluate_word_analogies(
        self,
        analogies: FilePath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: Literal["most_similar", "most_similar_cosmul"] = "most_similar",
        *,
        encoding: str = "utf-8",
    ) -> tuple[float, list[Section]]:
        """Answer a file of questions such as "man king woman queen".

        Parameters
        ----------
        analogies : path
            Four words on each line, perhaps in sections that begin with ": name".
        restrict_vocab, case_insensitive, encoding
            As for `evaluate`.
        dummy4unknown : bool
            Count a question with an unknown word as wrong, instead of skipping it.
        similarity_function : {"most_similar", "most_similar_cosmul"}
            How to answer.

        Returns
        -------
        accuracy : float
            The share of the questions that were answered rightly.
        sections : list of dict
            For each section and then for the total, its name under "section", and its questions under
            "correct" and "incorrect".

        Raises
        ------
        ValueError
            If the file holds no questions.
        """
        if similarity_function not in ("most_similar", "most_similar_cosmul"):
            raise ValueError(
                f"similarity_function must be most_similar or most_similar_cosmul, "
                f"not {similarity_function!r}"
            )
        lexicon = self._lexicon(restrict_vocab, case_insensitive)
        multiply = similarity_function == "most_similar_cosmul"
        return evaluation.score_analogies(lexicon, analogies, encoding, multiply, dummy4unknown)

    def evaluate_word_pairs(
        self,
        pairs: FilePath,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Correlation, Correlation, float]:
        """Correlate the cosines of word pairs with the ratings that people gave them.

        Parameters
        ----------
        pairs : path
            Two words and a rating on each line.
        delimiter : str
            What separates those. The other usual separators are tried too.
        encoding, restrict_vocab, case_insensitive
            As for `evaluate`.
        dummy4unknown : bool
            Give a pair with an unknown word the cosine 0, instead of skipping it.

        Returns
        -------
        pearson, spearman : (float, float)
            Each correlation with its p-value.
        unknown : float
            The percentage of the pairs that have an unknown word.

        Raises
        ------
        ValueError
            If fewer than two pairs have vectors.
        """
        lexicon = self._lexicon(restrict_vocab, case_insensitive)
        return evaluation.score_pairs(lexicon, pairs, encoding, delimiter, dummy4unknown)

    # Editing

    def __setitem__(self, keys: Hashable | list[Hashable], weights: ArrayLike) -> None:
        """Set the vector of one key, or those of a list of keys. A key is taken as it is written."""
        self.add_vectors(keys if isinstance(keys, list) else [keys], weights, replace=True)

    def add_vector(self, key: Hashable, vector: ArrayLike) -> int:
        """Add a key with its vector, or replace its vector.

        Parameters
        ----------
        key : hashable
            The key, which is taken as it is written.
        vector : array-like of shape (vector_size,)
            Its vector.

        Returns
        -------
        int
            The key's row.

        Raises
        ------
        ValueError
            If the vector has another size.
        """
        with self._turns.lock:
            row = len(self.index_to_key)
            only_has_vectors = not self.expandos and len(self.vectors_lockf) == len(self._matrix_names) == 1
            fits = isinstance(vector, np.ndarray) and vector.shape == (self.vector_size,)
            if not (only_has_vectors and fits and row == len(self.vectors)) or key in self.key_to_index:
                self.add_vectors([key], np.asarray(vector), replace=True)
                return self.key_to_index[key]
            # The usual case in a loop, without the cost of a transaction.
            longer = self._spare.extended("vectors", self.vectors, row + 1, fill=vector)
            with NO_COMMITS:  # One statement with no call in it, so Ctrl-C cannot fall within it.
                self.vectors, self.key_to_index[key], self.index_to_key[row:] = longer, row, (key,)
            return row

    def add_vectors(
        self,
        keys: Hashable | Iterable[Hashable],
        weights: ArrayLike,
        extras: Mapping[str, ArrayLike] | None = None,
        replace: bool = False,
    ) -> None:
        """Add keys with their vectors. A model whose `wv` this is grows with it.

        Parameters
        ----------
        keys : list
            The keys, which are taken as they are written.
        weights : array-like of shape (keys, vector_size)
            Their vectors.
        extras : dict of array-like, optional
            Attributes by name, each with a value for every one of `keys`.
        replace : bool
            Overwrite the vectors of keys that are there already, instead of keeping them.

        Raises
        ------
        ValueError
            If the shapes do not match. Nothing is changed then.
        """
        if is_one_key(keys, self.key_to_index):
            given: list[Hashable] = [keys]
        else:
            given = keys.tolist() if isinstance(keys, np.ndarray) else list(cast(Iterable[Hashable], keys))
        matrix = np.asarray(weights, self.vectors.dtype)
        if len(given) == 1:
            matrix = matrix.reshape(1, -1)
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if not given and not matrix.size:
            return
        shape = len(given), self.vector_size
        if matrix.shape != shape or any(column.shape != shape[:1] for column in columns.values()):
            raise ValueError(
                f"{len(given)} keys need vectors of shape {shape}, and as many of each extra; "
                f"the vectors have shape {matrix.shape}"
            )
        with self._turns.lock:
            self._check_shapes()
            places: dict[Hashable, int] = {}
            for place, key in enumerate(given):
                if replace or (key not in self.key_to_index and key not in places):
                    places[key] = place
            if len(places) < len(given):
                chosen = list(places.values())
                matrix = matrix[chosen]
                columns = {name: values[chosen] for name, values in columns.items()}
            transaction = Transaction()
            editing.put_vectors(transaction, self, list(places), matrix, columns)
            transaction.commit()

    def resize_vectors(self, seed: int = 0) -> None:
        """Give small random vectors to keys that were appended to `index_to_key` by hand.

        Parameters
        ----------
        seed : int
            Decides the random values.
        """
        with self._turns.lock:
            transaction = Transaction()
            added = editing.fit_arrays(transaction, self, len(self)).matrices["vectors"][len(self.vectors) :]
            if len(added):
                added[:] = np.random.default_rng(seed).uniform(-1, 1, added.shape) / self.vector_size
            transaction.commit()

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        # A transaction would need a second matrix, so Ctrl-C waits for this instead.
        with self._turns.lock, deferring_signals():
            vectors = writable(self.vectors)
            for start in range(0, len(vectors), ROWS_AT_ONCE):
                rows = vectors[start : start + ROWS_AT_ONCE]
                rows[:] = unit_rows(rows)
            self.vectors = vectors

    def sort_by_descending_frequency(self) -> None:
        """Put the keys in order of their attribute "count", the commonest first.

        Raises
        ------
        KeyError
            If the keys have no counts.
        """
        with self._turns.lock:
            if not len(self):
                return
            self._check_shapes()
            transaction = Transaction()
            self._reorder(transaction, np.argsort(self.expandos["count"], kind="stable")[::-1])
            transaction.commit()

    def _reorder(self, transaction: Transaction, rows: Longs) -> list[Hashable]:
        return editing.reorder(transaction, self, rows)

    def _lock_rows(self, transaction: Transaction, rows: Longs, factor: float) -> None:
        """Scale what training does to these rows by `factor`."""
        transaction.set(self, vectors_lockf=editing.with_locks(self.vectors_lockf, len(self), rows, factor))

    def _take_contents(self, transaction: Transaction, other: Self) -> None:
        """Take over the keys and the arrays of vectors that are then thrown away."""
        names = "index_to_key", "key_to_index", "_spare", *self._matrix_names
        transaction.set(self, **{name: getattr(other, name) for name in names})
        transaction.set(self, **{name: writable(getattr(other, name)) for name in self._lock_names})
        transaction.set(self, expandos={name: writable(values) for name, values in other.expandos.items()})
        transaction.set(
            self, vector_size=other.vector_size, _why_untrained=other._why_untrained, _why_spoiled=None
        )

    def get_vecattr(self, key: Hashable, attr: str) -> Any:
        """Read an attribute of a key.

        Parameters
        ----------
        key : hashable
            As for `get_index`.
        attr : str
            The attribute's name, such as "count".

        Returns
        -------
        object
            Its value.

        Raises
        ------
        KeyError
            If the key or the attribute is unknown.
        """
        if key in self.key_to_index:
            return self.expandos[attr][self.key_to_index[key]]
        with NO_COMMITS:
            return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Hashable, attr: str, val: object) -> None:
        """Set an attribute of a key. If the attribute is new, the other keys get 0.

        Parameters
        ----------
        key : hashable
            As for `get_index`.
        attr : str
            The attribute's name.
        val : object
            Its value.

        Raises
        ------
        KeyError
            If the key is unknown.
        """
        is_number = isinstance(val, (int, float, np.number, np.bool_))
        dtype = np.asarray(val).dtype if is_number else np.dtype(object)
        with self._turns.lock:
            row = self.get_index(key)
            column = self.expandos.get(attr)
            if column is not None and len(column) != len(self.index_to_key):
                column = editing.fitted_expandos(self, len(self))[attr]
            column = editing.attribute_that_holds(dtype, column, len(self.index_to_key))
            column[row] = val
            self.expandos[attr] = column

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[DTypeLike] | None = None
    ) -> None:
        """Make sure that some attributes, and all that exist, have an entry for every key.

        Parameters
        ----------
        attrs : list of str, optional
            The names of attributes to create where they are missing.
        types : list of data types, optional
            The type of each.
        """
        with self._turns.lock:
            expandos = editing.fitted_expandos(self, len(self))
            for name, dtype in zip(list_of_words("attrs", attrs or ()), types or (), strict=True):
                if name not in expandos:
                    expandos[name] = editing.attribute_that_holds(np.dtype(dtype), None, len(self))
            self.expandos = expandos

    # Copying out

    def vectors_for_all(
        self, keys: Iterable[Hashable], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """Copy the vectors of some keys.

        Parameters
        ----------
        keys : list
            The keys, in the order that the copy is to have. Those without a vector are left out.
        allow_inference : bool
            Also keep words whose vectors come from their n-grams alone.
        copy_vecattrs : bool
            Copy the keys' attributes too.

        Returns
        -------
        KeyedVectors
        """
        wanted = dict.fromkeys(list_of_words("keys", keys))
        has_vector = self.__contains__ if allow_inference else self.has_index_for
        with NO_COMMITS:
            kept = list(filter(has_vector, wanted))
            result = KeyedVectors.from_arrays(kept, self[kept])
            result.expandos["count"] = np.arange(len(kept), 0, -1)
            if copy_vecattrs and len(self):
                rows = self._known_rows(kept)
                for name, values in self.expandos.items():
                    result.expandos[name] = values[rows]
                    result.expandos[name][rows < 0] = 0
        result.preprocessing = self.preprocessing
        result._why_untrained = self._why_untrained
        result._why_spoiled = self._why_spoiled
        result._source_files = self._source_files
        return result

    def embedding_matrix[Word: Hashable](
        self,
        vocabulary: Mapping[Word, int] | Iterable[Word],
        missing: Literal["zeros", "random", "error"] = "zeros",
    ) -> Floats:
        """Arrange the vectors for another library's vocabulary, as `nn.Embedding.from_pretrained` needs.

        Parameters
        ----------
        vocabulary : list or dict
            The words in order, or each word's index.
        missing : {"zeros", "random", "error"}
            What a word without a vector gets. Random values have the mean and spread of the others.

        Returns
        -------
        ndarray of shape (highest index + 1, vector_size)

        Raises
        ------
        KeyError
            If a word has no vector and `missing` is "error".
        ValueError
            If an index is negative.
        """
        if missing not in ("zeros", "random", "error"):
            raise ValueError(f'missing must be "zeros", "random" or "error", not {missing!r}')
        self.check_trained()
        words = list_of_words("vocabulary", vocabulary)
        indices = vocabulary.values() if isinstance(vocabulary, Mapping) else range(len(words))
        places = np.fromiter(indices, np.int64)
        if places.min(initial=0) < 0:
            raise ValueError(f"the vocabulary has the negative index {places.min()}")
        with NO_COMMITS:
            known = np.array([missing == "error" or word in self for word in words], bool)
            found = self[[word for word, is_known in zip(words, known, strict=True) if is_known]]
        matrix = np.zeros((places.max(initial=-1) + 1, self.vector_size), np.float32)
        if missing == "random" and len(found):
            matrix[places[~known]] = measures.random_rows_like(found, len(words) - len(found))
        matrix[places[known]] = found
        logger.info("%d of %d words have a vector", len(found), len(words))
        return matrix

    def to_pandas(self) -> "DataFrame":
        """Copy the vectors into a table. This needs the extra `pandas`.

        Returns
        -------
        pandas.DataFrame
            Indexed by key, with a column for each dimension.
        """
        self.check_trained()
        with NO_COMMITS:
            keys = list(self.index_to_key)
            matrix = self.vectors
        table: DataFrame = optional_module("pandas", "pandas").DataFrame(matrix, keys, copy=True)
        return table

    # Files

    @classmethod
    def load_word2vec_format(
        cls,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read word2vec's text or binary format. `fastvec.load` does so too, and needs no flags.

        Parameters
        ----------
        fname : path
            The file, which may be compressed.
        fvocab : path, optional
            A file with a word and its count on each line.
        binary : bool
            Whether the file is binary.
        encoding, unicode_errors : str
            How to decode the keys, as `encoding` and `errors` in `open`.
        limit : int, optional
            Read only this many rows.
        datatype : data type
            The type of the vectors' values.
        no_header : bool
            Whether the first line is a row already, as in GloVe's text.

        Returns
        -------
        KeyedVectors

        Raises
        ------
        ValueError
            If the file is damaged, or is not in the format that the flags say.
        EOFError
            If it is cut short.
        """
        limit = whole_number("limit", limit, 1, LARGEST_INT64) if limit else None
        reader = Word2VecReader(
            fname, encoding, unicode_errors, bool(binary), no_header, limit, dtype=datatype
        )
        with reading(fname) as file:
            self = cls._from_rows(*reader.read(file))
        if fvocab is not None:
            counts = stanford.read_counts(fvocab, encoding, unicode_errors)
            self.expandos["count"] = np.array([counts.get(key, 0) for key in self.index_to_key], np.int64)
        return self

    def save_word2vec_format(
        self,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's text or binary format. An old file is replaced only once the new one is whole.

        Parameters
        ----------
        fname : path
            The file, which is compressed if its name says so.
        fvocab : path, optional
            A second file, for each key's value of `sort_attr`.
        binary : bool
            Write the binary format.
        total_vec : int, optional
            The number of rows for the header, if more are to be appended.
        write_header : bool
            Begin with the numbers of rows and of dimensions.
        prefix : str
            Put this before every key.
        append : bool
            Add to the end of the files.
        sort_attr : str
            Write the keys by falling value of this attribute, if they have it.

        Raises
        ------
        ValueError
            If the format cannot hold a key, or the vectors have not been trained.
        OSError
            If a file cannot be written.
        """
        with self._turns.lock:
            self._check_shapes()
            self.check_trained()
            if binary and not write_header and not append:
                raise ValueError("a binary file cannot be read without its header: leave write_header on")
            if fvocab is not None and sort_attr not in self.expandos:
                raise ValueError(f"cannot write fvocab: these vectors have no attribute {sort_attr!r}")
            rows = len(self) if total_vec is None else total_vec
            write_word2vec(
                fname,
                self.index_to_key,
                self.vectors,
                editing.fitted_expandos(self, len(self)).get(sort_attr, np.zeros(len(self))),
                counts_path=fvocab,
                binary=binary,
                header_rows=rows if write_header else None,
                prefix=prefix,
                append=append,
                inputs=self._source_files,
            )

    def intersect_word2vec_format(
        self,
        fname: FilePath,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here already.

        Parameters
        ----------
        fname : path
            A file in word2vec's text or binary format.
        lockf : float
            The factor on what training does to those vectors. 0 freezes them, and 1 leaves them free.
        binary, encoding, unicode_errors
            As for `load_word2vec_format`.

        Raises
        ------
        ValueError
            If the file's vectors have another size.
        """
        name = os.fspath(fname)
        reader = Word2VecReader(fname, encoding, unicode_errors, bool(binary), wanted=self.key_to_index)
        with reading(fname) as file:
            other = KeyedVectors._from_rows(*reader.read(file))
        if other.vector_size != self.vector_size:
            raise ValueError(f"{name} has vectors of size {other.vector_size}, not {self.vector_size}")
        with self._turns.lock:
            self._check_shapes()
            transaction = Transaction()
            editing.put_vectors(transaction, self, other.index_to_key, other.vectors, {})
            self._lock_rows(transaction, self._known_rows(other.index_to_key), lockf)
            transaction.commit()
        logger.info("took %d of %d vectors from %s", len(other), len(self), name)

    def _held_still(self) -> AbstractContextManager[object]:
        return self._turns.lock

    def _write(self, target: FileOrPath, saved: Saved) -> None:
        self.check_trained()
        super()._write(target, saved)

    def _fields(self) -> Fields:
        self._check_shapes()
        if self._why_spoiled is not None:
            raise ValueError(self._why_spoiled)
        if strays := self.key_to_index.keys() - self.index_to_key:
            raise ValueError(
                f"key_to_index has {strays.pop()!r}, which index_to_key lacks, so it would be lost"
            )
        fields = super()._fields()
        del fields["key_to_index"]
        # A copy, since a pickle is written after other threads may add keys again.
        fields["index_to_key"] = list(self.index_to_key)
        fields["expandos"] = editing.fitted_expandos(self, len(self))
        if self.preprocessing is not None:
            fields["preprocessing"] = self.preprocessing.restricted_to(self.index_to_key)
        if self._why_untrained is not None:
            fields["why_untrained"] = self._why_untrained
        return fields

    def _restore(self, fields: Fields) -> None:
        KeyedVectors.__init__(self, fields["vectors"].shape[1])
        self._why_untrained = fields.pop("why_untrained", None)
        super()._restore(fields | {"vector_size": self.vector_size})
        self._set_keys(list(fields["index_to_key"]))
        self.allocate_vecattrs()
        self._check_shapes()

    @classmethod
    def _accept(cls, found: Saveable, name: str) -> Self:
        if hasattr(found, "wv"):  # As in gensim, a model's file gives the model.
            return cast(Self, found)
        return super()._accept(found, name)


def _ranked(
    scores: Floats, topn: int | None, keys: Sequence[Hashable], left_out: Longs, first_row: int = 0
) -> Neighbours | Floats:
    """List the best keys by the scores of the rows from `first_row` on; or with None, return the scores."""
    if topn is None:
        return scores
    best = best_rows(scores, max(int(topn), 0), [row - first_row for row in left_out.tolist()])
    return [(keys[first_row + row], score) for row, score in best]
