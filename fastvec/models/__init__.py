"""The models, at gensim's import paths."""

from fastvec.models.glove import GloVe
from fastvec.models.word2vec import Word2Vec
from fastvec.vectors import KeyedVectors

__all__ = ["GloVe", "KeyedVectors", "Word2Vec"]
