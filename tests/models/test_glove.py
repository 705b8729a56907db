import numpy as np
import pytest

from fastvec import Cooccurrence, Corpus, GloVe
from fastvec.training.glove import tiles
from fastvec.training.glove.job import row_width, sums_in, vectors_in, with_row_sums
from tests.samples import topic_purity, topic_sentences, zipf_sentences

SMALL = {"vector_size": 12, "epochs": 3}


@pytest.fixture(autouse=True)
def many_tiles(monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PAIRS", 256)


def test_repeats_bit_for_bit_on_any_threads_and_budget():
    corpus = Corpus(zipf_sentences(1000, 30, 500))
    expected = GloVe(corpus, workers=1, **SMALL)
    for model in (
        GloVe(corpus, workers=5, **SMALL),
        GloVe(corpus, workers=2, memory="20KB", **SMALL),
        GloVe(Cooccurrence(corpus, sample=expected.sample, window=expected.window), workers=3, **SMALL),
    ):
        assert np.array_equal(model.wv.vectors, expected.wv.vectors)
        assert model.loss_history == expected.loss_history


@pytest.mark.parametrize("symmetric", [True, False])
def test_every_cell_is_trained_once_and_fitted(symmetric):
    matrix = Cooccurrence(topic_sentences(), symmetric=symmetric)
    model = GloVe(matrix, vector_size=60, epochs=600, alpha=0.1)
    assert model.train(matrix, epochs=1) == (matrix.nnz, matrix.nnz)
    cells = matrix.to_scipy().tocoo()
    fitted = model.word_vectors @ model.context_vectors.T + model.word_biases[:, None] + model.context_biases
    assert np.abs(fitted[cells.row, cells.col] - np.log(cells.data)).mean() < 0.1


def test_vectors_are_word_plus_context_or_word_alone():
    both, alone = (GloVe(topic_sentences(), add_context=add, **SMALL) for add in (True, False))
    assert np.array_equal(both.wv.vectors, both.word_vectors + both.context_vectors)
    assert np.array_equal(alone.wv.vectors, both.word_vectors)


def test_a_sum_for_each_weight_becomes_their_mean():
    old = np.random.default_rng(0).random((3, 64), np.float32)
    old[2, 34:54] = np.inf
    new = with_row_sums(old, 20)
    assert new.shape == (3, row_width(20))
    assert np.array_equal(new[:, :34], old[:, :34])
    assert np.allclose(sums_in(new)[:, 2], vectors_in(old[:, 32:], 20).mean(axis=1))
    assert with_row_sums(new, 20) is new


def test_trains_on_a_users_matrix():
    counted = Cooccurrence(topic_sentences())
    assert topic_purity(GloVe(Cooccurrence.from_scipy(counted.to_scipy(), counted.words)).wv) > 0.98
    assert GloVe(counted.to_scipy(), **SMALL).wv.index_to_key == list(range(60))


def test_matrix_of_other_words_is_refused():
    model = GloVe(topic_sentences(), **SMALL)
    with pytest.raises(ValueError, match="other words"):
        model.train(Cooccurrence(zipf_sentences(100, 30, 500)))


def test_no_pair_is_an_error():
    with pytest.raises(RuntimeError, match="no pair of words co-occurs"):
        GloVe([["a"], ["b"], []], min_count=1)
