"""Vectors, at gensim's import path and under its older names."""

from fastvec.vectors import KeyedVectors

Word2VecKeyedVectors = Doc2VecKeyedVectors = KeyedVectors
load_word2vec_format = KeyedVectors.load_word2vec_format

__all__ = ["Doc2VecKeyedVectors", "KeyedVectors", "Word2VecKeyedVectors", "load_word2vec_format"]
