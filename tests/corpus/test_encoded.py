import multiprocessing
import os
import pickle
from collections import Counter
from copy import copy
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastvec
from fastvec import Corpus
from fastvec.corpus import encoder, spill, splitting
from fastvec.corpus.counts import keep_probabilities
from tests.samples import as_text

TOKENS = (
    st.text(st.characters(), max_size=20) | st.integers() | st.binary(max_size=3) | st.tuples(st.integers())
)


def assert_holds(corpus, sentences):
    counts = Counter(chain.from_iterable(sentences))
    assert list(corpus) == sentences
    assert corpus.words == list(counts)
    assert corpus.counts.tolist() == list(counts.values())
    assert corpus.longest_sentence == max(map(len, sentences), default=0)


@given(st.lists(st.lists(TOKENS, max_size=8), max_size=8))
def test_keeps_any_hashable_token(sentences):
    corpus = Corpus(sentences)
    assert_holds(corpus, sentences)
    assert_holds(pickle.loads(pickle.dumps(corpus)), sentences)


def test_tokens_that_are_equal_are_one_word():
    corpus = Corpus([[1, 1.0, np.int16(1), "1", np.str_("1"), b"1"]])
    assert (corpus.words, corpus.counts.tolist()) == ([1, "1", b"1"], [3, 2, 1])


@pytest.mark.parametrize("workers", [1, 2, 7])
def test_every_input_gives_the_same_corpus_on_any_number_of_workers(write, monkeypatch, workers):
    monkeypatch.setattr(encoder, "MOST_THREAD_WORDS", 5000)
    monkeypatch.setattr(spill, "MEMORY_BYTES", 400_000)
    walks = np.random.default_rng(0).zipf(1.2, (6000, 50)) % 10**14
    sentences = walks.astype(str).tolist()
    assert_holds(Corpus(walks, workers=workers), walks.tolist())
    for source in sentences, iter(sentences), write(as_text(sentences)):
        assert_holds(Corpus(source, workers=workers), sentences)


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, ">i4"])
def test_minus_one_pads_an_array(dtype):
    walks = np.array([[0, 1, 2], [2, 1, -1], [-1, -1, -1]], dtype)
    for source in walks, np.asfortranarray(walks), list(walks):
        assert_holds(Corpus(source), [[0, 1, 2], [2, 1], []])


def test_other_arrays(monkeypatch):
    monkeypatch.setattr(splitting, "BLOCK_TOKENS", 4)
    assert_holds(Corpus(np.arange(10)), [list(range(10))])
    assert_holds(Corpus(np.array([[2**64 - 1, 3]], np.uint64)), [[2**64 - 1, 3]])
    assert_holds(Corpus(np.array([["a", "b"]])), [["a", "b"]])
    with pytest.raises(TypeError, match="astype"):
        Corpus(np.ones((2, 2)))


def test_class_that_rewinds_itself_is_read_once(monkeypatch):
    class Rewinding:
        def __iter__(self):
            self.rest = iter([["a", "b", "c"]] * 5)
            return self

        def __next__(self):
            return next(self.rest)

    monkeypatch.setattr(splitting, "BLOCK_TOKENS", 4)
    assert Corpus(Rewinding()).token_count == 15


def test_spills_to_a_mapped_file_without_a_name(tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "MEMORY_BYTES", 1000)
    walks = np.arange(200_000).reshape(-1, 10) % 97
    corpus = Corpus(walks, temp_dir=tmp_path)
    assert isinstance(corpus.ids.base, np.memmap)
    assert isinstance(corpus.offsets.base, np.memmap)
    assert corpus.offsets.dtype == corpus.counts.dtype == np.int64
    assert os.listdir(tmp_path) == []
    assert np.shares_memory(copy(corpus).ids, corpus.ids)
    assert_holds(corpus, walks.tolist())


def test_missing_temp_dir_is_refused_at_once(tmp_path):
    with pytest.raises(NotADirectoryError, match="temp_dir"):
        Corpus([["a"]], temp_dir=tmp_path / "absent")


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (["red fox", "red hen"], "text.split()"),
        ([["red"], "red hen"], "text.split()"),
        ([{"text": "red fox"}], 'record["text"].split()'),
        ([1, 2, 3], "[tokens]"),
        ([[["red", "fox"]]], "for document in documents"),
        (7, "iterable of token lists"),
        ([bytearray(b"red fox")], "text.split()"),
        ({("red", "fox"): 1}, ".values()"),
        (pd.DataFrame({"text": ["red fox"]}), 'frame["text"]'),
        (np.array([["red fox"], ["hen"]], object), "Prose"),
        (np.array([[1, np.nan]]), "nan=-1"),
    ],
)
def test_wrong_shapes_show_the_call_to_write(source, advice):
    with pytest.raises(TypeError) as caught:
        Corpus(source)
    assert advice in str(caught.value)


def test_a_tiny_corpus_is_not_thinned_to_nothing():
    assert keep_probabilities(np.array([1, 4, 55]), 1e-3)[:2].tolist() == [1, 0.75]


@pytest.mark.parametrize("gap", [None, float("nan"), np.float32("nan"), pd.NA, pd.NaT], ids=repr)
def test_empty_cells_are_padding(gap):
    baskets = [["whole milk", gap, gap], [gap, "eggs", 7], [gap] * 3]
    for source in baskets, np.array(baskets, object), pd.DataFrame(baskets).values:
        assert_holds(Corpus(source), [["whole milk"], ["eggs", 7], []])


def test_masked_cells_are_padding():
    assert_holds(Corpus(np.ma.masked_equal([[4, 0], [5, 4]], 0)), [[4], [5, 4]])


def test_looking_words_up_changes_nothing():
    counts = Corpus([[("a",), "b"]]).word_counts
    assert counts.ids_of([None, ("z",), ("a",), "b"]).tolist() == [-1, -1, 0, 1]
    assert counts.codec.objects == [("a",)]
    with pytest.raises(TypeError, match="not one string"):
        counts.ids_of("b")


@pytest.mark.parametrize("memory", [1000, 10**9])
@pytest.mark.parametrize("load", [Corpus.load, fastvec.load])
def test_overwriting_a_saved_corpus_does_not_reach_a_loaded_one(tmp_path, monkeypatch, load, memory):
    monkeypatch.setattr(spill, "MEMORY_BYTES", memory)
    walks = np.arange(20_000).reshape(-1, 10) % 97
    path = tmp_path / "corpus"
    Corpus(walks).save(path)
    corpus = load(path)
    with path.open("r+b") as file:
        file.write(b"\x7f" * path.stat().st_size)
    assert corpus.ids.max() == 96
    os.truncate(path, 0)
    assert_holds(corpus, walks.tolist())


def test_text_is_written_only_where_it_reads_back(write, tmp_path):
    with pytest.raises(ValueError, match="line break"):
        Corpus([["a\nb"]]).save_text(tmp_path / "out.txt")
    path = write("Red fox")
    with pytest.raises(ValueError, match=r"input\.txt"):
        Corpus(path).save_text(path)
    assert path.read_text() == "Red fox"


@pytest.mark.parametrize("memory", [0, 50, 1000])
def test_a_spill_is_filled_in_any_order(memory):
    store = spill.Spill(np.int64, None, memory)
    late = store.reserve(3)
    store.append(np.arange(3, 5))
    later = store.reserve(4)
    store.append(np.arange(9, 12))
    store.write(later, np.arange(5, 9))
    store.write(late, np.arange(3))
    assert store.finish().tolist() == list(range(12))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_spill_is_read_from_forked_processes_and_pickles():
    store = spill.Spill(np.int64, None, memory=0)
    store.append(np.arange(100_000))

    def read_all():
        for start in range(0, 100_000, 20):
            assert store.read(start, start + 20)[0] == start

    processes = [multiprocessing.get_context("fork").Process(target=read_all) for _ in range(3)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0, 0, 0]
    assert pickle.loads(pickle.dumps(store)).read(5, 8).tolist() == [5, 6, 7]
