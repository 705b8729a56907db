"""What every owner of weights does."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import Self

import numpy as np

from fastvec.core.arrays import Floats, Longs
from fastvec.core.transactions import Transaction
from fastvec.formats.saveable import Fields
from fastvec.training.distributed.cluster import Cluster
from fastvec.vectors import KeyedVectors, editing

# A key's string, its place in a list and in a dict, and its count.
BYTES_PER_KEY = 170


class Weights(ABC):
    """All of a model's matrices. They grow, and are checked and saved, as a whole or not at all.

    The input side is `wv`, whose keys and vectors users may edit. Every other matrix has its own list of
    keys, so it stays meaningful through such edits, and is lined up with `wv` again before it is used.
    A callback needs only `copy` and `restore`.

    Attributes
    ----------
    wv : KeyedVectors
        The words and their vectors.
    """

    def __init__(self, wv: KeyedVectors) -> None:
        self.wv = wv
        #: No run has seen the words from this row on.
        self.first_new_word = len(wv)

    def copy(self) -> Self:
        """Copy all the weights.

        Returns
        -------
        Weights
            What `restore` takes.
        """
        with self.held_still():
            return deepcopy(self)

    def restore(self, other: Self) -> None:
        """Take over other weights, such as an earlier copy. `wv` stays the same object.

        Parameters
        ----------
        other : Weights
            Of the same kind of model. They are used up, and must not be used afterwards.
        """
        if type(other) is not type(self):
            raise TypeError(f"{type(self).__name__} cannot be restored from {type(other).__name__}")
        with self.held_still():
            transaction = Transaction()
            self.take_over(transaction, other)
            transaction.commit()
            self.trainable_arrays()  # Copies what is mapped, so that nothing depends on a file.
            self.publish()

    def held_still(self) -> AbstractContextManager[object]:
        """Take the turn to change the weights, or to read all of them."""
        return self.wv._held_still()

    def all_vectors(self) -> list[KeyedVectors]:
        """List the vectors that users query."""
        return [self.wv]

    @property
    def counts(self) -> Longs:
        """How often each word was seen. A word that was added by hand has 0."""
        counts = self.wv.expandos.get("count", np.zeros(0, np.int64))
        missing = len(self.wv) - len(counts)
        if missing < 0:
            raise ValueError(f"wv has {len(self.wv):,} keys, but {len(counts):,} counts")
        return np.pad(counts, (0, missing)) if missing else counts

    def take_over(self, transaction: Transaction, other: Self) -> None:
        """Note that `other` is to replace everything here."""
        self.wv._take_contents(transaction, other.wv)
        transaction.set(self, first_new_word=other.first_new_word)

    def append_words(
        self, transaction: Transaction, words: Sequence[Hashable], counts: Longs, seed: int
    ) -> None:
        """Note that new words are to be added with starting values, and that all are to have `counts`."""
        arrays = editing.append_keys(transaction, self.wv, words)
        arrays.expandos["count"] = counts
        self._start_words(transaction, words, arrays, seed)

    @abstractmethod
    def _start_words(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        """Fill the new rows at the end of `arrays`, and lengthen the other matrices."""

    def freeze(self, rows: Longs) -> None:
        """Keep training from changing these words' vectors."""
        transaction = Transaction()
        self.wv._lock_rows(transaction, rows, 0)
        transaction.commit()

    @abstractmethod
    def follow_edits(self) -> None:
        """Bring the other matrices in line with whatever was done to `wv`, or say what is wrong with it."""

    def publish(self) -> None:
        """Bring `wv.vectors` up to date with the trained matrices, where it is not one of them."""

    def agree_on_rows(self, cluster: Cluster) -> None:
        """Make a row stand for the same thing on every rank, before they exchange any. All call this."""

    @abstractmethod
    def trainable_arrays(self) -> list[Floats]:
        """List every array that training changes, checked and writable."""

    @abstractmethod
    def fields(self) -> Fields:
        """Describe the weights as the fields of a model's file."""

    @abstractmethod
    def restore_fields(self, fields: Fields) -> None:
        """Take what `fields` gives besides the vectors out of a model's fields, and check it."""

    def size_now(self) -> int:
        """Estimate the bytes that the weights take already."""
        return sum(self.memory(len(self.wv)).values()) if len(self.wv) else 0

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        return {"vocab": words * BYTES_PER_KEY, "vectors": 4 * words * self.wv.vector_size}


def matched_rows(old_keys: Sequence[Hashable], keys: Sequence[Hashable]) -> Longs:
    """Find the row that each of `keys` had among `old_keys`, or -1 for a new one.

    In a list of the same length, a new key in the place of one that has gone is that key, renamed.
    """
    old_rows = editing.index_of(old_keys)
    rows = np.fromiter((old_rows.get(key, -1) for key in keys), np.int64, len(keys))
    if len(keys) == len(old_keys):
        has_gone = np.ones(len(keys), bool)
        has_gone[rows[rows >= 0]] = False
        renamed = np.flatnonzero(has_gone & (rows < 0))
        rows[renamed] = renamed
    return rows
