"""GloVe: vectors whose dot products fit the logarithms of co-occurrence counts."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np

from fastvec.core.arguments import flag, real_number
from fastvec.core.arrays import Floats, Longs, readable, trainable
from fastvec.core.limits import memory_budget
from fastvec.corpus.counts import RareCounts, TrimRule, WordCounts
from fastvec.io.paths import FilePath
from fastvec.models.base import Job, Model, ModelOptions
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.feed import Feed
from fastvec.training.glove.cooccurrence import WINDOW, Cooccurrence
from fastvec.training.glove.counter import Counting, count_pairs
from fastvec.training.glove.job import CONTEXTS, WORDS, GloVeJob, grown_side, row_width, sums_in, vectors_in
from fastvec.training.glove.tiles import Tiles


class GloVe(Model, kind="GloVe"):
    """Word vectors, in `wv`, from whatever `Word2Vec` takes, a `Cooccurrence` or a SciPy sparse matrix.

    Given an input it trains at once; otherwise call `build_vocab` and `train`. A matrix brings its
    own vocabulary and counts, so the arguments about those do not apply. docs/glove.md explains each.
    """

    _deciding = (*Model._deciding, "x_max", "power", "symmetric", "distance_weighting")

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        *,
        window: int = WINDOW,
        min_count: int = 5,
        x_max: float = 10.0,
        power: float = 0.5,
        alpha: float = 0.15,
        epochs: int = 15,
        sample: float = 0,
        symmetric: bool = True,
        distance_weighting: bool = True,
        add_context: bool = True,
        memory: int | str | None = None,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        trim_rule: TrimRule | None = None,
        seed: int | None = 1,
        workers: int | None = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        encoding: str = "utf-8",
        errors: str = "strict",
        temp_dir: FilePath | None = None,
        progress: bool | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        self.vector_size, self.add_context = vector_size, add_context
        self.window, self.symmetric, self.distance_weighting = window, symmetric, distance_weighting
        self.x_max, self.power, self.sample = x_max, power, sample
        self.alpha, self.epochs, self.seed = alpha, epochs, seed
        self.min_count, self.sorted_vocab = min_count, 1
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self.progress, self.temp_dir = progress, temp_dir
        self.encoding, self.errors, self.memory = encoding, errors, memory
        self._sides: list[Floats] = []
        self._start(sentences, corpus_file, workers, trim_rule, callbacks, options)

    @property
    def word_vectors(self) -> Floats:
        """A view of the weights that training changes. `wv.vectors` is made from these."""
        return vectors_in(self._sides[WORDS], self.vector_size)

    @property
    def context_vectors(self) -> Floats:
        return vectors_in(self._sides[CONTEXTS], self.vector_size)

    @property
    def word_biases(self) -> Floats:
        return self._sides[WORDS][:, WORDS]

    @property
    def context_biases(self) -> Floats:
        return self._sides[CONTEXTS][:, CONTEXTS]

    def _check_settings(self) -> None:
        super()._check_settings()
        real_number("x_max", self.x_max, above=0)
        real_number("power", self.power, 0)
        memory_budget(self.memory)
        for name in "symmetric", "distance_weighting", "add_context":
            flag(name, getattr(self, name))

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"sides": self._sides}

    def _restore(self, fields: dict[str, Any]) -> None:
        sides = list(fields.pop("sides"))
        super()._restore(fields)
        self._sides = sides
        if [rows.shape for rows in sides] != [(len(self.wv), row_width(self.vector_size))] * 2 * bool(
            len(self.wv)
        ):
            raise ValueError("the weights do not match the vocabulary")

    def _new_feed(self, source: Any, once: bool = True) -> Feed:
        if hasattr(source, "tocsr"):
            source = Cooccurrence.from_scipy(source, memory=self.memory, temp_dir=self.temp_dir)
        return super()._new_feed(source, once)

    def _count(self, feed: Feed, update: bool, trim_rule: TrimRule | None) -> WordCounts:
        if not isinstance(matrix := feed.source, Cooccurrence):
            return super()._count(feed, update, trim_rule)
        if update:
            raise ValueError("update=True needs a corpus: a co-occurrence matrix has a fixed vocabulary")
        self._set_vocabulary(list(matrix.words), matrix.counts.copy(), RareCounts(), 0)
        return WordCounts().plus(matrix.words, matrix.counts)

    def _grow(self, old_words: int) -> None:
        self._sides = [
            grown_side(
                self._sides[side] if old_words else None, len(self.wv), self.vector_size, side, self._seed
            )
            for side in (WORDS, CONTEXTS)
        ]
        self._combine(old_words)

    def _set_rows(self, rows: Longs, vectors: Floats) -> None:
        self.word_vectors[rows] = self.context_vectors[rows] = vectors / (1 + bool(self.add_context))
        self._combine(0)

    def _freeze_rows(self, rows: Longs) -> None:
        """AdaGrad divides each step by the root of its sum."""
        for side in self._sides:
            vectors_in(sums_in(side), self.vector_size)[rows] = np.inf

    def _memory_parts(self, words: int) -> dict[str, int]:
        return super()._memory_parts(words) | {"weights": 8 * words * row_width(self.vector_size)}

    def _combine(self, first: int) -> None:
        self.wv.vectors = trainable("wv.vectors", self.wv.vectors, self.word_vectors.shape)
        with np.errstate(all="ignore"):  # Divergence has its own error.
            contexts = self.context_vectors[first:] if self.add_context else np.float32(0)
            np.add(self.word_vectors[first:], contexts, out=self.wv.vectors[first:])

    def _finish(self) -> None:
        self._combine(0)

    def _trained_arrays(self, writable: bool = True) -> list[Floats]:
        shape = len(self.wv), row_width(self.vector_size)
        if len(self._sides[WORDS]) != len(self.wv):
            raise ValueError("wv's keys have changed: add words with build_vocab(..., update=True)")
        self._sides = [
            (trainable if writable else readable)("the weights", rows, shape) for rows in self._sides
        ]
        return self._sides

    def _tiles(self, feed: Feed) -> Tiles:
        keys = self.wv.index_to_key
        if isinstance(feed.source, Cooccurrence):
            if feed.source.words != keys[: len(feed.source.words)]:
                raise ValueError("the co-occurrence matrix has other words than the model, or another order")
            return feed.source.tiles
        settings = Counting(
            window=self.window,
            symmetric=bool(self.symmetric),
            distance_weighting=bool(self.distance_weighting),
            sample=self.sample,
            seed=self._seed,
            memory=memory_budget(self.memory),
            workers=self.workers,
            temp_dir=self.temp_dir,
            cluster=self._cluster,
        )
        return count_pairs(feed.read(), keys, self.wv.expandos["count"], settings)

    def _job(self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None) -> Job:
        self._trained_arrays()
        tiles = self._tiles(feed)
        if not tiles.count:
            raise RuntimeError(
                "no pair of words co-occurs: no sentence has two words that min_count and sample keep"
            )
        rates = np.linspace(alpha, alpha if final_alpha is None else final_alpha, epochs).tolist()
        job = GloVeJob(
            tiles=tiles,
            vector_size=self.vector_size,
            x_max=self.x_max,
            power=self.power,
            learning_rates=rates,
            seed=self._seed,
            epochs_before=len(self.loss_history),
            cluster=self._cluster,
        )
        return Job(job.unit, lambda epoch: job.plan(epoch, *self._trained_arrays()), job.changed_words)
