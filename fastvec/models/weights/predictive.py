"""The weights of word2vec, and those of fastText and doc2vec, which have more input rows."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Self, TypeAlias

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.core.arrays import (
    ROWS_AT_ONCE,
    Floats,
    Longs,
    aligned_array,
    aligned_zeros,
    grown,
    padded,
    readable,
    trainable,
    uniform_rows,
)
from fastvec.core.threads import share_out
from fastvec.core.transactions import NO_COMMITS, Transaction
from fastvec.formats.saveable import Fields
from fastvec.models.weights.base import BYTES_PER_KEY, Weights
from fastvec.models.weights.line_numbers import LineNumbers
from fastvec.models.weights.output import HIERARCHICAL, NEGATIVE, OutputLayer
from fastvec.training.predictive.parameters import Embedding, Ngrams, Parameters
from fastvec.vectors import KeyedVectors, editing
from fastvec.vectors.edit_tracking import EditTracker
from fastvec.vectors.subwords import FastTextKeyedVectors, check_word_lengths

#: `readable` or `trainable`.
Preparer: TypeAlias = Callable[..., Floats]

# Each kind of input row has its own stream of random starting values.
NGRAM_STREAM, TAG_STREAM = 1, 2


def _prepared(
    vectors: KeyedVectors, label: str, name: str, rows: int, prepare: Preparer
) -> tuple[Floats, Floats]:
    """Check the matrix `name` and its locks, whatever users have put there, and convert them in place."""
    locks_name = f"{name}_lockf"
    matrix = prepare(f"{label}.{name}", getattr(vectors, name), (rows, vectors.vector_size))
    locks = readable(f"{label}.{locks_name}", getattr(vectors, locks_name), (1,), (rows,))
    setattr(vectors, name, matrix)
    setattr(vectors, locks_name, locks)
    return matrix, locks


def _embedding(vectors: KeyedVectors, label: str, name: str, prepare: Preparer) -> Embedding:
    matrix, locks = _prepared(vectors, label, name, len(vectors), prepare)
    return Embedding(
        keys=vectors.index_to_key, key_to_index=vectors.key_to_index, vectors=matrix, locks=locks
    )


class WordWeights(Weights):
    """An input row for each word, which is its vector, and an output layer.

    `objectives` names the output matrices that training uses.
    """

    def __init__(self, wv: KeyedVectors, output_size: int, objectives: tuple[str, ...]) -> None:
        super().__init__(wv)
        self.output = OutputLayer(output_size)
        self.objectives = objectives
        # The list of keys that the output layer was last compared with.
        self._followed: list[Hashable] | None = None

    def take_over(self, transaction: Transaction, other: Self) -> None:
        """Note that `other` is to replace everything here."""
        super().take_over(transaction, other)
        transaction.set(self, output=other.output, objectives=other.objectives, _followed=None)

    def _start_words(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        self._start_inputs(transaction, words, arrays, seed)
        self._add_missing_objectives()
        self.output.append(transaction, words, arrays.expandos["count"])

    def _add_missing_objectives(self) -> None:
        for name in self.objectives:
            self.output.add_objective(name, self.counts)

    def _start_inputs(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        _fill_new_rows(arrays.matrices["vectors"], len(self.wv), [seed, len(self.wv)])

    def follow_edits(self) -> None:
        """Line the output layer up with the keys of `wv`."""
        self._compare_keys()

    def follow_keys(self) -> None:
        """Do the same at no cost unless keys were added or their list was replaced."""
        if not self._follows_keys():
            with self.held_still():
                self._compare_keys()

    def _follows_keys(self) -> bool:
        keys = self.wv.index_to_key
        return self._followed is keys and len(keys) == len(self.output.keys)

    def _compare_keys(self) -> None:
        keys = self.wv.index_to_key
        if self.output.keys != keys:
            self.wv._check_shapes()
            if self.output.keys != keys[: len(self.output.keys)]:
                self.first_new_word = len(keys)
            self.output.follow(keys, self.counts)
        self._followed = keys

    def _parameters(self, prepare: Preparer) -> Parameters:
        words = self._words(prepare)
        output = self.output
        output.check_shapes()
        for name, matrix in output.matrices.items():
            output.matrices[name] = prepare(name, matrix, (len(self.wv), padded(output.size)))
        hierarchical = HIERARCHICAL in self.objectives
        return Parameters(
            words=words,
            counts=self.counts,
            negative_output=output.matrices[NEGATIVE] if NEGATIVE in self.objectives else None,
            tree_output=output.matrices[HIERARCHICAL] if hierarchical else None,
            tree=output.tree if hierarchical else None,
        )

    def _words(self, prepare: Preparer) -> Embedding:
        return _embedding(self.wv, "wv", "vectors", prepare)

    def for_training(self) -> Parameters:
        """Hand out the arrays for an epoch. The caller holds the weights still until it ends."""
        self.follow_edits()
        self._add_missing_objectives()
        return self._parameters(trainable)

    def for_reading(self) -> Parameters:
        """Hand out the arrays for inference, without waiting for a run unless the keys have changed."""
        with NO_COMMITS:
            if self._follows_keys() and self.output.has_objectives(self.objectives):
                return self._parameters(readable)
        with self.held_still():
            self._compare_keys()
            self._add_missing_objectives()
            return self._parameters(readable)

    def trainable_arrays(self) -> list[Floats]:
        """List every array that training changes, checked and writable."""
        parameters = self.for_training()
        inputs = [part.vectors for part in (parameters.words, parameters.ngrams, parameters.tags) if part]
        others = parameters.padding, parameters.negative_output, parameters.tree_output
        return inputs + [array for array in others if array is not None]

    def fields(self) -> Fields:
        """Describe the weights as the fields of a model's file."""
        self.follow_edits()
        self.output.check_shapes()
        return {"wv": self.wv, **self.output.fields()}

    def restore_fields(self, fields: Fields) -> None:
        """Take the output layer out of a model's fields, and check it."""
        self.output.restore(fields, self.wv.index_to_key)

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        return super().memory(words) | dict.fromkeys(self.objectives, 4 * words * padded(self.output.size))


def _fill_new_rows(matrix: np.ndarray, first: int, seed: list[int]) -> None:
    """Give the rows from `first` on the small random values that word2vec starts from."""
    new_rows = matrix[first:]
    if not len(new_rows):
        return
    if matrix.dtype == np.float32:
        uniform_rows(new_rows, 1 / matrix.shape[1], seed)
    else:
        values = np.empty(new_rows.shape, np.float32)
        uniform_rows(values, 1 / matrix.shape[1], seed)
        new_rows[:] = values


class SubwordWeights(WordWeights):
    """A word's vector is the mean of its own input row and those of its n-grams."""

    wv: FastTextKeyedVectors

    def _start_inputs(
        self, transaction: Transaction, words: Sequence[Hashable], arrays: editing.RowArrays, seed: int
    ) -> None:
        wv = self.wv
        check_word_lengths(words)
        if not len(wv.vectors_ngrams):
            wv.vectors_ngrams = self._starting_ngrams(seed)
        own_rows, vectors = arrays.matrices["vectors_vocab"], arrays.matrices["vectors"]
        _fill_new_rows(own_rows, len(wv), [seed, len(wv)])
        if words:
            vectors[len(wv) :] = wv._composed(own_rows[len(wv) :], words)
        transaction.set(wv, _edits=EditTracker(vectors))

    def _starting_ngrams(self, seed: int) -> Floats:
        matrix = aligned_array((self.wv.bucket, self.wv.vector_size))

        def fill(start: int) -> None:
            _fill_new_rows(matrix[start : start + ROWS_AT_ONCE], 0, [seed, start, NGRAM_STREAM])

        share_out(fill, range(0, len(matrix), ROWS_AT_ONCE))
        return matrix

    def freeze(self, rows: Longs) -> None:
        """Keep training from changing these words' vectors, and so their n-grams."""
        super().freeze(rows)
        self.wv.adjust_vectors()  # The values that they will keep, to the last bit.

    def follow_edits(self) -> None:
        """Carry edited vectors into the words' own rows, and line the output layer up."""
        self.wv._absorb_edits()
        super().follow_edits()

    def publish(self) -> None:
        """Compute the words' vectors from the trained rows."""
        self.wv.adjust_vectors()

    def _words(self, prepare: Preparer) -> Embedding:
        return _embedding(self.wv, "wv", "vectors_vocab", prepare)

    def _parameters(self, prepare: Preparer) -> Parameters:
        parameters = super()._parameters(prepare)
        starts, rows = self.wv._ngrams_of_keys()
        if self.wv.bucket:
            matrix, locks = _prepared(self.wv, "wv", "vectors_ngrams", self.wv.bucket, prepare)
            parameters.ngrams = Ngrams(vectors=matrix, locks=locks, starts=starts, rows=rows)
        return parameters

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        row = 4 * self.wv.vector_size
        return super().memory(words) | {"syn0_vocab": words * row, "syn0_ngrams": self.wv.bucket * row}


class DocumentWeights(WordWeights):
    """Besides the words, an input row for each tag, in `dv`.

    Where the inputs are concatenated, the row `padding` stands in for words beyond the ends of a document.
    """

    def __init__(
        self, wv: KeyedVectors, dv: KeyedVectors, output_size: int, objectives: tuple[str, ...]
    ) -> None:
        super().__init__(wv, output_size, objectives)
        self.dv = dv
        self.padding = aligned_zeros(1, wv.vector_size)
        self.line_numbers = LineNumbers()
        #: No run has seen the tags from this row on.
        self.first_new_tag = len(dv)

    def held_still(self) -> AbstractContextManager[object]:
        """Take the turn to change the weights, or to read all of them."""
        return self._holding_both()

    @contextmanager
    def _holding_both(self) -> Iterator[None]:
        with self.wv._held_still(), self.dv._held_still():
            yield

    def all_vectors(self) -> list[KeyedVectors]:
        """List the vectors that users query."""
        return [self.wv, self.dv]

    def take_over(self, transaction: Transaction, other: Self) -> None:
        """Note that `other` is to replace everything here."""
        super().take_over(transaction, other)
        self.dv._take_contents(transaction, other.dv)
        transaction.set(
            self, padding=other.padding, line_numbers=other.line_numbers, first_new_tag=other.first_new_tag
        )

    def append_tags(self, transaction: Transaction, tags: Sequence[Hashable], seed: int) -> None:
        """Note that new tags are to be added with starting values."""
        self.dv._check_shapes()
        arrays = editing.append_keys(transaction, self.dv, tags)
        _fill_new_rows(arrays.matrices["vectors"], len(self.dv), [seed, len(self.dv), TAG_STREAM])

    def _parameters(self, prepare: Preparer) -> Parameters:
        parameters = super()._parameters(prepare)
        parameters.tags = _embedding(self.dv, "dv", "vectors", prepare)
        parameters.padding = self.padding
        return parameters

    def fields(self) -> Fields:
        """Describe the weights as the fields of a model's file."""
        return super().fields() | {
            "dv": self.dv,
            "padding": self.padding,
            "line_numbers": self.line_numbers.as_lists(),
            "first_new_tag": self.first_new_tag,
        }

    def restore_fields(self, fields: Fields) -> None:
        """Take the output layer and what belongs to the tags out of a model's fields, and check them."""
        super().restore_fields(fields)
        self.padding = grown(fields.pop("padding", None), 1, self.wv.vector_size)
        self.line_numbers = LineNumbers(fields.pop("line_numbers", ()))
        self.first_new_tag = whole_number("the first new tag", fields.pop("first_new_tag", len(self.dv)), 0)

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size and the present tags."""
        return super().memory(words) | self.tag_memory(len(self.dv))

    def tag_memory(self, tags: int) -> dict[str, int]:
        """Estimate the bytes that so many tags take."""
        return {"doctag_lookup": tags * BYTES_PER_KEY, "doctag_syn0": 4 * tags * self.wv.vector_size}
