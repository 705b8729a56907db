"""`fastvec.load`: its options, and the formats of Stanford's GloVe and of fastText."""

import gzip
import struct

import numpy as np
import pytest
from gensim.test.utils import datapath

import fastvec
from fastvec import FastText, KeyedVectors, Word2Vec
from fastvec.formats import facebook
from fastvec.models.fasttext import load_facebook_model, save_facebook_model

SENTENCES = [["ant", "bee", "cow"] * 9]
SMALL = {"min_count": 1, "sample": 0, "vector_size": 3}


def test_kind_is_given_and_checked(tmp_path):
    class Mine(Word2Vec):
        pass

    model = Word2Vec(SENTENCES, **SMALL)
    model.save(path := tmp_path / "m")
    assert type(fastvec.load(path, kind=Mine)) is Mine
    assert np.array_equal(fastvec.load(path, kind=KeyedVectors).vectors, model.wv.vectors)
    with pytest.raises(ValueError, match="holds Word2Vec, not FastText"):
        fastvec.load(path, kind=FastText)
    with pytest.raises(TypeError, match="always give KeyedVectors"):
        fastvec.load(path, kind=Word2Vec, limit=1)
    with pytest.raises(TypeError, match="must be a class"):
        fastvec.load(path, kind="Word2Vec")
    model.wv.save_word2vec_format(path)
    with pytest.raises(ValueError, match="holds KeyedVectors, not Word2Vec"):
        fastvec.load(path, kind=Word2Vec)


def test_keys_go_through_the_preprocessing(tmp_path):
    model = Word2Vec(fastvec.Prose(["The Daughters were singing."] * 9, stem=True), **SMALL)
    model.save(tmp_path / "m")
    vectors = fastvec.load(tmp_path / "m", keys=["Daughters", "daughter", "absent", 0])
    assert vectors.index_to_key == ["daughter"]
    assert np.array_equal(vectors["Daughters"], model.wv["daughter"])


@pytest.fixture
def weights():
    """Words and contexts, three of each, with four numbers and a bias."""
    return np.random.default_rng(0).normal(0, 0.3, (2, 3, 5))


@pytest.mark.parametrize("first_bytes", [b"", b"\x80\x04", b" 1\n"], ids=["any", "as a pickle", "as text"])
def test_stanfords_binary_vectors(write, weights, first_bytes):
    content = first_bytes + weights.tobytes()[len(first_bytes) :]
    expected = weights[0, :, :4] + weights[1, :, :4]
    vocab = write("ant 9\nbée 5\ncow 2\n", "run/vocab.txt")
    beside = write(content, "run/vectors.bin")
    apart = write(gzip.compress(content), "vectors.bin.gz")
    for vectors in fastvec.load(beside), fastvec.load(apart, vocab=vocab):
        assert (vectors.index_to_key, vectors.get_vecattr("bée", "count")) == (["ant", "bée", "cow"], 5)
        np.testing.assert_allclose(vectors.vectors, expected, atol=1e-6)
    np.testing.assert_allclose(fastvec.load(beside, keys=["cow"]).vectors, expected[2:], atol=1e-6)
    with pytest.raises(ValueError, match=r"no keys.*vocab="):
        fastvec.load(apart)
    with pytest.raises(ValueError, match="overwrite the input"):
        fastvec.load(beside).save(vocab)


def test_what_is_not_stanfords_binary(write, weights):
    vocab = write("ant 9\nbee 5\n", "vocab.txt")
    with pytest.raises(ValueError, match="not two rows for each of the 2 words"):
        fastvec.load(write(weights.tobytes()))
    with pytest.raises(ValueError, match="not a vector file"):
        fastvec.load(write(weights.ravel()[:16].astype(np.float32).tobytes()))
    with pytest.raises(ValueError, match="vocab= is only for"):
        fastvec.load(write("ant 1 2\n"), vocab=vocab)


def test_old_fasttext_file_without_a_mark():
    path = datapath("lee_fasttext.bin")
    assert np.array_equal(fastvec.load(path).wv["unseen"], load_facebook_model(path).wv["unseen"])
    assert fastvec.load(path, limit=2).index_to_key == load_facebook_model(path).wv.index_to_key[:2]


def test_old_fasttext_file_whose_size_is_a_pickles_mark(write):
    size = 0x0280
    settings = facebook.ARGUMENTS.pack(size, 5, 5, 1, 5, 1, 2, 2, 0, 0, 0, 100, 1e-4)
    dictionary = struct.pack("<3iq", 1, 1, 0, 9) + b"ant" + facebook.WORD_END.pack(9)
    matrix = struct.pack("<2q", 1, size) + np.ones(size, "<f4").tobytes()
    assert fastvec.load(write(settings + dictionary + matrix + matrix)).wv["ant"].tolist() == [1] * size


def test_bad_bytes_in_fasttexts_keys(tmp_path):
    model = FastText(SENTENCES, bucket=7, **SMALL)
    save_facebook_model(model, path := tmp_path / "m.bin")
    path.write_bytes(path.read_bytes().replace(b"ant\0", b"an\xfe\0").replace(b"bee\0", b"an\xff\0"))
    with pytest.raises(UnicodeDecodeError, match=r"m\.bin.*errors="):
        fastvec.load(path)
    assert set(fastvec.load(path, errors="ignore").wv.index_to_key) == {"an", "an#2", "cow"}
    assert set(load_facebook_model(path).wv.index_to_key) == {r"an\xfe", r"an\xff", "cow"}


def fasttext_start(words, buckets):
    settings = facebook.ARGUMENTS.pack(100_000, 5, 5, 1, 5, 1, 2, 2, buckets, 3, 6, 100, 1e-4)
    return facebook.MARK + struct.pack("<i", 12) + settings + struct.pack("<3i2q", words, words, 0, 9, -1)


@pytest.mark.parametrize(
    ("start", "filler", "cause"),
    [
        (fasttext_start(2**31 - 1, 0), b"\0", "over and over"),
        (fasttext_start(0, 2**30) + struct.pack("<x2q", 2**30, 100_000), b"\0", "more than memory"),
        (b"\xff\xff\xff\xff\0\0\0\0{", b" ", "header claims"),
        (b"", b"ant 1\n", "over and over"),
        (b"ant", b" 1", "limit of 1,000,000"),
    ],
    ids=["words", "matrix", "header", "rows", "columns"],
)
def test_compressed_bombs(write, start, filler, cause):
    path = write(gzip.compress(start) + gzip.compress(filler * (1 << 20)) * 4, "bomb.gz")
    with pytest.raises(ValueError, match=cause):
        fastvec.load(path)
