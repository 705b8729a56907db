"""An edit to a model's vectors is kept, and the rest of the model follows it."""

from functools import partial

import numpy as np
import pytest

import fastvec
from fastvec import FastText, GloVe, Word2Vec
from fastvec.models.fasttext import save_facebook_model
from tests.samples import topic_sentences

SENTENCES = topic_sentences(200)
SMALL = {"vector_size": 4, "sample": 0, "epochs": 2}
MODELS = [partial(Word2Vec, **SMALL), partial(FastText, bucket=5000, **SMALL), partial(GloVe, **SMALL)]


@pytest.mark.parametrize("make", MODELS)
@pytest.mark.parametrize("lock", [0, 1])
def test_intersected_vectors_are_kept_and_locked_on_request(make, lock, write):
    model = make(SENTENCES)
    model.wv.intersect_word2vec_format(write("1 4\nt0w0 1 2 3 4\n"), lockf=lock)
    model.train(SENTENCES, epochs=1, start_alpha=0.001)
    assert model.wv["t0w0"] == pytest.approx([1, 2, 3, 4], abs=0.2)
    assert np.allclose(model.wv["t0w0"], [1, 2, 3, 4], atol=2e-6, rtol=0) == (lock == 0)


def test_an_edited_and_an_added_word_reach_fasttexts_file(tmp_path):
    model = MODELS[1](SENTENCES)
    model.wv["t0w0"] = [1, 2, 3, 4]
    model.wv["<pad>"] = np.zeros(4)
    save_facebook_model(model, tmp_path / "model.bin")
    vectors = fastvec.load(tmp_path / "model.bin").wv
    np.testing.assert_allclose(vectors[["t0w0", "<pad>"]], [[1, 2, 3, 4], [0, 0, 0, 0]], atol=1e-5)


def test_an_edit_to_the_ngrams_is_not_taken_for_one_to_the_vectors():
    model = MODELS[1](SENTENCES)
    before = model.wv.vectors.copy()
    model.wv.vectors_ngrams *= 2
    model.wv.vectors_vocab *= 2
    model.train(SENTENCES, start_alpha=1e-12)
    np.testing.assert_allclose(model.wv.vectors, 2 * before, atol=1e-6)


def test_a_word_of_glove_can_be_unfrozen(tmp_path):
    GloVe(SENTENCES, freeze=["t0w0"], **SMALL).save(tmp_path / "model")
    model = GloVe.load(tmp_path / "model")
    frozen = model.wv["t0w0"].copy()
    model.train(SENTENCES)
    assert np.array_equal(model.wv["t0w0"], frozen)
    model.wv.vectors_lockf = np.ones(1)
    model.train(SENTENCES)
    assert not np.array_equal(model.wv["t0w0"], frozen)


def probabilities_of_all_words(model):
    """By the Huffman tree, after one fixed context word."""
    tree, hidden = model.next_run()[1].tree, model.wv["t0w0"]
    chance_of_branch_0 = 1 / (1 + np.exp(-model.syn1 @ hidden))
    steps = np.where(
        tree.steps % 2, 1 - chance_of_branch_0[tree.steps // 2], chance_of_branch_0[tree.steps // 2]
    )
    return dict(zip(model.wv.index_to_key, np.multiply.reduceat(steps, tree.starts[:-1]), strict=True))


def test_the_tree_keeps_what_it_learned_when_words_come_go_and_move():
    model = Word2Vec(SENTENCES, hs=1, negative=0, sg=1, **SMALL)
    before, wv = probabilities_of_all_words(model), model.wv
    wv.add_vectors(["<pad>", "<eos>"], np.ones((2, 4)))
    wv.sort_by_descending_frequency()
    after = probabilities_of_all_words(model)
    assert sum(after.values()) == pytest.approx(1, abs=1e-5)
    assert sum(after[word] != pytest.approx(before[word]) for word in before) == 1

    kept = wv.vectors_for_all(["t0w0", *wv.index_to_key[::3]], copy_vecattrs=True)
    model.wv = kept
    fewer = probabilities_of_all_words(model)
    assert sum(fewer.values()) == pytest.approx(1, abs=1e-5)
    assert all(fewer[word] >= after[word] * 0.999 for word in fewer)


def test_renamed_keys_keep_their_output_rows():
    model = MODELS[0](SENTENCES)
    expected = model.predict_output_word(["t0w0"])
    model.wv.index_to_key = [key.upper() for key in model.wv.index_to_key]
    model.wv.key_to_index = {key: row for row, key in enumerate(model.wv.index_to_key)}
    assert model.predict_output_word(["T0W0"]) == [(word.upper(), chance) for word, chance in expected]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("model.window = -1", "window"),
        ("model.vector_size = 9", "vector_size"),
        ("model.wv.vectors = model.wv.vectors[:3]", "shape"),
        ("model.wv.key_to_index['alias'] = 0", "alias"),
    ],
)
@pytest.mark.parametrize("make", MODELS)
def test_a_model_that_would_not_open_whole_replaces_no_file(make, edit, cause, write):
    model, path = make(SENTENCES), write("the good model")
    exec(edit)
    with pytest.raises(ValueError, match=cause):
        model.save(path)
    assert path.read_text() == "the good model"


@pytest.mark.parametrize("make", MODELS)
def test_nothing_is_saved_over_the_corpus(make, write):
    path = write("a b c\n" * 9)
    model = make(corpus_file=path)
    for save in model.save, model.wv.save, model.wv.save_word2vec_format:
        with pytest.raises(ValueError, match="input"):
            save(path)
    assert path.read_text() == "a b c\n" * 9
