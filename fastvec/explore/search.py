"""Finding the sentences of a text by their meaning."""

from typing import Any, NamedTuple

import numpy as np

from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus
from fastvec.corpus.text import Prose
from fastvec.corpus.text.prose import texts_of
from fastvec.formats.saveable import Saveable
from fastvec.models import Word2Vec
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of
from fastvec.vectors.means import keys_of, mean_vectors, reader_for, weights_for
from fastvec.vectors.nearest import best_rows, cosines

# A short text gets more epochs, up to about this many tokens in all.
TOKENS_TO_TRAIN = 5_000_000


class Hit(NamedTuple):
    sentence: str
    score: float
    #: The sentence's place in the text, from 0.
    number: int


def _train_on(corpus: Corpus) -> KeyedVectors:
    epochs = min(max(TOKENS_TO_TRAIN // max(corpus.token_count, 1), 5), 50)
    return Word2Vec(corpus, sg=1, alpha=0.05, epochs=epochs, min_count=1 + (epochs == 5)).wv


class SentenceIndex(Saveable, kind="SentenceIndex"):
    """The sentences of `source`, which is what `Prose` takes, each with the mean of its words' vectors.

    `vectors` is a model or `KeyedVectors`; without any, skip-gram is trained on the text itself.
    With `weighting` "rarity", words that are common in the text count for less than with "mean".
    """

    def __init__(
        self,
        source: Any,
        vectors: Any = None,
        *,
        weighting: str = "rarity",
        column: str | None = None,
        sentences: bool = True,
        language: str | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        given = None if vectors is None else vectors_of(vectors, "vectors")
        reader = None if given is None else reader_for(given)
        language = language or (reader.language if reader else "en")
        self.sentences = list(texts_of(source, column, sentences, language, encoding, errors))
        steps: dict[str, Any] = {"preprocessing": reader} if reader else {"language": language}
        corpus = Prose(self.sentences, sentences=False, **steps)
        self.wv = _train_on(corpus) if given is None else given
        self.weights = weights_for(weighting, corpus, self.wv)
        self.matrix = mean_vectors(corpus, self.wv, self.weights)
        #: The sentences that have no known word.
        self.unknown = np.flatnonzero(~self.matrix.any(axis=1))
        if len(self.unknown) == len(self.sentences):
            raise ValueError(f"none of the text's {len(self.sentences):,} sentences has a word with a vector")

    def search(self, query: str, topn: int = 10) -> list[Hit]:
        """The nearest sentences in their original wording, best first, with their cosines."""
        corpus = Prose([query], sentences=False, preprocessing=reader_for(self.wv))
        vector = mean_vectors(corpus, self.wv, self.weights)[0]
        if not vector.any():
            why = (
                "are all unknown"
                if any(key is None for key in keys_of(corpus, self.wv))
                else "were all dropped"
            )
            raise ValueError(f"no word of the query {query!r} has a vector: its words {why}")
        scores = cosines(self.matrix, vector)
        scores[self.unknown] = -np.inf
        count = min(whole_number("topn", topn, 0), len(self.sentences) - len(self.unknown))
        return [Hit(self.sentences[row], score, row) for row, score in best_rows(scores, count, ())]

    def __len__(self) -> int:
        return len(self.sentences)

    def _restore(self, fields: dict[str, Any]) -> None:
        super()._restore(fields)
        self.weights, self.unknown = dict(self.weights), np.arange(len(self))[self.unknown]
        if not isinstance(self.wv, KeyedVectors) or self.matrix.shape != (len(self), self.wv.vector_size):
            raise ValueError("its sentences do not match their vectors")
