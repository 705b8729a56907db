"""Bags of words and of their n-grams, counted on ids."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from fastvec.core.arguments import real_number, whole_number
from fastvec.core.arrays import Ids, Longs
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.corpus import Corpus
from fastvec.corpus.phrases.joining import spell_distinct
from fastvec.corpus.table import WordTable
from fastvec.corpus.text import Preprocessing
from fastvec.corpus.tokens import TokenCodec
from fastvec.features.base import Transformer
from fastvec.features.counting import count_columns

TASK_TOKENS = 1 << 19
LONGEST_NGRAM = 32


def _ngrams(ids: Ids, ends: Longs, length: int, words: tuple[bytes, Longs]) -> tuple[Longs, Ids, Any]:
    """Where each n-gram starts, which of the distinct ones it is, and those spelled out."""
    room = np.repeat(ends, np.diff(ends, prepend=0)) - np.arange(len(ids))
    starts = np.flatnonzero(room >= length)
    runs = np.stack([starts, starts + length], axis=1) * ids.itemsize
    which, text, bounds, _ = spell_distinct(ids, runs, words, b" ")
    return starts, which, (text, bounds)


def _counts(corpus: Corpus, lengths: range, table: WordTable, learn: bool) -> Any:
    """A row for each sentence, and a column for each n-gram of `table`, which may `learn` new ones."""
    words, number = corpus.spellings("a bag of words is made of"), table.add if learn else table.find
    of_words = number(*words) if 1 in lengths else None

    def spell(stretch: tuple[Ids, Longs]) -> Any:
        return *stretch, [_ngrams(*stretch, length, words) for length in lengths if length > 1]

    def numbered(spelled: Iterator[Any]) -> Iterator[Any]:
        for ids, ends, ngrams in spelled:
            yield ids, ends, [(starts, which, number(*text)) for starts, which, text in ngrams], len(table)

    def count(work: Any) -> tuple[Ids, Ids, Longs]:
        ids, ends, ngrams, width = work
        columns = np.full((len(ids), len(lengths)), -1, np.int32)
        for place, (starts, which, of_ngrams) in enumerate(ngrams):
            columns[starts, place] = of_ngrams[which]
        if of_words is not None:
            columns[:, -1] = of_words[ids]
        return count_columns(columns, ends, width)

    with closing(ordered_map(spell, corpus.stretches(TASK_TOKENS), usable_cores())) as spelled:
        parts = list(ordered_map(count, numbered(spelled), usable_cores()))
    nothing = np.zeros(0, np.int32)
    counts, columns = (
        np.concatenate([nothing, *(part[n] for part in parts)], dtype=np.int32) for n in (0, 1)
    )
    starts = np.cumsum(np.concatenate([[0], *(np.diff(part[2], prepend=0) for part in parts)]))
    return csr_matrix((counts, columns, starts), shape=(len(corpus), len(table)))


@dataclass(eq=False, repr=False)
class BagOfWords(Transformer):
    """The matrix that scikit-learn's `CountVectorizer` makes of the same tokens, with its arguments."""

    ngram_range: tuple[int, int] = (1, 1)
    binary: bool = False
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    preprocessing: Preprocessing | None = None
    _dtype: ClassVar[Any] = np.int64

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """Each feature's column."""
        return {name: column for column, name in enumerate(self.names_)}

    def _lengths(self) -> range:
        shortest, longest = (whole_number("ngram_range", n, 1, LONGEST_NGRAM) for n in self.ngram_range)
        return range(shortest, whole_number("the end of ngram_range", longest, shortest) + 1)

    def _finished(self, matrix: Any) -> Any:
        matrix.data = np.ones(matrix.nnz, self._dtype) if self.binary else matrix.data.astype(self._dtype)
        return matrix

    def _documents(self, name: str, total: int) -> float:
        value = getattr(self, name)
        if isinstance(value, Integral):
            return whole_number(name, value, 1)
        if real_number(name, value, 0) > 1:
            raise ValueError(f"{name} must be a whole number of documents or a share up to 1.0, not {value}")
        return float(value * total)

    def _chosen(self, matrix: Any, order: Longs) -> Longs:
        least, most = (self._documents(name, matrix.shape[0]) for name in ("min_df", "max_df"))
        if least > 1 or most < matrix.shape[0]:
            documents = np.bincount(matrix.indices, minlength=len(order))[order]
            order = order[(least <= documents) & (documents <= most)]
        if self.max_features is not None and whole_number("max_features", self.max_features, 1) < len(order):
            totals = np.asarray(matrix.sum(axis=0)).ravel()[order]
            # NumPy's default sort, since scikit-learn leaves ties to that.
            order = order[np.sort(np.argsort(-totals)[: self.max_features])]
        if not len(order):
            why = "min_df and max_df leave none" if matrix.nnz else "the documents have none"
            raise ValueError(f"there is no word to count: {why}")
        return order

    def _fit(self, corpus: Corpus) -> Any:
        table = WordTable()
        matrix = self._finished(_counts(corpus, self._lengths(), table, learn=True))
        kept = self._chosen(matrix, table.sorted_ids())
        names, self._table = table.packed(kept), WordTable()
        self._table.add(*names)
        self.names_ = TokenCodec().read(*names)
        self.__dict__.pop("vocabulary_", None)
        if len(kept) < len(table):
            return matrix[:, kept]
        columns = np.empty(len(kept), matrix.indices.dtype)
        columns[kept] = np.arange(len(kept))
        matrix.indices = columns[matrix.indices]
        return matrix

    def _transform(self, corpus: Corpus) -> Any:
        return self._finished(_counts(corpus, self._lengths(), self._table, learn=False))


@dataclass(eq=False, repr=False)
class Tfidf(BagOfWords):
    """The matrix that scikit-learn's `TfidfVectorizer` makes of the same tokens, with its arguments."""

    norm: str | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False
    _dtype = np.float64

    def _fit(self, corpus: Corpus) -> Any:
        counts, names = super()._fit(corpus), ("norm", "use_idf", "smooth_idf", "sublinear_tf")
        self.transformer_ = TfidfTransformer(**{name: getattr(self, name) for name in names}).fit(counts)
        return self.transformer_.transform(counts, copy=False)

    def _transform(self, corpus: Corpus) -> Any:
        return self.transformer_.transform(super()._transform(corpus), copy=False)
