import io
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fastvec
from fastvec import Cooccurrence, Corpus, Doc2Vec, FastText, GloVe, Prose, TextFiles, Word2Vec
from fastvec.auto import recipes
from fastvec.auto.arguments import MODEL_CLASSES, Options, arguments_of
from fastvec.auto.recipes import Shape
from fastvec.cli import main
from fastvec.core import display
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.undertraining import mean_cosine
from fastvec.training import progress
from tests.samples import as_text, community_walks, purity, tagged, topic_purity, topic_sentences

SENTENCES = topic_sentences()
LINES = as_text(SENTENCES).splitlines()
PROSE = [f"{line.capitalize()}." for line in LINES]
SMALL = {"vector_size": 12, "workers": 1, "effort": "quick"}


@pytest.fixture
def path(write):
    return write(as_text(SENTENCES), "corpus.txt")


class Stream:
    """No iterator, and yet it does not start afresh."""

    def __init__(self, path):
        self.rest = iter(SENTENCES)

    def __iter__(self):
        return self.rest


SOURCES = {
    "stream": Stream,
    "str": str,
    "Path": Path,
    "list of paths": lambda path: [str(path)],
    "folder": lambda path: path.parent,
    "TextFiles": TextFiles,
    "Corpus": Corpus,
    "lists": lambda path: SENTENCES,
    "generator": lambda path: (words for words in SENTENCES),
    "open file": lambda path: io.StringIO("\n".join(PROSE)),
    "texts": lambda path: PROSE,
    "Prose": lambda path: Prose(PROSE),
    "column": lambda path: pd.Series(PROSE),
    "table": lambda path: pd.DataFrame({"text": PROSE}),
}


@pytest.mark.parametrize("source", SOURCES)
def test_every_form_of_input_gives_the_same_model(path, source):
    model = fastvec.train(SOURCES[source](path), **SMALL)
    assert np.array_equal(model.wv.vectors, fastvec.train(SENTENCES, **SMALL).wv.vectors)
    assert topic_purity(model.wv) > 0.95


def test_options_for_reading_reach_files_and_texts(write):
    frame = pd.DataFrame({"stars": 1, "text": [text.upper() for text in PROSE]})
    for source in frame, write(frame.to_csv(), "table.csv"):
        assert fastvec.train(source, column="text", lowercase=False, **SMALL).wv.index_to_key[0].isupper()
    assert f"{SENTENCES[0][-1]}." in fastvec.train(PROSE, tokens=True, **SMALL).wv


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        (SENTENCES, {}, Word2Vec),
        (SENTENCES, {"model": "GloVe"}, GloVe),
        (SENTENCES, {"model": FastText}, FastText),
        (SENTENCES, {"min_n": 4}, FastText),
        (tagged(SENTENCES), {}, Doc2Vec),
        (tagged(SENTENCES), {"model": "word2vec"}, Word2Vec),
        (Cooccurrence(SENTENCES), {}, GloVe),
    ],
)
def test_the_model_is_the_one_that_is_named_or_implied(source, options, expected):
    model = fastvec.train(source, **SMALL, **options)
    assert type(model) is expected
    assert topic_purity(model.wv) > 0.9


@pytest.mark.parametrize(
    "given",
    [
        {"sg": 1, "alpha": 0.01},
        {"epochs": 2, "window": 30, "sample": 0},
        {"hs": 1, "negative": 0, "refine": False},
    ],
)
def test_given_settings_are_honoured(given):
    model = fastvec.train(SENTENCES, **SMALL, **given)
    assert {name: getattr(model, name) for name in given} == given


def test_a_pretrained_start_stays_in_its_space():
    start = Word2Vec(SENTENCES, vector_size=12).wv
    assert np.array_equal(
        fastvec.train(SENTENCES, init=start, freeze=True, **SMALL).wv.vectors, start.vectors
    )


@pytest.mark.parametrize(
    ("source", "options", "error", "cause"),
    [
        ("missing.txt", {"effort": "fast"}, ValueError, "effort must be one of"),
        ("missing.txt", {"model": "bert"}, ValueError, "model must be one of"),
        ("missing.txt", {"vector_sise": 5}, TypeError, "Did you mean 'vector_size'"),
        ("missing.txt", {"model": "glove", "negative": 5}, TypeError, "glove has no setting 'negative'"),
        ("missing.txt", {"window": -1}, ValueError, "window"),
        (["missing.txt"], {}, FileNotFoundError, "missing.txt"),
        ("A text.\nNot a path.", {}, TypeError, r"pass \[text\]"),
        (SENTENCES, {"stem": True}, ValueError, "already split into tokens"),
        ({"a": ["b"]}, {}, TypeError, "values"),
        (5, {}, TypeError, "cannot train on int"),
        ([], {}, RuntimeError, "empty"),
    ],
)
def test_bad_input_is_refused_by_its_cause(source, options, error, cause):
    with pytest.raises(error, match=cause):
        fastvec.train(source, **options)


def test_it_says_what_it_chose_and_how_long_that_takes(monkeypatch, capsys):
    monkeypatch.setattr(progress, "ESTIMATE_AFTER_SECONDS", 0)
    model = fastvec.train(SENTENCES, **SMALL)
    choice, duration = capsys.readouterr().err.splitlines()
    assert f"Word2Vec(epochs={model.epochs}, sample={model.sample}" in choice
    assert "will take about" in duration
    fastvec.train(SENTENCES, progress=False, **SMALL)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("quiet", [False, True])
def test_a_bar_shows_the_reading(monkeypatch, capsys, path, tmp_path, quiet):
    monkeypatch.setattr(display, "BAR_DELAY_SECONDS", 0)
    monkeypatch.setattr(display, "someone_is_watching", lambda: True)
    Word2Vec(corpus_file=path, progress=False if quiet else None)
    assert ("reading: 1" in capsys.readouterr().err) != quiet
    assert main(["encode", str(path), "-o", str(tmp_path / "ids"), *["-q"] * quiet]) == 0
    assert ("reading: 1" in capsys.readouterr().err) != quiet


class Crash(CallbackAny2Vec):
    def on_epoch_begin(self, model):
        if len(model.loss_history) == 2:
            raise KeyboardInterrupt


@pytest.mark.parametrize("began_with", ["the rule", "other settings"])
def test_a_run_resumes_with_the_settings_that_it_began_with(tmp_path, began_with):
    def begin(**options):
        if began_with == "the rule":
            return fastvec.train(SENTENCES, **SMALL, **options)
        return Word2Vec(SENTENCES, vector_size=12, workers=1, sg=1, alpha=0.05, sample=1e-4, **options)

    with pytest.raises(KeyboardInterrupt):
        begin(checkpoint=tmp_path / "run", callbacks=[Crash()])
    resumed = fastvec.train(SENTENCES, checkpoint=tmp_path / "run", resume=True, **SMALL)
    assert resumed.resumed_epochs == 2
    assert np.array_equal(resumed.wv.vectors, begin().wv.vectors)


@pytest.mark.parametrize("model", MODEL_CLASSES)
@pytest.mark.parametrize("effort", recipes.BUDGETS)
def test_the_rule_is_smooth_and_more_text_never_takes_less_training(model, effort):
    sizes = np.geomspace(1e3, 1e10, 200).astype(int).tolist()
    chosen = [recipes.choose(model, Shape(size, 20, int(size**0.65), 0.05), effort, {}) for size in sizes]
    for one, other in pairwise(chosen):
        assert one["epochs"] >= other["epochs"] >= max(0.9 * one["epochs"] - 1, 1)
        for name in one.keys() - {"epochs"}:
            assert other[name] == pytest.approx(one[name], rel=0.3)
    assert (
        np.diff([size * settings["epochs"] for size, settings in zip(sizes, chosen, strict=True)][::20]) > 0
    ).all()


@pytest.mark.parametrize("sentences", [100, 1500])
def test_small_texts_do_not_collapse(sentences):
    model = fastvec.train(SENTENCES[:sentences], refine=False)
    assert mean_cosine(model.wv.vectors) < 0.6
    assert topic_purity(model.wv) > 0.7


def test_walks_get_skip_gram():
    model = fastvec.train(community_walks(10, 50, 0.2, 0.005, walks=1000, length=40), **SMALL)
    assert model.sg
    assert purity(model.wv.vectors, np.array(model.wv.index_to_key) // 50) > 0.9


def test_editors_are_shown_every_setting():
    without_effect = {
        "hashfxn",
        "null_word",
        "batch_words",
        "compute_loss",
        "word_ngrams",
        "dv",
        "dv_mapfile",
    }
    names = set().union(*map(arguments_of, MODEL_CLASSES)) - without_effect - {"progress"}
    assert names - Options.__optional_keys__ == set()
