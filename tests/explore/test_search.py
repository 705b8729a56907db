import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import fastvec
from fastvec import SentenceIndex, Word2Vec
from tests.samples import as_text, topic_sentences

SENTENCES = topic_sentences(300)
TEXTS = as_text(SENTENCES).splitlines()


@pytest.fixture
def model():
    return Word2Vec(SENTENCES, sg=1, sample=0, vector_size=12, epochs=1, workers=1)


@pytest.mark.parametrize("weighting", ["rarity", "mean"])
def test_index_follows_further_training(model, tmp_path, weighting):
    searched, saved = (SentenceIndex(TEXTS, model, weighting=weighting) for _ in range(2))
    earlier = searched.search("t1w1")
    model.train(SENTENCES, epochs=5)
    saved.save(tmp_path / "index")
    expected = SentenceIndex(TEXTS, model, weighting=weighting).search("t1w1")
    assert searched.search("t1w1") == fastvec.load(tmp_path / "index").search("t1w1") == expected != earlier


def test_copies_and_threads_find_the_same(model):
    index = SentenceIndex(TEXTS, model)
    expected = [index.search(text) for text in TEXTS[:40]]
    for other in index, pickle.loads(pickle.dumps(index)), copy.deepcopy(index):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(other.search, TEXTS[:40])) == expected


def test_text_and_tokens_are_not_taken_for_each_other(model):
    with pytest.raises(TypeError, match=r"\[text\]"):
        SentenceIndex(as_text(SENTENCES), model)
    with pytest.raises(TypeError, match="one str"):
        SentenceIndex(TEXTS, model).search(["t0w0", "t0w1"])


def test_index_is_not_saved_over_its_text(model, write):
    path = write(as_text(SENTENCES))
    with pytest.raises(ValueError, match="overwrite the input"):
        SentenceIndex(path, model).save(path)
    assert path.read_text() == as_text(SENTENCES)


@pytest.mark.parametrize(("query", "number"), [("今天", 0), ("今天 天气", 0), ("e-mail", 2), ("Rain", 1)])
def test_a_token_is_tried_as_written_before_it_is_split(tmp_path, query, number):
    vectors = fastvec.KeyedVectors(3)
    vectors.add_vectors(["今天", "天气", "rain", "e-mail"], [[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 0, 1]])
    index = SentenceIndex(["今天 天气", "Some rain.", "An e-mail."], vectors)
    index.save(tmp_path / "index")
    for each in index, fastvec.load(tmp_path / "index"), pickle.loads(pickle.dumps(index)):
        assert each.search(query)[0].number == number
