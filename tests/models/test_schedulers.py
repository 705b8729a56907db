"""Long runs under signals, beside each other, and within the limits of a job."""

import os
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, Doc2Vec, FastText, GloVe, Word2Vec
from fastvec.models import base
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.training.driver import Driver
from tests.samples import as_text, tagged, topic_sentences, zipf_sentences

SENTENCES = tagged(topic_sentences(2500))
SMALL = {"vector_size": 8, "epochs": 3, "workers": 1, "sample": 0}
MODELS = [partial(cls, **SMALL) for cls in (Word2Vec, partial(FastText, bucket=500), Doc2Vec, GloVe)]


class Once(CallbackAny2Vec):
    """Acts at the end of the second epoch, the first time that it comes."""

    def __init__(self, act):
        self.acts = [act]

    def on_epoch_end(self, model):
        if len(model.loss_history) == 2 and self.acts:
            self.acts.pop()()


def ctrl_c():
    raise KeyboardInterrupt


class Again:
    def __init__(self, sentences_for_pass):
        self.sentences_for_pass, self.passes = sentences_for_pass, 0

    def __iter__(self):
        self.passes += 1
        return iter(self.sentences_for_pass(self.passes))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("model", ["word2vec", "glove"])
def test_a_signal_writes_a_last_checkpoint_and_leaves_no_debris(write, tmp_path, number, model):
    text, folder = write(as_text(zipf_sentences(4000, 25, 3000))), tmp_path / "run"
    folder.mkdir()
    options = ["--checkpoint", folder / "checkpoint", "--checkpoint-seconds", "600", "--model", model]
    command = [sys.executable, "-m", "fastvec", "train", text, "-o", folder / "v.bin", "--epochs", "99999"]
    default_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, preexec_fn=default_ctrl_c) as child:
        try:
            next(line for line in child.stderr if b"epoch 2/" in line)
            child.send_signal(number)
            assert b"Traceback" not in child.communicate(timeout=60)[1]
        finally:
            child.kill()
    assert child.returncode in (-number, 128 + number)
    assert os.listdir(folder) == ["checkpoint"]
    assert fastvec.load(folder / "checkpoint").loss_history


@pytest.mark.parametrize("make", MODELS)
@pytest.mark.parametrize("where", ["amid the tasks", "in a callback"])
@pytest.mark.parametrize("then", ["the same object", "the checkpoint's model"])
def test_ctrl_c_then_the_same_call_equals_an_unbroken_run(make, where, then, monkeypatch, tmp_path):
    run_epoch, calls = Driver.run_epoch, []

    def run_signalled(driver, *arguments):
        calls.append(1)
        if len(calls) == 2 and where == "amid the tasks":
            signal.raise_signal(signal.SIGINT)
        return run_epoch(driver, *arguments)

    monkeypatch.setattr(Driver, "run_epoch", run_signalled)
    model, callbacks = make(), [Once(ctrl_c)] if where == "in a callback" else []
    options = {"checkpoint": tmp_path / "run", "checkpoint_seconds": 600, "resume": True}
    model.build_vocab(SENTENCES)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.train(SENTENCES, callbacks=callbacks, **options)
    finally:
        signal.signal(signal.SIGINT, handler)
    model = model if then == "the same object" else fastvec.load(tmp_path / "run")
    model.train(SENTENCES, callbacks=callbacks, **options)
    unbroken = make(SENTENCES)
    assert model.resumed_epochs == 1
    assert model.loss_history == unbroken.loss_history
    assert np.array_equal(model.wv.vectors, unbroken.wv.vectors)


def test_a_programs_own_handler_is_called_after_the_checkpoint_and_the_run_goes_on(monkeypatch, tmp_path):
    run_epoch, found = Driver.run_epoch, []

    def run_signalled(driver, *arguments):
        if not found:
            signal.raise_signal(signal.SIGTERM)
        return run_epoch(driver, *arguments)

    monkeypatch.setattr(Driver, "run_epoch", run_signalled)
    handler = signal.signal(signal.SIGTERM, lambda *_: found.append((tmp_path / "run").exists()))
    try:
        model = MODELS[0](SENTENCES, checkpoint=tmp_path / "run", checkpoint_seconds=600)
    finally:
        signal.signal(signal.SIGTERM, handler)
    assert (found, len(model.loss_history)) == ([True], 3)


def test_a_checkpoint_has_one_owner(tmp_path):
    script = f"import fastvec; fastvec.GloVe([['a'] * 9], checkpoint={str(tmp_path / 'run')!r})"
    refusals = []

    def start_a_second_run():
        refusals.append(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr)

    model = MODELS[0](SENTENCES, checkpoint=tmp_path / "run", callbacks=[Once(start_a_second_run)])
    assert "another run is using the checkpoint" in refusals[0]
    assert np.array_equal(fastvec.load(tmp_path / "run").wv.vectors, model.wv.vectors)
    assert os.listdir(tmp_path) == ["run"]


def test_a_checkpoint_in_the_corpus_folder_is_refused_the_first_time(write):
    folder = write(as_text(SENTENCES), "corpus/a.txt").parent
    with pytest.raises(ValueError, match="corpus folder"):
        Word2Vec(corpus_file=folder, checkpoint=folder / "run")
    assert os.listdir(folder) == ["a.txt"]


def test_a_checkpoint_named_by_a_url_resumes(tmp_path):
    train = partial(MODELS[0], SENTENCES, checkpoint=(tmp_path / "run").as_uri(), resume=True)
    with pytest.raises(KeyboardInterrupt):
        train(callbacks=[Once(ctrl_c)])
    assert train().resumed_epochs == 1


def test_another_iterable_of_the_same_vocabulary_is_refused(tmp_path):
    train = partial(MODELS[0], checkpoint=tmp_path / "run", resume=True)
    train(Again(lambda _: SENTENCES))
    with pytest.raises(ValueError, match="another corpus"):
        train(Again(lambda _: SENTENCES[:-2] + SENTENCES[:-3:-1]))
    assert train(Again(lambda _: SENTENCES)).resumed_epochs == 3


def test_an_iterable_that_shuffles_itself_resumes(tmp_path):
    rng, model = np.random.default_rng(0), MODELS[0]()
    shuffled = Again(lambda _: [SENTENCES[place] for place in rng.permutation(len(SENTENCES))])
    train = partial(model.train, shuffled, checkpoint=tmp_path / "run", resume=True, callbacks=[Once(ctrl_c)])
    model.build_vocab(SENTENCES)
    with pytest.raises(KeyboardInterrupt):
        train()
    train()
    assert (model.resumed_epochs, len(model.loss_history)) == (1, 3)


def test_documents_that_cannot_fit_are_refused_before_any_is_allocated(monkeypatch):
    monkeypatch.setattr(base, "available_memory", lambda share: 6 * 10**9)
    with pytest.raises(MemoryError, match=r"8\.\d GB.*6\.0 GB"):
        Doc2Vec(Corpus(np.zeros((1_000_000, 1), int)), vector_size=2000)


def test_a_loaded_model_uses_the_cores_of_the_job_that_loads_it(monkeypatch, tmp_path):
    with monkeypatch.context() as large_host:
        large_host.setattr("fastvec.core.limits.usable_cores", lambda: 640)
        model = Word2Vec()
        assert model.workers == 640
    model.save(tmp_path / "all cores")
    Word2Vec(workers=7).save(tmp_path / "seven")
    assert [fastvec.load(tmp_path / name).workers for name in ("all cores", "seven")] == [
        Word2Vec().workers,
        7,
    ]
