from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gensim
import numpy as np
import pytest

import fastvec
from fastvec import Corpus, Doc2Vec
from fastvec._native.lengths import unit_rows
from fastvec.models.doc2vec import TaggedDocument
from tests.samples import TOPICS, as_text, purity, topic_sentences

SENTENCES = topic_sentences(400, 40)
DOCUMENTS = [TaggedDocument(words, [number]) for number, words in enumerate(SENTENCES)]
SMALL = {"vector_size": 12, "sample": 0, "window": 2, "epochs": 20, "workers": 1}
KINDS = [
    {"dm": 0},
    {"dm": 0, "dbow_words": 1},
    {"dm_mean": 1},
    {"dm_mean": 0},
    {"dm_concat": 1},
    {"dm": 0, "hs": 1},
]


@pytest.fixture(params=KINDS, ids=str, scope="module")
def model(request):
    return Doc2Vec(DOCUMENTS, **SMALL, **request.param)


def enough(model):
    """Chance is 0.2. Joined to its context a tag has little left to learn here, in gensim too."""
    return 0.35 if model.dm_concat else 0.9


def test_documents_of_one_topic_lie_together(model):
    assert purity(model.dv.vectors, np.arange(400) % TOPICS) > enough(model)


def test_inference_finds_the_topic_repeats_and_changes_nothing(model):
    unseen, before = (
        topic_sentences(50, 40, seed=1),
        [array.copy() for array in model.weights.trainable_arrays()],
    )
    vectors = model.infer_vectors(unseen)
    nearest = (unit_rows(vectors) @ unit_rows(model.dv.vectors).T).argmax(axis=1)
    assert np.mean(nearest % TOPICS == np.arange(50) % TOPICS) > enough(model)
    assert np.array_equal([model.infer_vector(words) for words in unseen[::-1]], vectors[::-1])
    assert all(map(np.array_equal, before, model.weights.trainable_arrays(), strict=True))
    assert not model.infer_vector(["unknown"]).any()


def test_saved_model_infers_the_same(model, tmp_path):
    model.save(tmp_path / "model")
    loaded = fastvec.load(tmp_path / "model", mmap="r")
    assert np.array_equal(loaded.infer_vector(SENTENCES[0]), model.infer_vector(SENTENCES[0]))


def test_lines_are_tagged_with_their_numbers(write):
    expected = Doc2Vec(DOCUMENTS, **SMALL).dv.vectors
    assert np.array_equal(Doc2Vec(corpus_file=write(as_text(SENTENCES)), **SMALL).dv.vectors, expected)
    assert np.array_equal(Doc2Vec(Corpus(SENTENCES), **SMALL).dv.vectors, expected)


def test_joined_inputs_follow_the_gradient():
    model = Doc2Vec(dm_concat=1, window=1, negative=1, ns_exponent=500, sample=0, vector_size=3, min_count=1)
    model.build_vocab([TaggedDocument(["ant", "noise", "noise"], ["tag"])])
    model.syn1neg[:] = np.random.default_rng(0).normal(size=(2, 9))
    hidden, targets = np.r_[model.dv["tag"], np.zeros(6)], model.syn1neg[::-1].copy()
    model.train([TaggedDocument(["ant"], ["tag"])], epochs=1, start_alpha=0.1, end_alpha=0.1)
    steps = 0.1 * ([1, 0] - 1 / (1 + np.exp(-targets @ hidden)))
    np.testing.assert_allclose(model.dv["tag"], (hidden + steps @ targets)[:3], atol=1e-5)
    np.testing.assert_allclose(model.syn1neg[::-1], targets + np.outer(steps, hidden), atol=1e-5)


@pytest.mark.parametrize("kind", KINDS[::2], ids=str)
def test_gensims_saved_model_opens_with_both_kinds_of_tag(tmp_path, kind):
    documents = [gensim.models.doc2vec.TaggedDocument(w, [n if n % 2 else f"d{n}"]) for w, (n,) in DOCUMENTS]
    theirs = gensim.models.Doc2Vec(documents, **SMALL, **kind)
    theirs.save(str(tmp_path / "model"))
    ours = Doc2Vec.load(tmp_path / "model")
    assert np.array_equal(ours.dv[[7, "d8"]], theirs.dv[[7, "d8"]])
    one, other = (unit_rows(model.infer_vector(SENTENCES[7])) for model in (ours, theirs))
    assert one @ other > 0.7


@pytest.mark.parametrize(
    ("documents", "cause"), [(SENTENCES, "TaggedDocument"), ([TaggedDocument(["a"], "tag")], "list")]
)
def test_wrong_documents_show_what_to_write(documents, cause):
    with pytest.raises(TypeError, match=cause):
        Doc2Vec(documents)


def test_one_text_infers_as_in_a_batch_on_any_thread_and_with_any_settings(model):
    texts = [["unknown", *SENTENCES[0], "other"], SENTENCES[1][:1], SENTENCES[2] * 409, SENTENCES[3] * 500]
    for options in {}, {"epochs": 2}, {"alpha": 0.01}:
        with ThreadPoolExecutor(3) as pool:
            singly = list(pool.map(partial(model.infer_vector, **options), texts))
        assert np.array_equal(singly, model.infer_vectors(texts, **options))
