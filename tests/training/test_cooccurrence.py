import logging
import multiprocessing
import os
import pickle
import re
import resource
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from fastvec import Cooccurrence, Corpus, GloVe
from fastvec.formats.stanford import RECORD
from fastvec.training.glove import tiles
from tests.samples import zipf_sentences


def naive_counts(sentences, words, window, symmetric=True, distance_weighting=True):
    cells, rows = Counter(), {word: row for row, word in enumerate(words)}
    for sentence in sentences:
        kept = [rows[word] for word in sentence if word in rows]
        for at, later in enumerate(kept):
            for distance in range(1, min(window, at) + 1):
                weight = Fraction(1, distance) if distance_weighting else 1
                cells[kept[at - distance], later] += weight
                cells[later, kept[at - distance]] += weight * symmetric
    dense = np.zeros((len(words), len(words)), np.float32)
    for cell, value in cells.items():
        dense[cell] = value
    return dense


def assert_same(one, other):
    assert one.words == other.words
    assert one.nnz == other.nnz
    assert (one.to_scipy() != other.to_scipy()).nnz == 0


@given(
    st.lists(st.lists(st.integers(0, 12), max_size=60), max_size=8),
    st.integers(1, 20),
    st.booleans(),
    st.booleans(),
    st.sampled_from([None, "10KB"]),
)
def test_counts_equal_a_naive_counter_exactly(sentences, window, symmetric, distance_weighting, memory):
    sentences = [*sentences, [0, 0]]
    settings = {"window": window, "symmetric": symmetric, "distance_weighting": distance_weighting}
    matrix = Cooccurrence(sentences, min_count=2, memory=memory, **settings)
    expected = naive_counts(sentences, matrix.words, **settings)
    assert np.array_equal(matrix.to_scipy().toarray(), expected)
    assert matrix.nnz == np.count_nonzero(expected)


@pytest.mark.parametrize("window", [3, 70])
def test_many_tiles_and_one_endless_sentence(monkeypatch, window):
    monkeypatch.setattr(tiles, "TILE_PAIRS", 64)
    sentences = zipf_sentences(1, 2000, 150)
    matrix = Cooccurrence(sentences, window=window, min_count=3, memory="10KB", workers=3)
    assert matrix.tiles.groups > 3
    expected = naive_counts(sentences, matrix.words, window)
    np.testing.assert_allclose(matrix.to_scipy().toarray(), expected, rtol=1.2e-7)


def test_pair_seen_a_billion_times():
    length, window = 1_001_000, 1000
    corpus = Corpus(np.zeros(length, np.int32))
    matrix = Cooccurrence(corpus, window=window, symmetric=False, distance_weighting=False)
    assert matrix.to_scipy()[0, 0] == np.float32(sum(length - d for d in range(1, window + 1))) > 1e9


@pytest.mark.parametrize("sample", [0, 1e-3])
def test_a_hundred_spills_with_few_open_files(tmp_path, caplog, request, sample):
    corpus = Corpus(zipf_sentences(3000, 40, 2000))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    request.addfinalizer(lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, limits[1]))
    with caplog.at_level(logging.INFO, "fastvec"):
        spilled = Cooccurrence(corpus, sample=sample, memory="10KB", workers=3, temp_dir=tmp_path)
    assert int(re.search(r"(\d+) spills", caplog.text)[1]) >= 100
    assert_same(spilled, Cooccurrence(corpus, sample=sample, workers=1))
    assert os.listdir(tmp_path) == []


def test_an_error_closes_the_temporary_files(monkeypatch, tmp_path):
    append = tiles.Tiles.append
    monkeypatch.setattr(tiles.Tiles, "append", lambda self, dealt: append(self, dealt) or 1 / 0)
    open_files = len(os.listdir("/dev/fd"))
    with pytest.raises(ZeroDivisionError):
        Cooccurrence(zipf_sentences(300, 40, 2000), memory="10KB", temp_dir=tmp_path)
    assert len(os.listdir("/dev/fd")) == open_files
    assert os.listdir(tmp_path) == []


def test_more_workers_do_not_cut_the_tiles_finer():
    corpus = Corpus(zipf_sentences(3000, 40, 2000))
    few, many = (Cooccurrence(corpus, memory="20MB", workers=workers).tiles for workers in (2, 256))
    assert [len(part) for part in many.stored(0, 0)] == [len(part) for part in few.stored(0, 0)]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_spilled_matrix_trains_alike_in_forks_and_after_pickling(monkeypatch):
    monkeypatch.setattr(tiles, "TILE_PAIRS", 500)
    matrix = Cooccurrence(zipf_sentences(500, 40, 500), memory="50KB")

    def vectors(matrix):
        return GloVe(matrix, vector_size=4, epochs=5, workers=2).wv.vectors.tobytes()

    expected = vectors(matrix)
    assert vectors(pickle.loads(pickle.dumps(matrix))) == expected
    context = multiprocessing.get_context("fork")
    children = [context.Process(target=lambda: os._exit(vectors(matrix) != expected)) for _ in range(3)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]


def test_stanford_files_replace_no_input(write, tmp_path):
    text = write("a b a b\n")
    matrix = Cooccurrence(text, min_count=1)
    files = tmp_path / "vocab.txt", tmp_path / "pairs.bin"
    matrix.save_stanford(*files)
    with pytest.raises(ValueError, match=r"input\.txt"):
        matrix.save_stanford(text, files[1])
    with pytest.raises(ValueError, match=r"pairs\.bin"):
        Cooccurrence.load_stanford(*files).save_stanford(tmp_path / "other", files[1])
    assert text.read_text() == "a b a b\n"


def test_wrong_words_and_counts_are_refused():
    with pytest.raises(TypeError, match="one string"):
        Cooccurrence.from_scipy(np.eye(2), "ab")
    with pytest.raises(TypeError, match="real numbers"):
        Cooccurrence.from_scipy(np.eye(2) * 1j)
    for counts in [1, np.nan], [1, -1]:
        with pytest.raises(ValueError, match="not negative"):
            Cooccurrence.from_scipy(np.eye(2), counts=counts)


def test_own_matrix_keeps_its_values():
    given = scipy.sparse.coo_array(([1, 2, 0, 4], ([0, 0, 1, 2], [1, 1, 1, 0])), shape=(3, 3))
    matrix = Cooccurrence.from_scipy(given, ["a", "b", "c"])
    assert (matrix.words, matrix.nnz) == (["a", "b", "c"], 2)
    assert np.array_equal(matrix.to_scipy().toarray(), given.toarray())


@pytest.mark.parametrize(
    ("dense", "words", "cause"),
    [
        ([[0, -1], [1, 0]], None, r"-1 at \(0, 1\)"),
        ([[0, 1], [np.nan, 0]], None, r"nan at \(1, 0\)"),
        ([[0, 1, 2]], None, "shape"),
        ([[0, 1], [1, 0]], ["a", "a"], "distinct"),
    ],
)
def test_wrong_matrix_is_refused(dense, words, cause):
    with pytest.raises(ValueError, match=cause):
        Cooccurrence.from_scipy(np.array(dense), words)


def test_stanford_files(tmp_path):
    files = tmp_path / "vocab.txt", tmp_path / "cooccurrence.bin"
    matrix = Cooccurrence([["é", "b", "é"]], min_count=1)
    matrix.save_stanford(*files)
    assert files[0].read_bytes() == "é 2\nb 1\n".encode()
    assert sorted(np.fromfile(files[1], RECORD).tolist()) == [(1, 1, 1.0), (1, 2, 2.0), (2, 1, 2.0)]
    files[0].write_bytes("é\t2 \r\nb  1\r\n\r\n".encode("utf-8-sig"))
    assert_same(Cooccurrence.load_stanford(*files), matrix)


@pytest.mark.parametrize(
    ("last", "cut", "error", "cause"),
    [
        ((1, 2, 1.0), 3, EOFError, "within record 101"),
        ((1, 3, 1.0), 0, ValueError, "record 101 .* 1 to 2"),
        ((0, 1, 1.0), 0, ValueError, "record 101 .* 1 to 2"),
        ((1, 1, np.inf), 0, ValueError, "record 101 .*inf"),
    ],
)
def test_damaged_record_is_named(write, last, cut, error, cause):
    data = np.array([(1, 2, 1.0)] * 100 + [last], RECORD).tobytes()
    with pytest.raises(error, match=cause):
        Cooccurrence.load_stanford(
            write("a 2\nb 1\n"), write(data[: len(data) - cut], "c.bin"), memory="10KB"
        )
