"""Building a vocabulary from given counts, or in gensim's separate steps."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fastvec.corpus.counts import RareCounts, TrimRule, WordCounts, keep_probabilities
from fastvec.models.base import Model


class StepwiseModel(Model):
    def _counts_from(self, frequencies: Mapping[Any, int]) -> WordCounts:
        counts = np.array(list(frequencies.values()), np.float64)
        if not (wrong := ~(np.isfinite(counts) & (counts >= 0))).any():
            return WordCounts().plus(frequencies, counts.round())
        word = list(frequencies)[int(wrong.argmax())]
        raise ValueError(f"the count of {word!r} must be a number from 0 up, not {frequencies[word]!r}")

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """`build_vocab`, from each word's count."""
        self._check_settings()
        self._adopt(self._counts_from(word_freq), update, trim_rule)
        self.corpus_count, self.raw_vocab = corpus_count or 0, dict(word_freq) if keep_raw_vocab else {}

    def scan_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`, for `prepare_vocab`. Returns the tokens and the sentences."""
        corpus = self._feed(corpus_iterable, corpus_file).read()
        self.raw_vocab = self._word_counts(corpus).as_dict()
        self._note_corpus(corpus, update=bool(len(self.wv)))
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the vocabulary from `raw_vocab`, or with `dry_run` only report what that would keep."""
        seen, before = self._counts_from(self.raw_vocab), (self.min_count, self.sample)
        self.min_count, self.sample = min_count or self.min_count, self.sample if sample is None else sample
        try:
            self._check_settings()
            counts = seen.counts[self._choose_words(seen, [], trim_rule)]
            chances = keep_probabilities(counts, self.sample)
        finally:
            if dry_run:
                self.min_count, self.sample = before
        if not dry_run:
            self._adopt(seen, update, trim_rule)
            self.raw_vocab = self.raw_vocab if keep_raw_vocab else {}
        return {
            "drop_unique": len(seen) - len(counts),
            "retain_total": int(counts.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int(counts @ chances),
            "num_retained_words": len(counts),
        }

    def prepare_weights(self, update: bool = False) -> None:
        """Has no effect, since words get their weights as they enter the vocabulary."""

    def reset_from(self, other_model: Any) -> None:
        """Take another model's vocabulary, with fresh weights."""
        other = other_model.wv
        self._set_vocabulary(list(other.index_to_key), other.expandos["count"].copy(), RareCounts(), 0)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
