"""The models, at gensim's import paths."""

from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText
from fastvec.models.glove import GloVe
from fastvec.models.keyedvectors import KeyedVectors
from fastvec.models.phrases import Phrases
from fastvec.models.word2vec import FAST_VERSION, Word2Vec

__all__ = ["FAST_VERSION", "Doc2Vec", "FastText", "GloVe", "KeyedVectors", "Phrases", "Word2Vec"]
