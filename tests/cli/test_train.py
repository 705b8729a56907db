import subprocess
import sys

import gensim
import numpy as np
import pytest

import fastvec
from fastvec import Word2Vec
from fastvec.cli import main
from tests.samples import as_text, topic_sentences


@pytest.fixture
def corpus(write):
    return str(write(as_text(topic_sentences(200))))


@pytest.mark.parametrize("name", ["v.bin", "v.txt", "v.bin.gz"])
def test_writes_what_python_would_train(corpus, tmp_path, name):
    output = str(tmp_path / name)
    assert main(["train", corpus, "-o", output, "--vector-size", "9", "--workers", "1", "--sample", "0"]) == 0
    written = gensim.models.KeyedVectors.load_word2vec_format(output, binary=".bin" in name)
    expected = fastvec.train(corpus, vector_size=9, workers=1, sample=0).wv
    assert np.array_equal(written.vectors, expected.vectors)


def test_glove_writes_stanfords_text(corpus, tmp_path):
    output = str(tmp_path / "v.txt")
    assert main(["train", corpus, "-o", output, "--model", "glove", "--x-max", "3"]) == 0
    expected = fastvec.train(corpus, model="glove", x_max=3).wv.vectors
    assert np.array_equal(np.loadtxt(output, np.float32, usecols=range(1, 101)), expected)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("absent.txt -o {folder}/v.bin", "absent.txt"),
        ("{corpus} -o {folder}/absent/v.bin", "does not exist"),
        ("{corpus} -o {folder}", "is a folder"),
        ("{corpus} -o {corpus}", "overwrite the input"),
        ("{corpus} -o {folder}/v.bin --window 0", "window"),
        ("{corpus} -o {folder}/v.bin --model glove --sg 1", "--sg does not apply"),
        ("{corpus} -o {folder}/v.bin --format fasttext", "cannot hold Word2Vec"),
        ("{corpus} -o {folder}/v.bin --watch-log {folder}/log", "needs words"),
        ("{corpus} -o {folder}/v.bin --keep-rare-counts", "needs fastvec's format"),
        ("{corpus} -o {folder}/v --model doc2vec --dm 0 --watch t0w0", "--dbow-words 1"),
        ("{corpus} -o {folder}/v.bin --min-count 9999", "min_count"),
    ],
)
def test_errors_are_one_line(corpus, tmp_path, capsys, arguments, cause):
    assert main(["train", "-q", *arguments.format(corpus=corpus, folder=tmp_path).split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


@pytest.mark.parametrize("kept", [False, True])
def test_counts_of_rare_words_are_saved_only_on_request(write, tmp_path, kept):
    corpus = write(as_text([*topic_sentences(200), ["rare"] * 3]))
    options = ["--keep-rare-counts"] if kept else []
    assert main(["train", str(corpus), "-q", "-o", str(tmp_path / "model"), *options]) == 0
    model = Word2Vec.load(tmp_path / "model")
    model.build_vocab([["rare"] * 3], update=True)
    assert ("rare" in model.wv) == kept


def test_batch_job_logs_each_epoch(corpus, tmp_path):
    command = [sys.executable, "-m", "fastvec", "train", corpus, "-o", tmp_path / "v.txt"]
    assert "epoch 5/" in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_demo_finds_sensible_neighbours(capsys):
    assert main(["demo"]) == 0
    output = capsys.readouterr().out
    assert "words/s" in output
    assert "day" in output.partition("month ->")[2].splitlines()[0]


def test_import_loads_nothing_heavy():
    script = "import sys, fastvec.cli; fastvec.cli.build_parser(); print({'scipy', 'smart_open', 'tqdm', 'tabulate', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
