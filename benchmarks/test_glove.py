"""From text to vectors, beside Stanford's four programs where --stanford names their folder."""

import re
import subprocess
from types import SimpleNamespace

import pytest

import fastvec

COUNTING = {"window": 10, "min_count": 5, "sample": 0}
STANFORD_SETTINGS = {**COUNTING, "vector_size": 100, "x_max": 10, "epochs": 15, "alpha": 0.05, "power": 0.75}


@pytest.fixture(scope="module")
def stanford(pytestconfig, tmp_path_factory):
    """Runs one of the programs in a scratch folder, and returns its messages."""
    programs = pytestconfig.getoption("stanford")
    folder = tmp_path_factory.mktemp("stanford")
    if programs is None:
        pytest.skip("--stanford names no folder of programs")

    def run(command, source="/dev/null", target="/dev/null"):
        name, *options = command.split()
        with open(folder / source, "rb") as given, open(folder / target, "wb") as made:
            arguments = [programs.resolve() / name, *options]
            return subprocess.run(
                arguments, stdin=given, stdout=made, stderr=subprocess.PIPE, cwd=folder, check=True
            ).stderr.decode()

    return SimpleNamespace(run=run, folder=folder)


def count_and_shuffle(stanford, corpus_file):
    stanford.run("cooccur -memory 4 -vocab-file vocab.txt -window-size 10", corpus_file, "cooccurrence.bin")
    stanford.run("shuffle -memory 4", "cooccurrence.bin", "shuffled.bin")


def test_counting(race, corpus_file, threads):
    race("co-occurrence", "fastvec", lambda: fastvec.Cooccurrence(corpus_file, workers=threads, **COUNTING))


def test_stanford_counting(race, stanford, corpus_file):
    stanford.run("vocab_count -min-count 5", corpus_file, "vocab.txt")
    race("co-occurrence", "stanford", lambda: count_and_shuffle(stanford, corpus_file))
    theirs = fastvec.Cooccurrence.load_stanford(
        stanford.folder / "vocab.txt", stanford.folder / "shuffled.bin"
    )
    ours = fastvec.Cooccurrence(corpus_file, **COUNTING)
    rows = {word: row for row, word in enumerate(ours.words)}
    order = [rows[word] for word in theirs.words]
    assert ours.nnz == theirs.nnz
    expected = theirs.to_scipy()
    errors = abs(ours.to_scipy()[order][:, order] - expected)
    assert errors.multiply(expected.power(-1)).max() < 2e-7


@pytest.mark.parametrize(
    ("name", "settings"),
    [("", STANFORD_SETTINGS), (" 300MB", {**STANFORD_SETTINGS, "memory": "300MB"}), (" defaults", {})],
)
def test_training(race, pytestconfig, corpus_file, threads, name, settings):
    settings = settings | {"epochs": pytestconfig.getoption("glove_epochs")}
    model = race(
        "glove", "fastvec" + name, lambda: fastvec.GloVe(corpus_file=corpus_file, workers=threads, **settings)
    )
    print(f"final cost {model.loss_history[-1]:.5f}")


def test_stanford_training(race, pytestconfig, stanford, corpus_file, threads):
    def train():
        stanford.run("vocab_count -min-count 5", corpus_file, "vocab.txt")
        count_and_shuffle(stanford, corpus_file)
        return stanford.run(
            f"glove -input-file shuffled.bin -vocab-file vocab.txt -save-file vectors -threads {threads} "
            f"-vector-size 100 -x-max 10 -iter {pytestconfig.getoption('glove_epochs')} -binary 0"
        )

    def vectors(_):
        return fastvec.load(stanford.folder / "vectors.txt")

    messages = race("glove", "stanford", train, vectors=vectors)
    print("final cost", re.findall(r"cost: ([\d.]+)", messages)[-1])
