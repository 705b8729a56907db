"""Numbers the tokens of a stream of blocks on several threads, as one thread would have.

Each thread numbers its blocks in a vocabulary of its own, which needs no lock. The calling thread then
takes the blocks in order, adds each one's new words to the corpus's vocabulary, and translates its ids.
A word that is new to the corpus is new to its thread too, so words keep their order of first appearance.
"""

import threading
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, Longs, make_room
from fastvec.core.threads import ordered_map
from fastvec.corpus.blocks import Spellings, TokenBlock
from fastvec.corpus.spill import Spill
from fastvec.corpus.table import WordTable, translate_and_count
from fastvec.io.paths import FilePath

# Past this many threads, the one that reads and merges is the limit.
MOST_THREADS = 8
# A thread starts afresh at this many words, so that the vocabulary is not held once per thread.
MOST_THREAD_WORDS = 1 << 20


class Encoding(NamedTuple):
    """An input as ids. Sentence i is ``ids[offsets[i]:offsets[i + 1]]``."""

    table: WordTable
    counts: Longs
    ids: Ids
    offsets: Longs


class _LocalVocabulary:
    """One thread's own numbering of words."""

    def __init__(self) -> None:
        self.table = WordTable()
        #: The corpus's id for each local one. Only the merging thread uses it.
        self.corpus_ids = np.empty(0, np.int32)

    def note_corpus_ids(self, first_local_id: int, corpus_ids: Ids) -> None:
        """Record what some consecutive local ids stand for."""
        stop = first_local_id + len(corpus_ids)
        make_room(self.corpus_ids, stop)
        self.corpus_ids[first_local_id:stop] = corpus_ids


class _NumberedBlock(NamedTuple):
    """A block as ids of a thread's vocabulary, with the words that it added to that."""

    vocabulary: _LocalVocabulary
    first_new_id: int
    new_words: Spellings
    ids: Ids
    sentence_ends: Longs


class _LocalNumbering(threading.local):
    """Numbers blocks in the vocabulary of whichever thread calls it."""

    def __init__(self) -> None:
        self.vocabulary = _LocalVocabulary()

    def number(self, block: TokenBlock) -> _NumberedBlock:
        """Split a block into tokens, and number those."""
        if len(self.vocabulary.table) > MOST_THREAD_WORDS:
            self.vocabulary = _LocalVocabulary()
        table = self.vocabulary.table
        first_new_id = len(table)

        tokens = block.split()
        ids = table.add(tokens.spellings)
        if tokens.ids is not None:
            ids = ids[tokens.ids]
        new_words = table.spellings(np.arange(first_new_id, len(table)))
        if block.check is not None:
            block.check(new_words.text)
        # The ends may be a view of a much larger array, which should not wait in the queue.
        return _NumberedBlock(self.vocabulary, first_new_id, new_words, ids, tokens.sentence_ends.copy())


def encode(blocks: Iterable[TokenBlock], workers: int, temp_dir: FilePath | None) -> Encoding:
    """Number and count the tokens of `blocks`. Ids that outgrow memory go to a file in `temp_dir`."""
    table = WordTable()
    counts = np.zeros(0, np.int64)
    threads = min(workers, MOST_THREADS)
    with (
        closing(Spill(np.int32, temp_dir)) as ids,
        closing(Spill(np.int64, temp_dir)) as offsets,
        closing(ordered_map(_LocalNumbering().number, blocks, threads)) as numbered_blocks,
    ):
        offsets.append(np.zeros(1, np.int64))
        for block in numbered_blocks:
            block.vocabulary.note_corpus_ids(block.first_new_id, table.add(block.new_words))
            make_room(counts, len(table))
            translate_and_count(block.ids, block.vocabulary.corpus_ids, counts)
            offsets.append(block.sentence_ends + ids.length)
            ids.append(block.ids)
        counts.resize(len(table), refcheck=False)
        counts.flags.writeable = False
        return Encoding(table, counts, ids.finish(), offsets.finish())
