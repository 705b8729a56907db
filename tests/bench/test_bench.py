import json

import pytest

from fastvec._native import simd
from fastvec.cli import main
from tests.samples import TOPICS, as_text, topic_sentences

# Words of one topic are rated alike, and words of two are not.
PAIRS = "".join(f"t{n}w0 t{n}w1 9\nt{n}w0 t{(n + 1) % TOPICS}w1 1\n" for n in range(TOPICS))


def test_rows_for_each_thread_count_instruction_set_and_peer(write, tmp_path, capsys):
    text = write(as_text(topic_sentences(4000)))
    options = f"--cases sg,glove --threads 1,2 --evaluate {write(PAIRS, 'pairs')} --chart {tmp_path}/c.svg"
    instruction_set = simd.active()
    assert main(["bench", str(text), "--json", *options.split()]) == 0
    assert simd.active() == instruction_set

    rows = json.loads(capsys.readouterr().out)
    ours = [("fastvec", simd.supported()[0], 1), *(("fastvec", name, 2) for name in simd.supported())]
    peers = [row for row in rows if row["library"] != "fastvec"]
    runs = [(row["library"], row["simd"], row["threads"]) for row in rows]
    assert runs == [*ours, *((peer["library"], None, 2) for peer in peers), *ours]
    assert peers[0]["library"] == "gensim"
    for row in rows:
        assert row["words_per_second"] == round(200_000 / row["seconds"])
        assert row["score"] > 0.8
    assert rows[1]["times_best_peer"] == min(peer["seconds"] for peer in peers) / rows[1]["seconds"]
    assert rows[0]["times_best_peer"] is None
    assert "sg: gensim" in (tmp_path / "c.svg").read_text()


@pytest.mark.parametrize("option", ["--cases lda", "--threads x", "--simd mmx", "--words 0"])
def test_wrong_option_is_named(capsys, option):
    assert main(["bench", *option.split()]) == 1
    assert option.split()[0] in capsys.readouterr().err
