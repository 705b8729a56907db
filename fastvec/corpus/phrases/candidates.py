"""The candidate phrases of a corpus, found on its ids. Only distinct ones are ever spelled out."""

from collections.abc import Iterable
from typing import NamedTuple

from fastvec.corpus.blocks import Spellings, Stretch
from fastvec.corpus.counts import WordCounts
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
        self._speller = Speller(word_counts, delimiter, "phrases are made of")
        self.table = word_counts.table
        self.words: Spellings = self._speller.words
        self.is_connector = word_counts.places_in(connectors) >= 0

    def find(self, stretch: Stretch) -> Candidates:
        """Find each two words that have only connector words between them."""
        spans = find_spans(stretch, self.is_connector.view("u1"))
        return Candidates(spans, self._speller.spell_distinct(stretch.ids, spans.starts, spans.stops))


def places_to_cut(stretch: Stretch) -> range:
    """Return about where to cut a stretch of `BLOCK_TOKENS`. All places lie within its last sentence."""
    return range(BLOCK_TOKENS, len(stretch.ids) - BLOCK_TOKENS, BLOCK_TOKENS)


def tokens_from(stretch: Stretch, place: int) -> Stretch:
    """Return the tokens among which to look for an exact place to cut."""
    searched = min(SEARCHED_TOKENS, BLOCK_TOKENS)
    return Stretch(stretch.ids[place : place + searched], stretch.sentence_ends[:0])
