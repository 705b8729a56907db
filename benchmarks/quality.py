"""Scores vectors with gensim's evaluation code, so that fastvec does not judge itself."""

import numpy as np
from gensim.models import KeyedVectors

ANALOGY_WORDS = 30_000


def mean_score(vectors, folder):
    """The mean, out of 100, of analogy accuracy and of Spearman's correlation on each set of pairs."""
    judge = KeyedVectors(vectors.vector_size)
    judge.add_vectors(vectors.index_to_key, vectors.vectors)
    scores = [judge.evaluate_word_pairs(str(path))[1][0] for path in sorted(folder.glob("*.tsv"))]
    scores.append(judge.evaluate_word_analogies(str(folder / "questions-words.txt"), ANALOGY_WORDS)[0])
    return 100 * float(np.mean(scores))
