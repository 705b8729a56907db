"""Queries beside training and adding, and models in other processes, give what one thread would."""

import io
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from fastvec import Doc2Vec, FastText, GloVe, KeyedVectors, Word2Vec
from fastvec.models.callbacks import CallbackAny2Vec
from tests.samples import tagged, topic_sentences

SENTENCES = tagged(topic_sentences(300))
SMALL = {"vector_size": 8, "min_count": 1, "sample": 0, "workers": 1}
MODELS = [partial(cls, **SMALL) for cls in (Word2Vec, partial(FastText, bucket=500), Doc2Vec, GloVe)]


@pytest.fixture(autouse=True)
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def beside(change, ask):
    """Ask again and again while another thread makes the change. Returns the answers."""
    with ThreadPoolExecutor(1) as pool:
        changing, answers = pool.submit(change), [ask()]
        while not changing.done():
            answers.append(ask())
        changing.result()
    return answers


@pytest.mark.parametrize("with_attributes", [False, True])
def test_keys_that_eight_threads_add_get_their_own_vectors(with_attributes):
    vectors = KeyedVectors(2)
    if with_attributes:
        vectors.allocate_vecattrs(["count"], [int])

    def add(number):
        row = vectors.add_vector(f"w{number}", np.full(2, number))
        assert vectors.index_to_key[row] == f"w{number}"
        assert vectors[f"w{number}"][0] == number

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(1000)))
    assert vectors.vectors[:, 0].tolist() == [int(key[1:]) for key in vectors.index_to_key]
    assert len(vectors) == 1000


def test_queries_beside_reordering_never_mix_two_orders():
    vectors = Word2Vec(SENTENCES, **SMALL).wv
    vectors.expandos["count"][:] = 1  # Sorting then reverses the order each time.

    def ask():
        return (
            vectors.most_similar("t0w0", topn=3),
            vectors[["t0w0", "t1w1"]].tolist(),
            vectors["t2w2"].tolist(),
        )

    expected = ask()
    answers = beside(lambda: [vectors.sort_by_descending_frequency() for _ in range(500)], ask)
    assert all(dict(answer[0]) == pytest.approx(dict(expected[0])) for answer in answers)
    assert all(answer[1:] == expected[1:] for answer in answers)


@pytest.mark.parametrize("make", MODELS[1::2])
def test_computed_vectors_are_old_or_new_while_the_model_trains_and_grows(make):
    model = make(SENTENCES)
    published = {model.wv.similarity("t0w0", "t0w1")}

    def train():
        for number in range(40):
            model.build_vocab([[f"new{number}", "t0w0"]], update=True)
            model.train(SENTENCES[:30], epochs=1)
            published.add(model.wv.similarity("t0w0", "t0w1"))

    assert set(beside(train, partial(model.wv.similarity, "t0w0", "t0w1"))) <= published


@pytest.mark.parametrize("make", MODELS)
def test_saving_and_adding_beside_training_lose_nothing(make):
    model, added = make(SENTENCES), []

    def add_and_save():
        added.append(f"new{len(added)}")
        model.wv[added[-1]] = np.ones(8)
        model.save(file := io.BytesIO())
        return type(model).load(io.BytesIO(file.getvalue())).wv[added[-1]].min()

    assert min(beside(lambda: [model.train(SENTENCES, epochs=2) for _ in range(5)], add_and_save)) > 0.5
    assert model.wv.index_to_key[60:] == added


def test_inference_beside_updates_sees_a_whole_model():
    model = Doc2Vec(SENTENCES, dm=0, **SMALL)

    def update():
        for number in range(200):
            model.build_vocab(tagged([[f"new{number}"]], first=1000 + number), update=True)

    def infer():
        upcoming = [f"new{len(model.wv) - 60 + ahead}" for ahead in range(3)]
        return model.infer_vector(["t0w0", *upcoming]), model.infer_vectors([["t0w0", *upcoming]] * 2)

    assert all(np.isfinite(one).all() and np.isfinite(batch).all() for one, batch in beside(update, infer))


@pytest.mark.parametrize("make", MODELS)
def test_two_threads_that_train_take_turns(make):
    model, expected = make(SENTENCES), make(SENTENCES)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(model.train, [SENTENCES] * 2))
    expected.train(SENTENCES), expected.train(SENTENCES)
    assert np.array_equal(model.wv.vectors, expected.wv.vectors)


def test_a_callback_may_wait_for_a_thread_that_saves_the_model():
    class SaveOnThread(CallbackAny2Vec):
        def on_epoch_end(self, model):
            with ThreadPoolExecutor(1) as pool:
                pool.submit(model.save, file).result(timeout=30)

    file = io.BytesIO()
    Word2Vec(SENTENCES, epochs=1, callbacks=[SaveOnThread()], **SMALL)
    assert len(Word2Vec.load(io.BytesIO(file.getvalue())).loss_history) == 1


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_models_answer_in_a_pool_as_they_do_here(method):
    models = [make(SENTENCES) for make in MODELS]
    calls = [partial(model.wv.most_similar, "t0w0") for model in models]
    calls += [partial(model.train, [["t0w0", "t0w1"]]) for model in models[:2]]
    with multiprocessing.get_context(method).Pool(2) as pool:
        answers = [pool.apply(call) for call in calls]
        inferred = pool.apply(models[2].infer_vector, [["t0w0", "t0w1"]])
    assert answers == [call() for call in calls]
    assert np.array_equal(inferred, models[2].infer_vector(["t0w0", "t0w1"]))


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_a_child_forked_while_another_thread_trains_can_change_its_model():
    model, training, forked = Word2Vec(SENTENCES, **SMALL), threading.Event(), threading.Event()

    class WaitForFork(CallbackAny2Vec):
        def on_epoch_end(self, model):
            training.set()
            forked.wait(30)

    child = multiprocessing.get_context("fork").Process(target=partial(model.train, SENTENCES))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(model.train, SENTENCES, callbacks=[WaitForFork()])
        training.wait(30)
        child.start()
        forked.set()
    child.join(30)
    child.kill()
    assert child.exitcode == 0
