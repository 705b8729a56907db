import os
import random
import subprocess
import sys
import time
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Alignment, Corpus, Doc2Vec, FastText, GloVe, KeyedVectors, Word2Vec
from fastvec.cli import main
from fastvec.models.callbacks import CallbackAny2Vec, Evaluate, KeepBest
from fastvec.models.runs import Run
from fastvec.training.glove import tiles
from tests.samples import as_text, topic_sentences, zipf_sentences

SENTENCES = topic_sentences(2500)
CORPUS = Corpus(SENTENCES)
SMALL = {"vector_size": 8, "epochs": 3, "workers": 1, "sample": 0}
MODELS = {
    "word2vec": partial(Word2Vec, sg=1, hs=1, **SMALL),
    "fasttext": partial(FastText, bucket=500, **SMALL),
    "doc2vec": partial(Doc2Vec, dm_concat=1, **SMALL),
    "glove": partial(GloVe, **SMALL),
}


@pytest.fixture(params=MODELS)
def make(request, monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PAIRS", 400)
    return MODELS[request.param]


def break_after(monkeypatch, saves):
    save, left = Run._pause, iter(range(saves - 1, -9999, -1))

    def save_and_break(*arguments):
        save(*arguments)
        if next(left) == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr(Run, "_pause", save_and_break)


def same(one, other):
    return one.loss_history == other.loss_history and all(
        map(
            np.array_equal,
            [one.wv.vectors, *one.weights.trainable_arrays()],
            [other.wv.vectors, *other.weights.trainable_arrays()],
            strict=True,
        )
    )


@pytest.mark.parametrize(("seconds", "saves"), [(None, 1), (None, 3), (1e-9, 2), (1e-9, 12)])
def test_resumed_run_equals_an_unbroken_one(make, monkeypatch, tmp_path, seconds, saves):
    break_after(monkeypatch, saves)
    options = {"checkpoint": tmp_path / "run", "checkpoint_seconds": seconds}
    with pytest.raises(KeyboardInterrupt):
        make(CORPUS, **options)
    assert len(fastvec.load(tmp_path / "run").wv) == 60
    assert same(make(CORPUS, resume=True, **options), make(CORPUS))


def test_resuming_on_more_workers_trains_each_token_once(monkeypatch, tmp_path):
    break_after(monkeypatch, 5)
    corpus, results = np.arange(3_000_000) % 1000, []
    for workers in 1, 4:
        model = Word2Vec(vector_size=2, window=1, negative=1, epochs=1, sample=0, workers=workers, seed=None)
        model.build_vocab(corpus)
        try:
            seconds = 1e-9 if workers == 1 else None
            results.append(
                model.train(corpus, checkpoint=tmp_path / "run", checkpoint_seconds=seconds, resume=True)
            )
        except KeyboardInterrupt:
            results.append("broken")
    assert results == ["broken", (3_000_000, 3_000_000)]


def test_other_work_is_refused_and_the_checkpoint_kept(monkeypatch, tmp_path, write):
    break_after(monkeypatch, 1)
    make = partial(MODELS["word2vec"], checkpoint=tmp_path / "run")
    with pytest.raises(KeyboardInterrupt):
        make(CORPUS)
    saved = (tmp_path / "run").read_bytes()
    for cause, call in {
        "another corpus": partial(make, SENTENCES[::-1], resume=True),
        "window=5, not 3": partial(make, CORPUS, window=3, resume=True),
        "epochs=3, not 4": partial(make, CORPUS, epochs=4, resume=True),
        "another init or freeze": partial(make, CORPUS, freeze=["t0w0"], resume=True),
        "another kind of model": partial(GloVe, CORPUS, checkpoint=tmp_path / "run", resume=True),
        "has not finished": partial(make, CORPUS),
        "not a checkpoint": partial(make, CORPUS, checkpoint=write("notes")),
        "need a file": partial(make, CORPUS, checkpoint=None, resume=True),
    }.items():
        with pytest.raises(ValueError, match=cause):
            call()
    assert (tmp_path / "run").read_bytes() == saved
    (tmp_path / "run").write_bytes(saved[:3000] + bytes(40) + saved[3040:])
    with pytest.raises(ValueError, match="damaged"):
        make(CORPUS, resume=True)


@pytest.mark.parametrize("model", ["word2vec", "glove"])
def test_processes_killed_at_random_moments_end_with_the_same_file(write, tmp_path, model):
    """Checkpoints follow each other at once, so most kills fall within a save."""
    text, folder, rng = write(as_text(zipf_sentences(4000, 25, 3000))), tmp_path / "run", random.Random(0)
    folder.mkdir()
    train = ["train", str(text), "-q", "--workers", "1", "--epochs", "6", "--model", model, "-o"]
    options = ["--checkpoint", folder / "checkpoint", "--checkpoint-seconds", "1e-6", "--resume"]
    command, kills = [sys.executable, "-m", "fastvec", *train, folder / "v.bin", *options], 0

    def last_saved():
        return (folder / "checkpoint").exists() and (folder / "checkpoint").stat().st_mtime_ns

    for _ in range(4):
        before = last_saved()
        with subprocess.Popen(command) as child:
            while child.poll() is None and last_saved() == before:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.03)
            kills += child.poll() is None
            child.kill()
    subprocess.run(command, check=True)
    assert main([*train, str(tmp_path / "unbroken.bin")]) == 0
    assert kills
    assert (folder / "v.bin").read_bytes() == (tmp_path / "unbroken.bin").read_bytes()
    assert sorted(os.listdir(folder)) == ["checkpoint", "v.bin"]


def test_a_callback_stops_training(make):
    class Stop(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.stop_training()

    assert len(make(CORPUS, callbacks=[Stop()]).loss_history) == 1


@pytest.mark.parametrize("place", ["memory", "named file", "beside the checkpoint"])
def test_the_best_epoch_is_kept_and_patience_ends_the_run(make, monkeypatch, tmp_path, place):
    seen = []

    def score(model):
        seen.append(model.wv.vectors.copy())
        return [1, 3, float("nan"), 2, 9][len(seen) - 1]

    def train(**options):
        return make(
            CORPUS,
            epochs=9,
            callbacks=[KeepBest(score, 2, tmp_path / "best" if place == "named file" else None)],
            **options,
        )

    if place == "memory":
        model = train()
    else:
        break_after(monkeypatch, 3)
        with pytest.raises(KeyboardInterrupt):
            train(checkpoint=tmp_path / "run")
        model = train(checkpoint=tmp_path / "run", resume=True)
    assert len(model.score_history) == 4
    assert np.array_equal(model.wv.vectors, seen[1])


def test_evaluation_sets_are_scored_each_epoch(write):
    pairs = write("t0w0\tt0w1\t9\nt0w0\tt1w1\t1\nt2w0\tt2w1\t8\nt3w0\tt4w1\t2\n")
    model = MODELS["word2vec"](CORPUS, callbacks=[Evaluate(pairs)])
    assert len(model.score_history) == 3
    assert model.score_history[-1] == model.wv.evaluate(pairs).score > 0.5


@pytest.mark.parametrize("freeze", [True, ["t0w0", "t0w1"]])
def test_frozen_words_keep_their_bits_while_others_train(make, instruction_set, freeze):
    given = KeyedVectors(8)
    given.add_vectors(["t0w0", "t0w1", "t0w2", "absent"], np.random.default_rng(0).normal(0, 0.2, (4, 8)))
    given.vectors[0, 0] = 0
    start = make(init=given, freeze=freeze)
    start.build_vocab(CORPUS)
    model, frozen = make(CORPUS, init=given, freeze=freeze, workers=3), ["t0w0", "t0w1"]
    assert model.init_coverage == pytest.approx({"words": 0.05, "tokens": 0.05}, rel=0.1)
    assert model.wv[frozen].tobytes() == start.wv[frozen].tobytes()
    np.testing.assert_allclose(model.wv[frozen], given[frozen], atol=1e-6 * isinstance(model, FastText))
    assert np.array_equal(model.wv["t0w2"], start.wv["t0w2"]) == (freeze is True)
    assert not np.array_equal(model.wv["t4w4"], start.wv["t4w4"])


def test_unusable_starts_are_refused(make):
    other = KeyedVectors(8)
    other["absent"] = np.ones(8)
    for cause, options in {
        "vector_size=3": {"init": KeyedVectors(3)},
        "none of the corpus's words": {"init": other},
        "needs init": {"freeze": True},
        "'absent'": {"freeze": ["absent"]},
    }.items():
        with pytest.raises(ValueError, match=cause):
            make(CORPUS, **options)


def test_weights_beyond_memory_and_unwritable_checkpoints_are_refused_first(make, tmp_path):
    with pytest.raises(MemoryError, match="GB"):
        make(Corpus(np.arange(2_000_000)), vector_size=1_000_000, min_count=1, window=1)
    with pytest.raises(FileNotFoundError, match="does not exist"):
        make((1 / 0 for _ in "x"), checkpoint=tmp_path / "absent" / "run")


def test_saved_corpus_trains_as_the_original_does(tmp_path, write):
    mixed = Corpus([["é", 7, (1, 2), b"x"], [], ["é"]])
    mixed.save(tmp_path / "mixed")
    assert list(Corpus.load(tmp_path / "mixed")) == list(fastvec.load(tmp_path / "mixed")) == list(mixed)
    text, encoded = str(write(as_text(SENTENCES))), str(tmp_path / "encoded")
    assert main(["encode", text, "-o", encoded]) == 0
    for name, source in ("a.bin", text), ("b.bin", encoded):
        assert main(["train", source, "-o", str(tmp_path / name), "--workers", "1"]) == 0
    assert (tmp_path / "a.bin").read_bytes() == (tmp_path / "b.bin").read_bytes()


def test_corpus_with_an_id_out_of_range_is_not_saved(tmp_path):
    corpus = Corpus([["a", "b"]])
    corpus._ids = np.array([0, 2], np.int32)
    with pytest.raises(ValueError, match="do not match"):
        corpus.save(tmp_path / "corpus")


def test_alignment_undoes_a_rotation_and_finds_the_word_that_moved(tmp_path, capsys):
    rng, keys = np.random.default_rng(0), [f"w{n}" for n in range(500)]
    old, new = KeyedVectors(10), KeyedVectors(10)
    old.add_vectors(keys, rng.normal(size=(500, 10)))
    new.add_vectors(keys[::-1], old.vectors[::-1] @ np.linalg.qr(rng.normal(size=(10, 10)))[0])
    new["w7"] = -new["w7"]
    alignment = Alignment(old, new)
    assert alignment.moved_most(1) == [("w7", pytest.approx(2, abs=0.01))]
    np.testing.assert_allclose(alignment.aligned()["w8"], new["w8"], atol=1e-3)
    old.save(tmp_path / "old"), new.save(tmp_path / "new")
    assert main(["align", str(tmp_path / "old"), str(tmp_path / "new"), "-n", "1"]) == 0
    assert "w7" in capsys.readouterr().out
    with pytest.raises(ValueError, match="too few"):
        Alignment(old, new, restrict_vocab=5)
