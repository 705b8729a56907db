"""The engine of word2vec, fastText and doc2vec, in which input rows predict output rows."""
