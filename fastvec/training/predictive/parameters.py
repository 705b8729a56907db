"""The arrays that a predictive model hands to the engine.

The caller has checked their shapes, and for training has made them writable. The engine changes
their values in place, and nothing else.
"""

import operator
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.corpus.counts import WordCounts


@dataclass(kw_only=True, slots=True, eq=False)
class Embedding:
    """An input matrix with a row for each key."""

    keys: Sequence[Hashable]
    key_to_index: Mapping[Hashable, int]
    vectors: Floats
    #: A factor on the steps of each row, or one for all rows. 0 freezes a row.
    locks: Floats

    def rows_of(self, words: WordCounts) -> Ids:
        """The row of each of a corpus's words, or -1 where it has none."""
        # Whichever side is far shorter is looked up in the other.
        if len(self.keys) < 2 * len(words):
            return self._without_later_rows(words.places_in(self.keys))
        return self.look_up(words.words())

    def look_up(self, keys: Iterable[Hashable]) -> Ids:
        """The row of each key, or -1 where it has none."""
        rows = list(map(self.key_to_index.get, keys, repeat(-1)))
        if max(rows, default=-1) >= len(self.keys):
            raise ValueError("key_to_index names rows that index_to_key does not have")
        return self._without_later_rows(np.array(rows, np.int32))

    def _without_later_rows(self, rows: Ids) -> Ids:
        """Another thread may have added keys, whose rows these vectors do not have."""
        if len(self.keys) > len(self.vectors):
            rows[rows >= len(self.vectors)] = -1
        return rows


@dataclass(kw_only=True, slots=True, eq=False)
class Ngrams:
    """fastText's matrix of n-grams. Word w has the rows `rows[starts[w]:starts[w + 1]]` of it.

    A row's number says nothing of its bucket. The matrix may have rows for all buckets, or only for those
    of the words.
    """

    vectors: Floats
    locks: Floats
    starts: Longs
    rows: Ids


@dataclass(kw_only=True, slots=True, eq=False)
class HuffmanTree:
    """Word w's way down from the root is `steps[starts[w]:starts[w + 1]]`.

    A step is twice the number of an inner node, plus the branch taken there.
    """

    starts: Longs
    steps: Ids


@dataclass(kw_only=True, slots=True, eq=False)
class Parameters:
    """A model's matrices. Each output matrix that is given is trained, and its rows are padded."""

    words: Embedding
    #: How often each word occurs.
    counts: Longs
    #: The output matrix of negative sampling, with a row for each word.
    negative_output: Floats | None = None
    #: The output matrix of hierarchical softmax, with a row for each inner node of `tree`.
    tree_output: Floats | None = None
    tree: HuffmanTree | None = None
    ngrams: Ngrams | None = None
    tags: Embedding | None = None
    #: One row, which concatenated DM takes in place of words beyond the ends of a document.
    padding: Floats | None = None

    def _parts(self) -> list[object]:
        parts: list[object] = [self.counts, self.negative_output, self.tree_output, self.padding]
        for embedding in self.words, self.tags:
            if embedding is not None:
                parts += embedding.keys, embedding.key_to_index, embedding.vectors, embedding.locks
        if self.tree is not None:
            parts += self.tree.starts, self.tree.steps
        if self.ngrams is not None:
            parts += self.ngrams.vectors, self.ngrams.locks, self.ngrams.starts, self.ngrams.rows
        return parts

    def same_arrays(self, other: Parameters) -> bool:
        """Whether both hold the very same objects, so that what was bound to one serves the other."""
        ours, theirs = self._parts(), other._parts()
        return len(ours) == len(theirs) and all(map(operator.is_, ours, theirs, strict=True))
