"""The job of every model in which input rows predict words."""

import logging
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
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.objectives import HierarchicalSoftmax, NegativeSampling, Objective
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.settings import Inputs, Settings, Weights, padding_group, shared_groups
from fastvec.training.predictive.subwords import Subwords
from fastvec.training.sentences import Sentences, subsampling_table

logger = logging.getLogger(__name__)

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

    def __init__(self, corpus: Corpus, weights: Weights, settings: Settings, workers: int) -> None:
        self.corpus, self.weights, self.settings = corpus, weights, settings
        rows, words = weights.keys.rows_of(corpus.word_counts), len(weights.words)
        self._chances = weights.chances.of(weights.counts, settings.sample, settings.ns_exponent)
        self._fates = subsampling_table(rows, self._chances.keep)
        self._reach = min(settings.window, corpus.longest_sentence)
        self._span = self._reach + 1 if settings.shrink_windows else 2 * self._reach
        self._span = self._span if settings.skip_gram or settings.bags else 0
        self._outputs = max(self._span, 1) if settings.skip_gram else 1
        targets = 1 + settings.negative + (weights.tree_paths is not None) * words.bit_length()
        rows_of_word = 1 + len(weights.ngrams_of_words[1]) / words if weights.ngrams_of_words else 1
        width = weights.words.shape[1] * (2 * settings.window + 1 if settings.joined else 1)
        work = width * (self._span + rows_of_word + (self._outputs + settings.tags_predict) * targets)
        self.chunk_tokens = tuning.chunk_tokens(corpus.token_count, work, workers)
        self.chunks = -(-corpus.token_count // self.chunk_tokens)
        self._threads = min(workers, self.chunks)

        # How often a chunk meets each of the corpus's words that the model knows.
        known = np.flatnonzero(rows >= 0)
        self.rows = rows[known]
        self._met = (
            corpus.counts[known] * self._chances.keep[self.rows] * (self.chunk_tokens / corpus.token_count)
        )
        summed = settings.bags and (settings.joined or not settings.average)
        self._crowding = tuning.crowding(self._met, words, self._span, summed)
        # Nothing kept here may refer to the crew, or its corpus would wait for the garbage collector.
        self._touches = touches = partial(_first_touches, self.rows, self._met)
        reads_words = bool(self._span)
        self._matrices: list[tuple[Floats, Touches]] = []
        self._word_rows = self._rows(weights.words, lambda count: touches(count) * reads_words, self._span)
        self._subwords, self._tags = self._subword_sums(), self._tag_groups()
        self._objectives: list[Callable[[], Objective]] = []
        if weights.noise_targets is not None:
            self._add_negative_sampling(weights.noise_targets)
        if weights.tree_targets is not None and weights.tree_paths is not None:
            self._add_hierarchical_softmax(weights.tree_targets, *weights.tree_paths)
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
            rows for rows in (self.weights.noise_targets, self.weights.tree_targets) if rows is not None
        ]
        for matrix, touches in self._matrices:
            facing = self.weights.words if any(matrix is rows for rows in targets) else targets[0]
            yield Traffic(matrix, touches(len(matrix)) * self.chunks, facing)

    def _subword_sums(self) -> Callable[[Rows], Subwords | None]:
        matrix, locks, groups = self.weights.ngrams, self.weights.ngram_locks, self.weights.ngrams_of_words
        if matrix is None or locks is None or groups is None:
            return lambda words: None
        (starts, members), sizes = groups, np.diff(groups[0])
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
            return Subwords(words, self.weights.locks, ngrams, span, self._reach)

        return subwords

    def _tag_groups(self) -> Groups | None:
        keys, matrix, locks = self.weights.tag_keys, self.weights.tags, self.weights.tag_locks
        if keys is None or matrix is None or locks is None:
            return None
        assert isinstance(self.corpus, Documents)
        tags = self.corpus.tags
        rows = keys.rows_of(tags.word_counts)
        members, starts = rows[tags.ids], tags.offsets
        if unknown := tags.word_counts.words_at(np.flatnonzero(rows < 0)):
            text = f"{len(unknown):,} tags, such as {unknown[0]!r}, have no vector"
            text += ": add them with build_vocab(..., update=True)"
            if self.settings.joined:
                raise ValueError(text)
            logger.warning(text)
            members, starts = members[members >= 0], np.append(0, np.cumsum(members >= 0))[starts]
        return shared_groups(matrix, locks, starts, members)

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
            inputs = Inputs(words, self.weights.locks, self._subwords(words), self._tags, padding)
            self._learners[worker] = Learner(sentences, inputs, objectives, self.settings, tuning.MOST_WORDS)
        sharing = tuning.sharing_at(max(chunk.alpha, chunk.final_alpha) * self._crowding)
        if self._tags is not None and self.settings.bags:
            sharing = sharing._replace(examples=min(sharing.examples, tuning.EXAMPLES_WITH_TAGS))
        return Tally(*self._learners[worker].learn(chunk, sharing, log), chunk.stop - chunk.start)


class PredictiveJob:
    """Asks for the corpus and the weights before each epoch, since callbacks may replace either."""

    unit = "words"

    def __init__(
        self,
        settings: Settings,
        workers: int,
        corpus: Callable[[], Corpus],
        weights: Callable[[], Weights],
        cluster: Cluster,
    ) -> None:
        self._cluster = cluster
        self._settings, self._workers, self._corpus, self._weights = settings, workers, corpus, weights
        self._crew: _Crew | None = None
        self._changed: list[Ids] = []

    def changed_words(self) -> Any:
        """All of them if no epoch ran here, as when a finished run is resumed."""
        return np.concatenate(self._changed) if 0 < sum(map(len, self._changed)) < FEW_WORDS else slice(None)

    def plan(self, epoch: int, log: list[Any] | None = None) -> Plan:
        corpus, weights, crew = self._corpus(), self._weights(), self._crew
        if crew is None or crew.corpus is not corpus or not crew.weights.same_arrays(weights):
            crew = self._crew = _Crew(corpus, weights, self._settings, self._workers)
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
