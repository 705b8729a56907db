"""Each token as a number, or as a row with a single 1."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_matrix

from fastvec.core.arrays import Longs
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.features.base import Transformer


class _Labelling[Matrix](Transformer[Matrix]):
    """Numbers the words in sorted order."""

    def _fit(self, corpus: Corpus) -> None:
        self.names_ = sorted(corpus.words)
        self._labels = {word: label for label, word in enumerate(self.names_)}

    def _known_words(self) -> Container[object]:
        return self._labels

    def _labels_of(self, corpus: Corpus) -> Longs:
        word_labels = np.array([self._labels.get(word, -1) for word in corpus.words], np.int64)
        return word_labels[corpus.ids]


@dataclass(eq=False, repr=False)
class LabelEncoding(_Labelling[Longs]):
    """Gives every token, one document after another, the place of its word in sorted order.

    A word that fitting did not see gets -1.

    Parameters
    ----------
    preprocessing : Preprocessing, optional
        As for `BagOfWords`.

    Attributes
    ----------
    names_ : list
        The words, in sorted order.

    Examples
    --------
    >>> LabelEncoding().fit(["red fox"]).transform(["Red hen", "fox"]).tolist()
    [1, -1, 0]
    """

    preprocessing: Preprocessing | None = None

    def _transform(self, corpus: Corpus) -> Longs:
        return self._labels_of(corpus)


@dataclass(eq=False, repr=False)
class OneHotEncoding(_Labelling[csr_matrix]):
    """Gives every token, one document after another, a sparse row with a 1 in the column of its word.

    A word that fitting did not see gets an empty row.

    Parameters
    ----------
    preprocessing : Preprocessing, optional
        As for `BagOfWords`.

    Attributes
    ----------
    names_ : list
        The word of each column, in sorted order.

    Examples
    --------
    >>> OneHotEncoding().fit(["red fox"]).transform(["Red hen"]).toarray().tolist()
    [[0.0, 1.0], [0.0, 0.0]]
    """

    preprocessing: Preprocessing | None = None

    def _transform(self, corpus: Corpus) -> csr_matrix:
        labels = self._labels_of(corpus)
        is_known = labels >= 0
        columns = labels[is_known]
        row_starts = np.append(0, np.cumsum(is_known))
        return csr_matrix((np.ones(len(columns)), columns, row_starts), shape=(len(labels), len(self.names_)))
