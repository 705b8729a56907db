"""From the call to usable vectors, beside both of gensim's modes."""

from functools import partial

import gensim
import numpy as np
import pytest

import fastvec
from fastvec._native import simd
from fastvec.bench.cases import CASES, train, word_vectors
from fastvec.cli import main
from tests.samples import community_walks, purity

OBJECTIVES = {name: CASES[name].settings for name in ("sg", "cbow", "sg-hs", "cbow-hs")}
WALK_TOKENS = 3_000_000
LIBRARIES = {"fastvec": fastvec.models, "gensim": gensim.models}


@pytest.mark.parametrize(
    "contestant", ["fastvec-file", "gensim-file", "fastvec-list", "gensim-list", "fasttext-file"]
)
@pytest.mark.parametrize("case", [name for name, case in CASES.items() if case.fasttext])
def test_training(race, request, threads, case, contestant):
    library, mode = contestant.split("-")
    name = "corpus_file" if mode == "file" else "sentences"
    pytest.importorskip(library)
    source = {name: request.getfixturevalue(name)}
    race(case, contestant, lambda: train(library, CASES[case], source, threads), vectors=word_vectors)


def test_command_line(race, corpus_file, threads, tmp_path):
    arguments = ["train", corpus_file, "-q", "-o", str(tmp_path / "vectors.bin"), "--workers", str(threads)]
    assert race("command line", "fastvec", lambda: main(arguments)) == 0


@pytest.mark.parametrize("contestant", LIBRARIES)
def test_counting(race, corpus_file, threads, contestant):
    def count():
        if contestant == "fastvec":
            return fastvec.Corpus(corpus_file, workers=threads)
        return gensim.models.Word2Vec(workers=threads).scan_vocab(corpus_file=corpus_file)

    race("counting", contestant, count, rounds=5)


@pytest.mark.parametrize("contestant", LIBRARIES)
def test_twenty_sentences(race, threads, contestant):
    sentences = np.random.default_rng(0).integers(60, size=(20, 8)).astype(str).tolist()
    settings = {"vector_size": 15, "window": 20, "sg": 1, "min_count": 1, "epochs": 5000, "workers": threads}
    race("20 sentences", contestant, lambda: LIBRARIES[contestant].Word2Vec(sentences, **settings).epochs)


@pytest.mark.parametrize(
    ("name", "value"),
    [*(("vector_size", n) for n in (50, 64, 100, 128, 200)), *(("negative", n) for n in (2, 10, 25))],
)
def test_sizes(race, corpus_file, threads, name, value):
    corpus = fastvec.Corpus(corpus_file)
    settings = {"sg": 1, "epochs": 1, "workers": threads, name: value}
    race("one epoch", f"fastvec {name}={value}", lambda: fastvec.Word2Vec(corpus, **settings).epochs)


@pytest.mark.parametrize("name", simd.supported())
def test_instruction_sets(race, request, corpus_file, threads, name):
    corpus = fastvec.Corpus(corpus_file)
    request.addfinalizer(partial(simd.use, simd.active()))
    simd.use(name)
    race(
        "one epoch",
        f"fastvec {name}",
        lambda: fastvec.Word2Vec(corpus, sg=1, epochs=1, workers=threads).epochs,
    )


@pytest.mark.parametrize("contestant", LIBRARIES)
@pytest.mark.parametrize("case", OBJECTIVES)
@pytest.mark.parametrize(
    ("communities", "members", "inside", "outside"), [(2, 17, 0.3, 0.06), (10, 50, 0.16, 0.016)]
)
def test_graph_walks(race, threads, communities, members, inside, outside, case, contestant):
    walks = community_walks(
        communities, members, inside, outside, walks=WALK_TOKENS // 40, length=40
    ).tolist()
    race(
        f"{communities * members} nodes {case}",
        contestant,
        lambda: LIBRARIES[contestant].Word2Vec(walks, workers=threads, epochs=1, **OBJECTIVES[case]),
        score=lambda model: 100 * purity(model.wv.vectors, np.array(model.wv.index_to_key) // members),
        rounds=1,
    )
