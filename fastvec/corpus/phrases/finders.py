"""Finds words that go together, such as new_york, with gensim's interface and scores."""

import inspect
import math
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arguments import real_number, whole_number
from fastvec.core.arrays import Longs, Text
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.inputs import choose_source
from fastvec.corpus.phrases.joining import Candidates, Judge, PhraseCounts, Phrased
from fastvec.corpus.phrases.spans import analyze, outer_parts
from fastvec.corpus.sources import Derived
from fastvec.corpus.table import WordTable, checked_words
from fastvec.corpus.tokens import TokenCodec
from fastvec.formats.saveable import FileOrPath, Saveable

Scorer = Callable[..., float]
Scored = tuple[str, float] | tuple[None, None]
CandidateScorer = Callable[[str, str, list[str]], Scored]

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Mikolov et al. (2013): how much commoner the pair is than chance, less a discount for rare ones."""
    chance = worda_count * wordb_count
    return (bigram_count - min_count) / chance * len_vocab if chance else -math.inf


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Bouma (2009): normalised pointwise mutual information, from -1 to 1."""
    if bigram_count < min_count or not 0 < bigram_count < corpus_word_count:
        return -math.inf
    a, b, both = (count / corpus_word_count for count in (worda_count, wordb_count, bigram_count))
    return math.log(both / (a * b)) / -math.log(both)


SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}
SCORER_ARGUMENTS = tuple(inspect.signature(original_scorer).parameters)


def _scorer(scoring: str | Scorer) -> Scorer:
    if isinstance(scoring, str):
        if scoring not in SCORERS:
            raise ValueError(f'scoring must be "default", "npmi" or a function, not {scoring!r}')
        return SCORERS[scoring]
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(SCORER_ARGUMENTS))
    except TypeError:
        raise ValueError(
            f"a scoring function must take the arguments {', '.join(SCORER_ARGUMENTS)}"
        ) from None
    return scoring


class PhraseFinder(Saveable):
    """`finder[tokens]` joins the phrases of a sentence, and `finder[sentences]` those of a corpus."""

    delimiter = "_"
    threshold: float
    scoring: Any
    score_candidate: CandidateScorer
    _judge: Callable[[], Judge]

    def __init__(self, connector_words: Iterable[str]) -> None:
        if isinstance(connector_words, str):
            raise TypeError(f"connector_words must be a collection of words: write {connector_words.split()}")
        self.connector_words = frozenset(connector_words)

    def _fields(self) -> dict[str, Any]:
        names = {scorer: name for name, scorer in SCORERS.items()}
        return super()._fields() | {"scoring": names.get(self.scoring, self.scoring)}

    def _restore(self, fields: dict[str, Any]) -> None:
        super()._restore(fields)
        self.connector_words, self.delimiter = frozenset(fields["connector_words"]), str(fields["delimiter"])
        self.threshold = real_number("threshold", fields["threshold"])
        self.scoring = fields.get("scoring") and _scorer(fields["scoring"])

    @classmethod
    def load(cls, fname: FileOrPath, mmap: str | None = None, *, scoring: Scorer | None = None) -> Self:
        """Open what `save` wrote. A function is never saved, so pass a custom `scoring` again."""
        return cls._load(fname, mmap, {} if scoring is None else {"scoring": scoring})

    def _candidate_scorer(self) -> CandidateScorer:
        """`score_candidate`, for use until the finder next changes."""
        return self.score_candidate

    def _phrased(self, sentences: Any) -> Phrased:
        return Phrased(sentences, self.connector_words, self.delimiter, self._judge)

    def __getitem__(self, sentence: Any) -> Any:
        if isinstance(sentence, str):
            raise TypeError(f"a sentence must be a list of tokens: write {sentence[:40]!r}.split()")
        if isinstance(sentence, Corpus | TextFiles | Derived):
            return self._phrased(sentence)
        items = iter(sentence)
        first = next(items, None)
        if first is None:
            return []
        if isinstance(first, str):
            return analyze([first, *items], self.connector_words, self._candidate_scorer())[0]
        return self._phrased(chain([first], items) if items is sentence else sentence)

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Each token after joining, with its score if it is a phrase."""
        return zip(*analyze(list(sentence), self.connector_words, self._candidate_scorer()), strict=True)

    def find_phrases(self, sentences: Any) -> dict[str, float]:
        """The phrases that these sentences would get, with their scores."""
        phrased = self._phrased(sentences)
        phrased.found = {}
        Corpus(phrased)
        return phrased.found


class Phrases(PhraseFinder, kind="Phrases"):
    """Counts pairs of words, with only `connector_words` between, and joins those above `threshold`.

    Apply a second one to the result of the first for longer phrases. Past `max_vocab_size` entries the
    rarest are dropped.
    """

    def __init__(
        self,
        sentences: Any = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40000000,
        delimiter: str = "_",
        progress_per: int = 10000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        super().__init__(connector_words)
        self.scoring = _scorer(scoring)
        real_number("min_count", min_count, above=0)
        real_number("threshold", threshold, above=0 if self.scoring is original_scorer else -math.inf)
        if self.scoring is npmi_scorer and abs(threshold) > 1:
            raise ValueError(f"with npmi scoring, threshold must be from -1 to 1, not {threshold!r}")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count, self.threshold, self.delimiter = min_count, threshold, delimiter
        self.max_vocab_size = whole_number("max_vocab_size", max_vocab_size, 1, 2**63 - 1)
        self.vocab, self.corpus_word_count, self.min_reduce, self.progress_per = (
            PhraseCounts(),
            0,
            1,
            progress_per,
        )
        if sentences is not None:
            self.add_vocab(sentences)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<{len(self.vocab)} vocab, threshold={self.threshold}>"

    def _fields(self) -> dict[str, Any]:
        text, bounds = self.vocab.table.packed()
        return super()._fields() | {"vocab": (np.frombuffer(text, np.uint8), bounds[:, 1], self.vocab.counts)}

    def _restore(self, fields: dict[str, Any]) -> None:
        *words, counts = fields.pop("vocab")
        Phrases.__init__(self)
        super()._restore(fields)
        if self.scoring is None:
            raise ValueError(
                "its scoring function was not stored. Pass it again: Phrases.load(path, scoring=function)"
            )
        if len(words) == 1:
            text, bounds, _ = TokenCodec().split(iter([list(map(str, words[0]))]), 1)
        else:
            text, bounds = checked_words(*words)
        self.vocab.add(text, bounds, counts)

    def add_vocab(self, sentences: Any) -> None:
        """Count more sentences: token lists, a `Corpus`, or a reader of files such as `LineSentence`."""
        source = choose_source(sentences, None, "utf-8", "strict")
        corpus = source if isinstance(source, Corpus) else Corpus(source)
        least = self.vocab.add_corpus(corpus, self.connector_words, self.delimiter, self.max_vocab_size)
        self.corpus_word_count += corpus.token_count
        self.min_reduce = max(self.min_reduce, least)

    def _scorer_of_counts(self) -> Callable[[int, int, int], float]:
        scoring, entries, least, tokens = (
            self.scoring,
            len(self.vocab),
            self.min_count,
            self.corpus_word_count,
        )
        return lambda a, b, both: scoring(
            worda_count=a,
            wordb_count=b,
            bigram_count=both,
            len_vocab=entries,
            min_count=least,
            corpus_word_count=tokens,
        )

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        return self._candidate_scorer()(word_a, word_b, in_between)

    def _candidate_scorer(self) -> CandidateScorer:
        id_of, count_at, fewest = self.vocab.table.id_of, self.vocab.counts.item, self._fewest()
        join, score_of = self.delimiter.join, self._scorer_of_counts()

        def scored(word_a: str, word_b: str, in_between: list[str]) -> Scored:
            both = id_of(phrase := join([word_a, *in_between, word_b]))
            if both < 0 or (together := count_at(both)) < fewest:
                return None, None
            a, b = id_of(word_a), id_of(word_b)
            if a >= 0 and b >= 0 and (first := count_at(a)) and (last := count_at(b)):
                score = score_of(first, last, together)
                if score > self.threshold:
                    return phrase, score
            return None, None

        return scored

    def _fewest(self) -> float:
        """The count below which no pair can pass."""
        discounts = self.scoring is npmi_scorer or (self.scoring is original_scorer and self.threshold >= 0)
        return max(self.min_count, 1) if discounts else 1

    def _scores(self, a: Longs, b: Longs, both: Longs) -> NDArray[np.float64]:
        scores = np.full(len(both), np.nan)
        asked = (both >= self._fewest()) & (a > 0) & (b > 0)
        counts = [column[asked].tolist() for column in (a, b, both)]
        scores[asked] = list(map(self._scorer_of_counts(), *counts))
        return np.where(scores > self.threshold, scores, np.nan)

    def _judge(self) -> Judge:
        def for_words(text: Text, bounds: Longs) -> Callable[[Candidates], NDArray[np.float64]]:
            counts = self.vocab.counts_of(text, bounds)
            return lambda found: self._scores(
                counts[found.outer_ids[:, 0]],
                counts[found.outer_ids[:, 1]],
                self.vocab.counts_of(found.text, found.bounds),
            )

        return for_words

    def export_phrases(self) -> dict[str, float]:
        """Every counted phrase that passes, with its score."""
        ids = np.flatnonzero(self.vocab.counts >= self._fewest())
        text, bounds = self.vocab.table.packed(ids)
        first, last = outer_parts(text, bounds, self.delimiter.encode())
        both = np.where(first[:, 1] < bounds[:, 1], self.vocab.counts[ids], 0)
        scores = self._scores(self.vocab.counts_of(text, first), self.vocab.counts_of(text, last), both)
        passed = ~np.isnan(scores)
        return dict(zip(TokenCodec().read(text, bounds[passed]), scores[passed].tolist(), strict=True))

    def freeze(self) -> "FrozenPhrases":
        return FrozenPhrases(self)


class FrozenPhrases(PhraseFinder, kind="FrozenPhrases"):
    """Only the phrases that passed, in `phrasegrams`, which may be edited. Small and fast."""

    def __init__(self, phrases_model: Phrases) -> None:
        super().__init__(phrases_model.connector_words)
        self.threshold, self.min_count = phrases_model.threshold, phrases_model.min_count
        self.delimiter, self.scoring = phrases_model.delimiter, phrases_model.scoring
        self.phrasegrams = phrases_model.export_phrases()

    def __repr__(self) -> str:
        return f"{type(self).__name__}<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    def restricted_to(self, keys: Iterable[str]) -> Self:
        """Keep only the phrases that are one of `keys` or a part of one. Returns itself if all are."""
        delimiter = self.delimiter
        most_words = 1 + max((phrase.count(delimiter) for phrase in self.phrasegrams), default=0)
        needed = set()
        for key in keys:
            if delimiter not in key:
                continue
            words = key.split(delimiter) if delimiter else list(key)
            for start in range(len(words)):
                for stop in range(start + 2, min(start + most_words, len(words)) + 1):
                    needed.add(delimiter.join(words[start:stop]))
        if needed.issuperset(self.phrasegrams):
            return self
        result = copy(self)
        result.phrasegrams = {phrase: score for phrase, score in self.phrasegrams.items() if phrase in needed}
        return result

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        score = self.phrasegrams.get(phrase, -math.inf)
        return (phrase, score) if score > self.threshold else (None, None)

    def _judge(self) -> Judge:
        passing, table = (
            {phrase: score for phrase, score in self.phrasegrams.items() if score > self.threshold},
            WordTable(),
        )
        table.add(*TokenCodec().split(iter([list(passing)]), 1)[:2])
        scores = np.array([*passing.values(), np.nan])
        return lambda text, bounds: lambda found: scores[table.find(found.text, found.bounds)]
