"""Joins the phrases of a whole corpus, on its ids."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from fastvec.corpus.batches import batches_of
from fastvec.corpus.blocks import Spellings, Stretch, TokenBlock, Tokens
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.phrases import candidates
from fastvec.corpus.phrases.candidates import CandidateFinder, places_to_cut, tokens_from
from fastvec.corpus.phrases.sieve import Sieve
from fastvec.corpus.phrases.spans import replace_spans
from fastvec.corpus.runs import DistinctRuns
from fastvec.corpus.sources import Derived, Encoded, Presplit, Source
from fastvec.corpus.splitting import BLOCK_TOKENS, blocks_of
from fastvec.corpus.table import renumber
from fastvec.corpus.tokens import TokenCodec, token_lists, tokens_of

# A sieve leaves few candidates to a block, so smaller blocks cost little, and keep more threads busy.
SIFTED_BLOCKS_PER_BLOCK = 4

type Scores = NDArray[np.float64]


class BatchScorer(NamedTuple):
    """Scores many candidates at once."""

    #: Takes a corpus's words and some candidates, and scores each candidate, with NaN if it is no phrase.
    score: Callable[[Spellings, DistinctRuns], Scores]
    #: Passes all candidates that may be phrases, where those are known beforehand.
    sieve: Sieve | None = None


class Finder(Protocol):
    """What joining needs of `Phrases` and `FrozenPhrases`."""

    connector_words: frozenset[str]
    delimiter: str

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Yield each token after joining, with its score if it is a phrase."""

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        """Return a scorer for a corpus of this size, or None if it should go sentence by sentence."""


class Phrased(Derived):
    """Sentences with their phrases joined. Models and `Corpus` read it as ids, with no Python strings."""

    def __init__(self, source: Source, finder: Finder) -> None:
        self.source = source
        self._finder = finder
        #: Set this to a dict, and it collects the phrases that get joined, with their scores.
        self.found: dict[str, float] | None = None

    def blocks(self, corpus: Encoded) -> Iterator[TokenBlock]:
        """Yield the sentences with their phrases joined."""
        scorer = self._finder._batch_scorer(len(corpus.ids))
        if scorer is None:
            return blocks_of(map(self._join_sentence, _sentences_of(corpus)), TokenCodec())
        return self._scored_blocks(corpus, scorer)

    def _scored_blocks(self, corpus: Encoded, scorer: BatchScorer) -> Iterator[TokenBlock]:
        finder = CandidateFinder(corpus.word_counts, self._finder.connector_words, self._finder.delimiter)
        tokens = candidates.BLOCK_TOKENS
        if scorer.sieve is not None:
            tokens = max(tokens // SIFTED_BLOCKS_PER_BLOCK, 1)
        return (
            TokenBlock(partial(self._join_stretch, part, finder, scorer))
            for stretch in corpus.stretches(tokens)
            for part in stretch.cut_at(_gaps_between_phrases(stretch, tokens, finder, scorer))
        )

    def _join_sentence(self, sentence: list[str]) -> list[str]:
        analyzed = list(self._finder.analyze_sentence(sentence))
        if self.found is not None:
            self.found.update((token, score) for token, score in analyzed if score is not None)
        return [token for token, _ in analyzed]

    def _join_stretch(self, stretch: Stretch, finder: CandidateFinder, scorer: BatchScorer) -> Tokens:
        spans, distinct = finder.find(stretch, scorer.sieve)
        scores = scorer.score(finder.words, distinct)

        # For now, a phrase has an id beyond those of the corpus's words.
        word_count = len(finder.words.bounds)
        phrases = np.flatnonzero(~np.isnan(scores))
        phrase_ids = np.full(len(scores), -1, np.int32)
        phrase_ids[phrases] = word_count + np.arange(len(phrases))
        joined = replace_spans(stretch, spans, phrase_ids[distinct.numbers])

        used_ids = renumber(joined.ids, word_count + len(phrases))
        is_phrase = used_ids >= word_count
        used_phrases = phrases[used_ids[is_phrase] - word_count]
        if self.found is not None:
            names = TokenCodec().read(distinct.spellings.at(used_phrases))
            self.found.update(zip(names, scores[used_phrases].tolist(), strict=True))

        # Only the words of this stretch are copied, since the corpus may have millions.
        words = finder.table.spellings(used_ids[~is_phrase])
        bounds = np.empty((len(used_ids), 2), np.int64)
        bounds[~is_phrase] = words.bounds
        bounds[is_phrase] = distinct.spellings.bounds[used_phrases] + len(words.text)
        text = np.append(np.asarray(words.text), np.asarray(distinct.spellings.text))
        return Tokens(Spellings(text, bounds), joined.sentence_ends, joined.ids)

    def __iter__(self) -> Iterator[list[str]]:
        if isinstance(self.source, Corpus):
            yield from Corpus(self)
            return
        scorer = None
        for batch in batches_of(self.source):  # type: ignore[arg-type]
            scorer = scorer or self._finder._batch_scorer(batch.token_count)
            if scorer is None:
                yield from map(self._join_sentence, batch)
            else:
                yield from Corpus(Presplit(self._scored_blocks(batch, scorer)))

    def __len__(self) -> int:
        return len(self.source)  # type: ignore[arg-type]

    def __getitem__(self, sentence: int) -> list[str]:
        return self._join_sentence(tokens_of(self.source[sentence]))  # type: ignore[index]


def _sentences_of(corpus: Encoded) -> Iterator[list[str]]:
    words = corpus.word_counts.words()
    for stretch in corpus.stretches(BLOCK_TOKENS):
        yield from token_lists(stretch, words)


def _gaps_between_phrases(
    stretch: Stretch, tokens: int, finder: CandidateFinder, scorer: BatchScorer
) -> Iterator[int]:
    """Yield places at which to cut a very long sentence: before a word that does not end a phrase."""
    for place in places_to_cut(stretch, tokens):
        spans, distinct = finder.find(tokens_from(stretch, place))
        unjoined = np.flatnonzero(np.isnan(scorer.score(finder.words, distinct))[distinct.numbers])
        if len(unjoined):
            yield place + int(spans.stops[unjoined[0]]) - 1
