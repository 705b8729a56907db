"""Numbers the tokens of a stream of blocks on several threads, as one thread would have.

Each thread numbers and counts its blocks in a vocabulary of its own, which needs no lock. The calling thread
takes the blocks in order, and adds each one's new words to the corpus's vocabulary. A word that is new to the
corpus is new to its thread too, so words keep their order of first appearance. The block then goes back to
the threads, which translate its ids and store them. So the calling thread has no loop over tokens.
"""

import threading
from collections import deque
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, Longs, make_room
from fastvec.core.display import ReadingBar
from fastvec.core.threads import ordered_map
from fastvec.corpus.blocks import Spellings, TokenBlock
from fastvec.corpus.spill import Spill
from fastvec.corpus.table import WordTable, count_ids, translate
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
    """One thread's own numbering of words, and their counts in its blocks."""

    def __init__(self) -> None:
        self.table = WordTable()
        self.counts = np.zeros(0, np.int64)
        #: The corpus's id for each local one. Only the merging thread writes it.
        self.corpus_ids = np.empty(0, np.int32)

    def note_corpus_ids(self, first_local_id: int, corpus_ids: Ids) -> None:
        """Record what some consecutive local ids stand for."""
        stop = first_local_id + len(corpus_ids)
        if stop > len(self.corpus_ids):
            # A new array, since other threads may be translating with the old one.
            spare = np.empty(stop, np.int32)
            self.corpus_ids = np.concatenate([self.corpus_ids, spare])
        self.corpus_ids[first_local_id:stop] = corpus_ids

    def add_counts_to(self, corpus_counts: Longs) -> None:
        """Hand in the counts, once all blocks of this vocabulary are merged."""
        words = len(self.table)
        corpus_counts[self.corpus_ids[:words]] += self.counts[:words]


class _NumberedBlock(NamedTuple):
    """A block as ids of a thread's vocabulary, with the words that it added to that."""

    vocabulary: _LocalVocabulary
    first_new_id: int
    new_words: Spellings
    ids: Ids
    sentence_ends: Longs
    #: Whether the thread starts a new vocabulary after this block.
    fills_vocabulary: bool


class _LocalNumbering(threading.local):
    """Numbers blocks in the vocabulary of whichever thread calls it."""

    def __init__(self) -> None:
        self.vocabulary = _LocalVocabulary()

    def number(self, block: TokenBlock) -> _NumberedBlock:
        """Split a block into tokens, and number and count those."""
        vocabulary = self.vocabulary
        table = vocabulary.table
        first_new_id = len(table)

        tokens = block.split()
        ids = table.add(tokens.spellings)
        if tokens.ids is not None:
            translate(tokens.ids, ids)
            ids = tokens.ids
        new_words = table.spellings_from(first_new_id)
        if block.check is not None:
            block.check(new_words.text)
        make_room(vocabulary.counts, len(table))
        count_ids(ids, vocabulary.counts)

        is_full = len(table) > MOST_THREAD_WORDS
        if is_full:
            self.vocabulary = _LocalVocabulary()
        # The ends may be a view of a much larger array, which should not wait in the queue.
        return _NumberedBlock(vocabulary, first_new_id, new_words, ids, tokens.sentence_ends.copy(), is_full)


class _Encoder:
    """Builds an `Encoding`. Any thread may `number` a block, and one must `merge` them all in order."""

    def __init__(self, ids: Spill, offsets: Spill) -> None:
        self._table = WordTable()
        self._counts = np.zeros(0, np.int64)
        self._ids = ids
        self._offsets = offsets
        self._numbering = _LocalNumbering()
        # The vocabularies whose counts are not in `_counts` yet.
        self._uncounted: set[_LocalVocabulary] = set()
        # Blocks that are merged but not stored, each with the place of its ids.
        self._unstored: deque[tuple[int, _NumberedBlock]] = deque()
        offsets.append(np.zeros(1, np.int64))

    def number(self, block: TokenBlock) -> _NumberedBlock:
        """Number a block in this thread's vocabulary, after storing those that wait."""
        self._store_merged_blocks()
        return self._numbering.number(block)

    def merge(self, block: _NumberedBlock) -> None:
        """Give the next block's new words their ids, and its tokens their place."""
        block.vocabulary.note_corpus_ids(block.first_new_id, self._table.add(block.new_words))
        start = self._ids.reserve(len(block.ids))
        self._offsets.append(block.sentence_ends + start)
        self._unstored.append((start, block))
        self._uncounted.add(block.vocabulary)
        if block.fills_vocabulary:
            make_room(self._counts, len(self._table))
            block.vocabulary.add_counts_to(self._counts)
            self._uncounted.remove(block.vocabulary)

    def _store_merged_blocks(self) -> None:
        while True:
            try:
                start, block = self._unstored.popleft()
            except IndexError:
                return
            translate(block.ids, block.vocabulary.corpus_ids)
            self._ids.write(start, block.ids)

    def finish(self) -> Encoding:
        """Return the result, once the other threads have ended."""
        self._store_merged_blocks()
        self._counts.resize(len(self._table), refcheck=False)
        for vocabulary in self._uncounted:
            vocabulary.add_counts_to(self._counts)
        self._counts.flags.writeable = False
        return Encoding(self._table, self._counts, self._ids.finish(), self._offsets.finish())


def encode(blocks: Iterable[TokenBlock], workers: int, temp_dir: FilePath | None) -> Encoding:
    """Number and count the tokens of `blocks`. Ids that outgrow memory go to a file in `temp_dir`."""
    with closing(Spill(np.int32, temp_dir)) as ids, closing(Spill(np.int64, temp_dir)) as offsets:
        encoder = _Encoder(ids, offsets)
        numbered_blocks = ordered_map(encoder.number, blocks, min(workers, MOST_THREADS))
        with closing(numbered_blocks), closing(ReadingBar()) as bar:
            for block in numbered_blocks:
                bar.add(len(block.ids))
                encoder.merge(block)
        return encoder.finish()
