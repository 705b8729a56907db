import numpy as np
import pytest

from fastvec import KeyedVectors


@pytest.fixture
def vectors():
    vectors = KeyedVectors(2)
    vectors.add_vectors(["a", "b", "zero"], [[1, 0], [3, 4], [0, 0]])
    return vectors


def test_labelled_tables(vectors):
    table = vectors.similarity_matrix(["a", "zero"], ["b", "a"])
    assert table.round(3).astype(float).round(3).to_dict("index") == {
        "a": {"b": 0.6, "a": 1},
        "zero": {"b": 0, "a": 0},
    }
    assert vectors.to_pandas().loc["b"].tolist() == [3, 4]


def test_embedding_matrix(vectors):
    assert vectors.embedding_matrix(["<pad>", "b", "a"]).tolist() == [[0, 0], [3, 4], [1, 0]]
    assert vectors.embedding_matrix({"a": 2, "b": 1}).tolist() == [[0, 0], [3, 4], [1, 0]]
    assert vectors.embedding_matrix(["new", "b", "a"], missing="random")[0].all()
    with pytest.raises(KeyError, match="new"):
        vectors.embedding_matrix(["new"], missing="error")


def test_answers_follow_edits(vectors):
    assert vectors.most_similar_batch(["a"]) == [[("b", pytest.approx(0.6)), ("zero", 0)]]
    vectors["b"] = np.array([2, 0])
    vectors.vectors[0] *= 5
    assert vectors.most_similar("a") == vectors.most_similar_batch(["a"])[0] == [("b", 1), ("zero", 0)]
    assert vectors.norms.tolist() == [5, 2, 0]


def test_adding_keys():
    vectors = KeyedVectors(1, count=2)
    assert [vectors.add_vector(key, [n]) for n, key in enumerate("abca")] == [0, 1, 2, 0]
    vectors.add_vectors(["d", "d", "a"], [[7], [8], [9]], {"count": np.array([1, 2, 3])})
    assert (vectors.index_to_key, vectors.vectors.ravel().tolist()) == (list("abcd"), [3, 1, 2, 7])
    assert vectors.expandos["count"].tolist() == [0, 0, 0, 1]
    with pytest.raises(ValueError, match="shape"):
        vectors.add_vectors(["e", "f"], [[1, 2]])
    assert len(vectors) == 4


def test_names_of_gensim_3_point_to_the_new_ones(vectors):
    with pytest.raises(AttributeError, match="key_to_index"):
        _ = vectors.vocab


def test_evaluation_sets_may_spell_accents_apart(write):
    vectors = KeyedVectors(2)
    vectors.add_vectors(["ant", "bee", "café"], [[1, 0], [1, 1], [0, 2]])
    assert vectors.evaluate(write("ant bee 3\nant cafe\u0301 1\nbee cafe\u0301 2\n")).coverage == 1
