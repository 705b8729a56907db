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


def test_reserved_rows_are_invisible():
    vectors = KeyedVectors(2, count=4)
    vectors.add_vectors(["a", "b"], [[1, 0], [1, 1]])
    assert (vectors.index_to_key, vectors.vectors.shape) == (["a", "b"], (2, 2))
    assert [key for key, _ in vectors.most_similar("a")] == ["b"]


def test_an_integer_that_could_be_a_row_or_a_numeral_is_an_error():
    vectors = KeyedVectors.from_arrays(["2", "1", "0", "9"], np.eye(4))
    assert vectors[1].tolist() == [0, 1, 0, 0]
    for number in 0, 3:
        with pytest.raises(KeyError, match=rf"Write '{number}'.*index_to_key\[{number}\]"):
            vectors.most_similar(number)


def test_integer_keys_hide_row_numbers_as_soon_as_there_is_one(vectors):
    assert 1 in vectors
    vectors.add_vector(7, np.ones(2))
    assert 1 not in vectors


def test_evaluation_takes_the_exact_key_first(write):
    keys = ["masse", "maße", "Weg", "weg", "axis"]
    vectors = KeyedVectors.from_arrays(keys, [[1, 0], [0, 1], [1, 1], [-1, 1], [1, 0]])
    assert vectors.evaluate(write("axis masse 4\naxis Weg 3\nAXIS maße 2\naxis weg 1\n")).score == 1


def test_a_set_that_the_vectors_do_not_cover_has_no_score(vectors, write):
    with pytest.raises(ValueError, match="none of the 1 questions"):
        vectors.evaluate(write(": all\nman king woman queen\n"))


def test_extras_widen_an_attribute_and_lose_nothing(vectors):
    vectors.add_vectors(["c"], [[1, 1]], {"weight": [2]})
    vectors.add_vectors(["d"], [[1, 1]], {"weight": [0.5]})
    assert vectors.expandos["weight"].tolist() == [0, 0, 0, 2, 0.5]


def test_arrays_with_a_repeated_key_are_refused():
    with pytest.raises(ValueError, match="'a' occurs more than once"):
        KeyedVectors.from_arrays(["a", "b", "a"], np.eye(3))
