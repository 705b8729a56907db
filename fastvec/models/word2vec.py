"""Skip-gram and CBOW, with negative sampling or hierarchical softmax."""

from collections.abc import Callable, Iterable
from typing import Any, Unpack

import numpy as np

from fastvec.core.arguments import flag, real_number, whole_number
from fastvec.core.arrays import Floats, Ids, Longs, grown, padded, readable, trainable, uniform_rows
from fastvec.corpus.counts import TrimRule
from fastvec.corpus.inputs import choose_source
from fastvec.corpus.readers import LineSentence, PathLineSentences, Text8Corpus
from fastvec.io.paths import FilePath
from fastvec.models.base import Job, ModelOptions
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.feed import Feed
from fastvec.models.stepwise import StepwiseModel
from fastvec.training.predictive.inference import Inference, is_one_short_text
from fastvec.training.predictive.job import PredictiveJob
from fastvec.training.predictive.parameters import Embedding, HuffmanTree, Parameters
from fastvec.training.predictive.sampling import SamplingCache
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.training.predictive.tables import checked_paths, huffman_paths
from fastvec.vectors.nearest import best_rows
from fastvec.vectors.queries import Neighbours

__all__ = ["FAST_VERSION", "LineSentence", "PathLineSentences", "Text8Corpus", "Word2Vec"]

#: Programs check that this is not negative, which in gensim means that the compiled code is missing.
FAST_VERSION = 1
MOST_NEGATIVES = 100_000


class _TargetRows:
    """Shows a matrix whose rows are padded for the kernels without that padding."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, model: "Word2Vec", owner: type) -> Floats:
        if model is None or self.name not in model._targets:
            raise AttributeError(f"this model has no {self.name}")
        return model._targets[self.name][:, : model.layer1_size]

    def __set__(self, model: "Word2Vec", matrix: Any) -> None:
        if np.ndim(matrix) != 2 or np.shape(matrix)[1] != model.layer1_size:
            raise ValueError(
                f"{self.name} must have {model.layer1_size} columns, not shape {np.shape(matrix)}"
            )
        model._targets[self.name] = grown(matrix, len(matrix), padded(model.layer1_size))


class Word2Vec(StepwiseModel, kind="Word2Vec"):
    """Word vectors, in `wv`, with the arguments and defaults of gensim's class.

    Given `sentences` (token lists, an integer array or a `Corpus`) or `corpus_file` (files or folders
    of text), it trains at once; otherwise call `build_vocab` and `train`. docs/training.md explains
    each argument.
    """

    syn1neg = _TargetRows()
    syn1 = _TargetRows()
    _deciding = (
        *StepwiseModel._deciding,
        *("sg", "hs", "negative", "ns_exponent", "cbow_mean", "shrink_windows", "min_alpha"),
    )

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
        **options: Unpack[ModelOptions],
    ) -> None:
        self.vector_size, self.window, self.shrink_windows = vector_size, window, shrink_windows
        self.sg, self.cbow_mean, self.hs = sg, cbow_mean, hs
        self.negative, self.ns_exponent, self.sample = negative, ns_exponent, sample
        self.alpha, self.min_alpha, self.epochs, self.seed = alpha, min_alpha, epochs, seed
        self.min_count, self.sorted_vocab = min_count, sorted_vocab
        self.max_vocab_size, self.max_final_vocab = max_vocab_size, max_final_vocab
        self.progress, self.temp_dir = progress, temp_dir
        self.encoding, self.errors, self.comment = encoding, errors, comment
        self.hashfxn, self.null_word = hashfxn, null_word
        self.batch_words, self.compute_loss = batch_words, compute_loss
        self._targets: dict[str, Floats] = {}
        self._paths: tuple[Longs, Ids] | None = None
        self._chances = SamplingCache()
        self._inference = Inference(self._chances)
        self._start(sentences, corpus_file, workers, trim_rule, callbacks, options)

    @property
    def layer1_size(self) -> int:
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
        columns = padded(self.layer1_size)
        for name, matrix in targets.items():
            if matrix.shape not in ((len(self.wv), columns), (len(self.wv), self.layer1_size)):
                raise ValueError(f"{name} has shape {matrix.shape}, for {len(self.wv)} words")
            self._targets[name] = (
                matrix if matrix.shape[1] == columns else grown(matrix, len(matrix), columns)
            )
        self._paths = None if tree is None else checked_paths(*tree, words=len(self.wv))

    def _start_words(self, old_words: int) -> None:
        uniform_rows(self.wv.vectors[old_words:], 1 / self.vector_size, [self._seed, old_words])

    def _grow(self, old_words: int) -> None:
        self._start_words(old_words)
        kept = self._targets if old_words else {}
        columns = padded(self.layer1_size)
        self._targets = {name: grown(matrix, len(self.wv), columns) for name, matrix in kept.items()}
        self._paths = None
        self._prepare_objectives()

    def _set_rows(self, rows: Longs, vectors: Floats) -> None:
        self.wv._set_trained(rows, vectors)

    def _freeze_rows(self, rows: Longs) -> None:
        self.wv._lock(rows, 0)

    def _trained_arrays(self, writable: bool = True) -> list[Floats]:
        weights = self._weights(trainable if writable else readable)
        inputs = [part.vectors for part in (weights.words, weights.ngrams, weights.tags) if part is not None]
        others = weights.padding, weights.negative_output, weights.tree_output
        return inputs + [array for array in others if array is not None]

    def _prepare_objectives(self) -> None:
        for name, wanted in ("syn1neg", self.negative), ("syn1", self.hs):
            if wanted and name not in self._targets:
                self._targets[name] = grown(None, len(self.wv), padded(self.layer1_size))
        if self.hs and self._paths is None:
            self._paths = huffman_paths(self.wv.expandos["count"])

    def _input_weights(self, ready: Callable[..., Floats]) -> dict[str, Any]:
        wv, words = self.wv, len(self.wv)
        wv.vectors = ready("wv.vectors", wv.vectors, (words, self.vector_size))
        wv.vectors_lockf = ready("wv.vectors_lockf", wv.vectors_lockf, (1,), (words,))
        return {
            "words": Embedding(
                keys=wv.index_to_key, key_to_index=wv.key_to_index, vectors=wv.vectors, locks=wv.vectors_lockf
            )
        }

    def _weights(self, ready: Callable[..., Floats] = trainable) -> Parameters:
        """The arrays as the kernels need them, whatever users have put in their place."""
        wv, words = self.wv, len(self.wv)
        self._need_vocabulary()
        counts = wv.expandos.get("count", ())
        if np.shape(counts) != (words,) or (self._paths is not None and len(self._paths[0]) != words + 1):
            raise ValueError("wv's keys have changed: add words with build_vocab(..., update=True)")
        self._prepare_objectives()
        for name, matrix in self._targets.items():
            self._targets[name] = ready(name, matrix, (words, padded(self.layer1_size)))
        return Parameters(
            counts=wv.expandos["count"],
            negative_output=self._targets["syn1neg"] if self.negative else None,
            tree_output=self._targets["syn1"] if self.hs else None,
            tree=self._paths and HuffmanTree(starts=self._paths[0], steps=self._paths[1]),
            **self._input_weights(ready),
        )

    def _settings(self, epochs: int, alpha: float, final_alpha: float | None) -> Hyperparameters:
        return Hyperparameters(
            architectures=(Architecture.SKIP_GRAM if self.sg else Architecture.CBOW,),
            cbow_mean=bool(self.cbow_mean),
            window=self.window,
            shrink_windows=bool(self.shrink_windows),
            negative=self.negative,
            ns_exponent=self.ns_exponent,
            sample=self.sample,
            seed=self._seed + self._cluster.rank,
            alpha=alpha,
            final_alpha=min(self.min_alpha, alpha) if final_alpha is None else final_alpha,
            epochs=epochs,
            epochs_before=len(self.loss_history),
        )

    def _job(self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None) -> Job:
        settings = self._settings(epochs, alpha, final_alpha)
        job = PredictiveJob(settings, self._threads, self._cluster, self._chances)
        return Job(job.unit, lambda epoch: job.plan(epoch, feed.read(), self._weights()), job.changed_words)

    def _to_infer(self, documents: Any) -> Any:
        self._check_settings()
        if is_one_short_text(documents):
            return documents
        return super()._encode(choose_source(documents, None, self.encoding, self.errors))

    def score(
        self,
        sentences: Any,
        total_sentences: int | None = None,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """The log probability of each sentence, or of the first `total_sentences`. Needs hs=1."""
        if not self.hs:
            raise RuntimeError("score needs a model trained with hs=1")
        weights, settings = self._weights(readable), self._settings(1, 0, 0)
        return self._inference.score(self._to_infer(sentences), weights, settings, self.workers)[
            :total_sentences
        ]

    def predict_output_word(self, context_words_list: Iterable[Any], topn: int = 10) -> Neighbours | None:
        """The likeliest words amid these, with their probabilities; None if none of these is known."""
        if not self.negative or "syn1neg" not in self._targets:
            raise RuntimeError("predict_output_word needs a whole model trained with negative sampling")
        rows = self.wv._known_rows(context_words_list)
        if not (rows >= 0).any():
            return None
        context = self.wv.vectors[rows[rows >= 0]]
        scores = self.syn1neg @ (context.mean(axis=0) if self.cbow_mean else context.sum(axis=0))
        chances = np.exp(scores - scores.max())
        return [
            (self.wv.index_to_key[row], chance)
            for row, chance in best_rows(chances / chances.sum(), topn, ())
        ]

    def init_sims(self, replace: bool = False) -> None:
        self.wv.init_sims(replace)

    def _memory_parts(self, words: int) -> dict[str, int]:
        names = ["syn1"] * self.hs + ["syn1neg"] * bool(self.negative)
        return super()._memory_parts(words) | dict.fromkeys(names, 4 * words * padded(self.layer1_size))
