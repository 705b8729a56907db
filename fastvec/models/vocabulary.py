"""Choosing a model's words among those that a corpus has."""

import logging
from collections.abc import Hashable, Mapping
from dataclasses import replace
from itertools import repeat
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Longs
from fastvec.core.transactions import Transaction
from fastvec.corpus.counts import TrimRule, WordCounts, threshold_for
from fastvec.models.rare_counts import RareCounts

logger = logging.getLogger(__name__)


class Rules(NamedTuple):
    """The settings that decide which words are kept, and in what order."""

    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: bool
    trim_rule: TrimRule | None

    def least_count(self, counts: Longs) -> int:
        """Find the count that a word must reach, given those of all words."""
        if self.max_final_vocab is None:
            return self.min_count
        return max(self.min_count, threshold_for(counts, self.max_final_vocab))

    def choose(self, seen: WordCounts, least_count: int, is_new: np.ndarray | None, old_words: int) -> Longs:
        """Pick the ids of the words to add to `old_words` others, among those that are new."""
        ids = seen.commonest(least_count, self.trim_rule)
        if is_new is not None:
            ids = ids[is_new[ids]]
        if self.max_vocab_size is not None:
            ids = ids[: max(self.max_vocab_size - old_words, 0)]
        return ids if self.sorted_vocab else np.sort(ids)

    def why_none_stay(self, seen: WordCounts) -> str:
        """Explain an empty vocabulary."""
        highest = seen.counts.max(initial=0)
        if not highest or highest < self.min_count:
            return seen.why_none_reach(self.min_count)
        if self.trim_rule is not None:
            return f"trim_rule kept no word; the highest count is {highest}"
        return f"more than max_final_vocab={self.max_final_vocab} words share the highest count, {highest}"


class Choice(NamedTuple):
    """The words to add, the counts of the old words followed by theirs, and the count that they reached."""

    words: list[Hashable]
    counts: Longs
    least_count: int


class Vocabulary:
    """Chooses words, and remembers in `rare` how often it saw those that it left out."""

    def __init__(self, rare: RareCounts | None = None) -> None:
        self.rare = rare or RareCounts()

    def choose_afresh(self, transaction: Transaction, seen: WordCounts, rules: Rules) -> Choice:
        """Choose a first vocabulary."""
        least_count = rules.least_count(seen.counts)
        ids = rules.choose(seen, least_count, is_new=None, old_words=0)
        if not len(ids):
            raise RuntimeError(rules.why_none_stay(seen))
        transaction.set(
            self, rare=RareCounts(np.delete(seen.fingerprints(), ids), np.delete(seen.counts, ids))
        )
        logger.info("kept %d of %d distinct words", len(ids), len(seen))
        return Choice(seen.words_at(ids), seen.counts[ids], least_count)

    def choose_more(
        self,
        transaction: Transaction,
        seen: WordCounts,
        rules: Rules,
        old_rows: Mapping[Hashable, int],
        old_counts: Longs,
    ) -> Choice:
        """Add `seen` to all that was counted before, and choose the words that now deserve a row."""
        rows = np.fromiter(map(old_rows.get, seen.words(), repeat(-1)), np.int64, len(seen))
        is_new = rows < 0
        old_counts = old_counts.astype(np.int64)
        old_counts[rows[~is_new]] += seen.counts[~is_new]

        new_hashes = seen.fingerprints()[is_new]
        totals = seen.counts.copy()
        totals[is_new] += self.rare.counts_of(new_hashes)
        least_count = rules.least_count(np.concatenate([old_counts, totals[is_new]]))
        ids = rules.choose(replace(seen, counts=totals), least_count, is_new, len(old_counts))
        choice = Choice(seen.words_at(ids), np.concatenate([old_counts, totals[ids]]), least_count)

        totals[ids] = 0
        self.rare.set_counts(transaction, new_hashes, totals[is_new])
        logger.info("added %d of %d new words to %d", len(ids), is_new.sum(), len(old_counts))
        return choice


def counts_from[Word: Hashable](frequencies: Mapping[Word, int]) -> WordCounts:
    """Check a user's counts of words."""
    counts = np.array(list(frequencies.values()), np.float64)
    wrong = ~(np.isfinite(counts) & (counts >= 0))
    if wrong.any():
        word = list(frequencies)[int(wrong.argmax())]
        raise ValueError(f"the count of {word!r} must be a number from 0 up, not {frequencies[word]!r}")
    return WordCounts().plus(frequencies, counts.round())
