"""Runs gensim's own tests, from its installed wheel, against fastvec: `make test-gensim`."""
