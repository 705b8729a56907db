import os

import gensim
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import fastvec
from fastvec import KeyedVectors, Word2Vec
from fastvec.formats import word2vec
from fastvec.formats.printing import print_rows


def vectors_with(keys):
    return Word2Vec([keys * 2], min_count=1, vector_size=7).wv


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.txt.gz", "v.bin.bz2"])
def test_gensim_reads_the_same_values(tmp_path, name, monkeypatch):
    monkeypatch.setattr(word2vec, "TASK_NUMBERS", 14)
    ours = vectors_with(["a", "é", "日本", "a\u00a0b", "#", "7"])
    ours.save_word2vec_format(tmp_path / name, binary=".bin" in name)
    theirs = gensim.models.KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert theirs.index_to_key == ours.index_to_key
    assert np.array_equal(theirs.vectors, ours.vectors)


def printed(values):
    return bytes(print_rows([b"k"], np.array([values], np.float32), False)).decode().split()[1:]


def test_every_kind_of_float_survives_as_text():
    bits = np.random.default_rng(0).integers(2**32, size=300_000, dtype=np.uint32)
    powers = np.r_[10.0 ** np.arange(-45, 39), 2.0 ** np.arange(-149, 128)].astype(np.float32).view(np.uint32)
    values = np.r_[bits, powers, powers + 1, powers - 1, np.uint32(0x7F7FFFFF)].view(np.float32)
    values = values[~np.isnan(values)]
    assert np.array_equal(np.array(printed(values), float).astype(np.float32), values)


def test_numbers_are_short():
    expected = ["0.1", "-2.5", "0.0", "-0.0", "100.0", "0.000123", "1.5e-07", "3.0e+20", "inf", "-inf", "nan"]
    assert printed([float(text) for text in expected]) == expected


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    "keys", [["a", "two\nlines"], ["a", ""], [1, "1"], ["a", "\ud83d"], ["a", b"\xff"]], ids=repr
)
def test_keys_that_would_not_read_back_are_refused_and_the_old_file_stays(write, keys, binary):
    path = write("old")
    with pytest.raises(ValueError, match="key") as caught:
        vectors_with(keys).save_word2vec_format(path, binary=binary)
    assert repr(keys[1]) in str(caught.value)
    assert path.read_text() == "old"
    assert os.listdir(path.parent) == [path.name]


def test_key_with_a_space_is_refused_in_binary(tmp_path):
    with pytest.raises(ValueError, match="'sea lion'"):
        vectors_with(["sea lion"]).save_word2vec_format(tmp_path / "v.bin", binary=True)


@given(
    keys=st.lists(st.text("a1.e- \0\x0b\x1c\x85\ufeff<", max_size=4), min_size=1, max_size=4, unique=True),
    size=st.integers(1, 3),
    layout=st.sampled_from([{}, {"binary": True}, {"write_header": False}]),
)
@example(keys=["0.5", "1.5"], size=2, layout={"write_header": False})
@example(keys=["\ufeffa"], size=2, layout={"write_header": False})
@example(keys=["\x0b", "\0"], size=1, layout={})
@example(keys=["a" * 5000], size=3, layout={"binary": True})
def test_whatever_is_written_reads_back(tmp_path_factory, keys, size, layout):
    path = tmp_path_factory.mktemp("written") / "v"
    matrix = np.random.default_rng(0).normal(size=(len(keys), size)).astype(np.float32)
    matrix[0, 0] = np.nan
    vectors = KeyedVectors(size)
    vectors.add_vectors(keys, matrix)
    try:
        vectors.save_word2vec_format(path, **layout)
    except ValueError:
        assert not path.exists()
        return
    loaded = fastvec.load(path)
    assert loaded.index_to_key == keys
    assert np.array_equal(loaded.vectors, matrix, equal_nan=True)
