"""Vectors, at gensim's import path and under all the names that it has for them there."""

from fastvec.vectors import KeyedVectors

Word2VecKeyedVectors = KeyedVectors
Doc2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format

__all__ = ["Doc2VecKeyedVectors", "KeyedVectors", "Word2VecKeyedVectors", "load_word2vec_format"]
