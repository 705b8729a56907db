"""Files that earlier code wrote. They are never regenerated: a new format version adds a folder."""

import pickle

import numpy as np
import pytest
import safetensors.numpy

import fastvec
from tests.fuzzing import FIXTURES

VERSION_1 = FIXTURES / "version1"
VERSION_2 = FIXTURES / "version2"
PICKLES = FIXTURES / "first-release-pickles"
SENTENCES = [["ant", "bee", "é", "ant", "bee"]] * 4
#: For each folder: the vector of "é" in each model. Those of version 2 also have FastText's of "unseen".
EXPECTED = {VERSION_1: FIXTURES / "expected.txt", VERSION_2: FIXTURES / "expected2.txt"}
each_version = pytest.mark.parametrize("folder", EXPECTED, ids=lambda folder: folder.name)


@each_version
@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("kind", ["Word2Vec", "FastText", "Doc2Vec", "GloVe"])
def test_model_opens_whole_and_trains_on(kind, mmap, folder):
    model = fastvec.load(folder / kind, mmap=mmap)
    assert (type(model).__name__, model.wv.index_to_key, len(model.loss_history)) == (
        kind,
        ["bee", "ant", "é"],
        2,
    )
    expected = fastvec.load(EXPECTED[folder])
    assert np.array_equal(model.wv["é"], expected[kind])
    model.train(fastvec.Corpus(SENTENCES), epochs=1)
    assert not np.array_equal(model.wv["é"], expected[kind])


@each_version
def test_other_kinds_open(folder):
    def load(kind):
        return fastvec.load(folder / kind)

    assert load("KeyedVectors")[["a b", b"\xff", 7]].tolist() == [[1, 2], [3, 4], [5, 6]]
    assert load("FastTextKeyedVectors")["unseen"].tolist() == load("FastText").wv["unseen"].tolist()
    assert load("Phrases")[["ant", "bee"]] == load("FrozenPhrases")[["ant", "bee"]] == ["ant_bee"]
    assert list(load("Corpus")) == list(load("Documents")) == SENTENCES
    assert list(load("Documents").tags) == [[0], [1], [2], [3]]
    assert load("Preprocessing")("The Daughters") == ["daughter"]
    assert load("SentenceIndex").search("Bee")[0].sentence == "Bee!"


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_full_table_of_ngrams_stays_as_it_was(mmap, tmp_path):
    stored = safetensors.numpy.load_file(VERSION_1 / "FastText")["wv.vectors_ngrams"]
    model = fastvec.load(VERSION_1 / "FastText", mmap=mmap)
    model.save(tmp_path / "again")
    for wv in model.wv, fastvec.load(tmp_path / "again", mmap=mmap).wv:
        assert np.array_equal(wv.vectors_ngrams, stored)
        assert wv.vectors_ngrams.flags.writeable == (mmap is None)


@pytest.mark.parametrize("mmap", [None, "r"])
def test_buckets_that_a_file_leaves_out_keep_their_values(mmap):
    wv = fastvec.load(VERSION_2 / "FastText", mmap=mmap).wv
    assert np.array_equal(wv["unseen"], fastvec.load(EXPECTED[VERSION_2])["unseen"])


@each_version
def test_checkpoint_with_ngrams_resumes(folder, tmp_path):
    (tmp_path / "run").write_bytes((folder / "FastText-checkpoint").read_bytes())
    paused = fastvec.load(tmp_path / "run").wv
    settings = {"vector_size": 3, "min_count": 1, "sample": 0, "epochs": 2, "bucket": 50}
    model = fastvec.FastText(SENTENCES, checkpoint=tmp_path / "run", resume=True, **settings)
    assert (model.resumed_epochs, len(model.loss_history)) == (1, 2)
    changed = np.flatnonzero((model.wv.vectors_ngrams != paused.vectors_ngrams).any(axis=1))
    assert np.array_equal(changed, np.unique(np.concatenate(paused.buckets_word)))


def test_checkpoint_resumes(tmp_path):
    (tmp_path / "run").write_bytes((VERSION_1 / "checkpoint").read_bytes())
    settings = {"vector_size": 3, "min_count": 1, "sample": 0, "epochs": 2, "hs": 1}
    paused = fastvec.load(tmp_path / "run").wv.vectors
    finished = fastvec.load(VERSION_1 / "Word2Vec").wv.vectors
    model = fastvec.Word2Vec(SENTENCES, checkpoint=tmp_path / "run", resume=True, **settings)
    assert model.resumed_epochs == 1
    # The engine that finished it then made other random draws.
    assert np.linalg.norm(model.wv.vectors - finished) < np.linalg.norm(paused - finished) / 2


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
