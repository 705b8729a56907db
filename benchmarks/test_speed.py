"""Each model from a text file to vectors, beside gensim's faster mode. `quality_grid` compares the scores."""

import pytest

from fastvec.bench.cases import CASES, Case, train

FURTHER_CASES = {
    "sg-recipe": Case("Word2Vec", {"sg": 1, "alpha": 0.05, "sample": 1e-4}),
    "cbow-1000": Case("Word2Vec", {"vector_size": 1000}),
    "sg-500-words": Case("Word2Vec", {"sg": 1, "max_final_vocab": 500}),
    "sg-5000-words": Case("Word2Vec", {"sg": 1, "max_final_vocab": 5000}),
    "cbow-5000-words": Case("Word2Vec", {"max_final_vocab": 5000}),
}
ALL_CASES = {name: case for name, case in CASES.items() if case.model != "GloVe"} | FURTHER_CASES


@pytest.mark.parametrize("library", ["fastvec", "gensim"])
@pytest.mark.parametrize("name", ALL_CASES)
def test_speed(race, corpus_file, threads, epochs, name, library):
    case = ALL_CASES[name]
    arguments = {"corpus_file": corpus_file}
    race(name, library, lambda: train(library, case, arguments, threads, epochs), vectors=lambda model: None)


@pytest.mark.parametrize("deterministic", [False, True])
@pytest.mark.parametrize("name", ["sg", "cbow", "subwords-sg", "dm"])
def test_deterministic(race, corpus_file, threads, epochs, name, deterministic):
    arguments = {"corpus_file": corpus_file, "deterministic": deterministic}
    contestant = "fastvec lockstep" if deterministic else "fastvec"
    race(f"{name}, repeatably", contestant, lambda: train("fastvec", CASES[name], arguments, threads, epochs))
