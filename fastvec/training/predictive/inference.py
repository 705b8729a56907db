"""Runs documents through a model that stays as it is: to find their vectors, or their likelihood."""

import math
import threading
from collections.abc import Hashable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids, aligned_zeros
from fastvec.core.threads import run_on_threads
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_probabilities
from fastvec.training.predictive import tuning
from fastvec.training.predictive.assembly import UNLOCKED, LearnerFactory, Shortcuts, tag_groups
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.training.sentences import subsampling_table
from fastvec.training.tasks import TaskQueue

# The tokens of a task, over all epochs.
TASK_TOKENS = 1 << 15
SHORT_TEXT = 1 << 12


def is_one_short_text(documents: object) -> bool:
    """Whether `Inference` takes these documents as they are. Any others must be made a `Corpus`."""
    if type(documents) is not list or len(documents) != 1:
        return False
    text = documents[0]
    return type(text) is list and 0 < len(text) <= SHORT_TEXT and isinstance(text[0], str)


class _Inferred(NamedTuple):
    vectors: Floats
    losses: NDArray[np.float64]


def _limits(hyperparameters: Hyperparameters) -> tuning.MinibatchLimits:
    highest_alpha = max(hyperparameters.alpha, hyperparameters.final_alpha)
    return tuning.inference_limits(highest_alpha, hyperparameters.architectures[0].pools_context)


def _new_tags(documents: int, tag_count: int, size: int) -> tuple[Floats, Groups | None]:
    """A vector for each document, and the groups in which it stands for all `tag_count` of its tags."""
    if not tag_count:
        return np.zeros((0, size), np.float32), None
    vectors = aligned_zeros(documents, size)
    starts = np.arange(documents + 1, dtype=np.int64) * tag_count
    rows = np.repeat(np.arange(documents, dtype=np.int32), tag_count)
    return vectors, tag_groups(Rows(vectors, UNLOCKED), starts, rows)


class _ShortTextLearner:
    """A learner with room for one short text, which one thread keeps between calls.

    For such a text, encoding a corpus and building a learner would take most of the time.
    """

    def __init__(self, factory: LearnerFactory, tag_count: int) -> None:
        self.hyperparameters = factory.hyperparameters
        self.tag_count = tag_count
        self._words = factory.parameters.words
        self._table_length = len(factory.table)
        self._limits = _limits(factory.hyperparameters)
        self._ids = np.zeros(SHORT_TEXT, np.int32)
        self._offsets = np.zeros(2, np.int64)
        self._vector, self._tags = _new_tags(1, tag_count, self._words.vectors.shape[1])
        self._learner = factory.build(self._ids, self._offsets, self._tags)

    def run(self, tokens: list[Hashable]) -> _Inferred:
        """Infer from one text."""
        rows = self._words.look_up(tokens)
        # The remainder turns -1 into the table's last entry, which stands for unknown words.
        np.remainder(rows, self._table_length, out=self._ids[: len(rows)])
        self._offsets[1] = len(rows)
        self._vector.fill(0)
        loss = np.zeros(1)
        self._learner.infer(0, 1, self._tags, self.hyperparameters, self._limits, loss)
        return _Inferred(self._vector.copy(), loss)


class _ThreadState(threading.local):
    learner: _ShortTextLearner | None = None


class _FrozenModel:
    """One set of parameters, with the tables that depend on the vocabulary alone."""

    def __init__(
        self, parameters: Parameters, hyperparameters: Hyperparameters, sampling: SamplingCache
    ) -> None:
        self._parameters = parameters
        self._sample = hyperparameters.sample
        self._ns_exponent = hyperparameters.ns_exponent
        self._noise = None
        if parameters.negative_output is not None:
            self._noise = sampling.noise(parameters.counts, self._ns_exponent)
        # An entry for each row, and a last one for -1.
        keep = np.append(keep_probabilities(parameters.counts, self._sample), 0)
        rows = np.arange(len(keep), dtype=np.int32)
        rows[-1] = -1
        self._table = subsampling_table(rows, keep)
        self._thread = _ThreadState()

    def serves(self, parameters: Parameters, hyperparameters: Hyperparameters) -> bool:
        """Whether its tables are those of these arrays and settings."""
        return (
            self._sample == hyperparameters.sample
            and self._ns_exponent == hyperparameters.ns_exponent
            and self._parameters.same_arrays(parameters)
        )

    def _factory(self, hyperparameters: Hyperparameters, table: Ids, longest_text: int) -> LearnerFactory:
        return LearnerFactory(
            parameters=self._parameters,
            hyperparameters=hyperparameters,
            noise=self._noise,
            table=table,
            reach=min(hyperparameters.window, longest_text),
            most_tokens=min(longest_text, tuning.LARGEST_CHUNK),
            shortcuts=Shortcuts(),
            frozen=True,
        )

    def run_short(
        self, tokens: list[Hashable], hyperparameters: Hyperparameters, tag_count: int
    ) -> _Inferred:
        """Infer from one short text, with this thread's learner."""
        learner = self._thread.learner
        if learner is None or learner.hyperparameters != hyperparameters or learner.tag_count != tag_count:
            learner = _ShortTextLearner(self._factory(hyperparameters, self._table, SHORT_TEXT), tag_count)
            self._thread.learner = learner
        return learner.run(tokens)

    def run(
        self, corpus: Corpus, hyperparameters: Hyperparameters, tag_count: int, workers: int
    ) -> _Inferred:
        """Infer from each document of a corpus, on several threads."""
        words = self._parameters.words
        table = self._table[words.rows_of(corpus.word_counts)]
        factory = self._factory(hyperparameters, table, corpus.longest_sentence)
        vectors, tags = _new_tags(len(corpus), tag_count, words.vectors.shape[1])
        losses = np.zeros(len(corpus))
        limits = _limits(hyperparameters)

        # A task is some whole documents.
        tokens_per_task = max(TASK_TOKENS // hyperparameters.epochs, 1)
        firsts = np.searchsorted(corpus.offsets, np.arange(0, corpus.token_count, tokens_per_task))
        borders = sorted({*firsts.tolist(), len(corpus)})
        tasks = range(len(borders) - 1)
        queue = TaskQueue(tasks, overlap=math.inf)
        learners: list[Learner] = []

        def work(worker: int) -> None:
            learner = factory.build(corpus.ids, corpus.offsets, tags)
            learners.append(learner)
            while (task := queue.take(worker)) is not None:
                learner.infer(borders[task], borders[task + 1], tags, hyperparameters, limits, losses)

        def abort() -> None:
            for learner in learners:
                learner.cancel()

        run_on_threads(work, min(workers, len(tasks)), queue.close, abort)
        return _Inferred(vectors, losses)


class Inference:
    """Runs documents through a model, and keeps between calls what depends on its arrays alone.

    Any number of threads may share one. The parameters need not be writable. A document's result depends
    on its words alone, and not on the other documents or on the number of workers.
    """

    def __init__(self, sampling: SamplingCache) -> None:
        self._sampling = sampling
        self._model: _FrozenModel | None = None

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
        return self._run(documents, parameters, hyperparameters, tag_count, workers).vectors

    def score(
        self,
        documents: Corpus | list[list[Hashable]],
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        workers: int,
    ) -> Floats:
        """The log probability of each document under hierarchical softmax, with full windows."""
        exact = hyperparameters._replace(sample=0, shrink_windows=False, alpha=0, final_alpha=0, epochs=1)
        if parameters.negative_output is not None:
            parameters = replace(parameters, negative_output=None)
        losses = self._run(documents, parameters, exact, 0, workers).losses
        return -losses.astype(np.float32)

    def _run(
        self,
        documents: Corpus | list[list[Hashable]],
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        tag_count: int,
        workers: int,
    ) -> _Inferred:
        model = self._model
        if model is None or not model.serves(parameters, hyperparameters):
            model = _FrozenModel(parameters, hyperparameters, self._sampling)
            self._model = model
        if isinstance(documents, list):
            return model.run_short(documents[0], hyperparameters, tag_count)
        return model.run(documents, hyperparameters, tag_count, workers)
