"""The one form that every input takes before training."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np

from fastvec.arrays import Ids, Longs
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.encoder import encode
from fastvec.corpus.sources import blocks_of
from fastvec.corpus.text import TextFiles
from fastvec.corpus.tokens import TokenCodec
from fastvec.files import FilePath
from fastvec.machine import worker_count

logger = logging.getLogger(__name__)


class Corpus:
    """Sentences, read once and kept as ids. Any number of models can train on one corpus.

    `source` is a file or a folder, `TextFiles`, an iterable of token lists, or an integer array
    with a sentence in each row and -1 as padding. Every token and every empty sentence is kept, and
    words are numbered in order of first appearance. Large corpora lie in a temporary file under
    `temp_dir`. `encoding` and `errors` apply to files, as in `open`.
    """

    def __init__(
        self,
        source: Any,
        *,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        started = time.perf_counter()
        if isinstance(source, str | os.PathLike):
            source = TextFiles(source, encoding, errors)
        codec = TokenCodec()
        with closing(blocks_of(source, codec)) as blocks:
            table, counts, self._ids, self._offsets = encode(blocks, worker_count(workers), temp_dir)
        self.word_counts = WordCounts(table, codec, counts)
        logger.info("read %r in %.2f s", self, time.perf_counter() - started)

    @property
    def ids(self) -> Ids:
        """Every token, as its word's place in `words`."""
        return self._ids

    @property
    def offsets(self) -> Longs:
        """Sentence i is ids[offsets[i]:offsets[i + 1]]."""
        return self._offsets

    @property
    def counts(self) -> Longs:
        """How often each of `words` occurs."""
        return self.word_counts.counts

    @cached_property
    def words(self) -> list[Any]:
        """The distinct tokens."""
        return self.word_counts.words()

    @property
    def token_count(self) -> int:
        return len(self._ids)

    @cached_property
    def longest_sentence(self) -> int:
        step = 1 << 20
        parts = (self._offsets[start : start + step + 1] for start in range(0, len(self), step))
        return max((int(np.diff(part).max()) for part in parts), default=0)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, sentence: int) -> list[Any]:
        sentence = range(len(self))[sentence]
        words = self.words
        return [words[id] for id in self._ids[self._offsets[sentence] : self._offsets[sentence + 1]].tolist()]

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self.token_count:,} tokens, {len(self.counts):,} words>"
