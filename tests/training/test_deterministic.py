"""With deterministic=True, the seed and the number of workers decide every bit."""

import json
from functools import cache, partial

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, Doc2Vec, FastText, Word2Vec
from fastvec.cli import main
from fastvec.corpus.documents import Documents
from fastvec.models.doc2vec import TaggedDocument
from fastvec.models.runs import Run
from fastvec.training.predictive import teams, tuning
from fastvec.training.predictive.isolation import IsolatedMatrix
from tests.samples import as_text, zipf_sentences

MODELS = {
    "skip-gram": partial(Word2Vec, sg=1),
    "cbow, both objectives": partial(Word2Vec, hs=1),
    "subwords": partial(FastText, sg=1, bucket=5000),
    "dm": partial(Doc2Vec, dm=1),
    "concatenated dm": partial(Doc2Vec, dm=1, dm_concat=1, dm_tag_count=2, window=2),
    "dbow with words": partial(Doc2Vec, dm=0, dbow_words=1),
}
SETTINGS = {"vector_size": 20, "epochs": 2, "workers": 3, "deterministic": True, "min_count": 2}


@cache
def documents():
    """Each has a tag of its own, and one that all threads train at once."""
    sentences = zipf_sentences(1500, 30, 3000)
    return Documents([TaggedDocument(words, [n, f"class {n % 2}"]) for n, words in enumerate(sentences)])


@pytest.fixture(autouse=True)
def steps(monkeypatch):
    """Short chunks, so that a small corpus gives every thread work. Lists the chunks in each step."""
    monkeypatch.setattr(tuning, "SMALLEST_CHUNK", 64)
    sizes, learn = [], teams.Lockstep.learn

    def count_and_learn(self, worker, chunks):
        sizes.append(len(chunks))
        return learn(self, worker, chunks)

    monkeypatch.setattr(teams.Lockstep, "learn", count_and_learn)
    return sizes


def weights_of(model):
    return [array.tobytes() for array in model.weights.trainable_arrays()]


def backwards_on_one_thread(function, count):
    for number in reversed(range(count)):
        function(number)


@pytest.mark.parametrize("name", MODELS)
def test_the_order_in_which_threads_run_changes_no_bit(monkeypatch, tmp_path, steps, name):
    MODELS[name](documents(), **SETTINGS).save(tmp_path / "threads")
    assert max(steps) == 3
    monkeypatch.setattr(teams, "_each_on_a_thread", backwards_on_one_thread)
    MODELS[name](documents(), **SETTINGS).save(tmp_path / "backwards")
    assert (tmp_path / "threads").read_bytes() == (tmp_path / "backwards").read_bytes()


@pytest.mark.parametrize("name", MODELS)
def test_lockstep_learns_as_one_thread_does(name):
    alone = MODELS[name](documents(), **SETTINGS | {"workers": 1})
    together = MODELS[name](documents(), **SETTINGS)
    assert together.loss_history[-1] == pytest.approx(alone.loss_history[-1], rel=0.03)
    assert weights_of(together) != weights_of(alone)


@pytest.mark.parametrize("name", ["skip-gram", "subwords", "dm"])
def test_a_resumed_run_gives_the_same_bits_even_on_other_workers(monkeypatch, tmp_path, steps, name):
    whole = MODELS[name](documents(), **SETTINGS)
    steps_in_all = len(steps)
    train = partial(MODELS[name], documents(), checkpoint=tmp_path / "run", resume=True)
    pause = Run._pause

    def pause_then_stop(run):
        pause(run)
        if len(steps) == steps_in_all + 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Run, "_pause", pause_then_stop)
        with pytest.raises(KeyboardInterrupt):
            train(checkpoint_seconds=1e-9, **SETTINGS)
    with pytest.raises(ValueError, match="deterministic=True, not False"):
        train(**SETTINGS | {"deterministic": False})
    assert weights_of(train(**SETTINGS | {"workers": 1})) == weights_of(whole)
    assert len(steps) == 2 * steps_in_all


def test_locked_rows_keep_their_bits():
    model = Word2Vec(**SETTINGS)
    model.build_vocab(documents())
    model.wv.vectors_lockf = np.arange(len(model.wv), dtype=np.float32) % 2
    before = model.wv.vectors.copy()
    model.train(documents(), epochs=1)
    assert model.wv.vectors[::2].tobytes() == before[::2].tobytes()
    assert (model.wv.vectors[1:100:2] != before[1:100:2]).any(axis=1).all()


def test_an_isolated_matrix_checks_its_arguments():
    matrix = np.zeros((3, 2), np.float32)
    with pytest.raises(ValueError, match="each row"):
        IsolatedMatrix(matrix, np.ones(2, np.float32), 2)
    with pytest.raises(IndexError):
        IsolatedMatrix(matrix, np.ones(3, np.float32), 2).view(2)


@pytest.mark.parametrize("name", ["model.fastvec", "vectors.bin"])
def test_identical_commands_write_identical_files(tmp_path, steps, name):
    text = tmp_path / "text"
    text.write_text(as_text(zipf_sentences(1500, 30, 3000)))
    written = []
    for _ in range(2):
        assert (
            main(["train", str(text), "-q", "-o", str(tmp_path / name), "--deterministic", "--workers", "2"])
            == 0
        )
        written.append((tmp_path / name).read_bytes())
    assert max(steps) == 2
    assert written[0] == written[1]


def test_info_shows_what_it_takes_to_repeat_a_run(tmp_path, capsys):
    sentences = zipf_sentences(200, 10, 50)
    Word2Vec(sentences, seed=None, **SETTINGS).save(tmp_path / "model")
    assert main(["info", str(tmp_path / "model"), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["run_version"], facts["run_workers"], facts["deterministic"]) == (
        fastvec.__version__,
        3,
        True,
    )

    again = Word2Vec(Corpus(sentences), seed=facts["run_seed"], **SETTINGS)
    assert weights_of(again) == weights_of(fastvec.load(tmp_path / "model"))
    assert again.latest_run["corpus_checksum"] == facts["run_corpus_checksum"]
    assert again.latest_run["instruction_set"] == facts["run_instruction_set"]
    assert Word2Vec(sentences[::-1], **SETTINGS).latest_run["corpus_checksum"] != facts["run_corpus_checksum"]


@pytest.mark.parametrize("deterministic", [False, True])
def test_many_threads_do_not_overshoot(monkeypatch, steps, deterministic):
    """With these settings every thread makes the same corrections, which must not all be added up."""
    monkeypatch.setattr(tuning, "FEW_THREADS", 16)
    monkeypatch.setattr(tuning, "locksteps", lambda threads, run_tokens, alpha: 20)
    settings = SETTINGS | {"alpha": 0.1, "window": 20, "sample": 0, "deterministic": deterministic}
    alone = Word2Vec(documents(), **settings | {"workers": 1})
    together = Word2Vec(documents(), **settings | {"workers": 16})
    assert max(steps, default=16) == 16
    assert together.loss_history[-1] < 1.1 * alone.loss_history[-1]
