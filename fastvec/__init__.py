"""Fast word embeddings with gensim's interface."""

from fastvec.corpus import Corpus
from fastvec.models import Word2Vec
from fastvec.training.driver import TrainingDivergedError
from fastvec.vectors import KeyedVectors

__all__ = ["Corpus", "KeyedVectors", "TrainingDivergedError", "Word2Vec"]
