"""The candidate phrases of a corpus, found on its ids. Only distinct ones are ever spelled out."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from fastvec.core.arrays import Records
from fastvec.corpus.blocks import Spellings, Stretch
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.phrases.sieve import Sieve, hash_strings
from fastvec.corpus.phrases.spans import Spans, find_spans
from fastvec.corpus.runs import DistinctRuns, Speller

BLOCK_TOKENS = 1 << 20
# A sentence that is longer than a block is cut, at a suitable place within this many tokens.
SEARCHED_TOKENS = 1 << 10


class Candidates(NamedTuple):
    """The spans of a stretch, and the distinct ones among them."""

    spans: Spans
    distinct: DistinctRuns


class CandidateFinder:
    """Finds the candidates in stretches of one corpus, on any number of threads."""

    def __init__(self, word_counts: WordCounts, connectors: Iterable[str], delimiter: str) -> None:
        self.speller = Speller(word_counts, delimiter, "phrases are made of")
        self.table = word_counts.table
        self.words: Spellings = self.speller.words
        self.is_connector = word_counts.places_in(connectors) >= 0

    @cached_property
    def _word_hashes(self) -> Records:
        return hash_strings(self.words)

    def find(self, stretch: Stretch, sieve: Sieve | None = None) -> Candidates:
        """Find each two words that have only connector words between them, and that pass the `sieve`."""
        is_connector = self.is_connector.view("u1")
        if sieve is None:
            spans = find_spans(stretch, is_connector)
        else:
            spans = sieve.find_spans(stretch, is_connector, self._word_hashes)
        return Candidates(spans, self.speller.spell_distinct(stretch.ids, spans.starts, spans.stops))


def places_to_cut(stretch: Stretch, tokens: int) -> range:
    """Return about where to cut one of a corpus's `stretches(tokens)`. All lie within its last sentence."""
    return range(tokens, len(stretch.ids) - tokens, tokens)


def tokens_from(stretch: Stretch, place: int) -> Stretch:
    """Return the tokens among which to look for an exact place to cut."""
    searched = min(SEARCHED_TOKENS, BLOCK_TOKENS)
    return Stretch(stretch.ids[place : place + searched], stretch.sentence_ends[:0])
