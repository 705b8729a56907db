"""Inputs that nothing was tuned to, for one epoch beside gensim; and for fastvec, at ten times the size."""

import numpy as np
import pytest

from fastvec.bench.cases import CASES, train
from tests.samples import community_walks

TOKENS = 1_000_000


class Reread:
    def __init__(self, sentences):
        self.sentences = sentences

    def __iter__(self):
        return (list(sentence) for sentence in self.sentences)


def zipf(tokens, length, words=100_000):
    names = np.array([f"w{rank}" for rank in range(words)], object)
    ranks = words ** np.random.default_rng(0).random((tokens // length, length))
    return names[ranks.astype(int)].tolist()


def walks(tokens, communities, members):
    return community_walks(communities, members, 0.2, 0.02, tokens // 40, 40).tolist()


def huge_vocabulary(tokens):
    return [[f"w{(start + n) % 2_000_000}" for n in range(50)] for start in range(0, 2 * tokens, 50)]


CORNERS = {
    "4-token sentences": lambda tokens: {"sentences": zipf(4 * tokens, 4)},
    "endless line": lambda tokens: {"sentences": zipf(tokens, tokens)},
    "walks on 2000 nodes": lambda tokens: {"sentences": walks(tokens, 20, 100)},
    "walks on 34 nodes": lambda tokens: {"sentences": walks(tokens, 2, 17)},
    "2 million words": lambda tokens: {"sentences": huge_vocabulary(tokens), "min_count": 1},
    "size 16": lambda tokens: {"sentences": zipf(tokens, 50), "vector_size": 16},
    "size 1000": lambda tokens: {"sentences": zipf(tokens // 4, 50), "vector_size": 1000},
    "16 threads a core": lambda tokens: {"sentences": zipf(tokens, 50), "threads_per_core": 16},
    "re-read iterable": lambda tokens: {"sentences": Reread(zipf(tokens, 50))},
}


@pytest.mark.parametrize("contestant", ["fastvec", "fastvec 10x", "gensim"])
@pytest.mark.parametrize("case", ["sg", "cbow"])
@pytest.mark.parametrize("corner", CORNERS)
def test_corner(race, threads, corner, case, contestant):
    library = contestant.split()[0]
    tokens = 10 * TOKENS if "10x" in contestant else TOKENS
    settings = CORNERS[corner](tokens)
    threads *= settings.pop("threads_per_core", 1)
    if corner == "endless line" and library == "gensim":  # It drops what is beyond 10,000 tokens.
        (line,) = settings["sentences"]
        settings["sentences"] = [line[start : start + 10_000] for start in range(0, len(line), 10_000)]
    race(
        f"{corner}, {case}",
        contestant,
        lambda: train(library, CASES[case], settings, threads, epochs=1).epochs,
        rounds=1,
    )
