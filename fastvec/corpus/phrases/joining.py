"""Counting and joining phrases on a corpus's ids. Only distinct candidates are ever spelled out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Bytes, Ids, Longs, Text, make_room
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.corpus.counts import threshold_for
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.phrases.spans import find_spans, join_words, replace_spans
from fastvec.corpus.sources import Block, Derived, picked
from fastvec.corpus.table import WordTable
from fastvec.corpus.tokens import TokenCodec

BLOCK_TOKENS = 1 << 20
BATCH_SENTENCES = 1 << 15
MOST_THREADS = 4


class Candidates(NamedTuple):
    """The spans of a block, and the distinct ones among them as text."""

    spans: Longs
    which: Ids
    text: Bytes
    bounds: Longs
    outer_ids: Ids


# Takes a corpus's words, and gives a function that scores candidates: NaN for those that are no phrase.
Judge: TypeAlias = Callable[[Text, Longs], Callable[[Candidates], NDArray[np.float64]]]


def spell_distinct(
    ids: Ids, runs: Longs, words: tuple[bytes, Longs], delimiter: bytes
) -> tuple[Ids, Bytes, Longs, Ids]:
    """Which of the distinct runs of ids each one is, and those as `join_words` gives them."""
    table = WordTable()
    which = table.add(ids.view(np.uint8), runs)
    return which, *join_words(*table.packed(), words, delimiter)


class _Speller:
    def __init__(self, corpus: Corpus, connectors: Iterable[str], delimiter: str) -> None:
        self.words, self.delimiter = corpus.spellings("phrases are made of"), delimiter.encode()
        self.is_connector = (corpus.word_counts.places_in(connectors) >= 0).view(np.uint8)

    def candidates(self, ids: Ids, ends: Longs) -> Candidates:
        spans = find_spans(ids, ends, self.is_connector)
        return Candidates(spans, *spell_distinct(ids, spans, self.words, self.delimiter))


class PhraseCounts(Mapping[str, int]):
    """How often each word and each candidate phrase was seen."""

    def __init__(self) -> None:
        self.table, self._counts = WordTable(), np.zeros(0, np.int64)

    @property
    def counts(self) -> Longs:
        return self._counts[: len(self.table)]

    def __len__(self) -> int:
        return len(self.table)

    def __iter__(self) -> Iterator[str]:
        return iter(TokenCodec().read(*self.table.packed()))

    def __getitem__(self, text: str) -> int:
        if (id := self.table.id_of(text)) < 0:
            raise KeyError(text)
        return int(self._counts[id])

    def counts_of(self, text: Text, bounds: Longs) -> Longs:
        ids = self.table.find(text, bounds)
        return np.where(ids >= 0, self._counts[ids], 0) if len(self) else np.zeros(len(ids), np.int64)

    def add(self, text: Text, bounds: Longs, amounts: NDArray[Any]) -> None:
        ids = self.table.add(text, bounds)
        self._counts = np.require(self._counts, requirements=["O", "W"])
        make_room(self._counts, len(self.table))
        np.add.at(self._counts, ids, amounts)

    def keep_at_most(self, most: int) -> int:
        """Drops the rarest entries. Returns the lowest count that stays."""
        least = threshold_for(self.counts, most)
        kept = np.flatnonzero(self.counts >= least)
        words, self._counts, self.table = self.table.packed(kept), self._counts[kept], WordTable()
        self.table.add(*words)
        return least

    def add_corpus(self, corpus: Corpus, connectors: Iterable[str], delimiter: str, most: int) -> int:
        """Count a corpus, keeping at most `most` entries. Returns the count that pruning asked for."""
        speller, least = _Speller(corpus, connectors, delimiter), 1
        plain = speller.is_connector == 0
        self.add(speller.words[0], speller.words[1][plain], corpus.counts[plain])

        def counted(block: tuple[Ids, Longs]) -> tuple[Text, Longs, NDArray[Any]]:
            found = speller.candidates(*block)
            return found.text, found.bounds, np.bincount(found.which, minlength=len(found.bounds))

        threads = min(usable_cores(), MOST_THREADS)
        with closing(ordered_map(counted, corpus.stretches(BLOCK_TOKENS), threads)) as blocks:
            for block in blocks:
                self.add(*block)
                if len(self) > most:
                    least = max(least, self.keep_at_most(most))
        return least


class Phrased(Derived):
    """Sentences with their phrases joined. Models and `Corpus` read it as ids, with no Python strings."""

    def __init__(
        self, source: Any, connectors: frozenset[str], delimiter: str, judge: Callable[[], Judge]
    ) -> None:
        self.source, self._connectors, self._delimiter, self._judge = source, connectors, delimiter, judge
        #: The phrases that passes so far have joined, with their scores, if this is set to a dict.
        self.found: dict[str, float] | None = None

    def blocks(self, corpus: Corpus) -> Iterator[Block]:
        speller = _Speller(corpus, self._connectors, self._delimiter)
        (words, word_bounds), score = speller.words, self._judge()(*speller.words)

        def split(ids: Ids, ends: Longs) -> Any:
            found = speller.candidates(ids, ends)
            scores = score(found)
            phrases = np.flatnonzero(~np.isnan(scores))
            new_ids = np.full(len(scores), -1, np.int32)
            new_ids[phrases] = len(word_bounds) + np.arange(len(phrases))
            ids, ends = replace_spans(ids, ends, found.spans, new_ids[found.which])
            if self.found is not None:
                used = phrases[np.unique(ids[ids >= len(word_bounds)]) - len(word_bounds)]
                self.found.update(
                    zip(TokenCodec().read(found.text, found.bounds[used]), scores[used].tolist(), strict=True)
                )
            bounds = np.concatenate([word_bounds, found.bounds[phrases] + len(words)])
            return picked(b"".join([words, found.text.data]), bounds, ids, ends)

        return (Block(partial(split, *stretch)) for stretch in corpus.stretches(BLOCK_TOKENS))

    def __iter__(self) -> Iterator[list[str]]:
        if isinstance(self.source, Corpus):
            return iter(Corpus(self))
        sentences, judge = (sentence for sentence in self.source), self._judge()
        batches = iter(lambda: Corpus(islice(sentences, BATCH_SENTENCES)) or None, None)
        return chain.from_iterable(
            Corpus(Phrased(batch, self._connectors, self._delimiter, lambda: judge)) for batch in batches
        )

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, sentence: int) -> list[str]:
        return Corpus(Phrased([self.source[sentence]], self._connectors, self._delimiter, self._judge))[0]
