"""Whatever users put in an array's place, a call works or names the trouble. It never crashes."""

from contextlib import suppress
from functools import partial
from operator import attrgetter

import numpy as np
import pytest

from fastvec import Corpus, Doc2Vec, FastText, GloVe, Word2Vec
from tests.samples import topic_sentences

CORPUS = Corpus(topic_sentences(40))
ARRAYS = [
    *((partial(Word2Vec, hs=1), name) for name in ("wv.vectors", "wv.vectors_lockf", "syn1neg", "syn1")),
    *(
        (partial(FastText, bucket=50), f"wv.vectors{name}")
        for name in ("", "_vocab", "_ngrams", "_ngrams_lockf")
    ),
    *((Doc2Vec, name) for name in ("dv.vectors", "dv.vectors_lockf")),
    (GloVe, "wv.vectors"),
]
SAME_VALUES = {
    "float64": lambda array: array.astype(np.float64),
    "big-endian": lambda array: array.astype(">f4"),
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "read-only": lambda array: np.frombuffer(array.tobytes(), np.float32).reshape(array.shape),
    "unaligned": lambda array: np.frombuffer(bytearray(b" " + array.tobytes()), np.float32, offset=1).reshape(
        array.shape
    ),
}
WRONG_SHAPES = {
    "empty": lambda array: array[:0],
    "long": lambda array: np.concatenate([array] * 3),
    "wide": lambda array: np.stack([array] * 2, axis=-1).reshape(len(array), -1),
}


def changed(make, name, change):
    model = make(CORPUS, vector_size=5, min_count=1, sample=0, epochs=1)
    owner, _, attribute = name.rpartition(".")
    setattr(attrgetter(owner)(model) if owner else model, attribute, change(attrgetter(name)(model)))
    return model


@pytest.mark.parametrize("change", SAME_VALUES)
@pytest.mark.parametrize(("make", "name"), ARRAYS)
def test_another_type_or_layout_gives_the_same_result(make, name, change):
    model, plain = changed(make, name, SAME_VALUES[change]), changed(make, name, np.array)
    assert dict(model.wv.most_similar("t0w0")) == pytest.approx(dict(plain.wv.most_similar("t0w0")), abs=1e-6)
    model.train(CORPUS), plain.train(CORPUS)
    assert np.array_equal(model.wv.vectors, plain.wv.vectors)


@pytest.mark.parametrize("change", WRONG_SHAPES)
@pytest.mark.parametrize(("make", "name"), ARRAYS)
def test_another_shape_is_an_error(make, name, change):
    def query_and_train():
        model = changed(make, name, WRONG_SHAPES[change])
        with suppress(ValueError, LookupError):
            model.wv.most_similar("t0w0"), model.wv.most_similar_batch(["t0w0"]), model.wv["unseen"]
        model.train(CORPUS)

    with pytest.raises(ValueError, match=r"shape|columns"):
        query_and_train()
