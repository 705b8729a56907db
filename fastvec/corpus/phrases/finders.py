"""Finds words that go together, such as new_york, with gensim's interface and scores."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from copy import copy
from itertools import chain
from typing import NamedTuple, Self, TypeAlias, overload

import numpy as np

from fastvec.core.arguments import LARGEST_INT64, list_of_words, real_number, whole_number
from fastvec.core.arrays import Longs
from fastvec.core.transactions import NO_COMMITS, Transaction, Turns
from fastvec.corpus.blocks import Spellings
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.inputs import checked_sentences
from fastvec.corpus.phrases.counting import Counted, PhraseCounts, count_phrases
from fastvec.corpus.phrases.joining import BatchScorer, Phrased, Scores
from fastvec.corpus.phrases.scoring import SCORERS, Scorer, npmi_scorer, original_scorer, scorer_for
from fastvec.corpus.phrases.spans import analyze
from fastvec.corpus.phrases.splits import Splits, find_splits
from fastvec.corpus.runs import DistinctRuns
from fastvec.corpus.sources import Derived, Sentences, Source
from fastvec.corpus.table import WordTable, checked_spellings
from fastvec.corpus.text_files import TextFiles
from fastvec.corpus.tokens import TokenCodec, is_missing, tokens_of
from fastvec.formats.saveable import Fields, FileOrPath, Saveable

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "SCORERS",
    "FrozenPhrases",
    "PhraseFinder",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
]

#: A phrase and its score, or twice None for words that make no phrase.
Scored: TypeAlias = tuple[str, float] | tuple[None, None]
CandidateScorer: TypeAlias = Callable[[str, str, list[str]], Scored]
#: Takes the counts of two words and of their pair, and gives the score, or None if that is no phrase.
CountScorer: TypeAlias = Callable[[int, int, int], float | None]
#: The score of each first and last word that make a phrase.
PairScores: TypeAlias = dict[tuple[str, str], float]

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)


class PhraseFinder(Saveable):
    """What `Phrases` and `FrozenPhrases` share: joining the phrases that `score_candidate` accepts."""

    delimiter = "_"
    threshold: float
    scoring: Scorer | None

    def __init__(self, connector_words: Iterable[str]) -> None:
        self.connector_words = frozenset(list_of_words("connector_words", connector_words))

    def _candidate_scorer(self) -> CandidateScorer:
        """Make the built-in `score_candidate`, for use while holding `NO_COMMITS`."""
        raise NotImplementedError("a subclass of PhraseFinder must define score_candidate")

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        return None

    def _overrides(self, method: str) -> bool:
        """Tell whether a user has replaced a method, which the fast paths must then not go around."""
        return getattr(getattr(self, method), "__func__", None) is not getattr(PhraseFinder, method)

    def _is_customised(self) -> bool:
        return self._overrides("score_candidate") or self._overrides("analyze_sentence")

    def score_candidate(self, word_a: str, word_b: str, in_between: list[str]) -> Scored:
        """Decide whether two words make a phrase. A subclass may override this.

        Parameters
        ----------
        word_a, word_b : str
            The first and the last word.
        in_between : list of str
            The connector words between them.

        Returns
        -------
        tuple
            The phrase and its score, or ``(None, None)``.
        """
        in_between = list_of_words("in_between", in_between)
        with NO_COMMITS:
            return self._candidate_scorer()(word_a, word_b, in_between)

    def _analyze(self, tokens: list[str]) -> tuple[list[str], list[float | None]]:
        if self._overrides("score_candidate"):
            return analyze(tokens, self.connector_words, self.score_candidate)
        with NO_COMMITS:
            return analyze(tokens, self.connector_words, self._candidate_scorer())

    def analyze_sentence(self, sentence: Iterable[str]) -> Iterator[tuple[str, float | None]]:
        """Join the phrases of one sentence, from the left, and tell their scores.

        Parameters
        ----------
        sentence : list of str
            Its tokens.

        Returns
        -------
        iterator of tuples
            Each token after joining, with its score if it is a phrase and otherwise None.

        Raises
        ------
        TypeError
            If the sentence is one str.
        """
        tokens, scores = self._analyze(tokens_of(sentence))
        return zip(tokens, scores, strict=True)

    def _join(self, sentence: Iterable[object]) -> list[str]:
        if self._overrides("analyze_sentence"):
            return [token for token, _ in self.analyze_sentence(tokens_of(sentence))]
        tokens, _ = self._analyze(tokens_of(sentence))
        return tokens

    @overload
    def __getitem__(self, sentence: list[str] | tuple[str, ...]) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, sentence: Source) -> Phrased: ...

    def __getitem__(self, sentence: Source) -> list[str] | Phrased:
        """Join the phrases of one list of tokens, or lazily those of many sentences."""
        if type(sentence) is list and sentence and isinstance(sentence[0], str):
            return self._join(sentence)
        if isinstance(sentence, str | bytes):
            raise TypeError(f"a sentence must be a list of tokens: write {sentence[:40]!r}.split()")
        if isinstance(sentence, Corpus | TextFiles | Derived):
            return Phrased(sentence, self)

        items: Iterator[Iterable[str]] = iter(checked_sentences(sentence))  # type: ignore[arg-type]
        first = next(items, None)
        if isinstance(first, str) or (not isinstance(first, Iterable) and is_missing(first)):
            return self._join(chain([first], items))
        # An iterator has lost its first sentence to the look above.
        return Phrased(chain([first], items) if items is sentence else sentence, self)  # type: ignore[list-item]

    def find_phrases(self, sentences: Sentences) -> dict[str, float]:
        """Find the phrases that these sentences would get.

        Parameters
        ----------
        sentences : iterable of token lists
            Or a `Corpus`, or a reader of files such as `LineSentence`.

        Returns
        -------
        dict
            The score of each phrase.

        Raises
        ------
        TypeError
            If a sentence is not a list of str.
        """
        phrased = Phrased(checked_sentences(sentences), self)
        phrased.found = {}
        Corpus(phrased)
        return phrased.found

    @classmethod
    def load(cls, fname: FileOrPath, mmap: str | None = None, *, scoring: Scorer | None = None) -> Self:
        """Open what `save` wrote, in fastvec or in gensim.

        Parameters
        ----------
        fname : path or binary file
            What to read.
        mmap : {None, "r", "c"}
            Has no effect on phrases.
        scoring : callable, optional
            The model's own scoring function, if it had one, since functions are never saved.

        Returns
        -------
        object
            A new instance of this class.

        Raises
        ------
        ValueError
            If the file is damaged or holds something else, or `scoring` is needed.
        """
        return cls._load(fname, mmap, {} if scoring is None else {"scoring": scoring})

    def _fields(self) -> Fields:
        name = next((name for name, scorer in SCORERS.items() if scorer is self.scoring), None)
        return super()._fields() | {"scoring": name or self.scoring}

    def _restore(self, fields: Fields) -> None:
        super()._restore(fields)
        self.connector_words = frozenset(fields["connector_words"])
        self.delimiter = str(fields["delimiter"])
        self.threshold = real_number("threshold", fields["threshold"])
        self.scoring = scorer_for(fields["scoring"]) if fields.get("scoring") else None


class _Accepted(NamedTuple):
    """Two words, perhaps with connector words between them, that make a phrase."""

    #: The words joined by the delimiter.
    joined: str
    #: What `score_candidate` makes of them. Only a subclass's can differ from `joined`.
    phrase: str
    score: float
    #: The first and the last word, if other pairs would be joined to the same spelling.
    pair: tuple[str, str] | None


class Phrases(PhraseFinder, kind="Phrases"):
    """Counts pairs of words, and joins those that occur together much more often than chance.

    ``phrases[tokens]`` joins the phrases of one sentence, and ``phrases[sentences]`` those of many.
    For longer phrases, train a second model on the result of the first.

    Parameters
    ----------
    sentences : iterable of token lists, optional
        Or a `Corpus`, or a reader of files such as `LineSentence`. `add_vocab` counts more.
    min_count : int
        Rarer pairs are not joined.
    threshold : float
        The score that a pair must exceed. For "npmi" it lies between -1 and 1.
    max_vocab_size : int
        When more words and pairs than this have been counted, the rarest are dropped.
    delimiter : str
        What joins the words of a phrase.
    progress_per : int
        gensim's argument, which has no effect.
    scoring : {"default", "npmi"} or callable
        `original_scorer`, `npmi_scorer`, or a function with the same arguments.
    connector_words : collection of str
        Words that may stand inside a phrase without counting, as "of" does in bank_of_england.

    Attributes
    ----------
    vocab : mapping
        The count of each word and of each pair. Read-only.
    corpus_word_count : int
        The number of tokens that were counted.

    Raises
    ------
    TypeError
        If a sentence is not a list of str.
    ValueError
        If a setting is out of range.

    Examples
    --------
    >>> sentences = [["new", "york", "is", "big"], ["to", "new", "york"], ["big", "is", "good"]]
    >>> phrases = Phrases(sentences, min_count=1, threshold=1)
    >>> phrases[["in", "new", "york"]]
    ['in', 'new_york']
    """

    scoring: Scorer
    _turns: Turns

    def __init__(
        self,
        sentences: Source | None = None,
        min_count: int = 5,
        threshold: float = 10.0,
        max_vocab_size: int = 40000000,
        delimiter: str = "_",
        progress_per: int = 10000,
        scoring: str | Scorer = "default",
        connector_words: Iterable[str] = frozenset(),
    ) -> None:
        super().__init__(connector_words)
        self.scoring = scorer_for(scoring)
        real_number("min_count", min_count, above=0)
        real_number("threshold", threshold, above=0 if self.scoring is original_scorer else -math.inf)
        if self.scoring is npmi_scorer and abs(threshold) > 1:
            raise ValueError(f"with npmi scoring, threshold must be from -1 to 1, not {threshold!r}")
        if not isinstance(delimiter, str):
            raise TypeError(f"delimiter must be a str, not {delimiter!r}")
        self.min_count = min_count
        self.threshold = threshold
        self.delimiter = delimiter
        self.max_vocab_size = whole_number("max_vocab_size", max_vocab_size, 1, LARGEST_INT64)
        self.progress_per = progress_per
        self.vocab = PhraseCounts()
        self.corpus_word_count = 0
        self.min_reduce = 1
        self._turns = Turns()
        if sentences is not None:
            self.add_vocab(sentences)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<{len(self.vocab)} vocab, threshold={self.threshold}>"

    def add_vocab(self, sentences: Source) -> None:
        """Count more sentences.

        They are added whole or not at all. Other threads may use the model meanwhile.

        Parameters
        ----------
        sentences : iterable of token lists
            Or a `Corpus`, or a reader of files such as `LineSentence`.

        Raises
        ------
        TypeError
            If a sentence is not a list of str.
        """
        corpus = sentences if isinstance(sentences, Corpus) else Corpus(checked_sentences(sentences))
        counted = count_phrases(corpus, self.connector_words, self.delimiter, self.max_vocab_size)
        with self._turns.lock:
            transaction = Transaction()
            pruned_below = self.vocab.prepare_update(counted, self.max_vocab_size, transaction)
            new_files = [path for path in corpus._source_files if path not in self._source_files]
            transaction.set(
                self,
                corpus_word_count=self.corpus_word_count + corpus.token_count,
                min_reduce=max(self.min_reduce, pruned_below),
                _source_files=(*self._source_files, *new_files),
            )
            transaction.commit()

    def _lowest_useful_count(self) -> float:
        """Return the count below which no pair can pass, so that most need no scoring."""
        if self.scoring is npmi_scorer or (self.scoring is original_scorer and self.threshold >= 0):
            return max(self.min_count, 1)
        return 1

    def _count_scorer(self) -> CountScorer:
        """Make the one rule by which counts become phrases, for the totals as they are now."""
        scoring = self.scoring
        threshold = self.threshold
        len_vocab = self.vocab.size
        min_count = self.min_count
        corpus_word_count = self.corpus_word_count

        def score_counts(first: int, last: int, together: int) -> float | None:
            if first == 0 or last == 0:
                return None
            score = scoring(
                worda_count=first,
                wordb_count=last,
                bigram_count=together,
                len_vocab=len_vocab,
                min_count=min_count,
                corpus_word_count=corpus_word_count,
            )
            return score if score > threshold else None

        return score_counts

    def _candidate_scorer(self) -> CandidateScorer:
        id_of = self.vocab.table.id_of
        count_at = self.vocab.counts.item
        join = self.delimiter.join
        lowest_count = self._lowest_useful_count()
        score_counts = self._count_scorer()

        def score_candidate(word_a: str, word_b: str, in_between: list[str]) -> Scored:
            phrase = join([word_a, *in_between, word_b])
            phrase_id = id_of(phrase)
            if phrase_id < 0:
                return None, None
            together = count_at(phrase_id)
            if together < lowest_count:
                return None, None
            first_id = id_of(word_a)
            last_id = id_of(word_b)
            if first_id < 0 or last_id < 0:
                return None, None
            score = score_counts(count_at(first_id), count_at(last_id), together)
            return (None, None) if score is None else (phrase, score)

        return score_candidate

    def _score_batch(self, words: Spellings, candidates: DistinctRuns) -> Scores:
        with NO_COMMITS:
            together = self.vocab.counts_of(candidates.spellings)
            useful = np.flatnonzero(together >= self._lowest_useful_count())
            first = self.vocab.counts_of(words.at(candidates.first_ids[useful]))
            last = self.vocab.counts_of(words.at(candidates.last_ids[useful]))
            score_counts = self._count_scorer()
        scores = np.full(len(together), np.nan)
        scores[useful] = _score_each(score_counts, first, last, together[useful])
        return scores

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        return None if self._is_customised() else self._score_batch

    def _accepted_by_counts(self, splits: Splits) -> Iterator[_Accepted]:
        scores = _score_each(
            self._count_scorer(), splits.first_words.counts, splits.last_words.counts, splits.phrases.counts
        )
        passed = ~np.isnan(scores)
        read = TokenCodec().read
        needs_pair = passed & splits.is_ambiguous
        first_words = read(splits.first_words.spellings.at(needs_pair))
        last_words = read(splits.last_words.spellings.at(needs_pair))
        pairs = zip(first_words, last_words, strict=True)
        phrases = read(splits.phrases.spellings.at(passed))
        for phrase, score, is_ambiguous in zip(
            phrases, scores[passed].tolist(), splits.is_ambiguous[passed].tolist(), strict=True
        ):
            yield _Accepted(phrase, phrase, score, next(pairs) if is_ambiguous else None)

    def _accepted_by_subclass(self, splits: Splits) -> Iterator[_Accepted]:
        parts = (splits.phrases, splits.first_words, splits.last_words)
        gap = len(self.delimiter)
        for joined, first, last in zip(*(TokenCodec().read(part.spellings) for part in parts), strict=True):
            middle = joined[len(first) + gap : len(joined) - len(last)]
            in_between = middle.split(self.delimiter)[:-1] if gap else list(filter(None, [middle]))
            phrase, score = self.score_candidate(first, last, in_between)
            if phrase is not None and score is not None:
                yield _Accepted(joined, phrase, score, (first, last))

    def _accepted(self) -> list[_Accepted]:
        """List each way in which counted words make a counted phrase."""
        with self._turns.lock:
            if self._overrides("score_candidate"):
                splits = find_splits(self.vocab, 1, self.connector_words, self.delimiter)
                return list(self._accepted_by_subclass(splits))
            splits = find_splits(
                self.vocab, self._lowest_useful_count(), self.connector_words, self.delimiter
            )
            return list(self._accepted_by_counts(splits))

    def export_phrases(self) -> dict[str, float]:
        """List every phrase that the model would join in some sentence.

        Returns
        -------
        dict
            The score of each phrase. If several pairs of words make it, that is the best of theirs.
        """
        return _best_scores(self._accepted())

    def freeze(self) -> "FrozenPhrases":
        """Make a small model that joins the same phrases, but has no counts and cannot learn more.

        Returns
        -------
        FrozenPhrases

        Raises
        ------
        ValueError
            If a subclass's `score_candidate` spells phrases in a way of its own.
        """
        return FrozenPhrases(self)

    def _held_still(self) -> AbstractContextManager[object]:
        return self._turns.lock

    def _fields(self) -> Fields:
        words, counts = self.vocab.entries()
        return super()._fields() | {
            "vocab": (np.frombuffer(words.text, np.uint8), words.bounds[:, 1], counts)
        }

    def _restore(self, fields: Fields) -> None:
        match fields.pop("vocab"):
            case (text, ends, counts):
                words = checked_spellings(text, ends)
            case (gensim_keys, counts):
                words = TokenCodec().spell(map(str, gensim_keys))
            case _:
                raise ValueError("its counts are missing")
        Phrases.__init__(self)  # Old files of gensim lack some of the settings.
        super()._restore(fields)
        if self.scoring is None:
            raise ValueError(
                "its scoring function was not stored. Pass it again: Phrases.load(path, scoring=function)"
            )
        self.vocab.add(Counted(words, counts))


def _score_each(score_counts: CountScorer, first: Longs, last: Longs, together: Longs) -> Scores:
    """Score many pairs by their counts, with NaN for those that are no phrase."""
    return np.array(list(map(score_counts, first.tolist(), last.tolist(), together.tolist())), np.float64)


def _best_scores(accepted: Iterable[_Accepted]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for found in accepted:
        scores[found.phrase] = max(found.score, scores.get(found.phrase, -math.inf))
    return scores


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
    >>> sentences = [["new", "york", "is", "big"], ["to", "new", "york"], ["big", "is", "good"]]
    >>> frozen = Phrases(sentences, min_count=1, threshold=1).freeze()
    >>> frozen.phrasegrams["is_big"] = float("inf")
    >>> frozen[["new", "york", "is", "big"]]
    ['new_york', 'is_big']
    """

    def __init__(self, phrases_model: Phrases) -> None:
        super().__init__(phrases_model.connector_words)
        self.threshold = phrases_model.threshold
        self.min_count = phrases_model.min_count
        self.delimiter = phrases_model.delimiter
        self.scoring = phrases_model.scoring
        self._source_files = phrases_model._source_files

        accepted = phrases_model._accepted()
        self.phrasegrams = _best_scores(accepted)
        self.pair_scores: dict[str, PairScores] = {}
        for found in accepted:
            if found.phrase != found.joined:
                raise ValueError(
                    f"score_candidate turns {found.joined!r} into {found.phrase!r}, which a frozen model "
                    "cannot do. Use the model itself, or choose its delimiter."
                )
            if found.pair is not None:
                self.pair_scores.setdefault(found.phrase, {})[found.pair] = found.score
            if found.score <= self.threshold:  # A subclass may accept what the threshold would not.
                self.threshold = max(math.nextafter(found.score, -math.inf), -sys.float_info.max)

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
        table = WordTable(TokenCodec().spell(phrasegrams))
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
            scores[ambiguous] = list(map(self._score_of_pair, phrases, first_words, last_words))
            return np.where(scores > self.threshold, scores, np.nan)

        return score_batch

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
