"""What a corpus can be made from, and the inputs that are computed from another corpus's ids."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Protocol

import numpy as np

from fastvec.core.arrays import Ids, Longs
from fastvec.corpus.blocks import Spellings, Stretch, TokenBlock, Tokens
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.table import renumber
from fastvec.corpus.text_files import TextFiles
from fastvec.corpus.tokens import TokenCodec
from fastvec.io.paths import FilePath

DERIVED_TOKENS = 1 << 20


class Encoded(Protocol):
    """What derived inputs need of a `Corpus`, which is itself built from them."""

    word_counts: WordCounts

    @property
    def ids(self) -> Ids:
        """Every token, as the id of its word."""

    @property
    def offsets(self) -> Longs:
        """Where each sentence starts among the ids, and where the last one ends."""

    def stretches(self, tokens: int) -> Iterator[Stretch]:
        """Yield runs of whole sentences with about this many tokens."""


class Derived(ABC):
    """Sentences that are computed from the ids of another input, `source`."""

    source: Source

    @abstractmethod
    def blocks(self, corpus: Encoded) -> Iterator[TokenBlock]:
        """Yield the sentences, given `source` as a corpus."""


@dataclass(frozen=True)
class Presplit:
    """An input that comes as blocks already."""

    blocks: Iterable[TokenBlock]


type Sentences = Iterable[Iterable[Hashable]]
type Source = Sentences | FilePath | Derived | Presplit


def files_behind(source: object) -> tuple[str, ...]:
    """List the local files that an input is read from, as far as it says."""
    if isinstance(source, Derived):
        return files_behind(source.source)
    if isinstance(source, str | os.PathLike):
        source = TextFiles(source)
    if isinstance(source, TextFiles):
        return source.local_files()
    return getattr(source, "_source_files", ())


def short_stretches(corpus: Encoded, tokens: int) -> Iterator[Stretch]:
    """Yield runs of about this many tokens, cutting a sentence that is longer."""
    for stretch in corpus.stretches(tokens):
        yield from stretch.cut_at(range(tokens, len(stretch.ids) - tokens, tokens))


def tokens_by_id(words: Spellings, ids: Ids, sentence_ends: Longs) -> Tokens:
    """Make tokens from the `ids` of some `words`, so that each word is hashed once. Overwrites `ids`."""
    used = renumber(ids, len(words.bounds))
    return Tokens(words.at(used), sentence_ends, ids)


class Selected(Derived):
    """The tokens of a corpus from number `start` up to, but not including, number `stop`."""

    def __init__(self, source: Source, start: int, stop: int) -> None:
        self.source = source
        self.start = start
        self.stop = stop

    def blocks(self, corpus: Encoded) -> Iterator[TokenBlock]:
        """Yield the tokens. A sentence that the selection cuts ends there."""
        words = corpus.word_counts.table.spellings()
        for start in range(self.start, self.stop, DERIVED_TOKENS):
            stop = min(start + DERIVED_TOKENS, self.stop)
            first, beyond = np.searchsorted(corpus.offsets, [start, stop], "right")
            ends = corpus.offsets[first:beyond]
            if stop == self.stop:
                ends = np.append(ends[ends < stop], stop)
            ids = corpus.ids[start:stop].copy()
            # A rank copies its share straight from a saved corpus, and kernels trust the ids.
            if ids.view(np.uint32).max(initial=0) >= len(words.bounds):
                raise OSError("the saved corpus changed while it was being read")
            yield TokenBlock(partial(tokens_by_id, words, ids, ends - start))


class Respelled(Derived):
    """A corpus with each distinct word replaced by another.

    `respell` takes the list of words and returns their replacements, with "" for a word to drop.
    """

    def __init__(self, source: Source, respell: Callable[[list[Any]], list[str]]) -> None:
        self.source = source
        self._respell = respell

    def blocks(self, corpus: Encoded) -> Iterator[TokenBlock]:
        """Yield the sentences in their new spelling."""
        new_words = TokenCodec().spell(self._respell(corpus.word_counts.words()))
        stays = new_words.lengths() > 0

        def split(stretch: Stretch) -> Tokens:
            kept = np.flatnonzero(stays[stretch.ids])
            return tokens_by_id(new_words, stretch.ids[kept], np.searchsorted(kept, stretch.sentence_ends))

        return (TokenBlock(partial(split, stretch)) for stretch in short_stretches(corpus, DERIVED_TOKENS))


class Expanded(Derived):
    """A corpus with each distinct word replaced by any number of tokens.

    `expand` takes the list of words and returns a list of tokens for each.
    """

    def __init__(self, source: Source, expand: Callable[[list[str]], Sequence[Sequence[str]]]) -> None:
        self.source = source
        self._expand = expand

    def blocks(self, corpus: Encoded) -> Iterator[TokenBlock]:
        """Yield the sentences with their words replaced."""
        expansions = self._expand(corpus.word_counts.words())
        # The expansions lie end to end, and their tokens are numbered in that order.
        new_words = corpus.word_counts.codec.spell(chain.from_iterable(expansions), learn=False)
        sizes = np.fromiter(map(len, expansions), np.int64, len(expansions))
        first_ids = np.cumsum(sizes) - sizes

        def split(stretch: Stretch) -> Tokens:
            repeats = sizes[stretch.ids]
            new_places = np.append(0, np.cumsum(repeats))
            ids = np.arange(new_places[-1]) + np.repeat(first_ids[stretch.ids] - new_places[:-1], repeats)
            return tokens_by_id(new_words, ids.astype(np.int32), new_places[stretch.sentence_ends])

        return (TokenBlock(partial(split, stretch)) for stretch in short_stretches(corpus, DERIVED_TOKENS))
