"""What every model promises."""

import copy
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import Corpus, Doc2Vec, FastText, GloVe, TrainingDivergedError, Word2Vec
from fastvec.models.callbacks import CallbackAny2Vec
from tests.samples import TaggedSentence, as_text, tagged, topic_purity, topic_sentences

SMALL = {"vector_size": 16, "min_count": 1, "sample": 0}
MODELS = {
    "cbow": partial(Word2Vec, **SMALL),
    "skip-gram": partial(Word2Vec, sg=1, **SMALL),
    "cbow-tree": partial(Word2Vec, hs=1, negative=0, **SMALL),
    "skip-gram-both": partial(Word2Vec, sg=1, hs=1, **SMALL),
    "refined": partial(Word2Vec, refine=True, **SMALL),
    "fasttext": partial(FastText, sg=1, bucket=3000, **SMALL),
    "dm": partial(Doc2Vec, **SMALL),
    "dbow-words": partial(Doc2Vec, dm=0, dbow_words=1, epochs=5, **SMALL),
    "glove": partial(GloVe, **SMALL),
}
SENTENCES = tagged(topic_sentences(4000))
FEW = SENTENCES[:50]


@pytest.fixture(params=MODELS)
def make(request):
    return MODELS[request.param]


class Passes:
    """An iterable that calls a function with the number of each pass."""

    def __init__(self, sentences_for):
        self.sentences_for, self.count = sentences_for, 0

    def __iter__(self):
        self.count += 1
        return iter(self.sentences_for(self.count))


def our_threads():
    """Those that are left once the idle ones have had time to end."""
    threads = [thread for thread in threading.enumerate() if thread.name.startswith("fastvec")]
    for thread in threads:
        thread.join(10)
    return [thread for thread in threads if thread.is_alive()]


def test_learns_topics_while_the_loss_falls(make, instruction_set):
    model = make(SENTENCES, workers=2)
    assert topic_purity(model.wv) > 0.98
    assert len(model.loss_history) == model.epochs
    assert model.loss_history[-1] < model.loss_history[0]


def test_one_worker_repeats_bit_for_bit_from_every_kind_of_input(make, write):
    expected = make(SENTENCES, workers=1).wv.vectors
    text = as_text(SENTENCES)
    for source in (
        iter(SENTENCES),
        map(TaggedSentence, map(str.split, text.splitlines()), range(len(SENTENCES)), strict=True),
        Corpus(SENTENCES),
        Passes(lambda _: SENTENCES),
    ):
        assert np.array_equal(make(source, workers=1).wv.vectors, expected)
    assert np.array_equal(make(corpus_file=write(text), workers=1).wv.vectors, expected)
    assert not np.array_equal(make(SENTENCES, workers=1, seed=2).wv.vectors, expected)


def test_tiny_corpus_repeats_on_any_number_of_workers(make):
    assert np.array_equal(make(FEW, workers=8).wv.vectors, make(FEW, workers=1).wv.vectors)


def test_loss_is_the_same_for_any_number_of_workers(make):
    corpus = Corpus(topic_sentences(20_000))
    one, eight = (make(corpus, workers=workers).loss_history[-1] for workers in (1, 8))
    assert eight == pytest.approx(one, rel=0.03)


def test_build_vocab_then_train_equals_the_constructor(make):
    model, generator = make(), (sentence for sentence in FEW)
    model.build_vocab(generator)
    assert (model.corpus_count, model.corpus_total_words) == (50, 500)
    model.train(generator)
    assert np.array_equal(model.wv.vectors, make(FEW).wv.vectors)


def test_used_up_iterator_is_an_error(make):
    generator = iter(FEW)
    make(generator)
    with pytest.raises(RuntimeError, match="only once"):
        make(generator)


def test_iterable_that_does_not_start_afresh_is_an_error():
    shared = iter(FEW)
    with pytest.raises(RuntimeError, match="pass 2"):
        Word2Vec(Passes(lambda _: shared), min_count=1)


def test_changing_iterable_is_read_for_each_epoch(make):
    walks = Passes(lambda number: tagged(topic_sentences(50, seed=number)))
    make(walks, epochs=3)
    assert walks.count == (1 if make.func is GloVe else 4)


def test_exceptions_reach_the_caller_and_threads_end(make):
    class Failing(CallbackAny2Vec):
        def on_epoch_end(self, model):
            raise ZeroDivisionError

    failing_pass = 1 if make.func is GloVe else 3
    with pytest.raises(ZeroDivisionError):
        make(Passes(lambda number: SENTENCES if number < failing_pass else 1 / 0), workers=4)
    with pytest.raises(ZeroDivisionError):
        make(SENTENCES, callbacks=[Failing()], workers=4)
    assert not our_threads()


def test_callbacks_see_plain_current_vectors(make):
    events, sums = [], set()

    class Recorder:
        def __getattr__(self, event):
            return partial(self.record, event)

        def record(self, event, model):
            assert model.wv.vectors.flags.c_contiguous
            assert model.wv.vectors.shape == (len(model.wv), 16)
            events.append(event.removeprefix("on_"))
            sums.add(model.wv.vectors.sum())

    make(FEW, epochs=2, callbacks=[Recorder()])
    assert events == ["train_begin", *["epoch_begin", "epoch_end"] * 2, "train_end"]
    assert len(sums) == 3


@pytest.mark.parametrize(
    "wrong",
    [{"alpha": -0.01}, {"alpha": np.nan}, {"vector_size": 0}, {"vector_size": 2.5}, {"window": -1},
     {"workers": 0}, {"epochs": 0}, {"min_count": -1}, {"sample": -1}, {"seed": -1}],
    ids=str,
)  # fmt: skip
def test_wrong_argument_is_named(make, wrong):
    with pytest.raises(ValueError, match=next(iter(wrong))):
        make(**wrong)


def test_workers_default_to_all_usable_cores(make):
    assert 1 <= make().workers == make(workers=-1).workers <= os.cpu_count()


def test_path_as_sentences_shows_the_call_to_write(make):
    with pytest.raises(TypeError, match=r"corpus_file='wiki\.txt'"):
        make("wiki.txt")
    with pytest.raises(TypeError, match="sentences="):
        make(corpus_file=FEW)


def test_divergence_is_an_error(make):
    with pytest.raises(TrainingDivergedError, match="diverged"):
        make(SENTENCES, alpha=1e6)


def test_nothing_to_train_says_why(make):
    for empty in [], tagged([[], []]), Corpus([]):
        with pytest.raises(RuntimeError, match="empty"):
            make(empty)
    with pytest.raises(RuntimeError, match=r"min_count=5.*highest count is 3"):
        make(tagged([["a", "b", "a", "a"]]), min_count=5)
    with pytest.raises(RuntimeError, match="build_vocab"):
        make().train(FEW)


def test_update_judges_by_total_counts_and_keeps_rows(make):
    model = make(tagged([["ant", "bee"] * 5 + ["yak"] * 3]), min_count=5)
    keys, vectors = list(model.wv.index_to_key), model.wv.vectors.copy()
    batch = tagged([["yak", "ant"] * 3 + ["cow"] * 9 + ["emu"]], first=1)
    model.build_vocab(batch, update=True)
    assert model.wv.index_to_key == [*keys, "cow", "yak"]
    assert [model.wv.get_vecattr(key, "count") for key in ("ant", "bee", "cow", "yak")] == [8, 5, 9, 6]
    assert np.array_equal(model.wv.vectors[:2], vectors)
    before = model.wv["yak"].copy()
    model.train(batch)
    assert not np.array_equal(model.wv["yak"], before)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))])
def test_copy_trains_on_as_the_original_does(make, duplicate):
    model = make(sentence for sentence in FEW)
    twin = duplicate(model)
    model.train(FEW)
    twin.train(FEW)
    assert np.array_equal(twin.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_saved_model_trains_on_as_the_original_does(make, tmp_path, mmap):
    model = make(FEW, min_count=8)
    model.save(tmp_path / "model", rare_counts=True)
    twin = type(model).load(tmp_path / "model", mmap=mmap)
    assert type(twin) is type(fastvec.load(tmp_path / "model")) is type(model)
    for update in False, True:
        for each in model, twin:
            if update:
                each.build_vocab(FEW, update=True)
            each.train(FEW)
        assert twin.wv.index_to_key == model.wv.index_to_key
        assert np.array_equal(twin.wv.vectors, model.wv.vectors)
    assert twin.loss_history == model.loss_history


def test_progress_goes_to_the_log_and_to_a_bar_on_request(make, caplog, capsys):
    with caplog.at_level(logging.INFO, "fastvec"):
        make(FEW, epochs=2)
    assert "epoch 2/2" in caplog.text
    assert capsys.readouterr().err == ""
    make(FEW, progress=True)
    bar = capsys.readouterr().err
    assert all(part in bar for part in ("100%", "/s", "loss", "left"))


@pytest.mark.parametrize(
    "call",
    [
        "Word2Vec(np.arange(10**6) % 999, sg=1, epochs=10**6, workers=4, callbacks=[Ready()])",
        "Corpus(ready(None, None) or ['a'] * 99 if n == 10**5 else ['a'] * 99 for n in range(10**12))",
    ],
    ids=["training", "counting"],
)
def test_ctrl_c_ends_all_threads_and_leaves_no_file(tmp_path, call):
    script = f"""
import threading, time, numpy as np
from fastvec import Corpus
from fastvec import Word2Vec
from fastvec.models.callbacks import CallbackAny2Vec
def ready(self, model): print("ready", flush=True)
class Ready(CallbackAny2Vec): on_train_begin = ready
import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
try: {call}
except KeyboardInterrupt:
    for _ in range(2000):  # One that was interrupted while starting cannot be joined.
        if threading.active_count() > 1: time.sleep(0.01)
    print(threading.active_count())
"""
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, env=environment) as child:
        try:
            assert child.stdout.readline() == b"ready\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0] == b"1\n"
        finally:
            child.kill()
    assert os.listdir(tmp_path) == []
