"""`fastvec.train` beside the peers' defaults: on the corpus, on texts of other sizes, and on other tasks."""

import pytest

import fastvec
from benchmarks import quality
from fastvec.auto.recipes import BUDGETS
from fastvec.bench.cases import CASES, train, word_vectors
from fastvec.bench.corpora import copy_corpus
from fastvec.models.undertraining import mean_cosine

PEERS = {"gensim sg": "sg", "gensim cbow": "cbow"}
CONTESTANTS = [*(f"fastvec {effort}" for effort in BUDGETS), *PEERS]


def trained_by(contestant, path, threads):
    """From a file of tokens to a model. gensim reads it as an iterable, which gives its best scores."""
    library, choice = contestant.split()
    if library == "fastvec":
        return fastvec.train(path, effort=choice, tokens=True, workers=threads, progress=False)
    if library == "fasttext":
        return pytest.importorskip("fasttext").train_unsupervised(str(path), thread=threads, verbose=0)
    sentences = pytest.importorskip("gensim").models.word2vec.LineSentence(str(path))
    return train(library, CASES[PEERS[contestant]], {"sentences": sentences}, threads)


@pytest.fixture
def compete(race, pytestconfig, threads):
    """Races a contestant on a file, and prints each set's score and the mean cosine between words."""
    folder = pytestconfig.getoption("evaluation")

    def compete(case, contestant, path):
        model = race(case, contestant, lambda: trained_by(contestant, path, threads), vectors=word_vectors)
        vectors = word_vectors(model)
        scores = quality.word_scores(vectors, folder) if folder else {}
        scores["cosine %"] = 100 * mean_cosine(vectors.vectors)
        print(", ".join(f"{name} {score:.1f}" for name, score in scores.items()))

    return compete


@pytest.mark.parametrize("contestant", [*CONTESTANTS, "fasttext defaults"])
def test_corpus(compete, corpus_file, contestant):
    compete("the corpus", contestant, corpus_file)


@pytest.mark.parametrize("contestant", CONTESTANTS)
@pytest.mark.parametrize("tokens", [20_000, 2_000_000])
def test_start_of_corpus(compete, corpus_file, tmp_path, tokens, contestant):
    copy_corpus(corpus_file, tmp_path / "start.txt", tokens, "utf-8", "strict")
    compete(f"{tokens:,} tokens", contestant, tmp_path / "start.txt")


@pytest.mark.parametrize("contestant", CONTESTANTS)
def test_prose(compete, prose, tmp_path, contestant):
    fastvec.Prose(prose).save_text(tmp_path / "tokens.txt")
    compete("prose", contestant, tmp_path / "tokens.txt")


@pytest.mark.parametrize("contestant", CONTESTANTS)
def test_ten_copies(compete, corpus_file, tmp_path, contestant):
    fastvec.Corpus(fastvec.TextFiles([corpus_file] * 10)).save_text(tmp_path / "ten.txt")
    compete("ten copies", contestant, tmp_path / "ten.txt")


@pytest.mark.parametrize("contestant", CONTESTANTS)
def test_tagging(race, pytestconfig, threads, tmp_path, contestant):
    tasks = pytestconfig.getoption("tasks") or pytest.skip("needs --tasks")
    training, test = (quality.tagged_texts(tasks / f"cooking.{part}.xz") for part in ("train", "test"))
    fastvec.Corpus(training[1]).save_text(path := tmp_path / "questions.txt")
    race(
        "tagging (precision at 1)",
        contestant,
        lambda: trained_by(contestant, path, threads),
        score=lambda model: quality.tagging_score(model.wv, training, test),
    )
