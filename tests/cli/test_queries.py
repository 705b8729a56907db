import json

import pytest

import fastvec
from fastvec.cli import main

ROWS = "man 1 0 0\nking 1 1 0\nwoman 0 0 1\nqueen 0 1 1\n\x1b[2J 0 -1 -1\n"


@pytest.fixture
def run(write, capsys):
    path = write(ROWS, "vectors.txt")

    def run(command, *arguments, status=0):
        assert main([command, str(path), *map(str, arguments)]) == status
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out) if "--json" in arguments else printed.out

    return run


def test_similar(run):
    assert (
        run("similar", "man", "-n", 2) == "query  word   cosine\nman    king   0.7071\nman    woman  0.0000\n"
    )
    assert run("similar", "man", "--json")[-1] == {"query": "man", "word": "\x1b[2J", "cosine": 0}
    assert "\x1b" not in run("similar", "man")


def test_unknown_word_offers_near_spellings(run):
    assert run("similar", "Quen", status=1) == "fastvec: 'Quen' has no vector. Did you mean 'queen'?\n"


@pytest.mark.parametrize("options", [[], ["--cosmul"]])
def test_analogy(run, options):
    assert run("analogy", "man", "king", "woman", "--json", *options)[0]["word"] == "queen"


def test_evaluate(run, write):
    write(": royal\nman king woman queen\nman king cow emu\n", "sets/a.txt")
    folder = write("man\tking\t9\nking\tqueen\t5\nman\twoman\t1\n", "sets/b.tsv").parent
    assert [list(row.values()) for row in run("evaluate", folder, "--json")] == [
        ["a.txt", "accuracy", 1, 0.5],
        ["b.tsv", "spearman", 1, 1],
    ]


@pytest.mark.parametrize("name", ["v.bin", "v.vec.gz", "v.fastvec"])
def test_convert(run, write, tmp_path, name):
    run("convert", "-o", tmp_path / name, "--keys", write("\ufeffqueen\r\nking \r\n"))
    assert fastvec.load(tmp_path / name).vectors.tolist() == [[1, 1, 0], [0, 1, 1]]


def test_info(run):
    facts = run("info", "--json")
    assert (facts["kind"], facts["keys"], facts["vector_size"]) == ("KeyedVectors", 5, 3)
    assert "vector_size" in run("info")
