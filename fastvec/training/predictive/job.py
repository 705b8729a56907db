"""The job of every model in which input rows predict words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.corpus import Corpus
from fastvec.corpus.documents import Documents
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.distributed.merging import Merger, Pace, Traffic
from fastvec.training.driver import Plan, Tally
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

#: How often a chunk meets each of a matrix's first rows. A short text must not pay for all of them.
Touches = Callable[[int], NDArray[Any]]
FEW_WORDS = 1 << 14


class Chunk(NamedTuple):
    epoch: int
    start: int
    stop: int
    alpha: float
    final_alpha: float


def _first_touches(rows: Ids, met: NDArray[Any], count: int) -> NDArray[Any]:
    among = rows < count
    return np.bincount(rows[among], met[among], count)


class _Crew:
    """A learner for each thread, all bound to one corpus and one set of weights."""

    def __init__(
        self,
        corpus: Corpus,
        weights: Parameters,
        settings: Hyperparameters,
        workers: int,
        cache: SamplingCache,
    ) -> None:
        architectures = set(settings.architectures)
        skip_gram, joined = Architecture.SKIP_GRAM in architectures, Architecture.DM_CONCAT in architectures
        self._bags = bool(architectures - {Architecture.SKIP_GRAM, Architecture.DBOW})
        self.corpus, self.weights, self.settings = corpus, weights, settings
        rows, words = weights.words.rows_of(corpus.word_counts), len(weights.words.vectors)
        self._chances = cache.of(weights.counts, settings.sample, settings.ns_exponent)
        self._fates = subsampling_table(rows, self._chances.keep)
        self._reach = min(settings.window, corpus.longest_sentence)
        self._span = self._reach + 1 if settings.shrink_windows else 2 * self._reach
        self._span = self._span if skip_gram or self._bags else 0
        self._outputs = max(self._span, 1) if skip_gram else 1
        targets = 1 + settings.negative + (weights.tree is not None) * words.bit_length()
        rows_of_word = 1 + len(weights.ngrams.rows) / words if weights.ngrams else 1
        width = weights.words.vectors.shape[1] * (2 * settings.window + 1 if joined else 1)
        work = width * (
            self._span + rows_of_word + (self._outputs + (Architecture.DBOW in architectures)) * targets
        )
        self.chunk_tokens = tuning.chunk_tokens(corpus.token_count, work, workers)
        self.chunks = -(-corpus.token_count // self.chunk_tokens)
        self._threads = min(workers, self.chunks)

        # How often a chunk meets each of the corpus's words that the model knows.
        known = np.flatnonzero(rows >= 0)
        self.rows = rows[known]
        self._met = (
            corpus.counts[known] * self._chances.keep[self.rows] * (self.chunk_tokens / corpus.token_count)
        )
        summed = self._bags and (joined or not settings.cbow_mean)
        self._crowding = tuning.crowding(self._met, words, self._span, summed)
        # Nothing kept here may refer to the crew, or its corpus would wait for the garbage collector.
        self._touches = touches = partial(_first_touches, self.rows, self._met)
        reads_words = bool(self._span)
        self._matrices: list[tuple[Floats, Touches]] = []
        self._word_rows = self._rows(
            weights.words.vectors, lambda count: touches(count) * reads_words, self._span
        )
        self._subwords, self._tags = self._subword_sums(), self._tag_groups()
        self._objectives: list[Callable[[], Objective]] = []
        if weights.negative_output is not None:
            self._add_negative_sampling(weights.negative_output)
        if weights.tree_output is not None and weights.tree is not None:
            self._add_hierarchical_softmax(weights.tree_output, weights.tree.starts, weights.tree.steps)
        self._learners: dict[int, Learner] = {}

    def _shares(self, touches: NDArray[Any], predictions: float) -> Floats:
        return tuning.hot_row_shares(
            touches, predictions, self.settings.alpha, self._crowding, self._threads, self.chunks
        )

    def _rows(self, matrix: Floats, touches: Touches, predictions: float) -> Callable[[], Rows]:
        self._matrices.append((matrix, touches))
        if self._threads == 1:
            return partial(Rows, matrix)
        return partial(Rows, matrix, self._shares(touches(tuning.most_hot_rows(matrix)), predictions))

    def traffic(self) -> Iterator[Traffic]:
        targets = [
            rows for rows in (self.weights.negative_output, self.weights.tree_output) if rows is not None
        ]
        for matrix, touches in self._matrices:
            facing = self.weights.words.vectors if any(matrix is rows for rows in targets) else targets[0]
            yield Traffic(matrix, touches(len(matrix)) * self.chunks, facing)

    def _subword_sums(self) -> Callable[[Rows], Subwords | None]:
        if (given := self.weights.ngrams) is None:
            return lambda words: None
        matrix, locks, starts, members = given.vectors, given.locks, given.starts, given.rows
        sizes = np.diff(starts)
        touches = np.bincount(members, np.repeat(self._touches(len(sizes)), sizes))
        self._matrices.append((matrix, lambda count: touches))
        busy = np.flatnonzero(touches >= tuning.HOT_TOUCHES)
        busy = busy[np.argsort(-touches[busy], kind="stable")][: tuning.most_hot_rows(matrix)]
        shares = self._shares(touches[busy], self._span)
        copied, numbers = busy[: len(shares)], np.arange(len(touches), dtype=np.int32) + len(shares)
        numbers[copied] = np.arange(len(copied))
        members, locks = numbers[members], np.concatenate([locks[copied], locks]) if len(locks) > 1 else locks
        span = tuning.subword_span(touches, self._met.sum(), self._span * self.settings.alpha)

        def subwords(words: Rows) -> Subwords:
            ngrams = Groups(Rows(matrix, shares, copied), locks, starts, members, int(sizes.max()))
            return Subwords(words, self.weights.words.locks, ngrams, span, self._reach)

        return subwords

    def _tag_groups(self) -> Groups | None:
        keys = self.weights.tags
        if keys is None:
            return None
        assert isinstance(self.corpus, Documents)
        tags = self.corpus.tags
        rows = keys.rows_of(tags.word_counts)
        if unknown := tags.word_counts.words_at(np.flatnonzero(rows < 0)):
            raise ValueError(f"{len(unknown):,} tags, such as {unknown[0]!r}, have no vector")
        return shared_groups(keys.vectors, keys.locks, tags.offsets, rows[tags.ids])

    def _add_negative_sampling(self, matrix: Floats) -> None:
        negative, reuse, chances = self.settings.negative, tuning.noise_reuse(matrix), self._chances
        touches, draws = self._touches, negative * self._met.sum()
        rows = self._rows(
            matrix, lambda count: touches(count) + chances.noise[:count] * draws / 8, self._outputs * 2
        )
        self._objectives.append(lambda: NegativeSampling(rows(), chances.aliases, negative, reuse))

    def _add_hierarchical_softmax(self, matrix: Floats, starts: Longs, steps: Ids) -> None:
        # The n-th busiest node of a Huffman tree lies on about one path in n.
        paths = self._met.sum()
        rows = self._rows(matrix, lambda count: paths / np.arange(1, count + 1), self._outputs)
        self._objectives.append(lambda: HierarchicalSoftmax(rows(), starts, steps))

    def learn(self, worker: int, chunk: Chunk, log: list[Any] | None = None) -> Tally:
        """With a `log`, blocks are added to that instead of trained."""
        if worker not in self._learners:
            sentences = Sentences(self.corpus, self._fates, self._reach, self.chunk_tokens)
            objectives = [make() for make in self._objectives]
            words, padding = self._word_rows(), padding_group(self.weights)
            inputs = Inputs(words, self.weights.words.locks, self._subwords(words), self._tags, padding)
            self._learners[worker] = Learner(sentences, inputs, objectives, self.settings, tuning.MOST_WORDS)
        sharing = tuning.sharing_at(max(chunk.alpha, chunk.final_alpha) * self._crowding)
        if self._tags is not None and self._bags:
            sharing = sharing._replace(examples=min(sharing.examples, tuning.EXAMPLES_WITH_TAGS))
        return Tally(*self._learners[worker].learn(chunk, sharing, log), chunk.stop - chunk.start)


class PredictiveJob:
    """Plans the epochs of one run.

    Parameters
    ----------
    hyperparameters
        What the run computes.
    workers
        The number of threads that the chunks are sized for. A resumed run gives that of its first part.
    cluster
        The ranks that train together.
    sampling
        Kept by the caller from run to run.
    """

    unit = "words"

    def __init__(
        self, hyperparameters: Hyperparameters, workers: int, cluster: Cluster, sampling: SamplingCache
    ) -> None:
        self._settings, self._workers, self._cluster, self._sampling = (
            hyperparameters,
            workers,
            cluster,
            sampling,
        )
        self._crew: _Crew | None = None
        self._changed: list[Ids] = []

    def changed_words(self) -> Ids | slice:
        """An index that takes in every word whose vector may have changed in this run."""
        if self._cluster.size == 1 and 0 < sum(map(len, self._changed)) < FEW_WORDS:
            return np.concatenate(self._changed)
        return slice(None)

    def plan(self, epoch: int, corpus: Corpus, parameters: Parameters, log: list[Any] | None = None) -> Plan:
        """The work of one epoch, counted from 0. Each epoch may bring another corpus and other arrays."""
        crew = self._crew
        if crew is None or crew.corpus is not corpus or not crew.weights.same_arrays(parameters):
            crew = self._crew = _Crew(corpus, parameters, self._settings, self._workers, self._sampling)
            self._changed.append(crew.rows[:FEW_WORDS])
        settings, tokens = self._settings, corpus.token_count
        number = settings.epochs_before + epoch
        # Shuffled, so that a corpus sorted by subject trains as well as a mixed one.
        order = (
            np.random.default_rng([settings.seed, number]).permutation(crew.chunks)
            if crew.chunks > 1
            else [0]
        )
        fall = (settings.alpha - settings.final_alpha) / settings.epochs

        def run(worker: int, turn: int) -> Tally:
            start = int(order[turn]) * crew.chunk_tokens
            alpha = settings.alpha - fall * (epoch + turn / crew.chunks)
            stop = min(start + crew.chunk_tokens, tokens)
            return crew.learn(worker, Chunk(number, start, stop, alpha, alpha - fall / crew.chunks), log)

        if self._cluster.size == 1:
            return Plan(tokens, [range(crew.chunks)], run)
        rounds = min(self._cluster.all_gather(tuning.rounds_per_epoch(crew.chunks // self._workers)))
        stages = [range(crew.chunks * n // rounds, crew.chunks * (n + 1) // rounds) for n in range(rounds)]
        alpha = settings.alpha - fall * (epoch + 0.5)
        merger = Merger(self._cluster, crew.traffic(), Pace(rounds, tokens // self._workers, alpha))
        return Plan(tokens, stages, run, exchange=merger.exchange)
