"""What the transformers share."""

from abc import abstractmethod
from collections.abc import Container, Hashable, Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text.documents import DocumentSource, read_documents
from fastvec.corpus.text.preprocessing import Preprocessing


class Transformer[Matrix](TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Reads each input once. Later documents take the steps that made the tokens it was fitted on."""

    preprocessing: Preprocessing | None
    #: The steps that the documents took in fitting, or None if they were tokens and took none.
    preprocessing_: Preprocessing | None
    names_: Sequence[Hashable]

    @abstractmethod
    def _fit(self, corpus: Corpus) -> Matrix | None:
        """Learn from a corpus. Returns its matrix, if fitting has made that anyway."""

    @abstractmethod
    def _transform(self, corpus: Corpus) -> Matrix:
        """Make a corpus's matrix."""

    @abstractmethod
    def _known_words(self) -> Container[object]:
        """Return the tokens that the fitted transformer has a use for."""

    def _read_for_fitting(self, documents: DocumentSource) -> Corpus:
        steps = self.preprocessing
        if isinstance(documents, Corpus) and documents.preprocessing is not None:
            self.preprocessing_ = documents.preprocessing
            self._fitted_on_tokens = False
            return documents
        corpus = read_documents(documents, steps, steps, known=())
        self.preprocessing_ = corpus.preprocessing or steps
        self._fitted_on_tokens = corpus.preprocessing is None
        return corpus

    def _read(self, documents: DocumentSource) -> Corpus:
        steps = self.preprocessing_
        if steps is None:
            known = self._known_words()
            return read_documents(documents, Preprocessing()._knowing(known), None, known)
        # If every token took the steps in fitting, later ones must too, or the same document would differ.
        return read_documents(documents, steps, steps, () if self._fitted_on_tokens else self._known_words())

    def fit(self, X: DocumentSource, y: object = None) -> Self:
        """Learn from documents.

        Parameters
        ----------
        X : iterable of str, iterable of token lists, or Corpus
            The documents. A table or an array with one column stands for that column.
        y : None
            Ignored.

        Returns
        -------
        self

        Raises
        ------
        TypeError
            If `X` is one str, or a table with several columns.
        ValueError
            If the documents have no word to learn from.
        """
        self._fit(self._read_for_fitting(X))
        return self

    def fit_transform(self, X: DocumentSource, y: object = None) -> Matrix:
        """Learn from documents and transform them, reading them only once.

        Parameters
        ----------
        X : iterable of str, iterable of token lists, or Corpus
            The documents.
        y : None
            Ignored.

        Returns
        -------
        array or sparse matrix
            As from `transform`.

        Raises
        ------
        TypeError, ValueError
            As `fit` does.
        """
        corpus = self._read_for_fitting(X)
        matrix = self._fit(corpus)
        return self._transform(corpus) if matrix is None else matrix

    def transform(self, X: DocumentSource) -> Matrix:
        """Turn documents into a matrix. Their words take the same steps as in fitting.

        Parameters
        ----------
        X : iterable of str, iterable of token lists, or Corpus
            The documents.

        Returns
        -------
        array or sparse matrix
            The class says what its rows and columns are.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        TypeError
            If `X` is one str, or a table with several columns.
        """
        check_is_fitted(self, "names_")
        return self._transform(self._read(X))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the features.

        Parameters
        ----------
        input_features : None
            Ignored.

        Returns
        -------
        ndarray of objects
            The name of each column, or of each label.

        Raises
        ------
        NotFittedError
            If `fit` has not been called.
        """
        check_is_fitted(self, "names_")
        return np.fromiter(self.names_, object, len(self.names_))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags
