"""Runs each page's python and sh examples, in order, on small generated files."""

import csv
import os
import re
import shlex
import subprocess
import sys
import textwrap
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from fastvec import KeyedVectors
from fastvec.cli import COMMANDS, main
from tests.samples import as_text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WORDS = ["the", "king", "man", "woman", "ice", "water", "husband", "daughters", "door", "walked", "whale"]
WORDS += [f"{a}{b}o" for a in "bcdfghklmnprs" for b in "aeioulrnsm"]


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FASTVEC_CACHE", str(tmp_path))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    rng = np.random.default_rng(0)
    sentences = rng.choice(WORDS, (500, 10)).tolist()
    prose = [f"{' '.join(words[:5]).capitalize()}, Miss Taylor {' '.join(words[5:])}." for words in sentences]
    Path("corpus.txt").write_text(as_text(sentences))
    Path("book.txt").write_text(textwrap.fill(" ".join(prose)))
    Path("pairs.tsv").write_text("king\tman\t7\nice\twater\t8\nking\tice\t1\n")
    Path("ratings.tsv").write_text(
        "".join(f"{a}\t{b}\t{n % 9}\n" for n, (a, b) in enumerate(pairwise(WORDS)))
    )
    with open("reviews.csv", "w", newline="") as file:
        csv.writer(file).writerows(
            [("stars", "text"), *((number % 2, text) for number, text in enumerate(prose))]
        )
    pretrained = KeyedVectors(50)
    pretrained.add_vectors(WORDS, rng.normal(0, 0.3, (len(WORDS), 50)))
    pretrained.save("glove-wiki-gigaword-50.fastvec")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(files, page):
    names = {}
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        if language == "python" and "mpi4py" not in code:
            exec(compile(code, page.name, "exec"), names)
            continue
        launched = [["mpiexec", "-n", "2", sys.executable, "-c", code]]
        for command in launched if language == "python" else map(shlex.split, code.splitlines()):
            assert (main(command[1:]) if command[0] == "fastvec" else subprocess.call(command)) == 0, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_is_in_the_manual(capsys, command):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert f"usage: fastvec {command}" in capsys.readouterr().out
    assert any(re.search(f"(fastvec|make) {command}", page.read_text("utf-8")) for page in PAGES)
