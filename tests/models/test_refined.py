"""A refined model trains exactly as a plain one does. Only the vectors that it shows differ."""

import numpy as np
import pytest

import fastvec
from fastvec import Word2Vec
from tests.samples import topic_sentences, zipf_sentences

SENTENCES = topic_sentences()
SMALL = {"vector_size": 10, "sample": 0, "workers": 1}


def test_training_goes_on_from_the_unrefined_rows(tmp_path):
    plain, model = (Word2Vec(SENTENCES, refine=refine, **SMALL) for refine in (False, True))
    model.save(tmp_path / "model")
    loaded = fastvec.load(tmp_path / "model", mmap="r")
    assert loaded.refine
    assert np.array_equal(loaded.wv.vectors, model.wv.vectors)
    more = [["new", *words] for words in SENTENCES[:100]]
    for each in plain, loaded:
        each.build_vocab(more, update=True)
        each.train(more)
    assert np.array_equal(loaded.weights.inputs, plain.wv.vectors)
    assert not np.allclose(loaded.wv.vectors, plain.wv.vectors, atol=0.1)
    assert loaded.predict_output_word(more[0]) == plain.predict_output_word(more[0])


def test_an_edit_lasts_and_a_frozen_word_stays():
    model = Word2Vec(SENTENCES, refine=True, **SMALL)
    first, second = model.wv.index_to_key[:2]
    model.wv[first] = np.arange(10)
    model.weights.restore(model.weights.copy())
    assert model.wv[first].tolist() == model.weights.inputs[0].tolist() == list(range(10))
    model.wv.vectors_lockf = np.float32(np.arange(len(model.wv)) != 1)
    frozen = model.wv[second].copy()
    model.train(SENTENCES)
    assert np.array_equal(model.wv[second], frozen)


def test_freezing_from_the_start_is_refused():
    with pytest.raises(ValueError, match="freeze"):
        Word2Vec(refine=True, freeze=["a"])


def test_a_first_run_that_ends_undertrained_says_so(caplog):
    sentences = zipf_sentences(3000, 20, 1000)
    model = Word2Vec(sentences)
    assert "undertrained" in caplog.text
    caplog.clear()
    model.train(sentences, epochs=1)
    fastvec.train(sentences, refine=False)
    assert "undertrained" not in caplog.text
