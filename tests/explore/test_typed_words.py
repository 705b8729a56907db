import numpy as np
import pytest

from fastvec import FastText, KeyedVectors, Preprocessing
from fastvec.explore.typed_words import TypedWords


def typed(keys, preprocessing=None):
    vectors = KeyedVectors(2)
    vectors.add_vectors(keys, np.ones((len(keys), 2)))
    vectors.preprocessing = preprocessing
    return TypedWords(vectors)


@pytest.mark.parametrize(
    ("keys", "word", "key"),
    [
        (["king", "King"], "King", "King"),
        (["king", "UNK"], "King", "king"),
        (["miss_taylor"], "Miss Taylor", "miss_taylor"),
        (["don't"], "Don’t", "don't"),
        (["ışık"], "IŞIK", "ışık"),
        (["us", "Paris"], "US", None),  # These vectors tell cases apart.
        (["c"], "C++", None),
        ([5, -3], "-3", -3),
        (["a", "b"], "1", None),  # Not a row number.
        ([b"king"], "king", b"king"),
    ],
)
def test_key_of_a_typed_word(keys, word, key):
    assert typed(keys).find(word) == key


def test_recorded_preprocessing_decides():
    assert typed(["walk"], Preprocessing(stem=True)).find("Walking") == "walk"
    assert typed(["king"], Preprocessing(lowercase=False)).find("King") is None


def test_subwords_do_not_hide_the_lower_cased_key():
    words = TypedWords(FastText([["king", "queen"]], min_count=1, sample=0, bucket=50, vector_size=4).wv)
    assert (words.key_for("King"), words.key_for("Kingly")) == ("king", "kingly")
