"""Documents as the means of their words' vectors."""

from dataclasses import dataclass
from typing import Any

from fastvec import downloader
from fastvec.core.arrays import Floats
from fastvec.corpus import Corpus
from fastvec.corpus.text import Preprocessing
from fastvec.features.base import Transformer
from fastvec.models import Word2Vec
from fastvec.vectors.means import mean_vectors, reader_for, weights_for


@dataclass(eq=False, repr=False)
class MeanVectors(Transformer):
    """`vectors` is a model, `KeyedVectors`, a file or a pretrained name, and `weighting` "mean" or "rarity".

    Without `vectors`, fitting trains skip-gram on the documents, with the other arguments.
    """

    vectors: Any = None
    weighting: str = "mean"
    vector_size: int = 100
    window: int = 5
    min_count: int = 2
    epochs: int = 20
    seed: int = 1
    workers: int | None = None
    preprocessing: Preprocessing | None = None

    def _reader(self) -> Preprocessing | None:
        if self.vectors is None:
            return self.preprocessing
        self.vectors_ = downloader.vectors_from(self.vectors, "vectors")
        return self.preprocessing or reader_for(self.vectors_)

    def _fit(self, corpus: Corpus) -> None:
        if self.vectors is None:
            names = "vector_size", "window", "min_count", "epochs", "seed", "workers"
            settings = {name: getattr(self, name) for name in names}
            self.vectors_ = Word2Vec(corpus, sg=1, alpha=0.05, progress=False, **settings).wv
        self.weights_ = weights_for(self.weighting, corpus, self.vectors_)
        self.names_ = [f"meanvectors{column}" for column in range(self.vectors_.vector_size)]

    def _transform(self, corpus: Corpus) -> Floats:
        return mean_vectors(corpus, self.vectors_, self.weights_)
