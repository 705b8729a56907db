"""The job of every model in which input rows predict words."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Floats, Ids, Longs
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_chances
from fastvec.training import tuning
from fastvec.training.driver import Plan, Tally
from fastvec.training.learner import Learner
from fastvec.training.rows import Rows
from fastvec.training.sentences import Sentences, word_fates
from fastvec.training.tables import alias_table
from fastvec.training.targets import HierarchicalSoftmax, NegativeSampling, Objective


@dataclass(frozen=True)
class Settings:
    skip_gram: bool
    average: bool
    window: int
    shrink_windows: bool
    negative: int
    ns_exponent: float
    sample: float
    seed: int
    alpha: float
    final_alpha: float
    epochs: int
    # Epochs of earlier runs, so that a further run makes new random draws.
    epochs_before: int


class Weights(NamedTuple):
    """The arrays to train, with a row for each of `keys`. Target matrices are padded."""

    keys: list[Any]
    counts: Longs
    words: Floats
    locks: Floats
    noise_targets: Floats | None
    tree_targets: Floats | None
    tree_paths: tuple[Longs, Ids] | None


class Chunk(NamedTuple):
    epoch: int
    start: int
    stop: int
    alpha: float
    final_alpha: float


def noise_chances(counts: Longs, exponent: float) -> NDArray[np.float64]:
    logarithms = exponent * np.log(np.maximum(counts, 1))
    weights: NDArray[np.float64] = np.exp(logarithms - logarithms.max())
    return weights / float(weights.sum())


class _Crew:
    """A learner for each thread, all bound to one corpus and one set of weights."""

    def __init__(self, corpus: Corpus, weights: Weights, settings: Settings, workers: int) -> None:
        self.corpus, self.weights, self.settings = corpus, weights, settings
        rows = corpus.word_counts.places_in(weights.keys)
        chances = keep_chances(weights.counts, settings.sample)
        self._fates = word_fates(rows, chances)
        self._reach = min(settings.window, corpus.longest_sentence)
        self._span = self._reach + 1 if settings.shrink_windows else 2 * self._reach
        self._outputs = self._span if settings.skip_gram else 1
        targets = 1 + settings.negative + (weights.tree_paths is not None) * len(chances).bit_length()
        work = weights.words.shape[1] * (self._span + self._outputs * targets)
        self.chunk_tokens = tuning.chunk_tokens(corpus.token_count, work, workers)
        self.chunks = -(-corpus.token_count // self.chunk_tokens)
        self._threads = min(workers, self.chunks)

        # How often a chunk meets each word.
        known = np.bincount(rows + 1, corpus.counts, len(chances) + 1)[1:]
        self._touches = known * chances * (self.chunk_tokens / corpus.token_count)
        self._crowding = tuning.crowding(
            self._touches, self._span, not (settings.skip_gram or settings.average)
        )
        self._word_rows = self._rows(weights.words, self._touches, self._span)
        self._objectives: list[Callable[[], Objective]] = []
        if weights.noise_targets is not None:
            self._add_negative_sampling(weights.noise_targets)
        if weights.tree_targets is not None and weights.tree_paths is not None:
            self._add_hierarchical_softmax(weights.tree_targets, *weights.tree_paths)
        self._learners: dict[int, Learner] = {}

    def _rows(self, matrix: Floats, touches: NDArray[Any], predictions: float) -> Callable[[], Rows]:
        candidates = touches[: tuning.HOT_BYTES // matrix[0].nbytes]
        shares = tuning.hot_row_shares(
            candidates, predictions, self.settings.alpha, self._threads, self.chunks
        )
        return partial(Rows, matrix, shares)

    def _add_negative_sampling(self, matrix: Floats) -> None:
        negative, chances = (
            self.settings.negative,
            noise_chances(self.weights.counts, self.settings.ns_exponent),
        )
        aliases = alias_table(chances)
        reuse = tuning.NOISE_REUSE if matrix.nbytes > tuning.CACHED_BYTES else 1
        noise = chances * negative * self._touches.sum()
        rows = self._rows(matrix, self._touches + noise / 8, self._outputs * 2)
        self._objectives.append(lambda: NegativeSampling(rows(), aliases, negative, reuse))

    def _add_hierarchical_softmax(self, matrix: Floats, starts: Longs, steps: Ids) -> None:
        # The n-th busiest node of a Huffman tree lies on about one path in n.
        rows = self._rows(matrix, self._touches.sum() / np.arange(1, len(matrix) + 1), self._outputs)
        self._objectives.append(lambda: HierarchicalSoftmax(rows(), starts, steps))

    def learn(self, worker: int, chunk: Chunk) -> Tally:
        if worker not in self._learners:
            sentences = Sentences(self.corpus, self._fates, self._reach, self.chunk_tokens)
            objectives = [make() for make in self._objectives]
            self._learners[worker] = Learner(
                sentences, self._word_rows(), self.weights.locks, objectives, self.settings, tuning.MOST_WORDS
            )
        sharing = tuning.sharing_at(max(chunk.alpha, chunk.final_alpha) * self._crowding)
        return Tally(*self._learners[worker].learn(chunk, sharing), chunk.stop - chunk.start)


class PredictiveJob:
    """Asks for the corpus and the weights before each epoch, since callbacks may replace either."""

    unit = "words"

    def __init__(
        self, settings: Settings, workers: int, corpus: Callable[[], Corpus], weights: Callable[[], Weights]
    ) -> None:
        self._settings, self._workers, self._corpus, self._weights = settings, workers, corpus, weights
        self._crew: _Crew | None = None

    def plan(self, epoch: int) -> Plan:
        corpus, weights, crew = self._corpus(), self._weights(), self._crew
        if crew is None or crew.corpus is not corpus or not all(map(operator.is_, crew.weights, weights)):
            crew = self._crew = _Crew(corpus, weights, self._settings, self._workers)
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
            return crew.learn(worker, Chunk(number, start, stop, alpha, alpha - fall / crew.chunks))

        return Plan(tokens, [range(crew.chunks)], run)
