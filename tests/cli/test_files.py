"""No command destroys a file, and none works for an output that it cannot write."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import gensim
import pytest

import fastvec
from fastvec.cli import main, train
from fastvec.models.callbacks import CallbackAny2Vec
from tests.samples import as_text, topic_sentences

SENTENCES = topic_sentences(200)
FASTVEC = [sys.executable, "-m", "fastvec"]


@pytest.fixture(autouse=True)
def folder(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "t.txt", "texts/a.txt", "out/ids.txt":
        write(as_text(SENTENCES), name)
    for name in "pairs.txt", "sets/pairs.txt", "run.best", "v.bin.watch.tsv", "pairs.svg":
        write("t0w0 t0w1 9\nt0w0 t1w1 1\nt2w0 t2w1 8\n", name)
    write("t0w0\nt1w1\n", "words.txt")
    vectors = fastvec.Word2Vec(SENTENCES, vector_size=8, sample=0, workers=1).wv
    vectors.save_word2vec_format("v.txt")
    shutil.copy("v.txt", "out/vectors.tsv")
    os.symlink("t.txt", "link.txt")


@pytest.fixture
def epochs(monkeypatch):
    """Notes each epoch that `train` begins. A test may set an `action` for the end of training."""
    seen = SimpleNamespace(begun=0, action=lambda: None)

    class Observer(CallbackAny2Vec):
        def on_epoch_begin(self, model):
            seen.begun += 1

        def on_train_end(self, model):
            seen.action()

    requested = train._requested_callbacks
    monkeypatch.setattr(train, "_requested_callbacks", lambda arguments: [Observer(), *requested(arguments)])
    return seen


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def refusal(capsys, command):
    """Runs a command that must fail with one line and leave every file as it was."""
    before = contents()
    assert main(command.split()) == 1
    assert contents() == before
    (line,) = capsys.readouterr().err.splitlines()
    return line


@pytest.mark.parametrize(
    "command",
    [
        "train t.txt --output=~/t.txt",
        "train ~/t.txt -o link.txt",
        "train t.txt --evaluate pairs.txt -o pairs.txt",
        "train t.txt --stop-words words.txt -o words.txt",
        "train t.txt --init v.txt -o v.txt",
        "train t.txt --init v.txt --freeze words.txt -o words.txt",
        "train t.txt -o v.bin --checkpoint t.txt",
        "train t.txt -o m.bin --checkpoint run --evaluate run.best --keep-best",
        "train t.txt -o v.bin --watch t0w0 --evaluate v.bin.watch.tsv",
        "train t.txt -o v.bin --watch t0w0 --watch-log t.txt",
        "encode t.txt --stop-words words.txt -o words.txt",
        "phrases t.txt --connector-words words.txt -o words.txt",
        "convert v.txt --keys words.txt -o words.txt",
        "align out/vectors.tsv v.txt -o v.txt",
        "search t.txt --vectors v.txt --save v.txt",
        "inspect out/ids.txt -o out",
        "plot out/vectors.tsv --projector -o out",
        "bench t.txt --evaluate pairs.svg --chart pairs.svg",
    ],
)
def test_no_output_replaces_an_input(capsys, monkeypatch, tmp_path, command):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "overwrite the input" in refusal(capsys, command)


def test_gensims_side_files_are_inputs(capsys):
    gensim.models.KeyedVectors.load_word2vec_format("v.txt").save("kv", sep_limit=1)
    assert "overwrite the input" in refusal(capsys, "convert kv -o kv.vectors.npy --format text")


@pytest.mark.parametrize(
    "options", ["-o run --checkpoint ./run", "-o new.best --checkpoint new --evaluate pairs.txt --keep-best"]
)
def test_two_outputs_are_never_one_file(capsys, options):
    assert "the same file" in refusal(capsys, f"train t.txt {options}")


@pytest.mark.parametrize(
    "command",
    [
        "train texts -o texts/v.txt",
        "train texts -o v.bin --checkpoint texts/run",
        "train t.txt --evaluate sets -o sets/v.txt",
        "encode . -o encoded",
        "inspect texts -o texts/new/inside",
        "search texts --save texts/index",
    ],
)
def test_no_output_becomes_input_on_the_next_run(capsys, command):
    assert "input folder" in refusal(capsys, command)


def test_a_linked_folder_is_input_too_and_a_hidden_file_is_not(capsys):
    os.symlink("../out", "texts/more")
    assert "input folder" in refusal(capsys, "train texts -o out/v.bin")
    assert main(["encode", "texts", "--tokens", "-o", "texts/.encoded"]) == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o file:///no/such/o.txt", "does not exist"),
        ("-o v.ftz --model fasttext", "does not write .ftz"),
        ("-o v.npy", "does not write .npy"),
        ("-o v.parquet.gz", "does not write .parquet"),
        ("--output=", "empty"),
    ],
)
def test_an_output_that_cannot_succeed_is_found_before_training(capsys, epochs, options, cause):
    assert cause in refusal(capsys, f"train t.txt -q {options}")
    assert epochs.begun == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [("Not a set.\n", "bad.txt"), ("cat dog 8\ncat emu 2\n", "pairs in bad.txt have vectors")],
)
def test_a_bad_evaluation_set_is_found_before_training(capsys, epochs, write, content, cause):
    write(content, "bad.txt")
    assert cause in refusal(capsys, "train t.txt -q -o o.bin --evaluate pairs.txt --evaluate bad.txt")
    assert epochs.begun == 0


def test_a_key_that_the_format_cannot_hold_is_found_before_training(capsys, epochs):
    fastvec.Corpus([[*sentence, "new york"] for sentence in SENTENCES]).save("corpus")
    assert "'new york'" in refusal(capsys, "train corpus -q -o v.bin")
    assert epochs.begun == 0


@pytest.mark.parametrize("name", ["o.txt", "o.bin", "o.fastvec"])
def test_a_full_disk_is_found_before_training(capsys, epochs, monkeypatch, name):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(total=10**9, free=20_000))
    assert "No space" in refusal(capsys, f"train t.txt -q -o {name}")
    assert epochs.begun == 0


def test_the_result_is_kept_if_the_last_save_fails(capsys, epochs):
    assert main("train t.txt -q --workers 1 -o whole.fastvec".split()) == 0
    epochs.action = lambda: shutil.rmtree("out")
    assert main("train t.txt -q --workers 1 -o out/v.bin".split()) == 1
    message = re.fullmatch("fastvec: out/v.bin was not written: .* kept in (.*)\n", capsys.readouterr().err)
    assert fastvec.load(message[1]).wv.vectors.tolist() == fastvec.load("whole.fastvec").wv.vectors.tolist()


def test_an_output_on_stdout_is_added_to_and_gets_no_table(write):
    with open(write("earlier\n", "all.txt"), "a") as file:
        command = [*FASTVEC, "align", "v.txt", "v.txt", "-o", "/dev/stdout", "--format", "text"]
        printed = subprocess.run(command, stdout=file, stderr=subprocess.PIPE, text=True, check=True)
    lines = Path("all.txt").read_text().splitlines()
    assert lines[:2] == ["earlier", "60 8"]
    assert len(lines) == 62
    assert "z_score" in printed.stderr


def test_sigterm_leaves_no_temporary_files():
    os.mkdir("temporary")
    command = [*FASTVEC, "bench", "t.txt", "--cases", "sg", "--epochs", "1000000", "--no-peers"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": "temporary"}
    ) as child:
        child.stderr.readline()
        assert os.listdir("temporary")
        child.terminate()
    assert child.returncode == -signal.SIGTERM
    assert not os.listdir("temporary")


@pytest.mark.parametrize(
    "command",
    [
        "similar dbow t0w0",
        "similar dbow t0w0 --limit 30",
        "analogy dbow t0w0 t0w1 t1w0",
        "evaluate dbow pairs.txt",
        "plot dbow -o map.png --words t0w0,t0w1,t1w0",
        "plot dbow -o board --projector",
        "align dbow v.txt -o rotated.txt",
        "align v.txt dbow",
        "search t.txt t0w0 --vectors dbow",
        "convert dbow -o some.txt --keys words.txt",
        "convert dbow -o some.txt --limit 5",
    ],
)
def test_untrained_word_vectors_are_never_used(capsys, command):
    fastvec.Doc2Vec(corpus_file="t.txt", dm=0, vector_size=8, epochs=1).save("dbow")
    assert "dbow_words=1" in refusal(capsys, command)
