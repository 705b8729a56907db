"""Files that earlier code wrote. They are never regenerated: a new format version adds a folder."""

import pickle

import numpy as np
import pytest

import fastvec
from tests.fuzzing import FIXTURES

VERSION_1 = FIXTURES / "version1"
PICKLES = FIXTURES / "first-release-pickles"
SENTENCES = [["ant", "bee", "é", "ant", "bee"]] * 4


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec", "GloVe"])
def test_model_opens_whole_and_trains_on(kind, mmap):
    model = fastvec.load(VERSION_1 / kind, mmap=mmap)
    assert (type(model).__name__, model.wv.index_to_key, len(model.loss_history)) == (
        kind,
        ["bee", "ant", "é"],
        2,
    )
    expected = fastvec.load(FIXTURES / "expected.txt")
    assert np.array_equal(model.wv["é"], expected[kind])
    model.train(fastvec.Corpus(SENTENCES), epochs=1)
    assert not np.array_equal(model.wv["é"], expected[kind])


def test_other_kinds_open():
    def load(kind):
        return fastvec.load(VERSION_1 / kind)

    assert load("KeyedVectors")[["a b", b"\xff", 7]].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert load("FastTextKeyedVectors")["unseen"].tolist() == load("FastText").wv["unseen"].tolist()
    assert load("Phrases")[["ant", "bee"]] == load("FrozenPhrases")[["ant", "bee"]] == ["ant_bee"]
    assert list(load("Corpus")) == list(load("Documents")) == SENTENCES
    assert list(load("Documents").tags) == [[0], [1], [2], [3]]
    assert load("Preprocessing")("The Daughters") == ["daughter"]
    assert load("SentenceIndex").search("Bee")[0].sentence == "Bee!"


def test_checkpoint_resumes(tmp_path):
    (tmp_path / "run").write_bytes((VERSION_1 / "checkpoint").read_bytes())
    settings = {"vector_size": 3, "min_count": 1, "sample": 0, "epochs": 2, "hs": 1}
    model = fastvec.Word2Vec(SENTENCES, checkpoint=tmp_path / "run", resume=True, **settings)
    assert model.resumed_epochs == 1
    np.testing.assert_allclose(model.wv.vectors, fastvec.load(VERSION_1 / "Word2Vec").wv.vectors, atol=1e-5)


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec", "GloVe"])
def test_pickle_of_the_first_release_opens_as_its_file_does(kind):
    pickled, saved = fastvec.load(PICKLES / f"{kind}.pickle"), fastvec.load(PICKLES / f"{kind}.fastvec")
    assert (type(pickled).__name__, pickled.window, pickled.note) == (kind, 2, {"year": (2020, b"a")})
    assert pickled.wv.index_to_key == ["bee", "ant", "é"]
    before = pickled.wv.vectors.copy()
    for model in pickled, saved:
        model.train(fastvec.Corpus(SENTENCES), epochs=1)
    assert not np.array_equal(pickled.wv.vectors, before)
    assert np.array_equal(pickled.wv.vectors, saved.wv.vectors)
    assert pickled.loss_history == saved.loss_history


def test_pickled_vectors_and_phrases_of_the_first_release():
    vectors = fastvec.load(PICKLES / "KeyedVectors.pickle")
    assert vectors.preprocessing("The Daughters sing") == ["daughter_sing"]
    assert vectors["Hens"].tolist() == [1, 2]
    assert fastvec.load(PICKLES / "Phrases.pickle")[["ant", "bee"]] == ["ant_bee"]


def test_pickle_of_today_opens_without_being_run(write):
    model = fastvec.load(VERSION_1 / "Doc2Vec")
    loaded = fastvec.load(write(pickle.dumps(model)), kind=fastvec.Doc2Vec)
    assert np.array_equal(loaded.infer_vector(["ant", "bee"]), model.infer_vector(["ant", "bee"]))
    model.started = range(3)
    with pytest.raises(ValueError, match=r"started holds a builtins\.range"):
        fastvec.load(write(pickle.dumps(model)))
