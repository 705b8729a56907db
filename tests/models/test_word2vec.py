import gc
import inspect
import weakref
from copy import deepcopy

import gensim
import numpy as np
import pytest

from fastvec import Corpus, TrainingDivergedError, Word2Vec
from fastvec.corpus.counts import RULE_DISCARD, RULE_KEEP
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.training.predictive.sampling import SamplingCache
from tests.samples import community_walks, purity, topic_sentences

OBJECTIVES = [{"sg": sg, **objective} for sg in (0, 1) for objective in ({}, {"hs": 1, "negative": 0})]
COUNTED = [list("aaaabbbcccddef")]


@pytest.mark.parametrize("method", ["__init__", "build_vocab", "train"])
def test_arguments_are_gensims(method):
    ours, theirs = (
        [(p.name, p.default) for p in inspect.signature(getattr(cls, method)).parameters.values()
         if p.kind == p.POSITIONAL_OR_KEYWORD]
        for cls in (Word2Vec, gensim.models.Word2Vec)
    )  # fmt: skip
    assert ours == [(name, None if name == "workers" else default) for name, default in theirs]


@pytest.mark.parametrize(
    "settings",
    [
        {"min_count": 0},
        {"min_count": 3},
        {"min_count": 1, "max_final_vocab": 2},
        {"min_count": 1, "max_final_vocab": 4},
        {"min_count": 2, "sorted_vocab": 0},
        {"min_count": 2, "trim_rule": lambda word, *_: {"a": RULE_DISCARD, "f": RULE_KEEP}.get(word)},
    ],
)
def test_vocabulary_is_gensims(settings):
    ours, theirs = Word2Vec(COUNTED, **settings).wv, gensim.models.Word2Vec(COUNTED, **settings).wv
    assert ours.index_to_key == theirs.index_to_key
    assert ours.expandos["count"].tolist() == theirs.expandos["count"].tolist()


def test_max_vocab_size_keeps_the_commonest():
    assert Word2Vec(COUNTED, min_count=1, max_vocab_size=3).wv.index_to_key == ["a", "c", "b"]


def test_no_objective_is_refused():
    with pytest.raises(ValueError, match="hs=0 with negative=0"):
        Word2Vec(hs=0, negative=0)


def test_starting_weights():
    model = Word2Vec(vector_size=50, hs=1)
    model.build_vocab(topic_sentences())
    assert 0.0195 < -model.wv.vectors.min() <= 0.02 >= model.wv.vectors.max() > 0.0195
    assert model.syn1.shape == model.syn1neg.shape == (60, 50)
    assert not model.syn1neg.any()
    assert not hasattr(Word2Vec(COUNTED, min_count=1), "syn1")


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
def test_end_of_a_very_long_sentence_is_trained(objective):
    corpus = [["ant", "bee"] * 50_000 + ["yak", "zebu"] * 5]
    model = Word2Vec(min_count=1, sample=0, **objective)
    model.build_vocab(corpus)
    before = model.wv["zebu"].copy()
    assert model.train(corpus, epochs=2) == (200_020, 200_020)
    assert not np.array_equal(model.wv["zebu"], before)


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@pytest.mark.parametrize("corpus", [[["a"] * 50], [["a", "b"], [], ["a"]]], ids=len)
def test_degenerate_corpora(objective, corpus):
    model = Word2Vec(corpus, min_count=1, sample=0, window=10**9, **objective)
    assert np.isfinite(model.wv.vectors).all()


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
def test_training_nothing_is_an_error_unless_the_model_has_learned_before(tmp_path, objective):
    with pytest.raises(RuntimeError, match="nothing was trained"):
        Word2Vec([["a"], [], ["b"]], min_count=1, checkpoint=tmp_path / "run", **objective)
    assert not list(tmp_path.iterdir())
    model = Word2Vec([["a", "b"]], min_count=1, **objective)
    before = model.wv.vectors.copy()
    model.train([["a"], ["unknown", "words"]])
    assert np.array_equal(model.wv.vectors, before)


def test_marker_tokens_are_ordinary_words():
    wv = Word2Vec([["<unk>", "UNK", "</s>", "a"]], min_count=1).wv
    assert set(wv.index_to_key) == {"<unk>", "UNK", "</s>", "a"}


def test_integer_key_is_never_a_row_number():
    wv = Word2Vec([[10, 20, 30]] * 5).wv
    assert 1 not in wv
    with pytest.raises(KeyError):
        wv[1]
    assert np.array_equal(wv[np.int64(20)], wv.vectors[1])


def test_locked_rows_do_not_move():
    corpus = topic_sentences(4000)
    model = Word2Vec(vector_size=8, workers=2)
    model.build_vocab(corpus)
    model.wv.vectors_lockf = np.arange(60) % 2
    before = model.wv.vectors.copy()
    model.train(corpus)
    assert (model.wv.vectors != before).any(axis=1).tolist() == [False, True] * 30


def test_replaced_arrays_train_or_are_refused():
    corpus = topic_sentences(50)
    model, twin = Word2Vec(corpus, min_count=1), Word2Vec(corpus, min_count=1)
    model.wv.vectors = np.asfortranarray(model.wv.vectors, np.float64)
    model.wv.vectors.flags.writeable = False
    model.syn1neg = model.syn1neg.tolist()
    model.train(corpus)
    twin.train(corpus)
    assert np.array_equal(model.wv.vectors, twin.wv.vectors)
    model.syn1neg = model.syn1neg[:5]
    with pytest.raises(ValueError, match="syn1neg must have shape"):
        model.train(corpus)
    twin.wv.vectors = twin.wv.vectors[:, :5]
    with pytest.raises(ValueError, match=r"wv\.vectors must have shape"):
        twin.train(corpus)


@pytest.mark.parametrize("objective", OBJECTIVES, ids=str)
@pytest.mark.parametrize("settings", [{}, {"window": 20, "sample": 0, "alpha": 0.1}], ids=str)
def test_finds_planted_communities_as_gensim_does(objective, settings):
    walks = community_walks(4, 12, 0.7, 0.01, walks=1000, length=40).tolist()
    ours, theirs = (
        cls(walks, vector_size=16, workers=4, **objective, **settings).wv
        for cls in (Word2Vec, gensim.models.Word2Vec)
    )
    ours, theirs = (purity(wv.vectors, np.array(wv.index_to_key) // 12) for wv in (ours, theirs))
    assert ours > theirs - (0.06 if theirs > 0.99 else 0.2)  # Threads race in both.


def test_short_runs_follow_edited_counts_and_notice_divergence():
    sentences = topic_sentences(2000)
    used, short = Word2Vec(sentences, sg=1, workers=1, epochs=1), sentences[:2]
    fresh = deepcopy(used)
    fresh._sampling = SamplingCache()
    for model in used, fresh:
        model.wv.expandos["count"][::2] *= 50
        model.train(short, epochs=3)
    assert np.array_equal(used.syn1neg, fresh.syn1neg)
    with pytest.raises(TrainingDivergedError):
        used.train(sentences[:20], epochs=1, start_alpha=1e30)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_training_lets_go_of_its_corpus_at_once(objective):
    corpus = Corpus(topic_sentences(200))
    held = weakref.ref(corpus)
    gc.disable()
    try:
        Word2Vec(corpus, epochs=1, **objective)
        del corpus
        assert held() is None
    finally:
        gc.enable()


def test_resuming_a_finished_run_still_checks_its_vectors(tmp_path):
    class Spoil(CallbackAny2Vec):
        def on_epoch_end(self, model):
            model.wv.vectors[0] = np.nan

    for _ in "first", "resumed":
        with pytest.raises(TrainingDivergedError):
            Word2Vec(
                topic_sentences(200), epochs=1, callbacks=[Spoil()], checkpoint=tmp_path / "run", resume=True
            )
