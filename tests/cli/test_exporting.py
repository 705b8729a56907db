import pytest

import fastvec
from fastvec import Corpus, Doc2Vec, FastText, KeyedVectors, Word2Vec
from fastvec.models import exporting
from tests.samples import as_text, topic_sentences

SENTENCES = topic_sentences(100)
SETTINGS = {"vector_size": 20, "sample": 0, "workers": 1}
MAKERS = {
    "word2vec": lambda: Word2Vec(SENTENCES, **SETTINGS),
    "fasttext": lambda: FastText(SENTENCES, bucket=200, **SETTINGS),
    "doc2vec": lambda: Doc2Vec(Corpus(SENTENCES), **SETTINGS),
}


@pytest.mark.parametrize(
    ("model", "name", "format", "opens_as"),
    [
        ("word2vec", "v.model", None, Word2Vec),
        ("word2vec", "v.BIN", None, KeyedVectors),
        ("word2vec", "v.vec", None, KeyedVectors),
        ("word2vec", "v.pkl", "fastvec", Word2Vec),
        ("word2vec", "v", "glove", KeyedVectors),
        ("fasttext", "v.bin", None, FastText),
        ("fasttext", "v.bin", "binary", KeyedVectors),
        ("fasttext", "v.fastvec", None, FastText),
        ("doc2vec", "v.txt", None, KeyedVectors),
        ("doc2vec", "v.fastvec", None, Doc2Vec),
    ],
)
def test_format_and_expected_size(tmp_path, model, name, format, opens_as):
    trained = MAKERS[model]()
    exporting.save(trained, tmp_path / name, format)
    loaded = fastvec.load(tmp_path / name)
    assert type(loaded) is opens_as
    assert getattr(loaded, "wv", loaded)["t0w0"] == pytest.approx(trained.wv["t0w0"], abs=1e-6)
    expected = exporting._least_size(trained, exporting.choose_format(type(trained), name, format))
    assert expected <= (tmp_path / name).stat().st_size < 1.5 * expected


def test_untrained_word_vectors_are_left_out_of_an_export(tmp_path):
    exporting.save(Doc2Vec(Corpus(SENTENCES), dm=0, **SETTINGS), tmp_path / "v.txt")
    assert set(fastvec.load(tmp_path / "v.txt").index_to_key) == {f"*dt_{n}" for n in range(100)}


def test_corpus_is_saved_as_text_or_as_ids_but_not_over_its_source(write, tmp_path):
    corpus = Corpus(write(as_text(SENTENCES)))
    exporting.save(corpus, tmp_path / "copy.txt")
    exporting.save(corpus, tmp_path / "copy.bin")
    assert (tmp_path / "copy.txt").read_text() == as_text(SENTENCES)
    assert list(fastvec.load(tmp_path / "copy.bin")) == SENTENCES
    with pytest.raises(ValueError, match="overwrite the input"):
        exporting.save(corpus, tmp_path / "input.txt")


@pytest.mark.parametrize("attempt", [exporting.save, exporting.check_save])
@pytest.mark.parametrize(
    ("name", "format", "cause"),
    [
        ("v.npz", None, "does not write .npz"),
        ("v.tar.gz", None, "does not write .tar"),
        ("v", "npy", "format must be one of"),
        ("v", "fasttext", "cannot hold KeyedVectors"),
        ("v.bin", None, "new york"),
    ],
)
def test_the_check_refuses_what_save_refuses(tmp_path, attempt, name, format, cause):
    vectors = KeyedVectors(1)
    vectors.add_vector("new york", [1])
    with pytest.raises(ValueError, match=cause):
        attempt(vectors, tmp_path / name, format)
    assert not list(tmp_path.iterdir())
