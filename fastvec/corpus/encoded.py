"""The one form that every input takes before training."""

import logging
import operator
import os
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from typing import Any, Self

import numpy as np

from fastvec.core.arrays import Ids, Longs, checksum
from fastvec.core.limits import worker_count
from fastvec.corpus.blocks import Stretch
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.encoder import encode
from fastvec.corpus.runs import Speller
from fastvec.corpus.sources import Derived, Source, files_behind
from fastvec.corpus.spill import is_exposed, private_copy
from fastvec.corpus.splitting import blocks_of
from fastvec.corpus.table import WordTable, checked_spellings
from fastvec.corpus.text_files import TextFiles, is_plain_text
from fastvec.corpus.tokens import TokenCodec, token_lists
from fastvec.formats.saveable import Fields, FileOrPath, Saveable
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing

logger = logging.getLogger(__name__)

STRETCH_TOKENS = 1 << 16
# Few enough lists are then alive at once that they do not set off the garbage collector.
LISTED_TOKENS = 1 << 13
OFFSETS_AT_ONCE = 1 << 20


def _check_encoding(ids: Ids, offsets: Longs, counts: Longs, words: int) -> None:
    """Kernels trust the ids and the offsets, so those from a file are checked in full."""
    matches = (
        counts.shape == (words,)
        and (counts >= 0).all()
        and counts.sum() == len(ids)
        # Seen as unsigned, a negative id is too large.
        and (len(ids) == 0 or ids.view(np.uint32).max() < words)
        and offsets[0] == 0
        and offsets[-1] == len(ids)
        and (offsets[1:] >= offsets[:-1]).all()
    )
    if not matches:
        raise ValueError("its ids, sentences and words do not match")


class Corpus(Saveable, kind="Corpus"):
    """Sentences that are read once and kept as ids, for any number of models to train on.

    Every token and every empty sentence is kept, and words are numbered in order of first appearance.
    A corpus never changes. Indexing it or looping over it gives sentences as lists of tokens.

    Parameters
    ----------
    source : path, TextFiles, iterable of token lists, or integer array
        A file or a folder has a sentence on each line, split on white space. In token lists, a token
        may be any hashable, and None, NaN and pandas.NA are padding. An integer array has a sentence
        in each row, with -1 as padding.
    workers : int, optional
        The number of threads. By default, one for each usable core.
    temp_dir : path, optional
        The folder for the ids of a large corpus, which take 4 bytes a token. By default the system's.
    encoding, errors : str
        How the bytes of files become text, as in `open`.

    Attributes
    ----------
    words : list
        The distinct tokens.
    counts : ndarray of shape (words,)
        How often each word occurs.
    ids : ndarray of shape (tokens,)
        Every token, as its word's place in `words`.
    offsets : ndarray of shape (sentences + 1,)
        Sentence i is ``ids[offsets[i]:offsets[i + 1]]``.
    preprocessing : Preprocessing or None
        The steps that made the tokens from raw text, if `Prose` did.

    Raises
    ------
    TypeError
        If a sentence is not a list of tokens: a str, for instance, which would be read as letters.
    ValueError
        If a file is not text in that encoding.
    OSError
        If a file is missing, or changes while it is read.

    Examples
    --------
    >>> corpus = Corpus([["red", "fox"], ["red", "hen", None]])
    >>> corpus
    <Corpus of 2 sentences, 4 tokens, 3 words>
    >>> corpus.words, corpus.counts.tolist()
    (['red', 'fox', 'hen'], [2, 1, 1])
    >>> corpus[1]
    ['red', 'hen']
    """

    word_counts: WordCounts
    preprocessing: Any = None  # A Preprocessing, whose module builds on this one.
    _ids: Ids
    _offsets: Longs
    _mapped = True

    def __init__(
        self,
        source: Source,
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

        if isinstance(source, Derived):
            inner = source.source
            if not isinstance(inner, Corpus):
                inner = Corpus(inner, workers=workers, temp_dir=temp_dir, encoding=encoding, errors=errors)
            self.preprocessing = inner.preprocessing
            codec = inner.word_counts.codec
            blocks = source.blocks(inner)
        else:
            if isinstance(source, Corpus):
                self.preprocessing = source.preprocessing
            codec = TokenCodec()
            blocks = blocks_of(source, codec)

        # A generator, so that closing it closes the file that it is in the middle of.
        with closing(block for block in blocks) as stream:
            encoded = encode(stream, worker_count(workers), temp_dir)
        self.word_counts = WordCounts(encoded.table, codec, encoded.counts)
        self._ids = encoded.ids
        self._offsets = (
            source._sentence_offsets(encoded.offsets) if is_plain_text(source) else encoded.offsets
        )
        logger.info("read %r in %.2f s", self, time.perf_counter() - started)

    @property
    def ids(self) -> Ids:
        """Every token, as its word's place in `words`."""
        return self._ids

    @property
    def offsets(self) -> Longs:
        """Where each sentence starts among `ids`, and where the last one ends."""
        return self._offsets

    @property
    def counts(self) -> Longs:
        """How often each of `words` occurs."""
        return self.word_counts.counts

    @cached_property
    def words(self) -> list[Any]:
        """The distinct tokens, in order of first appearance."""
        return self.word_counts.words()

    @property
    def token_count(self) -> int:
        """The number of tokens in all sentences."""
        return len(self._ids)

    @cached_property
    def longest_sentence(self) -> int:
        """The number of tokens in the longest sentence."""
        longest = 0
        for first in range(0, len(self), OFFSETS_AT_ONCE):
            lengths = np.diff(self._offsets[first : first + OFFSETS_AT_ONCE + 1])
            longest = max(longest, int(lengths.max()))
        return longest

    def stretches(self, tokens: int) -> Iterator[Stretch]:
        """Go through the ids in runs of whole sentences.

        Parameters
        ----------
        tokens : int
            A run ends with the sentence that brings it to this many tokens, or sentences.

        Yields
        ------
        Stretch
            The run's `ids`, and the `sentence_ends` among them.
        """
        first = 0
        while first < len(self):
            start = self._offsets[first]
            stop = min(int(np.searchsorted(self._offsets, start + tokens)), first + tokens, len(self))
            yield Stretch(self._ids[start : self._offsets[stop]], self._offsets[first + 1 : stop + 1] - start)
            first = stop

    def save_text(self, path: FilePath) -> None:
        """Write a sentence on each line, with a space between its tokens.

        Parameters
        ----------
        path : path
            Where to write UTF-8. A suffix such as .gz compresses it.

        Raises
        ------
        TypeError
            If a token is not a str.
        ValueError
            If a token holds a line break, or `path` is a file that the corpus was read from.
        """
        speller = Speller(self.word_counts, " ", "a text file holds")
        text = bytes(speller.words.text)
        # One newline follows each word.
        if text.count(b"\n") > len(self.counts) or b"\r" in text:
            word = next(word for word in self.words if "\n" in word or "\r" in word)
            raise ValueError(f"the token {word!r} has a line break, which would cut its sentence in two")
        with replacing(path, self._source_files) as file:
            for stretch in self.stretches(STRETCH_TOKENS):
                starts = np.append(0, stretch.sentence_ends[:-1])
                lines = speller.spell(stretch.ids, starts, stretch.sentence_ends)
                file.write(bytes(lines.text))

    def fingerprint(self) -> list[int]:
        """Compute checksums that tell this corpus from others.

        Returns
        -------
        list of int
            The same for the same sentences, however they were read.
        """
        return [checksum(self._ids), checksum(self._offsets), self.word_counts.checksum()]

    @classmethod
    def load(
        cls,
        fname: FileOrPath,
        mmap: str | None = None,
        *,
        temp_dir: FilePath | None = None,
        in_place: bool = False,
    ) -> Self:
        """Open a corpus that `save` wrote.

        Its ids are copied to a temporary file, so that overwriting the original cannot harm a run.

        Parameters
        ----------
        fname : path or binary file
            What to read.
        mmap : {None, "r", "c"}
            Has no effect: a large corpus is always mapped, and never changed.
        temp_dir : path, optional
            The folder for the copy. By default the system's.
        in_place : bool
            Map the file itself, and make no copy. Nothing may then write into it while the corpus is in use.

        Returns
        -------
        Corpus

        Raises
        ------
        ValueError
            If the file is damaged, or holds something else.
        """
        corpus = cls._load(fname, mmap, {"temp_dir": temp_dir, "in_place": in_place})
        if isinstance(fname, str | os.PathLike):
            corpus._source_files = files_behind(fname)
        return corpus

    def _fields(self) -> Fields:
        words = self.word_counts.table.spellings()
        return {
            "ids": self._ids,
            "offsets": self._offsets,
            "spellings": (np.frombuffer(words.text, np.uint8), words.bounds[:, 1]),
            "objects": self.word_counts.codec.objects,
            "counts": self.counts,
            "preprocessing": self.preprocessing,
        }

    def _restore(self, fields: Fields) -> None:
        def own(name: str, dtype: type) -> np.ndarray:
            array: np.ndarray = np.require(fields[name], dtype, ["C", "A"]).view()
            if array.ndim != 1:
                raise ValueError(f"its {name} have the shape {array.shape}")
            # A mapped file that is rewritten changes under the kernels, or ends the process with SIGBUS.
            if is_exposed(array) and not fields.get("in_place"):
                array = private_copy(array, fields.get("temp_dir"))
            array.flags.writeable = False
            return array

        ids = own("ids", np.int32)
        offsets = own("offsets", np.int64)
        counts = own("counts", np.int64)
        table = WordTable(checked_spellings(*fields["spellings"]))
        _check_encoding(ids, offsets, counts, len(table))
        self._ids = ids
        self._offsets = offsets
        self.word_counts = WordCounts(table, TokenCodec(fields["objects"]), counts)
        self.preprocessing = fields["preprocessing"]

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, sentence: int) -> list[Any]:
        number = range(len(self))[operator.index(sentence)]
        ids = self._ids[self._offsets[number] : self._offsets[number + 1]]
        words = self.words
        return [words[id] for id in ids.tolist()]

    def __iter__(self) -> Iterator[list[Any]]:
        words = self.word_counts.words()  # A list of its own, since the loop trusts its length.
        for stretch in self.stretches(LISTED_TOKENS):
            yield from token_lists(stretch, words)

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} sentences, {self.token_count:,} tokens, {len(self.counts):,} words>"
