import gensim
import numpy as np
import pytest

import fastvec
from fastvec import FastText
from fastvec.models.fasttext import load_facebook_model, save_facebook_model
from fastvec.training.predictive import tuning
from tests.samples import as_text, topic_purity, topic_sentences

FOREIGN = ["naïve", "привет", "नमस्ते", "日本語", "a😀b", "x"]
SENTENCES = [[*sentence, FOREIGN[number % 6]] for number, sentence in enumerate(topic_sentences(300))]
ASKED = [*FOREIGN, "t1w1", "unseen", "приветствие", "é"]
SMALL = {"vector_size": 12, "bucket": 997, "min_count": 1}


def test_fasttext_reads_our_file_and_we_read_its(write, tmp_path):
    fasttext, path = pytest.importorskip("fasttext"), str(tmp_path / "model.bin")
    ours = FastText(SENTENCES, sg=1, **SMALL)
    save_facebook_model(ours, path)
    read = fasttext.load_model(path)
    np.testing.assert_allclose([read[word] for word in ASKED], ours.wv[ASKED], atol=1e-6)

    # With fewer threads, fastText leaves part of its starting matrix unset.
    text = str(write(as_text(SENTENCES)))
    theirs = fasttext.train_unsupervised(text, dim=12, bucket=997, minCount=1, epoch=1, thread=11, verbose=0)
    theirs.save_model(path)
    for model in load_facebook_model(path), fastvec.load(path):
        np.testing.assert_allclose(model.wv[ASKED], [theirs[word] for word in ASKED], atol=1e-6)
    model.train(SENTENCES)
    assert not np.allclose(model.wv["t1w1"], theirs["t1w1"])


def test_gensims_saved_model_gives_the_same_vectors_and_trains_on(tmp_path):
    theirs = gensim.models.FastText(SENTENCES, **SMALL)
    theirs.save(str(tmp_path / "model"))
    ours = fastvec.load(tmp_path / "model")
    np.testing.assert_allclose(ours.wv[ASKED], theirs.wv[ASKED], atol=1e-6)
    assert ours.train(SENTENCES)[0] > 0


def test_an_unseen_word_lies_among_those_that_it_resembles():
    wv = FastText(topic_sentences(), sg=1, sample=0, **SMALL).wv
    assert all(word.startswith("t3") for word, _ in wv.most_similar("t3wx", topn=5))


@pytest.mark.parametrize("sg", [0, 1])
def test_summing_ngrams_for_a_span_follows_the_same_gradient(monkeypatch, sg):
    """At a small rate it must not matter when a sum is dealt back to its rows."""

    def change(span):
        monkeypatch.setattr(tuning, "subword_span", lambda *_: span)
        model = FastText(sg=sg, sample=0, workers=1, **SMALL)
        model.build_vocab(SENTENCES)
        model.syn1neg[:] = np.random.default_rng(0).normal(0, 0.3, model.syn1neg.shape)
        before = model.wv.vectors_ngrams.copy()
        model.train(SENTENCES, epochs=1, start_alpha=1e-4)
        return model.wv.vectors_ngrams - before

    assert np.linalg.norm(change(256) - change(0)) < 0.02 * np.linalg.norm(change(0))


def test_every_row_of_a_word_takes_the_whole_step():
    model = FastText(
        sg=1, window=1, negative=1, ns_exponent=500, sample=0, vector_size=5, min_count=1, bucket=50_000
    )
    model.build_vocab([["ant", "bee", "noise", "noise"]])
    wv, ant, bee = model.wv, model.wv.key_to_index["ant"], model.wv.key_to_index["bee"]
    model.syn1neg[:] = np.random.default_rng(0).normal(size=(3, 5))
    hidden, targets, before = wv["ant"].copy(), model.syn1neg[[bee, 0]].copy(), wv.vectors_ngrams.copy()
    model.train([["ant", "bee"]], epochs=1, start_alpha=0.01, end_alpha=0.01)
    step = 0.01 * ([1, 0] - 1 / (1 + np.exp(-targets @ hidden))) @ targets
    for row in wv.buckets_word[ant]:
        np.testing.assert_allclose(wv.vectors_ngrams[row] - before[row], step, atol=2e-5)


@pytest.mark.parametrize("sg", [0, 1])
def test_words_that_share_nearly_all_their_ngrams_still_learn(sg):
    sentences = [[f"{word}_of_the_catalogue" for word in sentence] for sentence in topic_sentences(6000)]
    assert topic_purity(FastText(sentences, sg=sg, sample=0, **SMALL).wv) > 0.9
