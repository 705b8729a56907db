"""The weights of a word2vec model whose vectors get final touches."""

from collections.abc import Hashable, Sequence
from typing import Self

import numpy as np

from fastvec.core.arrays import Floats, Longs, grown, kernel_ready, readable, trainable
from fastvec.core.transactions import Transaction
from fastvec.formats.saveable import Fields
from fastvec.models.weights.base import matched_rows
from fastvec.models.weights.output import NEGATIVE
from fastvec.models.weights.predictive import WordWeights, prepared_locks
from fastvec.training.predictive.parameters import Embedding
from fastvec.vectors import KeyedVectors, editing
from fastvec.vectors.edit_tracking import EditTracker
from fastvec.vectors.ngram_tables import Preparer
from fastvec.vectors.refining import refined


class RefinedWeights(WordWeights):
    """Training changes `inputs`, which has a row for each of `keys`. `wv.vectors` is computed from that.

    A vector that a user sets becomes its word's input. `is_given` marks it, so that it is not refined.
    """

    def __init__(self, wv: KeyedVectors, output_size: int, objectives: tuple[str, ...]) -> None:
        super().__init__(wv, output_size, objectives)
        self.keys: list[Hashable] = []
        self.inputs: Floats = np.zeros((0, wv.vector_size), np.float32)
        self.is_given = np.zeros(0, bool)
        self._edits = EditTracker(wv.vectors)

    def take_over(self, transaction: Transaction, other: Self) -> None:
        """Note that `other` is to replace everything here."""
        super().take_over(transaction, other)
        transaction.set(
            self, keys=other.keys, inputs=other.inputs, is_given=other.is_given, _edits=other._edits
        )

    def _start_inputs(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        super()._start_inputs(transaction, words, arrays, seed)
        first, vectors = len(self.wv), arrays.matrices["vectors"]
        inputs = grown(self.inputs, *vectors.shape)
        inputs[first:] = vectors[first:]
        is_given = np.pad(self.is_given, (0, len(words)))
        transaction.set(
            self, keys=[*self.keys, *words], inputs=inputs, is_given=is_given, _edits=EditTracker(vectors)
        )

    def _compare_keys(self) -> None:
        """Also line the inputs up with the keys, and make each edited vector its word's input."""
        wv = self.wv
        wv._check_shapes()
        earlier_rows = None if self.keys == wv.index_to_key else matched_rows(self.keys, wv.index_to_key)
        edited = self._edits.edited_rows(wv.vectors, earlier_rows)
        if earlier_rows is not None or len(edited):
            self._adopt(earlier_rows, edited)
        super()._compare_keys()

    def _adopt(self, earlier_rows: Longs | None, edited: Longs) -> None:
        wv = self.wv
        if earlier_rows is None:
            inputs = trainable("the inputs", self.inputs, self.inputs.shape)
            is_given = self.is_given.copy()
        else:
            is_known = earlier_rows >= 0
            inputs = grown(None, len(wv), wv.vector_size)
            inputs[is_known] = self.inputs[earlier_rows[is_known]]
            is_given = np.zeros(len(wv), bool)
            is_given[is_known] = self.is_given[earlier_rows[is_known]]
        values = kernel_ready(wv.vectors[edited])
        is_given[edited] = values.any(axis=1)  # Zeros only say that a word is untrained.
        transaction = Transaction()
        transaction.call(inputs.__setitem__, edited, values)
        transaction.set(self, keys=list(wv.index_to_key), inputs=inputs, is_given=is_given)
        transaction.set(self, _edits=EditTracker(wv.vectors))
        transaction.commit()

    def _words(self, prepare: Preparer) -> Embedding:
        wv = self.wv
        self.inputs = prepare("the inputs", self.inputs, (len(wv), wv.vector_size))
        locks = prepared_locks(wv, "wv", "vectors", len(wv))
        return Embedding(keys=wv.index_to_key, key_to_index=wv.key_to_index, vectors=self.inputs, locks=locks)

    def inputs_of(self, words: list[Hashable]) -> Floats:
        """Give the rows with which these words predict others."""
        self.follow_keys()
        return self.inputs[[self.wv.get_index(word) for word in words]]

    def publish(self) -> None:
        """Compute `wv.vectors` in a new array. A frozen word keeps the vector that it has."""
        self.follow_edits()
        words = self._words(readable)
        outputs = (
            self.output.matrices[NEGATIVE][:, : self.output.size] if NEGATIVE in self.objectives else None
        )
        vectors = refined(self.keys, self.counts, words.vectors, outputs)
        is_frozen = np.broadcast_to(words.locks, len(vectors)) == 0
        vectors[self.is_given] = words.vectors[self.is_given]
        vectors[is_frozen] = self.wv.vectors[is_frozen]
        transaction = Transaction()
        transaction.set(self.wv, vectors=vectors)
        transaction.set(self, _edits=EditTracker(vectors))
        transaction.commit()

    def fields(self) -> Fields:
        """Describe the weights as the fields of a model's file."""
        return super().fields() | {"inputs": self.inputs, "is_given": self.is_given}

    def restore_fields(self, fields: Fields) -> None:
        """Take the inputs and the output layer out of a model's fields, and check them."""
        super().restore_fields(fields)
        self.inputs = readable("the inputs", fields.pop("inputs"), self.wv.vectors.shape)
        self.is_given = np.array(fields.pop("is_given"), bool).reshape(len(self.wv))
        self.keys = list(self.wv.index_to_key)

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        return super().memory(words) | {"inputs": 4 * words * self.wv.vector_size}
