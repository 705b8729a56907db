import math
import shlex
from itertools import combinations

import numpy as np
import pytest

import fastvec
from fastvec.auto import search
from fastvec.cli import main
from fastvec.training import progress
from tests.samples import as_text, topic_sentences

SENTENCES = topic_sentences(500)
SMALL = {"vector_size": 8, "workers": 1, "effort": "quick"}
WORDS = sorted({word for words in SENTENCES for word in words})[::3]


@pytest.fixture
def pairs(write):
    """Every other pair is rated the wrong way round, so the two halves cannot be taken for each other."""
    lines = [
        f"{one}\t{other}\t{int((one[:2] == other[:2]) != number % 2)}\n"
        for number, (one, other) in enumerate(combinations(WORDS, 2))
    ]
    return write("".join(lines), "pairs.tsv")


def test_the_winner_is_reported_on_other_questions_and_its_call_repeats_it(pairs, capsys):
    tuned = fastvec.tune(SENTENCES, pairs, trials=7, window=4, **SMALL)
    assert tuned.score == max(trial.score for trial in tuned.trials) > 0.5
    assert tuned.held_out_score < -0.5
    assert tuned.untuned_held_out_score < -0.5
    assert tuned.model.window == 4
    assert len({str(trial.settings) for trial in tuned.trials}) == 7
    assert tuned.trials[0].settings["alpha"] == fastvec.train(SENTENCES, **SMALL).alpha
    said = capsys.readouterr().err
    assert all(text in said for text in ["trial 7", tuned.call, tuned.summary()])
    again = eval(tuned.call, {"fastvec": fastvec, "source": SENTENCES})
    assert np.array_equal(again.wv.vectors, tuned.model.wv.vectors)


@pytest.mark.parametrize("model", ["word2vec", "glove", "fasttext", "doc2vec"])
def test_a_function_steers_the_search_of_any_model(model):
    tuned = fastvec.tune(
        iter(SENTENCES),
        lambda model: -model.epochs,
        held_out=lambda model: model.epochs,
        trials=6,
        model=model,
        **SMALL,
    )
    assert tuned.held_out_score == -tuned.score < tuned.untuned_held_out_score


def scores(*values):
    remaining = iter(values)

    def score(model):
        value = next(remaining)
        if value is KeyboardInterrupt:
            raise value
        return value

    return score


def test_ctrl_c_keeps_the_best_so_far():
    tuned = fastvec.tune(SENTENCES, scores(1, 3, math.nan, 2, KeyboardInterrupt), **SMALL)
    assert [trial.score for trial in tuned.trials] == [1, 3, None, 2]
    assert tuned.model.alpha == tuned.trials[1].settings["alpha"]
    assert tuned.held_out_score is None
    with pytest.raises(KeyboardInterrupt):
        fastvec.tune(SENTENCES, scores(KeyboardInterrupt), **SMALL)


def test_a_trial_that_would_overrun_is_given_up(monkeypatch):
    clock = [0.0]

    def score(model):
        clock[0] = 100 - 1e-9
        return 1

    monkeypatch.setattr(search, "monotonic", lambda: clock[0])
    monkeypatch.setattr(progress, "ESTIMATE_AFTER_SECONDS", 0)
    tuned = fastvec.tune(SENTENCES, score, seconds=100, trials=3, **SMALL)
    assert [trial.score for trial in tuned.trials] == [1, None, None]
    assert len(fastvec.tune(SENTENCES, lambda model: clock.insert(0, 1e9) or 1, **SMALL).trials) == 1


def test_a_set_of_other_words_is_refused_before_any_trial(write, capsys):
    with pytest.raises(ValueError, match="have vectors"):
        fastvec.tune(SENTENCES, write("a\tb\t1\nc\td\t2\n"), **SMALL)
    assert "trial" not in capsys.readouterr().err


def test_the_command_prints_the_line_that_repeats_its_model(write, pairs, tmp_path, capsys):
    corpus, output = write(as_text(SENTENCES), "my $text.txt"), tmp_path / "best.bin"
    options = ["--vector-size", "8", "--workers", "1", "--tokens", "--deterministic", "--effort", "quick"]
    assert (
        main(["tune", str(corpus), "-o", str(output), "--evaluate", str(pairs), "--trials", "4", *options])
        == 0
    )
    summary, again = capsys.readouterr().out.splitlines()
    assert "held-out" in summary
    tuned = output.read_bytes()
    output.unlink()
    assert main(shlex.split(again.partition(": ")[2])[1:]) == 0
    assert output.read_bytes() == tuned
