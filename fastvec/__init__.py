"""Fast word embeddings with gensim's interface."""

from fastvec import downloader
from fastvec.corpus import Corpus
from fastvec.loading import load
from fastvec.models import GloVe, Word2Vec
from fastvec.training.driver import TrainingDivergedError
from fastvec.training.glove.cooccurrence import Cooccurrence
from fastvec.vectors import KeyedVectors

__all__ = [
    "Cooccurrence",
    "Corpus",
    "GloVe",
    "KeyedVectors",
    "TrainingDivergedError",
    "Word2Vec",
    "downloader",
    "load",
]
