"""Finds words that go together, such as new_york, with gensim's interface and scores."""

import math
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

import numpy as np

from fastvec.core.arguments import LARGEST_INT64, real_number, whole_number
from fastvec.core.arrays import Longs
from fastvec.core.transactions import NO_COMMITS, Transaction, Turns
from fastvec.corpus.blocks import Spellings
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.inputs import checked_sentences
from fastvec.corpus.phrases.base import CandidateScorer, PhraseFinder, Scored
from fastvec.corpus.phrases.counting import Counted, PhraseCounts, count_phrases
from fastvec.corpus.phrases.frozen import Accepted, FrozenPhrases, PairScores
from fastvec.corpus.phrases.joining import BatchScorer, Scores
from fastvec.corpus.phrases.scoring import SCORERS, Scorer, npmi_scorer, original_scorer, scorer_for
from fastvec.corpus.phrases.splits import Splits, find_splits
from fastvec.corpus.runs import DistinctRuns
from fastvec.corpus.sources import Source
from fastvec.corpus.table import checked_spellings
from fastvec.corpus.tokens import TokenCodec
from fastvec.formats.saveable import Fields, FileOrPath, saved_from

__all__ = [
    "ENGLISH_CONNECTOR_WORDS",
    "SCORERS",
    "FrozenPhrases",
    "PhraseFinder",
    "Phrases",
    "npmi_scorer",
    "original_scorer",
]

#: Takes the counts of two words and of their pair, and gives the score, or None if that is no phrase.
type CountScorer = Callable[[int, int, int], float | None]

# Far more than the relative error of a score in floating point.
ROUNDING_MARGIN = 1e-9

ENGLISH_CONNECTOR_WORDS = frozenset(
    ["a", "an", "and", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with", "without"]
)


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
            transaction.set(
                self,
                corpus_word_count=self.corpus_word_count + corpus.token_count,
                min_reduce=max(self.min_reduce, pruned_below),
            )
            if corpus._source_files:
                files = dict.fromkeys(self._source_files + corpus._source_files)
                transaction.set(self, _source_files=tuple(files))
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

    def _may_pass(self, first: Longs, last: Longs, together: Longs) -> Longs:
        """List the pairs that are worth scoring one by one. For the default scorer, arrays rule out most."""
        if self.scoring is not original_scorer or self.threshold <= 0:
            return np.arange(len(together))
        chance = np.maximum(first.astype(np.float64) * last, 1)
        estimates = (together - self.min_count) / chance * self.vocab.size
        return np.flatnonzero(estimates > self.threshold * (1 - ROUNDING_MARGIN))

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
            hopeful = self._may_pass(first, last, together[useful])
            score_counts = self._count_scorer()
        scored = useful[hopeful]
        scores = np.full(len(together), np.nan)
        scores[scored] = _score_each(score_counts, first[hopeful], last[hopeful], together[scored])
        return scores

    def _batch_scorer(self, token_count: int) -> BatchScorer | None:
        return None if self._is_customised() else BatchScorer(self._score_batch)

    def _accepted_by_counts(self, splits: Splits) -> Accepted:
        first = splits.first_words.counts
        last = splits.last_words.counts
        together = splits.phrases.counts
        hopeful = self._may_pass(first, last, together)
        scores = np.full(len(together), np.nan)
        scores[hopeful] = _score_each(self._count_scorer(), first[hopeful], last[hopeful], together[hopeful])
        passed = np.flatnonzero(~np.isnan(scores))
        read = TokenCodec().read
        best_scores = dict(
            zip(read(splits.phrases.spellings.at(passed)), scores[passed].tolist(), strict=True)
        )

        ambiguous = passed[splits.is_ambiguous[passed]]
        parts = (splits.phrases, splits.first_words, splits.last_words)
        spelled = [read(part.spellings.at(ambiguous)) for part in parts]
        pair_scores: dict[str, PairScores] = {}
        for phrase, word_a, word_b, score in zip(*spelled, scores[ambiguous].tolist(), strict=True):
            pair_scores.setdefault(phrase, {})[word_a, word_b] = score
            best_scores[phrase] = max(score, best_scores[phrase])
        return Accepted(best_scores, pair_scores, respelled={})

    def _accepted_by_subclass(self, splits: Splits) -> Accepted:
        parts = (splits.phrases, splits.first_words, splits.last_words)
        gap = len(self.delimiter)
        accepted = Accepted(scores={}, pair_scores={}, respelled={})
        for joined, first, last in zip(*(TokenCodec().read(part.spellings) for part in parts), strict=True):
            middle = joined[len(first) + gap : len(joined) - len(last)]
            in_between = middle.split(self.delimiter)[:-1] if gap else list(filter(None, [middle]))
            phrase, score = self.score_candidate(first, last, in_between)
            if phrase is None or score is None:
                continue
            accepted.scores[phrase] = max(score, accepted.scores.get(phrase, -math.inf))
            accepted.pair_scores.setdefault(phrase, {})[first, last] = score
            if phrase != joined:
                accepted.respelled[joined] = phrase
        return accepted

    def _accepted(self) -> Accepted:
        """Find each way in which counted words make a counted phrase."""
        with self._turns.lock:
            if self._overrides("score_candidate"):
                splits = find_splits(self.vocab, 1, self.connector_words, self.delimiter)
                return self._accepted_by_subclass(splits)
            splits = find_splits(
                self.vocab, self._lowest_useful_count(), self.connector_words, self.delimiter
            )
            return self._accepted_by_counts(splits)

    def export_phrases(self) -> dict[str, float]:
        """List every phrase that the model would join in some sentence.

        Returns
        -------
        dict
            The score of each phrase. If several pairs of words make it, that is the best of theirs.
        """
        return self._accepted().scores

    def freeze(self) -> FrozenPhrases:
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
        return super()._fields() | _vocab_field(self.vocab)

    def save(
        self,
        fname_or_handle: FileOrPath,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write the model to one file in fastvec's format.

        An old file is replaced only once the new one is whole. A scoring function is never stored.

        Parameters
        ----------
        fname_or_handle : path or binary file
            Where to write.
        separately, sep_limit, pickle_protocol
            gensim's arguments, which have no effect.
        ignore : iterable of str
            Attributes to leave out.

        Raises
        ------
        OSError
            If the file cannot be written, or there is no room for it.
        ValueError
            If `load` would refuse the result, or the path is that of a file that was counted.
        TypeError
            If an attribute is not plain data.
        """
        with self._held_still():
            fields = self._fields()
            # `saved_from` opens its result on trial. The counts cannot be edited, and opening them is slow.
            saved = saved_from(self._kind, fields | _vocab_field(PhraseCounts()), ignore)
            saved.fields["vocab"] = fields["vocab"]
            self._write(fname_or_handle, saved)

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


def _vocab_field(vocab: PhraseCounts) -> Fields:
    words, counts = vocab.entries()
    return {"vocab": (np.frombuffer(words.text, np.uint8), words.bounds[:, 1], counts)}


def _score_each(score_counts: CountScorer, first: Longs, last: Longs, together: Longs) -> Scores:
    """Score many pairs by their counts, with NaN for those that are no phrase."""
    return np.array(
        list(map(score_counts, first.tolist(), last.tolist(), together.tolist(), strict=True)), np.float64
    )
