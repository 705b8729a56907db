"""At a tiny learning rate an epoch is the corpus's gradient, which a plain loop can compute."""

import threading

import numpy as np
import pytest

from fastvec import Word2Vec
from fastvec.training.predictive import teams, tuning
from fastvec.training.predictive.tables import huffman_paths

ALPHA, WINDOW, NEGATIVE = 1e-4, 3, 3


def sentences():
    rng = np.random.default_rng(0)
    body = [rng.integers(40, size=length).tolist() for length in (1, 2, 0, 3, 5, 9, 130, 4, 61)]
    body[6][50:50] = [100, 101, 102]  # Below min_count: the gap closes.
    return [*body, [0] * 12]


def targets_of(model, word):
    """(matrix name, row, label, weight). The huge ns_exponent makes row 0 the only noise word."""
    if model.negative:
        yield "syn1neg", word, 1, 1
        if word != 0:
            yield "syn1neg", 0, 0, NEGATIVE
    if model.hs:
        starts, steps = huffman_paths(model.wv.expandos["count"])
        yield from (("syn1", step >> 1, 1 - step % 2, 1) for step in steps[starts[word] : starts[word + 1]])


def examples_of(model, corpus):
    for sentence in corpus:
        words = [model.wv.key_to_index[key] for key in sentence if key in model.wv.key_to_index]
        for at, word in enumerate(words):
            context = words[max(at - WINDOW, 0) : at] + words[at + 1 : at + 1 + WINDOW]
            if model.sg:
                yield from (([other], word) for other in context)
            elif context:
                yield context, word


def gradient(model, corpus, weights):
    changes, loss, count = {name: np.zeros(matrix.shape) for name, matrix in weights.items()}, 0, 0
    for inputs, word in examples_of(model, corpus):
        hidden = weights["wv"][inputs].sum(axis=0) / (len(inputs) if model.cbow_mean else 1)
        count += 1
        for name, row, label, weight in targets_of(model, word):
            score = hidden @ weights[name][row]
            step = weight * (label - 1 / (1 + np.exp(-score)))
            loss += weight * (np.logaddexp(0, score) - label * score)
            changes[name][row] += step * hidden
            np.add.at(
                changes["wv"], inputs, step * weights[name][row] / (1 if model.cbow_mean else len(inputs))
            )
    return changes, loss / count


@pytest.mark.parametrize("architecture", [{"sg": 1}, {"sg": 0}, {"sg": 0, "cbow_mean": 0}], ids=str)
@pytest.mark.parametrize(("hs", "negative"), [(0, NEGATIVE), (1, 0), (1, NEGATIVE)])
@pytest.mark.parametrize(("chunk", "workers", "full_alpha"), [(1000, 1, 1e9), (7, 3, 1e9), (50, 2, 1e-9)])
def test_epoch_follows_the_gradient(monkeypatch, architecture, hs, negative, chunk, workers, full_alpha):
    monkeypatch.setattr(tuning, "LARGEST_CHUNK", chunk)
    monkeypatch.setattr(tuning, "FULL_MINIBATCH_ALPHA", full_alpha)
    monkeypatch.setattr(tuning, "ONE_THREAD_TOKENS", 0)
    # Workers take turns, because racing threads may lose an update by design.
    turn, learn = threading.Lock(), teams.Racing.learn

    def learn_in_turn(*arguments):
        with turn:
            return learn(*arguments)

    monkeypatch.setattr(teams.Racing, "learn", learn_in_turn)
    corpus = sentences()
    model = Word2Vec(
        vector_size=13, window=WINDOW, shrink_windows=False, min_count=2, sample=0, ns_exponent=500,
        hs=hs, negative=negative, workers=workers, **architecture,
    )  # fmt: skip
    model.build_vocab(corpus)
    outputs = [name for name, used in [("syn1neg", negative), ("syn1", hs)] if used]
    live = {"wv": model.wv.vectors} | {name: getattr(model, name) for name in outputs}
    for matrix in live.values():
        matrix[:] = np.random.default_rng(len(live)).normal(0, 0.3, matrix.shape)
    before = {name: matrix.astype(float) for name, matrix in live.items()}
    expected, loss = gradient(model, corpus, before)

    model.train(corpus, epochs=1, start_alpha=ALPHA, end_alpha=ALPHA)

    assert model.loss_history == [pytest.approx(loss, rel=0.03)]
    for name, matrix in live.items():
        error = (matrix - before[name]) / ALPHA - expected[name]
        assert np.linalg.norm(error) < 0.06 * np.linalg.norm(expected[name]), name


def predictions(model):
    return round(model.get_latest_training_loss() / model.loss_history[0])


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}], ids=str)
def test_windows_cross_chunks_but_never_sentences(objective):
    corpus = np.arange(90_000).reshape(3, -1) % 500
    model = Word2Vec(
        corpus, sg=1, window=7, shrink_windows=False, sample=0, epochs=1, vector_size=4, **objective
    )
    assert predictions(model) == 3 * (30_000 * 14 - 7 * 8)


def test_radius_is_uniform_up_to_the_window():
    model = Word2Vec(np.arange(200_000) % 500, sg=1, window=9, sample=0, epochs=1, vector_size=4)
    assert predictions(model) / 200_000 == pytest.approx(10, rel=0.01)


def test_frequent_words_are_thinned_by_the_formula():
    model = Word2Vec(sample=1e-3, vector_size=4)
    corpus = np.r_[np.zeros(100_000, int), np.arange(100_000) % 1000 + 1]
    model.build_vocab(corpus)
    trained, read = model.train(corpus, epochs=2)
    assert read == 400_000
    assert trained - 200_000 == pytest.approx(200_000 * (np.sqrt(500) + 1) / 500, rel=0.04)


@pytest.mark.parametrize("cached_bytes", [0, 1 << 30])
def test_noise_follows_counts_to_the_exponent(monkeypatch, cached_bytes):
    """Words that the corpus lacks move only as noise, by equal steps."""
    monkeypatch.setattr(tuning, "CACHED_BYTES", cached_bytes)
    counts = np.array([400, 100, 30, 10])
    model = Word2Vec(vector_size=1, min_count=1, sample=0, sg=1, window=2, shrink_windows=False, workers=1)
    model.build_vocab([[*np.repeat(range(4), counts), 9]])
    model.wv.vectors[:] = 1
    model.train(np.full(100_000, 9), epochs=1, start_alpha=1e-9, end_alpha=1e-9)
    expected = 4 * 100_000 * 5 * counts**0.75 / (np.sum(counts**0.75) + 1)
    np.testing.assert_allclose(model.syn1neg[:4, 0] / -0.5e-9, expected, rtol=0.05)


def test_learning_rate_falls_linearly_over_all_epochs():
    moves = []

    class Watch:
        on_train_begin = on_epoch_begin = on_train_end = staticmethod(lambda model: None)
        on_epoch_end = staticmethod(lambda model: moves.append(model.syn1neg[0, 0]))

    corpus = np.zeros(50_000, int)
    model = Word2Vec(vector_size=1, sample=0, workers=1)
    model.build_vocab(corpus)
    model.wv.vectors[:] = 1
    model.train(corpus, epochs=4, start_alpha=8e-8, end_alpha=0, callbacks=[Watch])
    np.testing.assert_allclose(np.diff([0, *moves]) / (50_000 * 0.5e-8), [7, 5, 3, 1], rtol=0.02)
