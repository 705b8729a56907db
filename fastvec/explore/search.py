"""Finding the sentences of a text by their meaning."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arguments import whole_number
from fastvec.core.arrays import Floats, checksum
from fastvec.core.transactions import Transaction, Turns
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.text import Prose
from fastvec.corpus.text.prose import texts_of
from fastvec.corpus.text.texts import TextSource, as_files_or_texts
from fastvec.formats.saveable import Fields, Saveable
from fastvec.models import Word2Vec
from fastvec.models.base import Model
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of
from fastvec.vectors.means import WEIGHTINGS, as_corpus, keys_of, mean_vectors, reader_for, weights_for
from fastvec.vectors.nearest import best_rows, cosines

#: A short text gets more epochs, up to about this many tokens in all.
TOKENS_TO_TRAIN = 5_000_000
MIN_EPOCHS = 5
MAX_EPOCHS = 50
#: How many of the commonest words, and how many others, are looked at to notice further training.
SAMPLED_ROWS = 16


class Hit(NamedTuple):
    """A sentence that a search found.

    Attributes
    ----------
    sentence : str
        The sentence in its original wording.
    score : float
        Its cosine with the query.
    number : int
        Its place in the text, from 0.
    """

    sentence: str
    score: float
    number: int


def _train_on(corpus: Corpus) -> KeyedVectors:
    epochs = TOKENS_TO_TRAIN // max(corpus.token_count, 1)
    epochs = min(max(epochs, MIN_EPOCHS), MAX_EPOCHS)
    # In a short text, a word that occurs once may be the very one that is searched for.
    min_count = 1 if epochs > MIN_EPOCHS else 2
    return Word2Vec(corpus, sg=1, alpha=0.05, epochs=epochs, min_count=min_count).wv


def _sample_checksum(vectors: KeyedVectors) -> int:
    """Sum up a few rows, which is quick enough to do before each search."""
    matrix = vectors.vectors
    step = max(len(matrix) // SAMPLED_ROWS, 1)
    return checksum(np.concatenate([matrix[:SAMPLED_ROWS], matrix[::step]]))


class SentenceIndex(Saveable, kind="SentenceIndex"):
    """The sentences of a text, ready to be searched by meaning.

    Each sentence is represented by the mean of its words' vectors. The index refers to the vectors and
    does not copy them. If their model is trained further, the next search computes the means again.

    Parameters
    ----------
    source : path, TextFiles or iterable of str
        The text, as `Prose` takes it. Text that is in memory goes in a list.
    vectors : model or KeyedVectors, optional
        The word vectors. Without any, skip-gram is trained on the text itself.
    weighting : {"rarity", "mean"}
        With "rarity", words that are common in the text count for less. With "mean", all count alike.
    column : str, optional
        The column that holds the text, in CSV, TSV or JSON Lines.
    sentences : bool
        Whether to split the text into sentences. If not, each line, row or text is one entry.
    language : str, optional
        A code such as "de". By default, the language that the vectors record, or else English.
    encoding, errors : str
        How the bytes of a file become text, as in `open`.

    Attributes
    ----------
    sentences : list of str
        The sentences in their original wording.
    wv : KeyedVectors
        The word vectors.
    weights : dict
        The weight of each word of the text. A word that is not in it weighs 1.
    matrix : ndarray of shape (len(sentences), vector_size)
        The sentences' vectors.
    unknown : ndarray of int
        The numbers of the sentences that have no known word, and so are never found.

    Raises
    ------
    ValueError
        If the vectors are untrained, or no word of the text has a vector.
    TypeError
        If `source` is a string that holds the text itself.

    Examples
    --------
    >>> from fastvec import KeyedVectors, SentenceIndex
    >>> vectors = KeyedVectors(2)
    >>> vectors.add_vectors(["dog", "puppy", "rain"], [[1, 0], [1, 0.1], [0, 1]])
    >>> index = SentenceIndex(["The rain fell. A dog barked."], vectors)
    >>> index.search("puppy", topn=1)[0].sentence
    'A dog barked.'
    """

    weights: dict[Hashable, float]
    matrix: Floats
    unknown: NDArray[np.intp]
    #: `_sample_checksum` of the word vectors that `matrix` was computed from.
    _computed_from: int
    _turns: Turns

    def __init__(
        self,
        source: TextSource,
        vectors: Model | KeyedVectors | None = None,
        *,
        weighting: str = "rarity",
        column: str | None = None,
        sentences: bool = True,
        language: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        if weighting not in WEIGHTINGS:
            raise ValueError(f'weighting must be "mean" or "rarity", not {weighting!r}')
        given = None if vectors is None else vectors_of(vectors, "vectors")
        if given is not None:
            given.check_trained()
        if language is None:
            language = "en" if given is None else reader_for(given).language
        source = as_files_or_texts(source, encoding, errors)
        self.sentences = list(texts_of(source, column, sentences, language, encoding, errors))
        if isinstance(source, TextFiles):
            self._source_files = source.local_files()

        corpus: Corpus
        if given is None:
            corpus = Prose(self.sentences, sentences=False, language=language)
            self.wv = _train_on(corpus)
        else:
            self.wv = given
            corpus = self._tokenized(self.sentences)
        self._turns = Turns()
        self._compute_means(corpus, weighting)
        if len(self.unknown) == len(self.sentences):
            raise ValueError(f"none of the text's {len(self.sentences):,} sentences has a word with a vector")

    def _tokenized(self, texts: list[str]) -> Corpus:
        return as_corpus(texts, reader_for(self.wv))

    def _compute_means(self, corpus: Corpus, weighting: str) -> None:
        computed_from = _sample_checksum(self.wv)
        weights = weights_for(weighting, corpus, self.wv)
        matrix = mean_vectors(corpus, self.wv, weights)
        unknown = np.flatnonzero(~matrix.any(axis=1))
        change = Transaction()
        change.set(self, weights=weights, matrix=matrix, unknown=unknown, _computed_from=computed_from)
        change.commit()

    def _catch_up(self) -> None:
        """Compute the means again if the word vectors have moved, since a query would not match them."""
        if _sample_checksum(self.wv) != self._computed_from:
            self._compute_means(self._tokenized(self.sentences), "rarity" if self.weights else "mean")

    def search(self, query: str, topn: int = 10) -> list[Hit]:
        """Find the sentences that are nearest in meaning to a query.

        Parameters
        ----------
        query : str
            Some words or a sentence.
        topn : int
            The most sentences to return.

        Returns
        -------
        list of Hit
            The sentences, the nearest first.

        Raises
        ------
        ValueError
            If no word of the query has a vector.
        TypeError
            If `query` is not a string.
        """
        if not isinstance(query, str):
            raise TypeError(f"the query must be one str, not {type(query).__name__}")
        topn = whole_number("topn", topn, 0)
        with self._turns.lock:
            self._catch_up()
            weights = self.weights
            matrix = self.matrix
            unknown = self.unknown

        scores = cosines(matrix, self._query_vector(query, weights))
        scores[unknown] = -np.inf
        ranking = best_rows(scores, min(topn, len(matrix) - len(unknown)), leaving_out=())
        return [Hit(self.sentences[number], score, number) for number, score in ranking]

    def _query_vector(self, query: str, weights: dict[Hashable, float]) -> Floats:
        corpus = self._tokenized([query])
        vector: Floats = mean_vectors(corpus, self.wv, weights)[0]
        if not vector.any():
            has_unknown_words = None in keys_of(corpus, self.wv)
            reason = "are all unknown" if has_unknown_words else "were all dropped"
            raise ValueError(f"no word of the query {query!r} has a vector: its words {reason}")
        return vector

    def __len__(self) -> int:
        return len(self.sentences)

    def _fields(self) -> Fields:
        with self._turns.lock:
            self._catch_up()
            return super()._fields()

    def _restore(self, fields: Fields) -> None:
        super()._restore(fields)
        if not isinstance(self.wv, KeyedVectors) or self.matrix.shape != (len(self), self.wv.vector_size):
            raise ValueError("its sentences do not match their vectors")
        self.weights = dict(self.weights)
        self.unknown = np.arange(len(self))[self.unknown]  # Fails on a number that is out of range.
        self._computed_from = _sample_checksum(self.wv)
        self._turns = Turns()
