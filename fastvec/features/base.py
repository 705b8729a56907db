"""What the transformers share."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fastvec.corpus import Corpus
from fastvec.corpus.text import Preprocessing
from fastvec.vectors.means import as_corpus


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Reads each input once. Later texts take the steps that made the tokens it was fitted on."""

    preprocessing: Preprocessing | None
    names_: list[Any]

    def _reader(self) -> Preprocessing | None:
        return self.preprocessing

    @abstractmethod
    def _fit(self, corpus: Corpus) -> Any:
        """Returns the corpus's matrix, if fitting has made that anyway."""

    @abstractmethod
    def _transform(self, corpus: Corpus) -> Any: ...

    def _read_first(self, documents: Any) -> Corpus:
        corpus = as_corpus(documents, reader := self._reader())
        self.preprocessing_ = corpus.preprocessing or reader
        return corpus

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit(self._read_first(X))
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        matrix = self._fit(corpus := self._read_first(X))
        return self._transform(corpus) if matrix is None else matrix

    def transform(self, X: Any) -> Any:
        check_is_fitted(self, "names_")
        return self._transform(as_corpus(X, self.preprocessing_))

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self, "names_")
        return np.fromiter(self.names_, object, len(self.names_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
