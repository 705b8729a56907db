"""Runs documents through a model that stays as it is: to find their vectors, or their likelihood."""

import threading
from collections.abc import Hashable
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids, Longs, aligned_zeros
from fastvec.core.threads import ordered_map
from fastvec.corpus import Corpus
from fastvec.training.predictive import tuning
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.inputs import Inputs, padding_group, shared_groups
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.objectives import HierarchicalSoftmax, NegativeSampling, Objective
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.training.predictive.subwords import Subwords
from fastvec.training.sentences import Sentences, subsampling_table

Inferred = tuple[Floats, NDArray[np.float64]]

TASK_TOKENS = 1 << 15
SHORT_TEXT = 1 << 12
LOCKED, FREE = np.zeros(1, np.float32), np.ones(1, np.float32)


def is_one_short_text(documents: object) -> bool:
    """Whether `Inference` takes these documents as they are. Any others must be made a `Corpus`."""
    text = documents[0] if type(documents) is list and len(documents) == 1 else None
    return type(text) is list and 0 < len(text) <= SHORT_TEXT and isinstance(text[0], str)


def _sharing(settings: Hyperparameters) -> tuning.Sharing:
    return tuning.sharing_to_infer(
        max(settings.alpha, settings.final_alpha),
        settings.architectures[0] not in (Architecture.SKIP_GRAM, Architecture.DBOW),
    )


class _Desk(NamedTuple):
    """A learner that one thread keeps between calls, with the arrays that it is bound to."""

    made_for: tuple[Hyperparameters, int]
    learner: Learner
    ids: Ids
    offsets: Longs
    vector: Floats


class _Session:
    """Holds what depends on the vocabulary alone, so that one short document costs little."""

    def __init__(self, weights: Parameters, settings: Hyperparameters, cache: SamplingCache) -> None:
        self.weights, self._made_for = weights, (settings.sample, settings.ns_exponent)
        self._keep, _, self._aliases = cache.of(weights.counts, *self._made_for)
        self._local = threading.local()
        self._padding, self._ngrams = padding_group(weights, frozen=True), None
        if weights.ngrams is not None:
            self._ngrams = shared_groups(
                weights.ngrams.vectors, LOCKED, weights.ngrams.starts, weights.ngrams.rows, frozen=True
            )

    def fits(self, weights: Parameters, settings: Hyperparameters) -> bool:
        return self.weights.same_arrays(weights) and self._made_for == (settings.sample, settings.ns_exponent)

    def _objectives(self, negative: int) -> list[Objective]:
        weights = self.weights
        objectives: list[Objective] = []
        if weights.negative_output is not None:
            objectives.append(
                NegativeSampling(Rows(weights.negative_output, frozen=True), self._aliases, negative, 1)
            )
        if weights.tree_output is not None and weights.tree is not None:
            objectives.append(
                HierarchicalSoftmax(
                    Rows(weights.tree_output, frozen=True), weights.tree.starts, weights.tree.steps
                )
            )
        return objectives

    def _tags(self, count: int, tag_count: int) -> tuple[Floats, Groups | None]:
        """A vector for each document, and its part in that document's blocks."""
        vectors = aligned_zeros(count * bool(tag_count), self.weights.words.vectors.shape[1])
        if not tag_count:
            return vectors, None
        members = np.repeat(np.arange(count, dtype=np.int32), tag_count)
        return vectors, shared_groups(
            vectors, FREE, np.arange(count + 1, dtype=np.int64) * tag_count, members
        )

    def _learner(
        self, text: Any, fates: Ids, longest: int, tags: Groups | None, settings: Hyperparameters
    ) -> Learner:
        words, reach = Rows(self.weights.words.vectors, frozen=True), min(settings.window, longest)
        sentences, ngrams = Sentences(text, fates, reach, min(longest, tuning.LARGEST_CHUNK)), self._ngrams
        subwords = Subwords(words, LOCKED, ngrams, tuning.LONGEST_SPAN, reach) if ngrams else None
        inputs = Inputs(words, LOCKED, subwords, tags, self._padding)
        return Learner(sentences, inputs, self._objectives(settings.negative), settings, tuning.MOST_WORDS)

    def run(self, corpus: Corpus, settings: Hyperparameters, tag_count: int, workers: int) -> Inferred:
        """Each document's vector, standing for `tag_count` tags, and its loss."""
        fates = subsampling_table(self.weights.words.rows_of(corpus.word_counts), self._keep)
        (vectors, tags), losses = self._tags(len(corpus), tag_count), np.zeros(len(corpus))

        def task(documents: tuple[int, int]) -> None:
            learner = self._learner(corpus, fates, corpus.longest_sentence, tags, settings)
            learner.infer(*documents, settings, _sharing(settings), losses)

        marks = np.arange(0, corpus.token_count, max(TASK_TOKENS // settings.epochs, 1))
        borders = sorted({*np.searchsorted(corpus.offsets, marks).tolist(), len(corpus)})
        with closing(ordered_map(task, pairwise(borders), workers)) as tasks:
            list(tasks)
        return vectors, losses

    def _new_desk(self, settings: Hyperparameters, tag_count: int) -> _Desk:
        (vector, tags), ids, offsets = (
            self._tags(1, tag_count),
            np.zeros(SHORT_TEXT, np.int32),
            np.zeros(2, np.int64),
        )
        text = SimpleNamespace(ids=ids, offsets=offsets)
        learner = self._learner(text, self._fates_by_row, SHORT_TEXT, tags, settings)
        return _Desk((settings, tag_count), learner, ids, offsets, vector)

    @cached_property
    def _fates_by_row(self) -> Ids:
        """The last stands for unknown words."""
        return subsampling_table(np.append(np.arange(len(self._keep)), -1), self._keep)

    def run_one(self, tokens: list[Any], settings: Hyperparameters, tag_count: int) -> Inferred:
        """The same for a short text, where encoding it and making a learner would be most of the time."""
        desk: _Desk | None = getattr(self._local, "desk", None)
        if desk is None or desk.made_for != (settings, tag_count):
            desk = self._local.desk = self._new_desk(settings, tag_count)
        rows, loss = self.weights.words.look_up(tokens), np.zeros(1)
        np.remainder(rows, len(self._fates_by_row), out=desk.ids[: len(rows)])
        desk.offsets[1] = len(rows)
        desk.vector.fill(0)
        desk.learner.infer(0, 1, settings, _sharing(settings), loss)
        return desk.vector.copy(), loss


class Inference:
    """Runs documents through a model, and keeps between calls what depends on its arrays alone.

    Any number of threads may share one. The parameters need not be writable.
    """

    def __init__(self, sampling: SamplingCache) -> None:
        self._sampling = sampling
        self._session: _Session | None = None

    def infer(
        self,
        documents: Corpus | list[list[Hashable]],
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        tag_count: int,
        workers: int,
    ) -> Floats:
        """A vector for each document, which stands for `tag_count` tags. Words are not trained."""
        if len(hyperparameters.architectures) > 1:
            hyperparameters = hyperparameters._replace(architectures=(Architecture.DBOW,))
        return self._run(documents, parameters, hyperparameters, tag_count, workers)[0]

    def score(
        self,
        documents: Corpus | list[list[Hashable]],
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        workers: int,
    ) -> Floats:
        """The log probability of each document under hierarchical softmax, with full windows."""
        exact = hyperparameters._replace(sample=0, shrink_windows=False, alpha=0, final_alpha=0, epochs=1)
        losses = self._run(documents, replace(parameters, negative_output=None), exact, 0, workers)[1]
        return -losses.astype(np.float32)

    def _run(
        self,
        documents: Corpus | list[list[Hashable]],
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        tag_count: int,
        workers: int,
    ) -> Inferred:
        session = self._session
        if session is None or not session.fits(parameters, hyperparameters):
            session = self._session = _Session(parameters, hyperparameters, self._sampling)
        if isinstance(documents, list):
            return session.run_one(documents[0], hyperparameters, tag_count)
        return session.run(documents, hyperparameters, tag_count, workers)
