"""The one form that every input takes before training."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any

import numpy as np

from fastvec.core.arrays import Ids, Longs, checksum
from fastvec.core.limits import worker_count
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.encoder import encode
from fastvec.corpus.phrases.spans import join_words, with_slack
from fastvec.corpus.sources import Derived, blocks_of, files_behind
from fastvec.corpus.table import WordTable, checked_words
from fastvec.corpus.text_files import TextFiles, is_plain_text
from fastvec.corpus.tokens import TokenCodec, sentences_of
from fastvec.formats.saveable import Saveable
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing

logger = logging.getLogger(__name__)

STRETCH_TOKENS = 1 << 16


class Corpus(Saveable, kind="Corpus"):
    """Sentences, read once and kept as ids. Any number of models can train on one corpus.

    `source` is a file or a folder, `TextFiles`, an iterable of token lists, or an integer array
    with a sentence in each row and -1 as padding. Every token and every empty sentence is kept, and
    words are numbered in order of first appearance. Large corpora lie in a temporary file under
    `temp_dir`. `encoding` and `errors` apply to files, as in `open`.
    """

    word_counts: WordCounts
    #: What made the tokens from raw text, if `Prose` did.
    preprocessing: Any = None
    _mapped = True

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
        self._source_files = files_behind(source)
        codec = TokenCodec()
        if isinstance(source, Derived):
            inner = source.source
            if not isinstance(inner, Corpus):
                inner = Corpus(inner, workers=workers, temp_dir=temp_dir, encoding=encoding, errors=errors)
            codec, self.preprocessing = inner.word_counts.codec.copy(), inner.preprocessing
            stream = (block for block in source.blocks(inner))
        else:
            stream = blocks_of(source, codec)
        with closing(stream) as blocks:
            table, counts, self._ids, self._offsets = encode(blocks, worker_count(workers), temp_dir)
        if is_plain_text(source):
            self._offsets = source.cut(self._offsets)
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

    def stretches(self, tokens: int) -> Iterator[tuple[Ids, Longs]]:
        """Runs of whole sentences with about so many tokens: their ids, and where each ends among those."""
        first = 0
        while first < len(self):
            start = self._offsets[first]
            stop = min(int(np.searchsorted(self._offsets, start + tokens)), first + tokens, len(self))
            yield self._ids[start : self._offsets[stop]], self._offsets[first + 1 : stop + 1] - start
            first = stop

    def spellings(self, need: str) -> tuple[bytes, Longs]:
        """The words as `join_words` takes them. `need` begins the error for words that are not text."""
        text, bounds = self.word_counts.table.packed()
        if b"\xfe" in text or b"\xff" in text:  # The marks of other tokens, which UTF-8 never has.
            word = next(word for word in self.words if not isinstance(word, str))
            raise TypeError(f"{need} str tokens, not {type(word).__name__} ({word!r})")
        return with_slack(text), bounds

    def save_text(self, path: FilePath) -> None:
        """Write a sentence on each line, with a space between its tokens."""
        words = self.spellings("a text file holds")
        with replacing(path) as file:
            for ids, ends in self.stretches(STRETCH_TOKENS):
                runs = np.stack([np.append(0, ends[:-1]), ends], axis=1) * ids.itemsize
                file.write(join_words(ids.view(np.uint8), runs, words, b" ")[0].data)

    def fingerprint(self) -> list[int]:
        """Checksums that tell this corpus from others."""
        return [checksum(self._ids), checksum(self._offsets), self.word_counts.checksum()]

    def _fields(self) -> dict[str, Any]:
        text, bounds = self.word_counts.table.packed()
        return {
            "ids": self._ids,
            "offsets": self._offsets,
            "spellings": (np.frombuffer(text, np.uint8), bounds[:, 1]),
            "objects": self.word_counts.codec.objects,
            "counts": self.counts,
            "preprocessing": self.preprocessing,
        }

    def _restore(self, fields: dict[str, Any]) -> None:
        """Kernels trust the ids and the offsets, so those are checked in full."""
        ids, offsets, counts = (
            np.require(fields[name], dtype, ["C", "A"]).view()
            for name, dtype in (("ids", np.int32), ("offsets", np.int64), ("counts", np.int64))
        )
        table = WordTable()
        table.add(*checked_words(*fields["spellings"]))
        if not (
            ids.ndim == offsets.ndim == 1
            and counts.shape == (len(table),)
            and (not len(ids) or ids.view(np.uint32).max() < len(table))
            and (offsets[0], offsets[-1], counts.sum()) == (0, len(ids), len(ids))
            and (offsets[1:] >= offsets[:-1]).all()
            and (counts >= 0).all()
        ):
            raise ValueError("its ids, sentences and words do not match")
        ids.flags.writeable = offsets.flags.writeable = counts.flags.writeable = False
        self._ids, self._offsets = ids, offsets
        self.word_counts = WordCounts(table, TokenCodec(fields["objects"]), counts)
        super()._restore({"preprocessing": fields["preprocessing"]})

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, sentence: int) -> list[Any]:
        sentence = range(len(self))[sentence]
        words = self.words
        return [words[id] for id in self._ids[self._offsets[sentence] : self._offsets[sentence + 1]].tolist()]

    def __iter__(self) -> Iterator[list[Any]]:
        words = self.word_counts.words()  # Its own list, since the loop trusts its length.
        for ids, ends in self.stretches(STRETCH_TOKENS):
            yield from sentences_of(ids, ends, words)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self.token_count:,} tokens, {len(self.counts):,} words>"
