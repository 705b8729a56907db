"""Vectors made of character n-grams, which exist for any word."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Self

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
from fastvec.vectors.ngram_lists import Hashing, KeyNgrams, NgramLists
from fastvec.vectors.ngram_tables import FullTable, NgramTable, Shape, restored_table
from fastvec.vectors.ngrams import add_rows

LONGEST_NGRAM = 100
MOST_BUCKETS = 2**30
#: In characters. A word has about four n-grams for each, and every one is a row to fetch.
LONGEST_WORD = 10_000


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
    return list(Hashing(minn, maxn, num_buckets).buckets_of(word).tolist())


class FastTextKeyedVectors(KeyedVectors, kind="FastTextKeyedVectors"):
    """`KeyedVectors` that have a vector for any word, from its character n-grams.

    A key's vector is the mean of its own row and the rows of its n-grams. Any other word's vector is the
    mean of its n-grams' rows, or zeros if it is too short to have one. An edit to `vectors` is carried
    into the key's own row, so it survives training and export.

    Only the n-grams of the keys take memory. Every other bucket still has its small random starting values,
    which are computed when a word needs them.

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
    vectors_vocab_lockf, vectors_ngrams_lockf : ndarray
        Factors on the changes that training makes to `vectors_vocab` and `vectors_ngrams`: one for all rows,
        or one for each.
    """

    #: N-grams are always hashed as fastText does it.
    compatible_hash = True

    _matrix_names = ("vectors", "vectors_vocab")
    _lock_names = ("vectors_lockf", "vectors_vocab_lockf")
    _edits: EditTracker
    _ngram_table: NgramTable
    _key_ngrams: KeyNgrams | None = None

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
        # Set along with the first vocabulary, which brings the seed.
        self._ngram_table = FullTable(np.zeros((0, self.vector_size), np.float32))
        self.vectors_vocab_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        self._edits = EditTracker(self.vectors)

    def _check_ngram_settings(self) -> None:
        self.min_n = whole_number("min_n", self.min_n, 0, LONGEST_NGRAM)
        self.max_n = whole_number("max_n", self.max_n, 0, LONGEST_NGRAM)
        self.bucket = whole_number("bucket", self.bucket, 0, MOST_BUCKETS)

    def _check_shapes(self) -> None:
        super()._check_shapes()
        own, ngrams = np.shape(self.vectors_vocab), np.shape(self._ngram_table.matrix)
        if own != self.vectors.shape or ngrams[1:] != (self.vector_size,):
            raise ValueError(
                f"vectors has shape {self.vectors.shape}, but vectors_vocab {own} and vectors_ngrams {ngrams}"
            )

    def _hashing(self) -> Hashing:
        return Hashing(self.min_n, self.max_n, self.bucket)

    def _table_shape(self) -> Shape:
        return self.bucket, self.vector_size

    @property
    def vectors_ngrams(self) -> Floats:
        """The rows of all n-grams, of shape (bucket, vector_size). They may be edited, or replaced.

        The first use builds this matrix, and the vectors keep it from then on: 800 MB at the default sizes.
        """
        if not isinstance(self._ngram_table, FullTable):
            with self._turns.lock:
                self._ngram_table = self._ngram_table.in_full()
        return self._ngram_table.matrix

    @vectors_ngrams.setter
    def vectors_ngrams(self, matrix: Floats) -> None:
        with self._turns.lock:
            self._ngram_table = FullTable(matrix, self._ngram_table.seed)

    @property
    def buckets_word(self) -> Sequence[Ids]:
        """For each key, the rows of `vectors_ngrams` that are part of its vector.

        The list may be edited, or replaced. Setting None hashes the keys again.
        """
        known = self._current_ngrams()
        if known is not None and known.shown is not None:
            return known.shown
        with self._turns.lock:
            known = self._ngrams_of_keys()
            shown = known.lists.as_arrays() if known.shown is None else known.shown
            self._key_ngrams = known._replace(shown=shown)
            return shown

    @buckets_word.setter
    def buckets_word(self, lists: Sequence[Ids] | None) -> None:
        with self._turns.lock:
            if lists is None:
                self._key_ngrams = None
            else:
                self._key_ngrams = self._ngrams_of_keys()._replace(shown=lists).with_edits()

    def _current_ngrams(self) -> KeyNgrams | None:
        """Return the keys' buckets if no key has to be hashed for that."""
        known = self._key_ngrams
        if known is None or not known.belongs_to(self.index_to_key, self._hashing()):
            return None
        return known if known.has_every_key() else None

    def _ngrams_of_keys(self) -> KeyNgrams:
        """Hash each key's n-grams, or only those of the keys that were added since the last call."""
        keys, known = self.index_to_key, self._key_ngrams
        if known is None or not known.belongs_to(keys, self._hashing()):
            self._check_ngram_settings()
            known = KeyNgrams(keys, self._hashing(), self._hashing().ngrams_of(keys))
        elif not known.has_every_key():
            known = known.with_added_keys()
        self._key_ngrams = known
        return known

    def _knows_rows_of_keys(self) -> bool:
        """Tell whether `_rows_of_keys` would change nothing, so that it needs no turn."""
        known = self._current_ngrams()
        return known is not None and self._ngram_table.knows_rows_of(known.lists.buckets)

    def _rows_of_keys(self) -> tuple[NgramLists, Ids]:
        """Give each of the keys' buckets a row in the table. Returns the buckets, and their rows."""
        lists = self._ngrams_of_keys().lists
        self._ngram_table, rows = self._ngram_table.with_rows_for(lists.buckets)
        return lists, rows

    def _composed(self, own_rows: Floats, table: NgramTable, starts: Longs, rows: Ids) -> Floats:
        """Compute the mean of each word's own row and its rows `rows[starts[i]:starts[i + 1]]` of `table`."""
        # Before the first vocabulary there is no table of n-grams, and they count as zeros.
        matrix = None if table.is_unset() else table.checked_matrix(self._table_shape(), readable)
        vectors = aligned_array(np.shape(own_rows))

        def compose_from(start: int) -> None:
            sums = vectors[start : start + ROWS_AT_ONCE]
            own_starts = starts[start : start + len(sums) + 1]
            sums[:] = own_rows[start : start + len(sums)]
            if matrix is not None:
                add_rows(matrix, own_starts, rows, sums)
            with np.errstate(all="ignore"):  # Divergence has its own error.
                sums /= (1 + np.diff(own_starts)).astype(np.float32)[:, None]

        share_out(compose_from, range(0, len(vectors), ROWS_AT_ONCE))
        return vectors

    def _absorb_bucket_edits(self) -> None:
        if self._key_ngrams is not None and self._key_ngrams.shown is not None:
            self._key_ngrams = self._ngrams_of_keys().with_edits()

    def _absorb_edits(self) -> None:
        """Move the own rows of the keys whose vectors were edited, so that their means come out as given."""
        self._check_shapes()
        self._absorb_bucket_edits()
        rows = self._edits.edited_rows(self.vectors)
        if not len(rows):
            return
        check_word_lengths(self.index_to_key[row] for row in rows.tolist())
        lists, ngram_rows = self._rows_of_keys()
        starts, places = lists.places_of(rows)
        own_rows = kernel_ready(self.vectors_vocab[rows])
        composed = self._composed(own_rows, self._ngram_table, starts, ngram_rows[places])
        own_rows += (kernel_ready(self.vectors[rows]) - composed) * (1 + np.diff(starts))[:, None]
        all_own_rows = writable(self.vectors_vocab)
        transaction = Transaction()
        transaction.call(all_own_rows.__setitem__, rows, own_rows)
        transaction.set(self, vectors_vocab=all_own_rows, _edits=EditTracker(self.vectors))
        transaction.commit()

    def _publish(self) -> None:
        """Compute `vectors` afresh, in a new array, so that a query sees all the old rows or all the new."""
        lists, rows = self._rows_of_keys()
        vectors = self._composed(self.vectors_vocab, self._ngram_table, lists.starts, rows)
        transaction = Transaction()
        transaction.set(self, vectors=vectors, _edits=EditTracker(vectors))
        transaction.commit()

    def adjust_vectors(self) -> None:
        """Compute `vectors` afresh, after a change to `vectors_vocab`, `vectors_ngrams` or `buckets_word`.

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
        buckets = self._hashing().buckets_of(spelling)
        if not len(buckets):
            return np.zeros(self.vector_size, np.float32)
        return self._ngram_table.mean_of(buckets, self._table_shape())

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

    def _reorder(self, transaction: Transaction, rows: Longs) -> list[Hashable]:
        self._absorb_edits()
        keys = super()._reorder(transaction, rows)
        transaction.set(self, _edits=EditTracker(self.vectors[rows]))
        known = self._key_ngrams
        if known is not None and known.shown is not None:
            shown = [known.shown[row] for row in rows.tolist()]
            moved = KeyNgrams(keys, known.hashing, known.lists.of_words(rows), shown)
            transaction.set(self, _key_ngrams=moved)
        return keys

    def _lock_rows(self, transaction: Transaction, rows: Longs, factor: float) -> None:
        """Lock the n-grams of these keys too, since those are part of their vectors."""
        super()._lock_rows(transaction, rows, factor)
        own_locks = with_locks(self.vectors_vocab_lockf, len(self), rows, factor)
        transaction.set(self, vectors_vocab_lockf=own_locks)
        if self.bucket:
            self._absorb_bucket_edits()
            buckets = self._ngrams_of_keys().lists.of_words(rows).buckets
            ngram_locks = with_locks(self.vectors_ngrams_lockf, self.bucket, buckets, factor)
            transaction.set(self, vectors_ngrams_lockf=ngram_locks)

    def _take_contents(self, transaction: Transaction, other: Self) -> None:
        super()._take_contents(transaction, other)
        names = "_ngram_table", "_edits", "_key_ngrams"
        transaction.set(self, **{name: getattr(other, name) for name in names})
        transaction.set(self, vectors_ngrams_lockf=writable(other.vectors_ngrams_lockf))

    def _fields(self) -> Fields:
        self._check_ngram_settings()
        self._absorb_edits()
        fields = super()._fields()
        table = self._ngram_table
        if isinstance(table, FullTable) and table.seed is not None:
            table = table.compacted(self._table_shape(), self._ngrams_of_keys().lists.buckets)
        if self._key_ngrams is not None and self._key_ngrams.is_edited():
            fields["edited_buckets"] = tuple(self._key_ngrams.lists)
        return fields | table.fields()

    def _restore(self, fields: Fields) -> None:
        # fastText's own files have no composed vectors, and their keys may not be the bytes that were hashed.
        spellings = fields.pop("spellings", None)
        edited_lists = fields.pop("edited_buckets", None)
        self.min_n, self.max_n, self.bucket = fields.pop("min_n"), fields.pop("max_n"), fields.pop("bucket")
        self._check_ngram_settings()
        self._ngram_table = restored_table(fields, (self.bucket, fields["vectors_vocab"].shape[1]))
        self.vectors_vocab_lockf = np.ones(1, np.float32)
        self.vectors_ngrams_lockf = np.ones(1, np.float32)
        super()._restore({"vectors": fields["vectors_vocab"]} | fields)
        if edited_lists is not None:
            self.buckets_word = NgramLists(*edited_lists).as_arrays()
        if "vectors" not in fields:
            lists = self._hashing().ngrams_of(spellings or self.index_to_key)
            table, rows = self._ngram_table.with_rows_for(lists.buckets)
            self.vectors = self._composed(self.vectors_vocab, table, lists.starts, rows)
        self._edits = EditTracker(self.vectors)
