"""Runs documents through a model that stays as it is: to find their vectors, or their likelihood."""

from contextlib import closing
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Floats, aligned_zeros
from fastvec.corpus import Corpus
from fastvec.machine import ordered_map
from fastvec.training import tuning
from fastvec.training.learner import Learner
from fastvec.training.rows import Rows
from fastvec.training.sentences import Sentences, word_fates
from fastvec.training.settings import Inputs, Settings, Weights, padding_group, shared_groups
from fastvec.training.subwords import Subwords
from fastvec.training.targets import HierarchicalSoftmax, NegativeSampling, Objective

TASK_TOKENS = 1 << 17
LOCKED, FREE = np.zeros(1, np.float32), np.ones(1, np.float32)


class Inference:
    """Holds what depends on the vocabulary alone, so that one short document costs little."""

    def __init__(self, weights: Weights, settings: Settings) -> None:
        self.weights, self._made_for = weights, (settings.sample, settings.ns_exponent)
        self._keep, _, self._aliases = weights.chances.of(weights.counts, *self._made_for)
        self._padding, self._ngrams = padding_group(weights, frozen=True), None
        if weights.ngrams is not None and weights.ngrams_of_words is not None:
            self._ngrams = shared_groups(weights.ngrams, LOCKED, *weights.ngrams_of_words, frozen=True)

    def fits(self, weights: Weights, settings: Settings) -> bool:
        return self.weights.same_arrays(weights) and self._made_for == (settings.sample, settings.ns_exponent)

    def _objectives(self, negative: int) -> list[Objective]:
        weights = self.weights
        objectives: list[Objective] = []
        if weights.noise_targets is not None:
            objectives.append(
                NegativeSampling(Rows(weights.noise_targets, frozen=True), self._aliases, negative, 1)
            )
        if weights.tree_targets is not None and weights.tree_paths is not None:
            objectives.append(
                HierarchicalSoftmax(Rows(weights.tree_targets, frozen=True), *weights.tree_paths)
            )
        return objectives

    def run(
        self, corpus: Corpus, settings: Settings, tag_count: int, workers: int
    ) -> tuple[Floats, NDArray[np.float64]]:
        """Each document's vector, standing for `tag_count` tags, and its loss."""
        count, fates = len(corpus), word_fates(self.weights.keys.rows_of(corpus.word_counts), self._keep)
        vectors, losses, tags = (
            aligned_zeros(count * bool(tag_count), self.weights.words.shape[1]),
            np.zeros(count),
            None,
        )
        if tag_count:
            members = np.repeat(np.arange(count, dtype=np.int32), tag_count)
            tags = shared_groups(vectors, FREE, np.arange(count + 1, dtype=np.int64) * tag_count, members)
        words = Rows(self.weights.words, frozen=True)
        reach, chunk = (
            min(settings.window, corpus.longest_sentence),
            min(corpus.longest_sentence, tuning.LARGEST_CHUNK),
        )
        sharing = tuning.sharing_to_infer(max(settings.alpha, settings.final_alpha), settings.bags)

        def task(documents: tuple[int, int]) -> None:
            sentences, objectives = (
                Sentences(corpus, fates, reach, chunk),
                self._objectives(settings.negative),
            )
            ngrams = self._ngrams
            subwords = Subwords(words, LOCKED, ngrams, tuning.LONGEST_SPAN, reach) if ngrams else None
            inputs = Inputs(words, LOCKED, subwords, tags, self._padding)
            learner = Learner(sentences, inputs, objectives, settings, tuning.MOST_WORDS)
            learner.infer(*documents, settings, sharing, losses)

        marks = np.arange(0, corpus.token_count, max(TASK_TOKENS // settings.epochs, 1))
        borders = sorted({*np.searchsorted(corpus.offsets, marks).tolist(), count})
        with closing(ordered_map(task, pairwise(borders), workers)) as tasks:
            list(tasks)
        return vectors, losses
