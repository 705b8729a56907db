import gensim
import numpy as np
import pytest

from fastvec import KeyedVectors
from fastvec.vectors import nearest

KEYS = [f"w{i}" for i in range(300)]
VECTORS = np.random.default_rng(0).normal(size=(300, 20)).astype(np.float32)


@pytest.fixture
def ours():
    return KeyedVectors.from_arrays(KEYS, VECTORS.copy())


@pytest.fixture
def theirs():
    vectors = gensim.models.KeyedVectors(20)
    vectors.add_vectors(KEYS, VECTORS)
    return vectors


def assert_same_neighbours(ours, theirs):
    assert [key for key, _ in ours] == [key for key, _ in theirs]
    np.testing.assert_allclose(
        [score for _, score in ours], [score for _, score in theirs], rtol=1e-4, atol=1e-6
    )


@pytest.mark.parametrize(
    "query",
    [
        {"positive": "w1"},
        {"positive": 7},
        {"positive": ["w1", "w2"], "negative": ["w3"]},
        {"negative": "w3", "topn": 1000},
        {"positive": [("w1", 0.5), (VECTORS[9], 2), "w4"]},
        {"positive": VECTORS[5]},
        {"positive": [VECTORS[5], "w6"]},
        {"positive": VECTORS[:3]},
        {"positive": "w1", "topn": 0},
        {"positive": "w1", "restrict_vocab": 20},
        {"positive": "w60", "clip_start": 50, "clip_end": 90},
    ],
)
def test_most_similar_is_gensims(ours, theirs, query, monkeypatch):
    monkeypatch.setattr(nearest, "TASK_NUMBERS", 1000)
    assert_same_neighbours(ours.most_similar(**query), theirs.most_similar(**query))


def test_all_scores_are_gensims(ours, theirs):
    np.testing.assert_allclose(
        ours.most_similar("w1", topn=None), theirs.most_similar("w1", topn=None), atol=1e-6
    )


def test_lookups(ours):
    assert np.array_equal(ours["w3"], VECTORS[3])
    assert np.array_equal(ours[3], VECTORS[3])
    assert np.array_equal(ours[ours.key_to_index], VECTORS)
    assert "w3" in ours
    assert "absent" not in ours
    with pytest.raises(KeyError, match="absent"):
        ours.most_similar("absent")
    with pytest.raises(ValueError, match="shape"):
        ours.most_similar(np.ones(3))


def test_cosines_are_of_the_vectors_as_they_are_now(ours):
    ours.most_similar("w0")
    ours.vectors[3] = 5 * ours.vectors[0]
    assert ours.most_similar("w0")[0] == ("w3", pytest.approx(1))
    ours.vectors = ours.vectors.astype(np.float64)[::-1]
    assert ours.most_similar("w299")[0] == ("w296", pytest.approx(1))
    units = ours.vectors / np.linalg.norm(ours.vectors, axis=1, keepdims=True)
    np.testing.assert_allclose(ours.most_similar("w299", topn=None), units @ units[299], atol=1e-6)


def test_zero_vector_scores_zero(ours):
    ours.vectors[3] = 0
    assert ours.similarity("w3", "w4") == ours.most_similar("w4", topn=None)[3] == 0
    assert not ours.most_similar("w3", topn=None).any()
