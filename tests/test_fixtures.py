"""Files that earlier code wrote. They are never regenerated: a new format version adds a folder."""

import numpy as np
import pytest

import fastvec
from tests.fuzzing import FIXTURES

VERSION_1 = FIXTURES / "version1"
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
    assert model._epochs_resumed == 1
    np.testing.assert_allclose(model.wv.vectors, fastvec.load(VERSION_1 / "Word2Vec").wv.vectors, atol=1e-5)
