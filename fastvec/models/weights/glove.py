"""GloVe's weights."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from fastvec.core.arrays import Floats, aligned_array, kernel_ready, readable, trainable
from fastvec.core.transactions import Transaction
from fastvec.formats.saveable import Fields
from fastvec.models.weights.base import Weights, matched_rows
from fastvec.training.glove.job import CONTEXTS, WORDS, grown_side, row_width, sums_in, vectors_in
from fastvec.vectors import KeyedVectors, editing
from fastvec.vectors.edit_tracking import EditTracker


class GloVeWeights(Weights):
    """Two `sides`, the words and the contexts, with a row for each of `keys`.

    A row holds a bias, a vector and AdaGrad's sums. `wv.vectors` is the word vectors, plus the context
    vectors if `add_context` is set.
    """

    def __init__(self, wv: KeyedVectors, add_context: bool) -> None:
        super().__init__(wv)
        self.add_context = add_context
        self.keys: list[Hashable] = []
        self.sides: list[Floats] = [np.zeros((0, row_width(wv.vector_size)), np.float32)] * 2
        self._edits = EditTracker(wv.vectors)

    def take_over(self, transaction: Transaction, other: Self) -> None:
        """Note that `other` is to replace everything here."""
        super().take_over(transaction, other)
        transaction.set(self, keys=other.keys, sides=other.sides, _edits=other._edits)

    def _start_words(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        first, vectors = len(self.wv), arrays.matrices["vectors"]
        sides = [
            grown_side(self.sides[side], len(vectors), self.wv.vector_size, side, seed)
            for side in (WORDS, CONTEXTS)
        ]
        if words:
            vectors[first:] = self._combined([rows[first:] for rows in sides])
        transaction.set(self, keys=[*self.keys, *words], sides=sides, _edits=EditTracker(vectors))

    def _combined(self, sides: list[Floats]) -> Floats:
        words, contexts = (vectors_in(rows, self.wv.vector_size) for rows in sides)
        vectors = aligned_array(words.shape)
        with np.errstate(all="ignore"):  # Divergence has its own error.
            np.add(words, contexts if self.add_context else np.float32(0), out=vectors)
        return vectors

    def follow_edits(self) -> None:
        """Line the sides up with the keys of `wv`, and split each edited vector between them."""
        wv = self.wv
        wv._check_shapes()
        earlier_rows = None if self.keys == wv.index_to_key else matched_rows(self.keys, wv.index_to_key)
        edited = self._edits.edited_rows(wv.vectors, earlier_rows)
        if earlier_rows is None and not len(edited):
            return
        transaction = Transaction()
        sides = []
        share = kernel_ready(wv.vectors[edited]) / (2 if self.add_context else 1)
        for side, old in enumerate(self.sides):
            if earlier_rows is None:
                rows = trainable("the weights", old, old.shape)
            else:
                rows = grown_side(None, len(wv), wv.vector_size, side, seed=0)
                rows[earlier_rows >= 0] = old[earlier_rows[earlier_rows >= 0]]
            transaction.call(vectors_in(rows, wv.vector_size).__setitem__, edited, share)
            sides.append(rows)
        transaction.set(self, keys=list(wv.index_to_key), sides=sides, _edits=EditTracker(wv.vectors))
        if self.keys != wv.index_to_key[: len(self.keys)]:
            transaction.set(self, first_new_word=len(wv))
        transaction.commit()

    def publish(self) -> None:
        """Compute `wv.vectors` in a new array, so that a query sees all the old rows or all the new."""
        self.follow_edits()
        vectors = self._combined(self.sides)
        transaction = Transaction()
        transaction.set(self.wv, vectors=vectors)
        transaction.set(self, _edits=EditTracker(vectors))
        transaction.commit()

    def trainable_arrays(self) -> list[Floats]:
        """Return the two sides, checked and writable, with the locked words frozen."""
        self.follow_edits()
        size, words = self.wv.vector_size, len(self.wv)
        self.sides = [trainable("the weights", rows, (words, row_width(size))) for rows in self.sides]
        locks = np.broadcast_to(readable("wv.vectors_lockf", self.wv.vectors_lockf, (1,), (words,)), words)
        frozen = locks == 0
        if (locks[~frozen] != 1).any():
            raise ValueError("GloVe can only freeze a word or leave it free: each lock factor must be 0 or 1")
        for rows in self.sides:
            # AdaGrad divides each step by the root of its sum.
            sums = vectors_in(sums_in(rows), size)
            sums[np.isinf(sums[:, 0]) & ~frozen] = 1
            sums[frozen] = np.inf
        return self.sides

    def fields(self) -> Fields:
        """Describe the weights as the fields of a model's file."""
        self.follow_edits()
        return {"wv": self.wv, "sides": self.sides if self.keys else []}

    def restore_fields(self, fields: Fields) -> None:
        """Take the sides out of a model's fields, and check them."""
        sides = list(fields.pop("sides"))
        wv = self.wv
        if not sides and not len(wv):
            return
        if [rows.shape for rows in sides] != [(len(wv), row_width(wv.vector_size))] * 2:
            raise ValueError("the weights do not match the vocabulary")
        self.keys = list(wv.index_to_key)
        self.sides = sides
        frozen = np.flatnonzero(np.isinf(vectors_in(sums_in(sides[WORDS]), wv.vector_size)[:, 0]))
        if len(frozen) and len(wv.vectors_lockf) == 1:  # The first release froze words by their sums alone.
            self.freeze(frozen)

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        return super().memory(words) | {"weights": 2 * 4 * words * row_width(self.wv.vector_size)}
