import json

import pytest

import fastvec
from fastvec.cli import main, similar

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
    assert run("similar", "man", "-n", 2).splitlines() == [
        "query    word      cosine",
        "man      king      0.7071",
        "man      woman     0.0000",
    ]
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
    assert [list(row.values())[:4] for row in run("evaluate", folder, "--json")] == [
        ["a.txt", "accuracy", 1, 0.5],
        ["b.tsv", "spearman", 1, 1],
    ]


def test_evaluate_several_models(run, write, tmp_path, capsys):
    write("man\tking\t9\nking\tqueen\t5\nman\twoman\t1\n", "sets/a.tsv")
    sets = write("man\tking\t1\nking\tqueen\t5\nman\twoman\t9\nman\temu\t2\n", "sets/b.tsv").parent
    run("convert", "-o", other := tmp_path / "other.bin")
    assert [
        (row["set"], row["score"], row["coverage"]) for row in run("evaluate", other, sets, "--json")
    ] == [
        ("a.tsv", 1, 1),
        ("b.tsv", -1, 0.75),
    ] * 2
    table = run("evaluate", other, sets)
    assert table == run("evaluate", other, "--sets", sets)
    assert table.splitlines()[0].split()[-1] == str(other)
    assert table.splitlines()[-1].split() == ["mean", *["0.0000", "(88%)"] * 2]


@pytest.mark.parametrize("name", ["v.bin", "v.vec.gz", "v.fastvec"])
def test_convert(run, write, tmp_path, name):
    run("convert", "-o", tmp_path / name, "--keys", write("\ufeffqueen\r\nking \r\n"))
    assert fastvec.load(tmp_path / name).vectors.tolist() == [[1, 1, 0], [0, 1, 1]]


def test_info(run):
    facts = run("info", "--json")
    assert (facts["kind"], facts["keys"], facts["vector_size"]) == ("KeyedVectors", 5, 3)
    assert "vector_size" in run("info")


def test_words_that_look_like_numbers_stay_as_they_are_spelled(write, capsys):
    assert main(["similar", str(write("3 2\n007 1 0\n1e5 1 1\n1.50 0 1\n")), "007"]) == 0
    assert capsys.readouterr().out.split()[3:] == ["007", "1e5", "0.7071", "007", "1.50", "0.0000"]


def test_capitals_find_the_words_of_lower_cased_vectors(run, write, tmp_path):
    assert run("similar", "King", "--json")[0] == run("similar", "king", "--json")[0] | {"query": "King"}
    assert run("analogy", "Man", "KING", "Woman", "--json")[0]["word"] == "queen"
    run("convert", "-o", tmp_path / "v.bin", "--keys", write("Queen\nKing\nemu\n"))
    assert fastvec.load(tmp_path / "v.bin").index_to_key == ["king", "queen"]
    run("plot", "-o", tmp_path / "map.svg", "--words", "Man,King", "--highlight", "Queen", "--method", "pca")
    assert ">queen<" in (tmp_path / "map.svg").read_text()


def test_keys_of_which_none_has_a_vector_write_no_file(run, write, tmp_path):
    assert "none of the 1" in run("convert", "-o", tmp_path / "v.bin", "--keys", write("emu\n"), status=1)
    assert not (tmp_path / "v.bin").exists()


@pytest.mark.parametrize(
    "arguments", ["similar king", "info", "convert -o copy.txt", "similar king --limit 3"]
)
def test_a_flipped_byte_in_a_mapped_file_is_an_error(write, tmp_path, monkeypatch, capsys, arguments):
    monkeypatch.chdir(tmp_path)
    vectors = fastvec.load(write(ROWS))
    vectors.save("v.fastvec")
    content = bytearray((tmp_path / "v.fastvec").read_bytes())
    content[content.index(vectors.vectors.tobytes()) + 2] ^= 0x40
    command, *rest = arguments.split()
    assert main([command, str(write(bytes(content), "v.fastvec")), *rest]) == 1
    assert "v.fastvec" in capsys.readouterr().err


@pytest.mark.parametrize("error", [TypeError("no good"), KeyError("no good")])
def test_type_and_key_errors_are_one_line(run, monkeypatch, error):
    def fail(arguments):
        raise error

    monkeypatch.setattr(similar, "run", fail)
    assert run("similar", "man", status=1) == "fastvec: no good\n"
