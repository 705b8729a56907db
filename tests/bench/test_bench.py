import json

import pytest

from fastvec._native import simd
from fastvec.cli import main
from tests.samples import as_text, topic_sentences


def test_rows_for_each_thread_count_instruction_set_and_peer(write, tmp_path, capsys):
    text, pairs = (
        write(as_text(topic_sentences(1000))),
        write("t0w0 t0w1 9\nt0w0 t1w1 1\nt2w0 t2w1 8\n", "pairs"),
    )
    before, options = (
        simd.active(),
        f"--cases dm,glove --threads 1,2 --evaluate {pairs} --chart {tmp_path}/c.svg",
    )
    assert main(["bench", str(text), "--json", *options.split()]) == 0
    rows = json.loads(capsys.readouterr().out)
    ours = [("fastvec", simd.supported()[0], 1), *(("fastvec", name, 2) for name in simd.supported())]
    assert [(row["library"], row["simd"], row["threads"]) for row in rows] == [
        *ours,
        ("gensim", None, 2),
        *ours,
    ]
    assert all(
        row["words_per_second"] == round(50_000 / row["seconds"]) and abs(row["score"]) <= 1 for row in rows
    )
    assert rows[1]["times_best_peer"] == rows[len(ours)]["seconds"] / rows[1]["seconds"]
    assert "dm: gensim" in (tmp_path / "c.svg").read_text()
    assert simd.active() == before


@pytest.mark.parametrize("option", ["--cases lda", "--threads x", "--simd mmx", "--words 0"])
def test_wrong_option_is_named(capsys, option):
    assert main(["bench", *option.split()]) == 1
    assert option.split()[0] in capsys.readouterr().err
