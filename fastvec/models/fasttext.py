"""Word2vec in which a word is also its character n-grams, and Facebook's files of such models."""

import os
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastvec.core.arrays import Longs, aligned_empty, aligned_zeros, readable, uniform_rows
from fastvec.core.threads import ordered_map
from fastvec.corpus.counts import TrimRule
from fastvec.formats import facebook
from fastvec.formats.saveable import restored
from fastvec.formats.saved import damage_in
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.io.writing import replacing
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.word2vec import Word2Vec
from fastvec.training.predictive.parameters import Embedding, Ngrams
from fastvec.vectors.subwords import FastTextKeyedVectors, ft_ngram_hashes

__all__ = [
    "FastText",
    "FastTextKeyedVectors",
    "ft_ngram_hashes",
    "load_facebook_model",
    "load_facebook_vectors",
    "save_facebook_model",
]

ROWS_PER_TASK = 1 << 12


class FastText(Word2Vec, kind="FastText"):
    """`Word2Vec` with n-grams of `min_n` to `max_n` characters, hashed into `bucket` rows.

    `wv` then has a vector for any word. Further keywords are those of `Word2Vec`.
    """

    wv: FastTextKeyedVectors
    min_n = property(lambda self: self.wv.min_n)
    max_n = property(lambda self: self.wv.max_n)
    bucket = property(lambda self: self.wv.bucket)
    _deciding = (*Word2Vec._deciding, "min_n", "max_n", "bucket")

    def __init__(
        self,
        sentences: Any = None,
        corpus_file: Any = None,
        sg: int = 0,
        hs: int = 0,
        vector_size: int = 100,
        alpha: float = 0.025,
        window: int = 5,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        word_ngrams: int = 1,
        sample: float = 1e-3,
        seed: int | None = 1,
        workers: int | None = None,
        min_alpha: float = 0.0001,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        epochs: int = 5,
        null_word: int = 0,
        min_n: int = 3,
        max_n: int = 6,
        sorted_vocab: int = 1,
        bucket: int = 2000000,
        trim_rule: TrimRule | None = None,
        batch_words: int = 10000,
        callbacks: Iterable[CallbackAny2Vec] = (),
        max_final_vocab: int | None = None,
        shrink_windows: bool = True,
        **options: Any,
    ) -> None:
        own = ("self", "options", "word_ngrams", "min_n", "max_n", "bucket", "__class__")
        shared = {name: value for name, value in locals().items() if name not in (*own, "own")}
        if word_ngrams != 1:
            raise ValueError(f"word_ngrams must be 1, not {word_ngrams!r}: join words with Phrases instead")
        self.word_ngrams, self._ngram_settings = word_ngrams, (min_n, max_n, bucket if max_n >= min_n else 0)
        super().__init__(**shared, **options)

    def _new_vectors(self) -> FastTextKeyedVectors:
        return FastTextKeyedVectors(self.vector_size, *self._ngram_settings)

    def _restore(self, fields: dict[str, Any]) -> None:
        super()._restore(fields)
        if not isinstance(self.wv, FastTextKeyedVectors):
            raise ValueError("the model has no n-grams")

    def _start_words(self, old_words: int) -> None:
        wv, bound = self.wv, 1 / self.vector_size
        uniform_rows(wv.vectors_vocab[old_words:], bound, [self._seed, old_words])
        if not old_words:
            wv.vectors_ngrams = aligned_zeros(0, self.vector_size)  # Lets the old rows go first.
            wv.vectors_ngrams = rows = (
                aligned_empty(4 * wv.bucket * self.vector_size).view(np.float32).reshape(-1, self.vector_size)
            )

            def fill(start: int) -> None:
                uniform_rows(rows[start : start + ROWS_PER_TASK], bound, [self._seed, start, 1])

            list(ordered_map(fill, range(0, wv.bucket, ROWS_PER_TASK), self.workers))
        wv.adjust_vectors()

    def _freeze_rows(self, rows: Longs) -> None:
        """Their n-grams too, since those are part of their vectors."""
        super()._freeze_rows(rows)
        (starts, ngrams), frozen = self.wv.ngrams_of_keys(), np.isin(np.arange(len(self.wv)), rows)
        self.wv.vectors_ngrams_lockf = np.ones(max(self.wv.bucket, 1), np.float32)
        self.wv.vectors_ngrams_lockf[ngrams[np.repeat(frozen, np.diff(starts))]] = 0
        self.wv.adjust_vectors()

    def _finish(self) -> None:
        self.wv.adjust_vectors()

    def _input_weights(self, ready: Callable[..., Any]) -> dict[str, Any]:
        wv, size = self.wv, self.vector_size
        groups = wv.ngrams_of_keys()
        for name, rows in ("vectors_vocab", len(wv)), ("vectors_ngrams", wv.bucket):
            setattr(wv, name, ready(f"wv.{name}", getattr(wv, name), (rows, size)))
            setattr(
                wv, f"{name}_lockf", ready(f"wv.{name}_lockf", getattr(wv, f"{name}_lockf"), (1,), (rows,))
            )
        words = Embedding(
            keys=wv.index_to_key,
            key_to_index=wv.key_to_index,
            vectors=wv.vectors_vocab,
            locks=wv.vectors_vocab_lockf,
        )
        ngrams = Ngrams(
            vectors=wv.vectors_ngrams, locks=wv.vectors_ngrams_lockf, starts=groups[0], rows=groups[1]
        )
        return {"words": words, "ngrams": ngrams if wv.bucket else None}

    def _memory_parts(self, words: int) -> dict[str, int]:
        row = 4 * self.vector_size
        return super()._memory_parts(words) | {"syn0_vocab": words * row, "syn0_ngrams": self.wv.bucket * row}

    @classmethod
    def load_fasttext_format(cls, model_file: FilePath, encoding: str = "utf8") -> "FastText":
        return load_facebook_model(model_file, encoding)


def _load(path: FilePath, encoding: str, whole_model: bool) -> Any:
    with reading(path) as file:
        saved = facebook.read(file, b"", os.fspath(path), encoding, whole_model)
    with damage_in(os.fspath(path)):
        return restored(saved)


def load_facebook_model(path: FilePath, encoding: str = "utf-8") -> FastText:
    """A fastText .bin as a model that can train further."""
    model: FastText = _load(path, encoding, True)
    return model


def load_facebook_vectors(path: FilePath, encoding: str = "utf-8") -> FastTextKeyedVectors:
    """A fastText .bin without its output weights, in less memory."""
    vectors: FastTextKeyedVectors = _load(path, encoding, False)
    return vectors


def save_facebook_model(
    model: FastText, path: FilePath, encoding: str = "utf-8", lr_update_rate: int = 100, word_ngrams: int = 1
) -> None:
    """Write a .bin that fastText loads. Of two objectives, it holds the hierarchical softmax."""
    wv = model.wv
    for key in wv.index_to_key:
        if not isinstance(key, str) or "\0" in key:
            raise ValueError(
                f"the key {key!r} cannot be saved in fastText's format, which holds text without NUL"
            )
    weights = model._weights(readable)
    arguments = facebook.Arguments(
        *(model.vector_size, model.window, model.epochs, int(model.min_count), model.negative, word_ngrams),
        facebook.HIERARCHICAL if model.hs else facebook.NEGATIVE,
        facebook.SKIP_GRAM if model.sg else facebook.CBOW,
        *(wv.bucket, wv.min_n, wv.max_n if wv.bucket else 0, lr_update_rate),
        model.sample or 0,
    )
    words, matrices = [key.encode(encoding) for key in wv.index_to_key], [wv.vectors_vocab, wv.vectors_ngrams]
    with replacing(path) as file:
        tokens, targets = model.corpus_total_words or 0, model.syn1 if model.hs else model.syn1neg
        facebook.write(file, arguments, words, weights.counts.tolist(), tokens, [*matrices, targets])
