"""Every command on raw prose, as a process and as a call from Python, on a tenth of the text and on all."""

import subprocess
import sys
from pathlib import Path

import pytest

from fastvec.cli import main

# In order, since later ones use what earlier ones wrote.
COMMANDS = {
    "encode": "encode prose.txt -o tokens.txt",
    "encode stems, phrases": "encode prose.txt --stem --stop-words --phrases -o stems.corpus",
    "encode lemmas": "encode prose.txt --lemmatize -o lemmas.corpus",
    "phrases": "phrases tokens.txt -o joined.txt",
    "train prose": "train prose.txt --epochs 1 -o words.model",
    "train checkpoints": "train tokens.txt --epochs 1 --seed 2 --checkpoint run -o other.model",
    "train init": "train tokens.txt --epochs 1 --init words.model -o vectors.bin",
    "train glove": "train tokens.txt --model glove --epochs 1 -o glove.txt",
    "train fasttext": "train tokens.txt --model fasttext --epochs 1 -o subwords.bin",
    "train doc2vec": "train tokens.txt --model doc2vec --epochs 1 -o documents.model",
    "inspect": "inspect tokens.txt -o inspected",
    "info": "info words.model",
    "similar": "similar words.model first",
    "similar subwords": "similar subwords.bin firstish",
    "similar documents": "similar documents.model 7 --documents",
    "analogy": "analogy vectors.bin one first two",
    "evaluate": "evaluate words.model pairs.tsv",
    "convert": "convert glove.txt -o glove.fastvec",
    "align": "align words.model other.model -o aligned.bin",
    "plot": "plot words.model -o map.png",
    "plot page": "plot words.model -o map.html",
    "plot projector": "plot words.model --projector -o projector",
    "search, new": "search prose.txt first --vectors words.model --save index",
    "search, saved": "search index first",
}


@pytest.fixture(scope="module", params=[10, 1], ids=["tenth", "all"])
def workplace(request, pytestconfig, prose, tmp_path_factory):
    if not pytestconfig.getoption("prose"):
        pytest.skip("needs --prose, in English")
    folder = tmp_path_factory.mktemp("commands")
    lines = Path(prose).read_bytes().splitlines(keepends=True)
    (folder / "prose.txt").write_bytes(b"".join(lines[: len(lines) // request.param]))
    (folder / "pairs.tsv").write_text("one\ttwo\t8\nfirst\tsecond\t9\none\tcity\t1\n")
    return folder, f"1/{request.param}"


@pytest.mark.parametrize("interface", ["process", "call"])
@pytest.mark.parametrize("name", COMMANDS)
def test_command(race, workplace, monkeypatch, name, interface):
    folder, share_of_text = workplace
    monkeypatch.chdir(folder)
    Path("run").unlink(missing_ok=True)
    words = COMMANDS[name].split()

    def run():
        if interface == "call":
            return main(words)
        return subprocess.call([sys.executable, "-m", "fastvec", *words])

    assert race(f"{name}, {share_of_text}", f"fastvec {interface}", run, rounds=1) == 0
