import numpy as np
import pytest

import fastvec
from fastvec import Alignment, KeyedVectors

WORDS, SIZE, TOPICS = 3000, 40, 8
KEYS = [f"w{number}" for number in range(WORDS)]
MOVED = "w200"


def keyed(matrix, counts=None):
    vectors = KeyedVectors(matrix.shape[1])
    vectors.add_vectors(KEYS[: len(matrix)], matrix, None if counts is None else {"count": counts})
    return vectors


@pytest.fixture(scope="module")
def pair():
    """Two noisy views of some topics. The noise grows with rarity, and one common word takes on a topic."""
    rng = np.random.default_rng(0)
    counts = 10**6 // np.arange(1, WORDS + 1)
    topics = rng.normal(size=(TOPICS, SIZE))
    meanings = topics[np.arange(WORDS) % TOPICS]
    noise = np.linspace(0.1, 1.2, WORDS)[:, None]
    before = meanings + noise * rng.normal(size=meanings.shape)
    after = meanings + noise * rng.normal(size=meanings.shape)
    after[200] += 1.5 * topics[1]
    rotation, _ = np.linalg.qr(rng.normal(size=(SIZE, SIZE)))
    return keyed(before, counts), keyed(after @ rotation, 2 * counts)


def topics_of(words):
    return {int(word[1:]) % TOPICS for word in words}


def test_a_new_meaning_outranks_rare_words_that_moved_farther_by_chance(pair):
    ranking = Alignment(*pair).moved_most(WORDS)
    word, distance = ranking[0]
    assert word == MOVED
    assert sum(other > distance for _, other in ranking) > 20


def test_change_has_counts_and_neighbours_of_both_sides(pair):
    first, second = Alignment(*pair).changes(2, neighbours=3)
    assert (first.word, first.count_before, first.count_after) == (MOVED, 4975, 9950)
    assert topics_of(first.neighbours_before) == {0}
    assert topics_of(first.neighbours_after) == {1}
    assert first.z_score > 5 > second.z_score


def test_file_without_counts_ranks_by_its_order_and_invents_none(pair, tmp_path):
    for name, vectors in zip("ab", pair, strict=True):
        vectors.save_word2vec_format(tmp_path / name, binary=True)
    (change,) = Alignment(fastvec.load(tmp_path / "a"), fastvec.load(tmp_path / "b")).changes(1)
    assert (change.word, change.count_before, change.count_after) == (MOVED, None, None)


def test_nothing_stands_out_between_equal_vectors(pair):
    changes = Alignment(pair[0], pair[0]).changes(3)
    assert [change.z_score for change in changes] == [0, 0, 0]
    assert max(change.distance for change in changes) < 1e-6


def test_vectors_with_nan_are_refused():
    matrix = np.random.default_rng(0).normal(size=(20, 3))
    damaged = keyed(matrix)
    damaged.vectors[4, 1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        Alignment(keyed(matrix), damaged)
