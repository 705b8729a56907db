"""Vectors for documents: word2vec in which a document's tags are inputs too."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fastvec.core.arguments import flag, real_number, whole_number
from fastvec.core.arrays import Floats, aligned_zeros, all_finite, grown, readable, uniform_rows
from fastvec.corpus import Corpus
from fastvec.corpus.counts import TrimRule
from fastvec.corpus.documents import Documents, TaggedDocument, TaggedLineDocument
from fastvec.io.paths import FilePath
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.word2vec import Word2Vec
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.predictive.parameters import Embedding
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.vectors import KeyedVectors
from fastvec.vectors.comparisons import cosine

__all__ = ["Doc2Vec", "TaggedDocument", "TaggedLineDocument"]

# Integer tags are their own row numbers, as in gensim, unless that leaves far more rows unused than used.
SPARE_ROWS, ROWS_PER_TAG = 1000, 20


def _in_row_order(tags: list[Any]) -> list[Any]:
    numbers = sorted(tag for tag in tags if isinstance(tag, int) and tag >= 0)
    dense = numbers and numbers[-1] < SPARE_ROWS + ROWS_PER_TAG * len(numbers)
    return [
        *(range(numbers[-1] + 1) if dense else numbers),
        *(tag for tag in tags if not isinstance(tag, int) or tag < 0),
    ]


class Doc2Vec(Word2Vec, kind="Doc2Vec"):
    """A vector for each tag, in `dv`, with the arguments and defaults of gensim's class.

    `documents` are `TaggedDocument`s. The lines of `corpus_file`, and the sentences of a `Corpus`, are
    tagged with their numbers. Further keywords are those of `Word2Vec`.
    """

    _smallest_window = 0
    _deciding = (*Word2Vec._deciding, "dbow_words", "dm_concat", "dm_tag_count")

    def __init__(
        self,
        documents: Any = None,
        corpus_file: Any = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: KeyedVectors | None = None,
        dv_mapfile: None = None,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[CallbackAny2Vec] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        **options: Any,
    ) -> None:
        if options.get("distributed"):
            raise ValueError("Doc2Vec cannot be distributed: train Word2Vec, FastText or GloVe that way")
        self.dbow_words, self.dm_concat, self.dm_tag_count = dbow_words, dm_concat, dm_tag_count
        self.dv = KeyedVectors(whole_number("vector_size", vector_size, 1)) if dv is None else dv
        self._padding = aligned_zeros(1, self.dv.vector_size)
        options |= {
            "sg": 1 - flag("dm", dm),
            "window": window,
            "epochs": epochs,
            "shrink_windows": shrink_windows,
        }
        options |= {} if dm_mean is None else {"cbow_mean": dm_mean}
        super().__init__(
            documents,
            corpus_file,
            vector_size,
            comment=comment,
            trim_rule=trim_rule,
            callbacks=callbacks,
            **options,
        )

    dm = property(lambda self: not self.sg)
    dbow = property(lambda self: bool(self.sg))
    dm_mean = property(lambda self: self.cbow_mean)
    docvecs = property(lambda self: self.dv)

    def __getitem__(self, tag: Any) -> Any:
        """A word's vector, or else a tag's; a matrix for several."""
        if not self.dv._is_one_key(tag):
            return np.vstack([self[one] for one in tag])
        return self.wv[tag] if tag in self.wv.key_to_index else self.dv[tag]

    @property
    def _joined(self) -> bool:
        return bool(self.dm and self.dm_concat)

    @property
    def layer1_size(self) -> int:
        return self.vector_size * (self.dm_tag_count + 2 * self.window if self._joined else 1)

    def _check_settings(self) -> None:
        super()._check_settings()
        self.dm_tag_count = whole_number("dm_tag_count", self.dm_tag_count, 1)
        whole_number(
            "with dm_concat, vector_size * (dm_tag_count + 2 * window)", self.layer1_size, 1, 1 << 24
        )

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"padding": self._padding}

    def _restore(self, fields: dict[str, Any]) -> None:
        padding = fields.pop("padding", None)
        super()._restore(fields)
        self._padding = grown(padding, 1, self.vector_size)
        if not isinstance(self.dv, KeyedVectors) or self.dv.vector_size != self.vector_size:
            raise ValueError(f"the model has no document vectors of size {self.vector_size}")

    def _encode(self, source: Any) -> Documents:
        documents = (
            source
            if isinstance(source, Documents)
            else Documents(source, workers=self.workers, temp_dir=self.temp_dir)
        )
        if (
            self._joined
            and (wrong := np.flatnonzero(np.diff(documents.tags.offsets) != self.dm_tag_count)).size
        ):
            raise ValueError(
                f"dm_concat needs dm_tag_count={self.dm_tag_count} tags on each document, "
                f"but document {wrong[0]} has {documents.tags[int(wrong[0])]}"
            )
        return documents

    def _note_corpus(self, corpus: Corpus, update: bool) -> None:
        super()._note_corpus(corpus, update)
        assert isinstance(corpus, Documents)
        tags, old = corpus.tags.words, list(self.dv.index_to_key) if update else []
        new = [tag for tag in tags if tag not in self.dv.key_to_index] if old else _in_row_order(tags)
        self.dv.set_keys(old + new, keep=len(old))
        self._start_tags(len(old))
        self.dv.vectors[len(old) :][corpus.tags.word_counts.ids_of(new) < 0] = 0

    def _start_tags(self, old_tags: int) -> None:
        uniform_rows(self.dv.vectors[old_tags:], 1 / self.vector_size, [self._seed, old_tags, 2])

    def reset_from(self, other_model: Any) -> None:
        super().reset_from(other_model)
        self.dv.set_keys(list(other_model.dv.index_to_key), keep=0)
        self._start_tags(0)

    def _memory_parts(self, words: int) -> dict[str, int]:
        return super()._memory_parts(words) | {"doctag_syn0": 4 * len(self.dv) * self.vector_size}

    def _input_weights(self, ready: Callable[..., Any]) -> dict[str, Any]:
        dv = self.dv
        dv.vectors = ready("dv.vectors", dv.vectors, (len(dv), self.vector_size))
        dv.vectors_lockf = ready("dv.vectors_lockf", dv.vectors_lockf, (1,), (len(dv),))
        tags = {
            "tags": Embedding(
                keys=dv.index_to_key, key_to_index=dv.key_to_index, vectors=dv.vectors, locks=dv.vectors_lockf
            )
        }
        self._padding = ready("the padding", self._padding, (1, self.vector_size))
        return super()._input_weights(ready) | tags | {"padding": self._padding if self._joined else None}

    def _settings(self, epochs: int, alpha: float, final_alpha: float | None) -> Hyperparameters:
        settings = super()._settings(epochs, alpha, final_alpha)
        if self.dm:
            return settings._replace(
                architectures=(Architecture.DM_CONCAT if self._joined else Architecture.DM,)
            )
        words = (Architecture.SKIP_GRAM,) if self.dbow_words else ()
        return settings._replace(architectures=(Architecture.DBOW, *words))

    def infer_vectors(
        self,
        documents: Any,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """`infer_vector` for each of many token lists, or for a `Corpus`, on all of `workers`."""
        settings = self._settings(
            self.epochs if epochs is None else whole_number("epochs", epochs, 1),
            self.alpha if alpha is None else real_number("alpha", alpha, above=0),
            None if min_alpha is None else real_number("min_alpha", min_alpha, 0),
        )
        tag_count = self.dm_tag_count if self._joined else 1
        vectors = self._inference.infer(
            self._to_infer(documents), self._weights(readable), settings, tag_count, self.workers
        )
        if not all_finite(vectors):
            raise TrainingDivergedError
        return vectors

    def infer_vector(
        self,
        doc_words: Iterable[Any],
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """The vector of a new document: the same on every call, and zeros if no word is known."""
        return np.asarray(self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0])

    def similarity_unseen_docs(
        self,
        doc_words1: Any,
        doc_words2: Any,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> np.float32:
        return cosine(*self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs))

    def score(self, *arguments: Any, **keywords: Any) -> Floats:
        raise NotImplementedError("Doc2Vec cannot score sentences, whose tags it does not know")

    def init_sims(self, replace: bool = False) -> None:
        self.dv.init_sims(replace)

    def save_word2vec_format(
        self,
        fname: FilePath,
        doctag_vec: bool = False,
        word_vec: bool = True,
        prefix: str = "*dt_",
        fvocab: FilePath | None = None,
        binary: bool = False,
    ) -> None:
        """Write the words' vectors, and after them the tags', each with `prefix`."""
        self.words_and_tags(doctag_vec, word_vec, prefix).save_word2vec_format(fname, fvocab, binary)

    def words_and_tags(
        self, doctag_vec: bool = True, word_vec: bool = True, prefix: str = "*dt_"
    ) -> KeyedVectors:
        both = self.wv.vectors_for_all(self.wv.index_to_key if word_vec else (), copy_vecattrs=True)
        if doctag_vec:
            expected = len(both) + len(self.dv)
            both.add_vectors([f"{prefix}{tag}" for tag in self.dv.index_to_key], self.dv.vectors)
            if len(both) < expected:
                raise ValueError(
                    f"with prefix={prefix!r}, some tags have the same name as a word or another tag"
                )
        return both
