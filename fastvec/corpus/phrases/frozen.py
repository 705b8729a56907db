"""The phrases that a model has found, without its counts."""

import math
import sys
from collections.abc import Iterable
from copy import copy
from typing import NamedTuple, Protocol, Self

import numpy as np

from fastvec.corpus.blocks import Spellings
from fastvec.corpus.phrases.base import CandidateScorer, PhraseFinder, Scored
from fastvec.corpus.phrases.joining import BatchScorer, Scores
from fastvec.corpus.phrases.scoring import Scorer
from fastvec.corpus.phrases.sieve import Sieve
from fastvec.corpus.runs import DistinctRuns
from fastvec.corpus.table import WordTable
from fastvec.corpus.tokens import TokenCodec
from fastvec.formats.saveable import Fields

#: The score of each first and last word that make a phrase.
type PairScores = dict[tuple[str, str], float]


class Accepted(NamedTuple):
    """The phrases that a model would join in some sentence."""

    #: For each phrase, the best score among the pairs of words that make it.
    scores: dict[str, float]
    #: The pairs of each phrase that other pairs would spell too, or that a subclass has scored.
    pair_scores: dict[str, PairScores]
    #: Words joined by the delimiter, and the other spelling that a subclass gives their phrase.
    respelled: dict[str, str]


class LiveModel(Protocol):
    """What freezing needs of `Phrases`."""

    connector_words: frozenset[str]
    delimiter: str
    threshold: float
    min_count: int
    scoring: Scorer
    _source_files: tuple[str, ...]

    def _accepted(self) -> Accepted: ...


class FrozenPhrases(PhraseFinder, kind="FrozenPhrases"):
    """Joins what a `Phrases` model does, in a fraction of its memory, and cannot learn more.

    Parameters
    ----------
    phrases_model : Phrases
        The model whose phrases to keep.

    Attributes
    ----------
    phrasegrams : dict
        The score of each phrase. Entries may be added and deleted; those above `threshold` are joined.
    pair_scores : dict
        For a phrase that several pairs of words would spell, as old_mill + pond and old + mill_pond do,
        the pairs that are joined, with their scores.

    Raises
    ------
    ValueError
        If a subclass's `score_candidate` spells phrases in a way of its own.

    Examples
    --------
    >>> from fastvec import Phrases
    >>> sentences = [["new", "york", "is", "big"], ["to", "new", "york"], ["big", "is", "good"]]
    >>> frozen = Phrases(sentences, min_count=1, threshold=1).freeze()
    >>> frozen.phrasegrams["is_big"] = float("inf")
    >>> frozen[["new", "york", "is", "big"]]
    ['new_york', 'is_big']
    """

    def __init__(self, phrases_model: LiveModel) -> None:
        super().__init__(phrases_model.connector_words)
        self.threshold = phrases_model.threshold
        self.min_count = phrases_model.min_count
        self.delimiter = phrases_model.delimiter
        self.scoring = phrases_model.scoring
        self._source_files = phrases_model._source_files

        accepted = phrases_model._accepted()
        if accepted.respelled:
            joined, phrase = next(iter(accepted.respelled.items()))
            raise ValueError(
                f"score_candidate turns {joined!r} into {phrase!r}, which a frozen model "
                "cannot do. Use the model itself, or choose its delimiter."
            )
        self.phrasegrams = accepted.scores
        self.pair_scores = accepted.pair_scores
        for pairs in self.pair_scores.values():
            lowest = min(pairs.values())
            if lowest <= self.threshold:  # A subclass may accept what the threshold would not.
                self.threshold = max(math.nextafter(lowest, -math.inf), -sys.float_info.max)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<{len(self.phrasegrams)} phrases, threshold={self.threshold}>"

    def _score(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        phrase = self.delimiter.join([word_a, *in_between, word_b])
        if phrase not in self.phrasegrams:
            return None, None
        score = self._score_of_pair(phrase, word_a, word_b)
        return (phrase, score) if score > self.threshold else (None, None)

    def _score_of_pair(self, phrase: str, word_a: str, word_b: str) -> float:
        score = self.phrasegrams.get(phrase, -math.inf)
        pairs = self.pair_scores.get(phrase)
        if pairs is None:
            return score
        return min(score, pairs.get((word_a, word_b), -math.inf))

    def _candidate_scorer(self) -> CandidateScorer:
        return self._score

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        # For a small corpus, building the table would take longer than the joining.
        if self._is_customised() or token_count < len(self.phrasegrams) // 4:
            return None
        phrasegrams = self.phrasegrams.copy()
        spellings = TokenCodec().spell(phrasegrams)
        table = WordTable(spellings)
        # The last entries are for the id -1.
        phrase_scores = np.array([*phrasegrams.values(), -math.inf], np.float64)
        is_ambiguous = np.array([*map(self.pair_scores.__contains__, phrasegrams), False])

        def score_batch(words: Spellings, candidates: DistinctRuns) -> Scores:
            ids = table.find(candidates.spellings)
            scores = phrase_scores[ids]
            ambiguous = np.flatnonzero(is_ambiguous[ids])
            read = TokenCodec().read
            phrases = read(candidates.spellings.at(ambiguous))
            first_words = read(words.at(candidates.first_ids[ambiguous]))
            last_words = read(words.at(candidates.last_ids[ambiguous]))
            scores[ambiguous] = list(map(self._score_of_pair, phrases, first_words, last_words, strict=True))
            return np.where(scores > self.threshold, scores, np.nan)

        return BatchScorer(score_batch, Sieve(spellings, self.delimiter.encode()))

    def _restricted_to(self, keys: Iterable[str]) -> Self:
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
        result.pair_scores = {phrase: pairs for phrase, pairs in self.pair_scores.items() if phrase in needed}
        return result

    def _fields(self) -> Fields:
        # A phrase that the user has deleted leaves no trace.
        pair_scores = {
            phrase: pairs for phrase, pairs in self.pair_scores.items() if phrase in self.phrasegrams
        }
        return super()._fields() | {"pair_scores": pair_scores}

    def _restore(self, fields: Fields) -> None:
        super()._restore(fields)
        self.phrasegrams = dict(fields["phrasegrams"])
        self.pair_scores = {
            phrase: dict(pairs) for phrase, pairs in dict(fields.get("pair_scores", {})).items()
        }
