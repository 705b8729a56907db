"""Counts the words and n-grams of each sentence, on a corpus's ids."""

from contextlib import closing
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from fastvec.core.arrays import Ids, Longs
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.corpus.blocks import Stretch
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.runs import DistinctRuns, Speller
from fastvec.corpus.table import WordTable
from fastvec.features.counting import SparseRows, count_columns

TASK_TOKENS = 1 << 19


class _Ngrams(NamedTuple):
    """The n-grams of one length in a stretch: where each starts, and the distinct ones."""

    starts: Longs
    distinct: DistinctRuns


class _Spelled(NamedTuple):
    """A stretch with its n-grams of each length above one."""

    stretch: Stretch
    ngrams: list[_Ngrams]


class _Numbered(NamedTuple):
    """The same, with the column of each distinct n-gram, and the number of columns so far."""

    spelled: _Spelled
    columns: list[Ids]
    width: int


def _ngrams_of(stretch: Stretch, length: int, speller: Speller) -> _Ngrams:
    ends = stretch.sentence_ends
    tokens_left = np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(stretch.ids))
    starts = np.flatnonzero(tokens_left >= length)
    return _Ngrams(starts, speller.spell_distinct(stretch.ids, starts, starts + length))


def _as_matrix(parts: list[SparseRows], shape: tuple[int, int]) -> csr_matrix:
    nothing = np.zeros(0, np.int32)
    counts = np.concatenate([nothing, *(part.counts for part in parts)])
    columns = np.concatenate([nothing, *(part.columns for part in parts)])
    row_starts = np.cumsum(np.concatenate([[0], *(part.row_lengths for part in parts)]))
    return csr_matrix((counts, columns, row_starts), shape=shape)


def count_ngrams(corpus: Corpus, lengths: range, table: WordTable, learn: bool) -> csr_matrix:
    """Make a matrix with a row for each sentence, and a column for each n-gram in `table`.

    `lengths` are the numbers of words in an n-gram. With `learn`, new n-grams are added to the table.
    """
    speller = Speller(corpus.word_counts, " ", "a bag of words is made of")
    columns_of = table.add if learn else table.find
    word_columns = columns_of(speller.words) if 1 in lengths else None

    def spell(stretch: Stretch) -> _Spelled:
        return _Spelled(stretch, [_ngrams_of(stretch, length, speller) for length in lengths if length > 1])

    def number(spelled: _Spelled) -> _Numbered:
        columns = [columns_of(ngrams.distinct.spellings) for ngrams in spelled.ngrams]
        return _Numbered(spelled, columns, len(table))

    def count(numbered: _Numbered) -> SparseRows:
        stretch, all_ngrams = numbered.spelled
        columns = np.full((len(stretch.ids), len(lengths)), -1, np.int32)
        for place, ngrams in enumerate(all_ngrams):
            columns[ngrams.starts, place] = numbered.columns[place][ngrams.distinct.numbers]
        if word_columns is not None:
            columns[:, -1] = word_columns[stretch.ids]
        return count_columns(columns, stretch.sentence_ends, numbered.width)

    # Spelling and counting run on threads. Numbering changes the table, so it runs here, between them.
    workers = usable_cores()
    with closing(ordered_map(spell, corpus.stretches(TASK_TOKENS), workers)) as spelled:
        parts = list(ordered_map(count, map(number, spelled), workers))
    return _as_matrix(parts, (len(corpus), len(table)))
