"""Skip-gram and CBOW, with negative sampling or hierarchical softmax."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastvec.arrays import Floats, Ids, Longs, grown, padded, trainable, uniform_rows
from fastvec.checks import flag, real_number, whole_number
from fastvec.corpus.counts import TrimRule
from fastvec.files import FilePath
from fastvec.machine import worker_count
from fastvec.models.base import Model
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.feed import Feed
from fastvec.training.driver import Job
from fastvec.training.predictive import PredictiveJob, Settings, Weights
from fastvec.training.tables import checked_paths, huffman_paths

MOST_NEGATIVES = 100_000


class _TargetRows:
    """Shows a matrix whose rows are padded for the kernels without that padding."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: "Word2Vec", owner: type) -> Floats:
        if model is None or self.name not in model._targets:
            raise AttributeError(f"this model has no {self.name}")
        return model._targets[self.name][:, : model._hidden_size]

    def __set__(self, model: "Word2Vec", matrix: Any) -> None:
        if np.ndim(matrix) != 2 or np.shape(matrix)[1] != model._hidden_size:
            raise ValueError(
                f"{self.name} must have {model._hidden_size} columns, not shape {np.shape(matrix)}"
            )
        model._targets[self.name] = grown(matrix, len(matrix), padded(model._hidden_size))


class Word2Vec(Model, kind="Word2Vec"):
    """Word vectors, in `wv`, with the arguments and defaults of gensim's class.

    Given `sentences` (token lists, an integer array or a `Corpus`) or `corpus_file` (files or folders
    of text), it trains at once; otherwise call `build_vocab` and `train`. docs/training.md explains
    each argument.
    """

    syn1neg = _TargetRows()
    syn1 = _TargetRows()

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        sg: int = 0,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        trim_rule: TrimRule | None = None,
        sorted_vocab: int = 1,
        batch_words: int = 10000,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        comment: str | None = None,
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        temp_dir: FilePath | None = None,
        progress: bool | None = None,
    ) -> None:
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.sg, self.cbow_mean, self.hs = sg, cbow_mean, hs
        self.negative, self.ns_exponent, self.sample = negative, ns_exponent, sample
        self.alpha, self.min_alpha, self.epochs, self.seed = alpha, min_alpha, epochs, seed
        self.min_count, self.sorted_vocab = min_count, sorted_vocab
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self.workers, self.progress, self.temp_dir = worker_count(workers), progress, temp_dir
        self.encoding, self.errors, self.comment = encoding, errors, comment
        self.hashfxn, self.null_word = hashfxn, null_word
        self.batch_words, self.compute_loss = batch_words, compute_loss
        self._targets: dict[str, Floats] = {}
        self._paths: tuple[Longs, Ids] | None = None
        self._start(sentences, corpus_file, trim_rule, callbacks)

    @property
    def _hidden_size(self) -> int:
        return self.vector_size

    def _check_settings(self) -> None:
        super()._check_settings()
        self.sg, self.hs = flag("sg", self.sg), flag("hs", self.hs)
        self.negative = whole_number("negative", self.negative, 0, MOST_NEGATIVES)
        real_number("min_alpha", self.min_alpha, 0)
        real_number("ns_exponent", self.ns_exponent)
        if not self.hs and not self.negative:
            raise ValueError("hs=0 with negative=0 leaves nothing to train: set hs=1, or negative above 0")

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | self._targets | {"tree": self._paths}

    def _restore(self, fields: dict[str, Any]) -> None:
        targets = {name: fields.pop(name) for name in ("syn1neg", "syn1") if name in fields}
        tree = fields.pop("tree", None)
        super()._restore(fields)
        columns = padded(self._hidden_size)
        for name, matrix in targets.items():
            if matrix.shape not in ((len(self.wv), columns), (len(self.wv), self._hidden_size)):
                raise ValueError(f"{name} has shape {matrix.shape}, for {len(self.wv)} words")
            self._targets[name] = (
                matrix if matrix.shape[1] == columns else grown(matrix, len(matrix), columns)
            )
        self._paths = None if tree is None else checked_paths(*tree, words=len(self.wv))

    def _grow(self, old_words: int) -> None:
        uniform_rows(self.wv.vectors[old_words:], 1 / self.vector_size, [self._seed, old_words])
        kept = self._targets if old_words else {}
        columns = padded(self._hidden_size)
        self._targets = {name: grown(matrix, len(self.wv), columns) for name, matrix in kept.items()}
        self._paths = None
        self._prepare_objectives()

    def _prepare_objectives(self) -> None:
        for name, wanted in ("syn1neg", self.negative), ("syn1", self.hs):
            if wanted and name not in self._targets:
                self._targets[name] = grown(None, len(self.wv), padded(self._hidden_size))
        if self.hs and self._paths is None:
            self._paths = huffman_paths(self.wv.expandos["count"])

    def _weights(self) -> Weights:
        """The arrays as the kernels need them, whatever users have put in their place."""
        wv, words = self.wv, len(self.wv)
        self._prepare_objectives()
        wv.vectors = trainable("wv.vectors", wv.vectors, (words, self.vector_size))
        wv.vectors_lockf = trainable("wv.vectors_lockf", wv.vectors_lockf, (1,), (words,))
        for name, matrix in self._targets.items():
            self._targets[name] = trainable(name, matrix, (words, padded(self._hidden_size)))
        counts = wv.expandos.get("count", ())
        if len(counts) != words or (self._paths is not None and len(self._paths[0]) != words + 1):
            raise ValueError("wv's keys have changed: add words with build_vocab(..., update=True)")
        noise, tree = (
            self._targets["syn1neg"] if self.negative else None,
            self._targets["syn1"] if self.hs else None,
        )
        return Weights(
            wv.index_to_key, wv.expandos["count"], wv.vectors, wv.vectors_lockf, noise, tree, self._paths
        )

    def _job(self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None) -> Job:
        settings = Settings(
            skip_gram=bool(self.sg),
            average=bool(self.cbow_mean),
            window=self.window,
            shrink_windows=bool(self.shrink_windows),
            negative=self.negative,
            ns_exponent=self.ns_exponent,
            sample=self.sample,
            seed=self._seed,
            alpha=alpha,
            final_alpha=min(self.min_alpha, alpha) if final_alpha is None else final_alpha,
            epochs=epochs,
            epochs_before=len(self.loss_history),
        )
        return PredictiveJob(settings, self.workers, feed.read, self._weights)
