"""Bags of words and of their n-grams."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from fastvec.core.arguments import real_number, whole_number
from fastvec.core.arrays import Longs
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.table import WordTable
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.corpus.tokens import TokenCodec
from fastvec.features.base import Transformer
from fastvec.features.ngrams import count_ngrams

LONGEST_NGRAM = 32


def _document_count(name: str, value: float, documents: int) -> float:
    """Read the argument `name`, which is a number of documents or a share of them."""
    if isinstance(value, Integral):
        return whole_number(name, value, 1)
    if real_number(name, value, 0) > 1:
        raise ValueError(f"{name} must be a whole number of documents or a share up to 1.0, not {value}")
    return float(value * documents)


@dataclass(eq=False, repr=False)
class BagOfWords(Transformer[csr_matrix]):
    """Counts the words and n-grams of each document, into a sparse row.

    For the same tokens, the matrix equals that of scikit-learn's `CountVectorizer`.

    Parameters
    ----------
    ngram_range : tuple of two ints
        The fewest and the most words in an n-gram, up to 32.
    binary : bool
        Write 1 in place of any count.
    min_df, max_df : int or float
        Keep only n-grams that occur in at least, and at most, this many documents. A float is a share.
    max_features : int, optional
        Keep only this many of the commonest n-grams.
    preprocessing : Preprocessing, optional
        The steps for texts and token lists. By default, texts are split into words in lower case, and
        tokens stay as they are. A `Prose` brings its own steps.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each n-gram.
    preprocessing_ : Preprocessing or None
        The steps that were taken in fitting, and that later documents take.

    Examples
    --------
    >>> bag = BagOfWords().fit(["The red fox.", "The hen!"])
    >>> bag.get_feature_names_out().tolist()
    ['fox', 'hen', 'red', 'the']
    >>> bag.transform(["Red, red hen"]).toarray().tolist()
    [[0, 1, 2, 0]]
    """

    ngram_range: tuple[int, int] = (1, 1)
    binary: bool = False
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    preprocessing: Preprocessing | None = None
    _dtype: ClassVar[type[np.number]] = np.int64

    @cached_property
    def vocabulary_(self) -> dict[str, int]:
        """The column of each n-gram."""
        return {str(name): column for column, name in enumerate(self.names_)}

    @cached_property
    def _words_of_ngrams(self) -> frozenset[str]:
        return frozenset(self.vocabulary_).union(*(name.split(" ") for name in self.vocabulary_))

    def _known_words(self) -> Container[object]:
        return self._words_of_ngrams

    def _lengths(self) -> range:
        shortest, longest = (whole_number("ngram_range", n, 1, LONGEST_NGRAM) for n in self.ngram_range)
        whole_number("the end of ngram_range", longest, shortest)
        return range(shortest, longest + 1)

    def _count(self, corpus: Corpus, table: WordTable, learn: bool) -> csr_matrix:
        matrix = count_ngrams(corpus, self._lengths(), table, learn)
        matrix.data = np.ones(matrix.nnz, self._dtype) if self.binary else matrix.data.astype(self._dtype)
        return matrix

    def _choose_columns(self, matrix: csr_matrix, columns: Longs) -> Longs:
        """Apply `min_df`, `max_df` and `max_features` to the columns, and keep their order."""
        documents = matrix.shape[0]
        fewest = _document_count("min_df", self.min_df, documents)
        most = _document_count("max_df", self.max_df, documents)
        if fewest > 1 or most < documents:
            frequencies = np.bincount(matrix.indices, minlength=len(columns))[columns]
            columns = columns[(fewest <= frequencies) & (frequencies <= most)]
        if self.max_features is not None:
            max_features = whole_number("max_features", self.max_features, 1)
            if max_features < len(columns):
                totals = np.asarray(matrix.sum(axis=0)).ravel()[columns]
                # NumPy's default sort, since scikit-learn leaves ties to that.
                columns = columns[np.sort(np.argsort(-totals)[:max_features])]
        if not len(columns):
            why = "min_df and max_df leave none" if matrix.nnz else "the documents have none"
            raise ValueError(f"there is no word to count: {why}")
        return columns

    def _fit(self, corpus: Corpus) -> csr_matrix:
        table = WordTable()
        matrix = self._count(corpus, table, learn=True)
        kept = self._choose_columns(matrix, table.sorted_ids())
        names = table.spellings(kept)
        self._table = WordTable(names)
        self.names_ = TokenCodec().read(names)
        for cached in "vocabulary_", "_words_of_ngrams":
            self.__dict__.pop(cached, None)

        if len(kept) < len(table):
            return matrix[:, kept]
        # Only the order of the columns changes, which needs no copy of the matrix.
        new_columns = np.empty(len(kept), matrix.indices.dtype)
        new_columns[kept] = np.arange(len(kept))
        matrix.indices = new_columns[matrix.indices]
        return matrix

    def _transform(self, corpus: Corpus) -> csr_matrix:
        return self._count(corpus, self._table, learn=False)


@dataclass(eq=False, repr=False)
class Tfidf(BagOfWords):
    """Weighs the counts of `BagOfWords`, so that n-grams which few documents have count for more.

    For the same tokens, the matrix equals that of scikit-learn's `TfidfVectorizer`.

    Parameters
    ----------
    ngram_range, binary, min_df, max_df, max_features, preprocessing
        As for `BagOfWords`.
    norm : {"l2", "l1", None}
        How each row is scaled.
    use_idf : bool
        Multiply by the inverse document frequency.
    smooth_idf : bool
        Count one more document, which has every n-gram.
    sublinear_tf : bool
        Use 1 + log(count) in place of a count.

    Attributes
    ----------
    vocabulary_ : dict
        The column of each n-gram.
    transformer_ : sklearn.feature_extraction.text.TfidfTransformer
        Holds the weights, as its `idf_`.

    Examples
    --------
    >>> Tfidf().fit_transform(["the fox", "the hen"]).toarray().round(2).tolist()
    [[0.81, 0.0, 0.58], [0.0, 0.81, 0.58]]
    """

    norm: str | None = "l2"
    use_idf: bool = True
    smooth_idf: bool = True
    sublinear_tf: bool = False
    _dtype = np.float64

    def _weighted(self, counts: csr_matrix) -> csr_matrix:
        matrix: csr_matrix = self.transformer_.transform(counts, copy=False)
        return matrix

    def _fit(self, corpus: Corpus) -> csr_matrix:
        counts = super()._fit(corpus)
        self.transformer_ = TfidfTransformer(
            norm=self.norm, use_idf=self.use_idf, smooth_idf=self.smooth_idf, sublinear_tf=self.sublinear_tf
        ).fit(counts)
        return self._weighted(counts)

    def _transform(self, corpus: Corpus) -> csr_matrix:
        return self._weighted(super()._transform(corpus))
