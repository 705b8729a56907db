"""Vectors made of character n-grams, which exist for any word."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from fastvec.core.arguments import list_of_words, whole_number
from fastvec.core.arrays import (
    ROWS_AT_ONCE,
    Floats,
    Ids,
    Longs,
    aligned_array,
    kernel_ready,
    readable,
    writable,
)
from fastvec.core.threads import share_out
from fastvec.core.transactions import Transaction
from fastvec.formats.saveable import Fields
from fastvec.vectors.edit_tracking import EditTracker
from fastvec.vectors.editing import with_locks
from fastvec.vectors.keyed import KeyedVectors
from fastvec.vectors.ngrams import add_rows, ngram_buckets

# fastText gives its end of a sentence no n-grams.
SENTENCE_END = b"</s>"
LONGEST_NGRAM = 100
MOST_BUCKETS = 2**30
#: In characters. A word has about four n-grams for each, and every one is a row to fetch.
LONGEST_WORD = 10_000


class NgramRows(NamedTuple):
    """Word i has the rows `rows[starts[i]:starts[i + 1]]` of the matrix of n-grams."""

    starts: Longs
    rows: Ids

    def followed_by(self, more: "NgramRows") -> "NgramRows":
        """Append the n-grams of further words."""
        starts = np.concatenate([self.starts, self.starts[-1] + more.starts[1:]])
        return NgramRows(starts, np.concatenate([self.rows, more.rows]))


class _Hashing(NamedTuple):
    min_n: int
    max_n: int
    bucket: int

    def ngrams_of(self, words: Iterable[Hashable]) -> NgramRows:
        """Hash the n-grams of each word. A key that is not text has none."""
        spelled = (word.encode("utf-8", "surrogatepass") if isinstance(word, str) else word for word in words)
        usable = [word if isinstance(word, bytes) and word != SENTENCE_END else None for word in spelled]
        return NgramRows(*ngram_buckets(usable, self.min_n, self.max_n, self.bucket))


class _CachedNgrams(NamedTuple):
    keys: list[Hashable]
    hashing: _Hashing
    ngrams: NgramRows


def check_word_lengths(words: Iterable[Hashable]) -> None:
    """Refuse a word that is too long to cut into n-grams."""
    for word in words:
        if isinstance(word, (str, bytes)) and len(word) > LONGEST_WORD:
            raise ValueError(
                f"the word that begins {word[:30]!r} has {len(word):,} characters, and the limit for "
                f"subwords is {LONGEST_WORD:,}. Split the text into words, or leave such tokens out."
            )


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """Hash a word's character n-grams as fastText does.

    Parameters
    ----------
    word : str
        The word.
    minn, maxn : int
        The characters in the shortest and in the longest n-gram.
    num_buckets : int
        The number of rows that n-grams are hashed into.

    Returns
    -------
    list of int
        The rows of `vectors_ngrams` that make up the word.
    """
    return list(_Hashing(minn, maxn, num_buckets).ngrams_of([word]).rows.tolist())


class FastTextKeyedVectors(KeyedVectors, kind="FastTextKeyedVectors"):
    """`KeyedVectors` that have a vector for any word, from its character n-grams.

    A key's vector is the mean of its own row and the rows of its n-grams. Any other word's vector is the
    mean of its n-grams' rows, or zeros if it is too short to have one. An edit to `vectors` is carried
    into the key's own row, so it survives training and export.

    Parameters
    ----------
    vector_size : int
        The number of dimensions.
    min_n, max_n : int
        The characters in the shortest and in the longest n-gram.
    bucket : int
        The number of rows that n-grams are hashed into.
    count : int
        Reserve room for this many keys.
    dtype : data type
        The type of the vectors' values.

    Attributes
    ----------
    vectors_vocab : ndarray of shape (keys, vector_size)
        Each key's own row.
    vectors_ngrams : ndarray of shape (bucket, vector_size)
        The rows of the n-grams.
    vectors_vocab_lockf, vectors_ngrams_lockf : ndarray
        Factors on the changes that training makes to those: one for all rows, or one for each.
    """

    #: N-grams are always hashed as fastText does it.
    compatible_hash = True

    _matrix_names = ("vectors", "vectors_vocab")
    _lock_names = ("vectors_lockf", "vectors_vocab_lockf")
    _edits: EditTracker
    _cached_ngrams: _CachedNgrams | None = None

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n = min_n
        self.max_n = max_n
        self.bucket = bucket
        self._check_ngram_settings()
        self.vectors_vocab = np.zeros((0, self.vector_size), np.float32)
        # Filled along with the first vocabulary, since it may take gigabytes.
        self.vectors_ngrams = np.zeros((0, self.vector_size), np.float32)
        self.vectors_vocab_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        self._edits = EditTracker(self.vectors)

    def _check_ngram_settings(self) -> None:
        self.min_n = whole_number("min_n", self.min_n, 0, LONGEST_NGRAM)
        self.max_n = whole_number("max_n", self.max_n, 0, LONGEST_NGRAM)
        self.bucket = whole_number("bucket", self.bucket, 0, MOST_BUCKETS)

    def _check_shapes(self) -> None:
        super()._check_shapes()
        own, ngrams = np.shape(self.vectors_vocab), np.shape(self.vectors_ngrams)
        if own != self.vectors.shape or ngrams[1:] != (self.vector_size,):
            raise ValueError(
                f"vectors has shape {self.vectors.shape}, but vectors_vocab {own} and vectors_ngrams {ngrams}"
            )

    def _hashing(self) -> _Hashing:
        return _Hashing(self.min_n, self.max_n, self.bucket)

    def _ngrams_of_keys(self) -> NgramRows:
        """Hash each key's n-grams, or only those of the keys that were added since the last call."""
        keys, cached = self.index_to_key, self._cached_ngrams
        if cached and cached.keys is keys and cached.hashing == self._hashing():
            hashed = len(cached.ngrams.starts) - 1
            if hashed == len(keys):
                return cached.ngrams
            if hashed < len(keys):
                ngrams = cached.ngrams.followed_by(cached.hashing.ngrams_of(keys[hashed:]))
                self._cached_ngrams = cached._replace(ngrams=ngrams)
                return ngrams
        self._check_ngram_settings()
        ngrams = self._hashing().ngrams_of(keys)
        self._cached_ngrams = _CachedNgrams(keys, self._hashing(), ngrams)
        return ngrams

    @property
    def buckets_word(self) -> list[Ids]:
        """For each key, the rows of `vectors_ngrams` that are part of its vector."""
        starts, rows = self._ngrams_of_keys()
        return np.split(rows, starts[1:-1])

    def _ngram_matrix(self) -> Floats:
        return readable("vectors_ngrams", self.vectors_ngrams, (self.bucket, self.vector_size))

    def _compose(self, own_rows: Floats, ngrams: NgramRows, out: Floats) -> None:
        """Fill `out` with the mean of each word's own row and its n-grams' rows."""
        # Before the first vocabulary there is no matrix of n-grams, and they count as zeros.
        matrix = self._ngram_matrix() if len(self.vectors_ngrams) else None

        def compose_from(start: int) -> None:
            sums = out[start : start + ROWS_AT_ONCE]
            starts = ngrams.starts[start : start + len(sums) + 1]
            sums[:] = own_rows[start : start + len(sums)]
            if matrix is not None:
                add_rows(matrix, starts, ngrams.rows, sums)
            with np.errstate(all="ignore"):  # Divergence has its own error.
                sums /= (1 + np.diff(starts)).astype(np.float32)[:, None]

        share_out(compose_from, range(0, len(out), ROWS_AT_ONCE))

    def _composed(self, own_rows: Floats, keys: Sequence[Hashable]) -> Floats:
        vectors = aligned_array(own_rows.shape)
        self._compose(own_rows, self._hashing().ngrams_of(keys), vectors)
        return vectors

    def _absorb_edits(self) -> None:
        """Move the own rows of the keys whose vectors were edited, so that their means come out as given."""
        self._check_shapes()
        rows = self._edits.edited_rows(self.vectors)
        if not len(rows):
            return
        keys = [self.index_to_key[row] for row in rows.tolist()]
        check_word_lengths(keys)
        own_rows = kernel_ready(self.vectors_vocab[rows])
        parts = 1 + np.diff(self._ngrams_of_keys().starts)[rows, None]
        own_rows += (kernel_ready(self.vectors[rows]) - self._composed(own_rows, keys)) * parts
        all_own_rows = writable(self.vectors_vocab)
        transaction = Transaction()
        transaction.call(all_own_rows.__setitem__, rows, own_rows)
        transaction.set(self, vectors_vocab=all_own_rows, _edits=EditTracker(self.vectors))
        transaction.commit()

    def _publish(self) -> None:
        """Compute `vectors` afresh, in a new array, so that a query sees all the old rows or all the new."""
        vectors = aligned_array(np.shape(self.vectors_vocab))
        self._compose(self.vectors_vocab, self._ngrams_of_keys(), vectors)
        transaction = Transaction()
        transaction.set(self, vectors=vectors, _edits=EditTracker(vectors))
        transaction.commit()

    def adjust_vectors(self) -> None:
        """Compute `vectors` afresh, after a change to `vectors_vocab` or `vectors_ngrams`.

        A row of `vectors` that was itself edited keeps its values.
        """
        with self._turns.lock:
            if np.shape(self.vectors) == np.shape(self.vectors_vocab):
                self._absorb_edits()
            self._publish()

    def __contains__(self, key: Hashable) -> bool:
        return (self.bucket > 0 and isinstance(key, str)) or self.has_index_for(key)

    def get_vector(self, word: Hashable, norm: bool = False) -> Floats:
        """Look up a key's vector, or make one for any other word from its n-grams.

        Parameters
        ----------
        word : hashable
            A key, or any string of up to 10,000 characters.
        norm : bool
            Scale the vector to length 1.

        Returns
        -------
        ndarray of shape (vector_size,)

        Raises
        ------
        KeyError
            If the word is no key, and is not a string or there are no n-grams.
        ValueError
            If the word is too long.
        """
        vector = super().get_vector(word, norm)
        return vector if word in self.key_to_index else vector.copy()

    def _vector_without_key(self, word: Hashable) -> Floats:
        if not self.bucket or not isinstance(word, str) or self.has_index_for(word):
            return super()._vector_without_key(word)
        if len(word) > LONGEST_WORD:
            check_word_lengths([word])
        spelling = word if self.preprocessing is None else self.preprocessing.key_for(word)
        starts, rows = self._hashing().ngrams_of([spelling])
        total = np.zeros((1, self.vector_size), np.float32)
        if len(rows):
            add_rows(self._ngram_matrix(), starts, rows, total)
        return np.asarray(total[0] / max(len(rows), 1))

    def get_sentence_vector(self, sentence: Iterable[Hashable]) -> Floats:
        """Average the vectors of a sentence's words, each scaled to length 1.

        Parameters
        ----------
        sentence : list of str
            The words.

        Returns
        -------
        ndarray of shape (vector_size,)

        Raises
        ------
        TypeError
            If `sentence` is one string.
        """
        return self.get_mean_vector(list_of_words("sentence", sentence))

    def _reorder(self, transaction: Transaction, rows: Longs) -> None:
        self._absorb_edits()
        super()._reorder(transaction, rows)
        transaction.set(self, _edits=EditTracker(self.vectors[rows]))

    def _lock_rows(self, transaction: Transaction, rows: Longs, factor: float) -> None:
        """Lock the n-grams of these keys too, since those are part of their vectors."""
        super()._lock_rows(transaction, rows, factor)
        own_locks = with_locks(self.vectors_vocab_lockf, len(self), rows, factor)
        transaction.set(self, vectors_vocab_lockf=own_locks)
        if self.bucket:
            ngrams = self._hashing().ngrams_of([self.index_to_key[row] for row in rows.tolist()])
            ngram_locks = with_locks(self.vectors_ngrams_lockf, self.bucket, ngrams.rows, factor)
            transaction.set(self, vectors_ngrams_lockf=ngram_locks)

    def _take_contents(self, transaction: Transaction, other: Self) -> None:
        super()._take_contents(transaction, other)
        names = "vectors_ngrams", "_edits", "_cached_ngrams"
        transaction.set(self, **{name: getattr(other, name) for name in names})
        transaction.set(self, vectors_ngrams_lockf=writable(other.vectors_ngrams_lockf))

    def _fields(self) -> Fields:
        self._check_ngram_settings()
        self._absorb_edits()
        return super()._fields()

    def _restore(self, fields: Fields) -> None:
        # fastText's own files have no composed vectors, and their keys may not be the bytes that were hashed.
        spellings = fields.pop("spellings", None)
        self.vectors_vocab_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        super()._restore({"vectors": fields["vectors_vocab"]} | fields)
        self._check_ngram_settings()
        if "vectors" not in fields:
            self.vectors = self._composed(self.vectors_vocab, spellings or self.index_to_key)
        self._edits = EditTracker(self.vectors)
