"""Vectors by key, with their files and their ways out to other libraries."""

import logging
import os
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec.core.arguments import whole_number
from fastvec.core.arrays import Floats, keep_rows
from fastvec.core.optional import optional_module
from fastvec.formats import stanford
from fastvec.formats.saveable import Saveable
from fastvec.formats.word2vec import key_names, write_vectors
from fastvec.formats.word2vec_reading import Word2VecReader
from fastvec.io.paths import FilePath
from fastvec.io.reading import open_bytes, reading
from fastvec.io.writing import replacing
from fastvec.vectors.evaluation import Evaluation
from fastvec.vectors.store import VectorStore

logger = logging.getLogger(__name__)


class KeyedVectors(Evaluation, Saveable, kind="KeyedVectors"):
    """A vector for each key, with the interface of gensim's class."""

    def _fields(self) -> dict[str, Any]:
        self._check_shapes()
        return {name: value for name, value in super()._fields().items() if name != "key_to_index"}

    def _restore(self, fields: dict[str, Any]) -> None:
        vectors = fields["vectors"]
        VectorStore.__init__(self, vectors.shape[1])
        super()._restore(fields | {"vector_size": self.vector_size})
        self._index(list(fields["index_to_key"]))
        self.key_to_index.pop(None, None)  # Rows that gensim set aside and never filled.
        self.allocate_vecattrs()
        self._check_shapes()

    @classmethod
    def _accept(cls, found: Saveable, name: str) -> Self:
        """As in gensim, a model's file gives the model."""
        return found if hasattr(found, "wv") else super()._accept(found, name)  # type: ignore[return-value]

    @classmethod
    def _from_rows(cls, keys: list[Any], vectors: NDArray[Any], name: str) -> Self:
        self = cls(vectors.shape[1])
        self._index(keys)
        if len(self.key_to_index) < len(keys):
            firsts = dict(zip(keys[::-1], range(len(keys) - 1, -1, -1), strict=True))
            repeated = next(key for row, key in enumerate(keys) if firsts[key] != row)
            logger.warning(
                "%s repeats %d keys, such as %r; the first of each is kept",
                name,
                len(keys) - len(firsts),
                repeated,
            )
            rows = sorted(firsts.values())
            self._index([keys[row] for row in rows])
            keep_rows(vectors, rows)
        # These formats have no counts, but list the commonest words first.
        self.vectors, self.expandos["count"] = vectors, np.arange(len(self), 0, -1)
        return self

    @classmethod
    def load_word2vec_format(
        cls,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: DTypeLike = np.float32,
        no_header: bool = False,
    ) -> Self:
        """Read word2vec's text or binary format, and counts from `fvocab`. `fastvec.load` needs no flags."""
        limit = whole_number("limit", limit, 1, 2**63 - 1) if limit else None
        reader = Word2VecReader(
            fname, encoding, unicode_errors, bool(binary), no_header, limit, dtype=datatype
        )
        with reading(fname) as file:
            self = cls._from_rows(*reader.read(file), os.fspath(fname))
        if fvocab is not None:
            counts = stanford.read_counts(fvocab, encoding, unicode_errors)
            self.expandos["count"] = np.array([counts.get(key, 0) for key in self.index_to_key], np.int64)
        return self

    def save_word2vec_format(
        self,
        fname: FilePath,
        fvocab: FilePath | None = None,
        binary: bool = False,
        total_vec: int | None = None,
        write_header: bool = True,
        prefix: str = "",
        append: bool = False,
        sort_attr: str = "count",
    ) -> None:
        """Write word2vec's text or binary format, by falling `sort_attr`, whose values go to `fvocab`.

        Unless it is to `append`, an old file is replaced only once all is written.
        """
        self._check_shapes()
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"cannot write fvocab: these vectors have no attribute {sort_attr!r}")
        values = self.expandos.get(sort_attr, np.zeros(len(self)))
        order = np.argsort(-values.astype(np.float64), kind="stable")
        in_order = bool((np.diff(order) == 1).all())
        keys = self.index_to_key if in_order else [self.index_to_key[row] for row in order.tolist()]
        names = key_names(keys, prefix, spaces=not binary and fvocab is None)
        with ExitStack() as files:

            def opened(path: FilePath) -> Any:
                return files.enter_context(open_bytes(path, "ab") if append else replacing(path))

            if fvocab is not None:
                opened(fvocab).write(stanford.counts_text(names, values[order].tolist()))
            header_rows = (len(self) if total_vec is None else total_vec) if write_header else None
            write_vectors(opened(fname), names, self.vectors, order, binary, header_rows)

    def intersect_word2vec_format(
        self,
        fname: FilePath,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here, and give those the lock factor `lockf`."""
        reader = Word2VecReader(fname, encoding, unicode_errors, bool(binary), wanted=self.key_to_index)
        with reading(fname) as file:
            other = KeyedVectors._from_rows(*reader.read(file), os.fspath(fname))
        if other.vector_size != self.vector_size:
            raise ValueError(
                f"{os.fspath(fname)} has vectors of size {other.vector_size}, not {self.vector_size}"
            )
        self._set_trained(rows := self._known_rows(other.index_to_key), other.vectors)
        self._lock(rows, lockf)
        logger.info("took %d of %d vectors from %s", len(other), len(self), fname)

    def _set_trained(self, rows: NDArray[Any], vectors: NDArray[Any]) -> None:
        self._writable_vectors()[rows] = vectors

    def _lock(self, rows: NDArray[Any], lockf: float) -> None:
        self.vectors_lockf = np.array(np.broadcast_to(self.vectors_lockf, len(self)), np.float32)
        self.vectors_lockf[rows] = lockf

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New vectors of just these keys, in their order. Those without a vector are left out."""
        known = self if allow_inference else self.key_to_index
        kept = [key for key in dict.fromkeys(keys) if key in known]
        result = KeyedVectors._from_rows(kept, self[kept], "")
        result.preprocessing = self.preprocessing
        if copy_vecattrs and len(self):
            rows = self._known_rows(kept)
            for name, values in self.expandos.items():
                result.expandos[name] = values[rows]
                result.expandos[name][rows < 0] = 0
        return result

    def embedding_matrix(
        self, vocabulary: Mapping[Any, int] | Iterable[Any], missing: str = "zeros"
    ) -> Floats:
        """A row for each of a list of words, or at each index of a {word: index} mapping.

        Words without a vector get "zeros", "random" values like the others', or an "error".
        """
        if missing not in ("zeros", "random", "error"):
            raise ValueError(f'missing must be "zeros", "random" or "error", not {missing!r}')
        words = list(vocabulary)
        places = np.array(
            list(vocabulary.values()) if isinstance(vocabulary, Mapping) else range(len(words)), np.int64
        )
        if places.min(initial=0) < 0:
            raise ValueError(f"the vocabulary has the negative index {places.min()}")
        known = np.array([missing == "error" or word in self for word in words], bool)
        matrix = np.zeros((places.max(initial=-1) + 1, self.vector_size), np.float32)
        matrix[places[known]] = found = self[[word for word, has in zip(words, known, strict=True) if has]]
        if missing == "random" and len(found):
            shape = len(words) - len(found), self.vector_size
            matrix[places[~known]] = np.random.default_rng(0).normal(
                found.mean(axis=0), found.std(axis=0), shape
            )
        logger.info("%d of %d words have a vector", len(found), len(words))
        return matrix

    def to_pandas(self) -> Any:
        """A copy as a DataFrame, indexed by key."""
        return optional_module("pandas", "pandas").DataFrame(self.vectors, self.index_to_key, copy=True)
