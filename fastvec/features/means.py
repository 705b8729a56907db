"""Documents as the means of their words' vectors."""

from collections.abc import Container
from dataclasses import dataclass

from fastvec import downloader
from fastvec.core.arrays import Floats
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text.documents import DocumentSource, read_documents
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.features.base import Transformer
from fastvec.io.paths import FilePath
from fastvec.models import Word2Vec
from fastvec.vectors import KeyedVectors
from fastvec.vectors.means import HasVectors, mean_vectors, reader_for, weights_for


@dataclass(eq=False, repr=False)
class MeanVectors(Transformer[Floats]):
    """Gives each document the mean of its known words' unit vectors, or zeros if it has none.

    Parameters
    ----------
    vectors : model, KeyedVectors, path or pretrained name, optional
        The word vectors. Without any, fitting trains skip-gram on the documents. In a grid search, prefer
        a path or a name, which is mapped and not copied.
    weighting : {"mean", "rarity"}
        With "rarity", words that were common in fitting count for less.
    vector_size, window, min_count, epochs, seed, workers
        The settings of `Word2Vec`, where fitting trains it.
    preprocessing : Preprocessing, optional
        The steps for texts and token lists. By default they are those of `vectors`.

    Attributes
    ----------
    vectors_ : KeyedVectors
        The word vectors.
    weights_ : dict
        The weight of each word. One that is missing weighs 1.

    Examples
    --------
    >>> vectors = KeyedVectors(2)
    >>> vectors.add_vectors(["red", "fox"], [[2, 0], [0, 3]])
    >>> MeanVectors(vectors).fit_transform(["A red fox!"]).tolist()
    [[0.5, 0.5]]
    """

    vectors: KeyedVectors | HasVectors | FilePath | None = None
    weighting: str = "mean"
    vector_size: int = 100
    window: int = 5
    min_count: int = 2
    epochs: int = 20
    seed: int = 1
    workers: int | None = None
    preprocessing: Preprocessing | None = None

    def _known_words(self) -> Container[object]:
        return self.vectors_.key_to_index

    def _read_for_fitting(self, documents: DocumentSource) -> Corpus:
        if self.vectors is None:
            return super()._read_for_fitting(documents)
        self.vectors_ = downloader.vectors_from(self.vectors, "vectors")
        steps_taken = documents.preprocessing if isinstance(documents, Corpus) else None
        self.preprocessing_ = self.preprocessing or self.vectors_.preprocessing or steps_taken
        self._fitted_on_tokens = False
        return self._read(documents)

    def _read(self, documents: DocumentSource) -> Corpus:
        if self.preprocessing_ is None:
            return read_documents(documents, reader_for(self.vectors_), None, self._known_words())
        return super()._read(documents)

    def _fit(self, corpus: Corpus) -> None:
        if self.vectors is None:
            self.vectors_ = Word2Vec(
                corpus,
                sg=1,
                alpha=0.05,
                vector_size=self.vector_size,
                window=self.window,
                min_count=self.min_count,
                epochs=self.epochs,
                seed=self.seed,
                workers=self.workers,
                progress=False,
            ).wv
        self.weights_ = weights_for(self.weighting, corpus, self.vectors_)
        self.names_ = [f"meanvectors{column}" for column in range(self.vectors_.vector_size)]

    def _transform(self, corpus: Corpus) -> Floats:
        return mean_vectors(corpus, self.vectors_, self.weights_)
