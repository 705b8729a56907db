"""Numbers the tokens of a stream of blocks on several threads, as one thread would have."""

import threading
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, Longs, make_room
from fastvec.core.threads import ordered_map
from fastvec.corpus.sources import Block
from fastvec.corpus.spill import Spill
from fastvec.corpus.table import WordTable, translate_and_count
from fastvec.io.paths import FilePath

# Past this many threads, the one that reads and merges is the limit.
MOST_THREADS = 8
# A thread starts afresh at this many words, so that the vocabulary is not held once per thread.
MOST_THREAD_WORDS = 1 << 20


class Encoding(NamedTuple):
    table: WordTable
    counts: Longs
    ids: Ids
    offsets: Longs


class _Dialect:
    """One thread's own numbering of words, and its translation to the corpus's."""

    def __init__(self) -> None:
        self.table = WordTable()
        self.corpus_ids = np.empty(0, np.int32)


class _Piece(NamedTuple):
    dialect: _Dialect
    first_new_id: int
    new_words: tuple[bytearray, Longs]
    ids: Ids
    sentence_ends: Longs


class _Scanner(threading.local):
    def __init__(self) -> None:
        self.dialect = _Dialect()

    def scan(self, block: Block) -> _Piece:
        if len(self.dialect.table) > MOST_THREAD_WORDS:
            self.dialect = _Dialect()
        table = self.dialect.table
        known = len(table)
        text, bounds, sentence_ends, *picks = block.split()
        ids = table.add(text, bounds)[picks[0] if picks else ...]
        new_words = table.packed(np.arange(known, len(table)))
        if block.check:
            block.check(new_words[0])
        return _Piece(self.dialect, known, new_words, ids, sentence_ends.copy())


def encode(blocks: Iterable[Block], workers: int, temp_dir: FilePath | None) -> Encoding:
    """A word new to the corpus is new to its thread too, so merging in order keeps first appearance."""
    table, counts = WordTable(), np.zeros(0, np.int64)
    with (
        closing(Spill(np.int32, temp_dir)) as ids,
        closing(Spill(np.int64, temp_dir)) as offsets,
        closing(ordered_map(_Scanner().scan, blocks, min(workers, MOST_THREADS))) as pieces,
    ):
        offsets.append(np.zeros(1, np.int64))
        for piece in pieces:
            new_ids = table.add(*piece.new_words)
            corpus_ids, known = piece.dialect.corpus_ids, piece.first_new_id + len(new_ids)
            make_room(corpus_ids, known)
            make_room(counts, len(table))
            corpus_ids[piece.first_new_id : known] = new_ids
            translate_and_count(piece.ids, corpus_ids, counts)
            offsets.append(piece.sentence_ends + ids.length)
            ids.append(piece.ids)
        counts.resize(len(table), refcheck=False)
        counts.flags.writeable = False
        return Encoding(table, counts, ids.finish(), offsets.finish())
