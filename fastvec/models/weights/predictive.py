"""The weights of word2vec, and those of fastText and doc2vec, which have more input rows."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Self

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.core.arrays import (
    Floats,
    Longs,
    aligned_zeros,
    checksum,
    grown,
    padded,
    readable,
    trainable,
    uniform_rows,
)
from fastvec.core.transactions import NO_COMMITS, Transaction
from fastvec.formats.saveable import Fields
from fastvec.models.weights.base import BYTES_PER_KEY, Weights
from fastvec.models.weights.line_numbers import LineNumbers
from fastvec.models.weights.output import HIERARCHICAL, NEGATIVE, OutputLayer
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.predictive.parameters import Embedding, Ngrams, Parameters
from fastvec.vectors import KeyedVectors, editing
from fastvec.vectors.edit_tracking import EditTracker
from fastvec.vectors.ngram_tables import CompactTable, Preparer
from fastvec.vectors.subwords import FastTextKeyedVectors, check_word_lengths

# The tags have their own stream of random starting values.
TAG_STREAM = 2
# For estimates: the buckets that a word adds to those of the words before it.
NEW_BUCKETS_PER_WORD = 10


def prepared_locks(vectors: KeyedVectors, label: str, name: str, rows: int) -> Floats:
    """Check the locks of the matrix `name`, whatever users have put there, and convert them in place."""
    locks_name = f"{name}_lockf"
    locks = readable(f"{label}.{locks_name}", getattr(vectors, locks_name), (1,), (rows,))
    setattr(vectors, locks_name, locks)
    return locks


def _embedding(vectors: KeyedVectors, label: str, name: str, prepare: Preparer) -> Embedding:
    """Check the matrix `name` and its locks, whatever users have put there, and convert them in place."""
    matrix = prepare(f"{label}.{name}", getattr(vectors, name), (len(vectors), vectors.vector_size))
    locks = prepared_locks(vectors, label, name, len(vectors))
    setattr(vectors, name, matrix)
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

    def inputs_of(self, words: list[Hashable]) -> Floats:
        """Give the rows with which these words predict others."""
        return self.wv[words]

    def for_training(self) -> Parameters:
        """Hand out the arrays for an epoch. The caller holds the weights still until it ends."""
        self.follow_edits()
        self._add_missing_objectives()
        return self._parameters(trainable)

    def for_reading(self) -> Parameters:
        """Hand out the arrays for inference, without waiting for a run unless the keys have changed."""
        with NO_COMMITS:
            if self._is_ready_to_read():
                return self._parameters(readable)
        with self.held_still():
            self._compare_keys()
            self._add_missing_objectives()
            return self._parameters(readable)

    def _is_ready_to_read(self) -> bool:
        return self._follows_keys() and self.output.has_objectives(self.objectives)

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
        table = wv._ngram_table
        if table.is_unset() and wv.bucket:
            table = CompactTable.untouched(wv._table_shape(), seed)
        lists = wv._hashing().ngrams_of(words)
        table, rows = table.with_rows_for(lists.buckets)
        own_rows, vectors = arrays.matrices["vectors_vocab"], arrays.matrices["vectors"]
        _fill_new_rows(own_rows, len(wv), [seed, len(wv)])
        if words:
            vectors[len(wv) :] = wv._composed(own_rows[len(wv) :], table, lists.starts, rows)
        transaction.set(wv, _ngram_table=table, _edits=EditTracker(vectors))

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
        wv = self.wv
        lists, rows = wv._rows_of_keys()
        if wv.bucket:
            table = wv._ngram_table
            matrix = table.matrix = table.checked_matrix(wv._table_shape(), prepare)
            locks = table.locks_of_rows(prepared_locks(wv, "wv", "vectors_ngrams", wv.bucket))
            if len(rows):
                parameters.ngrams = Ngrams(vectors=matrix, locks=locks, starts=lists.starts, rows=rows)
        return parameters

    def _is_ready_to_read(self) -> bool:
        return super()._is_ready_to_read() and self.wv._knows_rows_of_keys()

    def agree_on_rows(self, cluster: Cluster) -> None:
        """Take the first rank's seed, and have all ranks give every bucket a row if their tables differ.

        They do once one rank has read `vectors_ngrams`, or has opened a checkpoint with a full table.
        """
        if cluster.size == 1:
            return
        wv = self.wv
        wv._absorb_edits()
        wv._rows_of_keys()
        table = wv._ngram_table
        seed = cluster.broadcast(lambda: table.seed)
        if seed is not None:
            table.seed = seed
        layout = checksum(table.index.buckets) if isinstance(table, CompactTable) else None
        if len(set(cluster.all_gather(layout))) > 1:
            wv._ngram_table = table.in_full()

    def memory(self, words: int) -> dict[str, int]:
        """Estimate the bytes of each part, for a vocabulary of this size."""
        wv = self.wv
        new_words = max(words - len(wv), 0)
        ngram_rows = min(len(wv._ngram_table.matrix) + NEW_BUCKETS_PER_WORD * new_words, wv.bucket)
        row = 4 * wv.vector_size
        return super().memory(words) | {"syn0_vocab": words * row, "syn0_ngrams": ngram_rows * row}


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
