"""Only the n-grams of the vocabulary take room, and nothing but memory and file sizes can tell."""

import io
import pickle
import threading
import tracemalloc
from copy import deepcopy

import numpy as np
import pytest

import fastvec
from fastvec import FastText
from fastvec.formats import native
from fastvec.formats.saveable import as_saved
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.fasttext import ft_ngram_hashes, save_facebook_model
from fastvec.vectors import ngram_tables
from fastvec.vectors.buckets import BucketIndex, fill_starting_rows
from tests.samples import topic_sentences

SENTENCES = topic_sentences(200)
MORE = [["t0w0", "zebra", "quagga", "t1w1"]] * 20
UNKNOWN = ["zebra", "t0w0s", "привет", "x"]
BUCKET = 20_000
SMALL = {"vector_size": 7, "bucket": BUCKET, "sample": 0, "epochs": 2, "workers": 1}


def file_of(thing):
    thing.save(file := io.BytesIO())
    return file.getvalue()


def reopened(model):
    return FastText.load(io.BytesIO(file_of(model)))


def all_answers(model):
    return model.wv[model.wv.index_to_key + UNKNOWN].tobytes()


def splitmix(seed, position):
    bits = (seed + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


@pytest.mark.parametrize("size", [1, 4, 7, 100, 301])
def test_starting_values_are_those_that_the_format_describes(size):
    seed, bucket = 2**63 - 1, 2**30 - 1
    draws = np.array([splitmix(splitmix(seed, bucket), draw) for draw in range(size)], "<u8")
    expected = (2 * draws.view("<i2")[:size].astype(np.float32) + 1) * np.float32(1 / (65536 * size))
    fill_starting_rows(seed, np.array([bucket], np.int32), found := np.empty((1, size), np.float32))
    assert np.array_equal(found[0], expected)


@pytest.mark.parametrize("count", [0, 1, 5, 3000])
def test_buckets_are_numbered_by_first_appearance(count):
    buckets = np.random.default_rng(0).integers(500, size=count, dtype=np.int32)
    row_of = {bucket: row for row, bucket in enumerate(dict.fromkeys(buckets.tolist()))}
    index = BucketIndex(buckets)
    assert index.buckets.tolist() == list(row_of)
    assert index.rows_of(np.arange(600, dtype=np.int32)).tolist() == [row_of.get(b, -1) for b in range(600)]


def test_memory_and_files_do_not_grow_with_the_buckets():
    tracemalloc.start()
    try:
        model = FastText(SENTENCES, bucket=2**30)
        model.build_vocab(MORE, update=True)
        model.train(MORE)
        assert reopened(deepcopy(model)).wv["unseen"].any()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20e6
    assert len(file_of(model)) < 1e6
    assert model.estimate_memory()["total"] < 1e6


def test_rows_that_do_not_fit_are_refused(monkeypatch):
    model = FastText(SENTENCES, **SMALL)
    before = file_of(model)
    monkeypatch.setattr(ngram_tables, "SURELY_FITS_BYTES", 0)
    monkeypatch.setattr(ngram_tables, "available_memory", lambda: 0)
    with pytest.raises(MemoryError, match="vectors_ngrams"):
        model.wv.vectors_ngrams.sum()
    with pytest.raises(MemoryError, match="n-grams"):
        model.build_vocab(MORE, update=True)
    assert file_of(model) == before


def test_an_unknown_word_has_one_vector_wherever_it_is_asked(tmp_path):
    model = FastText(SENTENCES, **SMALL)
    expected = model.wv[UNKNOWN]
    assert expected.all()
    model.save(tmp_path / "model")
    save_facebook_model(model, tmp_path / "model.bin")
    copies = [fastvec.load(tmp_path / "model", mmap=mmap) for mmap in (None, "r", "c")]
    copies += [fastvec.load(tmp_path / "model.bin"), pickle.loads(pickle.dumps(model))]
    model.build_vocab(MORE, update=True)
    for twin in *copies, model:
        others = UNKNOWN[1:] if twin is model else UNKNOWN
        assert np.array_equal(twin.wv[others], expected[-len(others) :])
        assert np.array_equal(twin.wv.vectors_ngrams, copies[0].wv.vectors_ngrams)
        assert np.array_equal(twin.wv[others], expected[-len(others) :])
    rows = model.wv.vectors_ngrams[ft_ngram_hashes("zebra", 3, 6, BUCKET)]
    np.testing.assert_allclose(rows.mean(axis=0), expected[0], atol=1e-7)


def test_unknown_words_with_no_trained_ngram_are_alike_by_their_spelling():
    wv = FastText(SENTENCES).wv
    assert wv.similarity("hippopotamus", "hippopotamous") > 0.5 > wv.similarity("hippopotamus", "rhinoceros")


class Reads(CallbackAny2Vec):
    def on_epoch_end(self, model):
        self.table = model.wv.vectors_ngrams


@pytest.mark.parametrize("options", [{"sg": 0}, {"sg": 1, "freeze": ["t0w0"]}])
def test_asking_for_the_full_table_changes_no_result_and_no_file(options):
    plain = FastText(SENTENCES, **SMALL, **options)
    asked = FastText(SENTENCES, callbacks=[reads := Reads()], **SMALL, **options)
    for model in plain, asked:
        model.wv["by hand"] = np.ones(7)
        model.build_vocab(MORE, update=True)
        model.train(MORE)
    assert all_answers(asked) == all_answers(plain)
    assert file_of(asked) == file_of(plain)
    assert reads.table is asked.wv.vectors_ngrams
    assert np.array_equal(reads.table, plain.wv.vectors_ngrams)


@pytest.mark.parametrize("edit", ["table[rows] = 3", "table[:] = 3", "wv.vectors_ngrams = table * 0 + 3"])
def test_an_edit_to_untouched_buckets_is_kept(edit):
    model = FastText(SENTENCES, **SMALL)
    rows = ft_ngram_hashes("zebra", 3, 6, BUCKET)
    table = model.wv.vectors_ngrams
    file_of(model)
    model.train(SENTENCES)
    exec(edit, {"table": table, "rows": rows, "wv": model.wv})
    for twin in model, reopened(model), deepcopy(model):
        assert twin.wv["zebra"].tolist() == [3] * 7
        assert np.array_equal(twin.wv.vectors_ngrams, model.wv.vectors_ngrams)
    assert (len(file_of(model)) < table.nbytes / 4) == ("rows" in edit)


def test_locks_are_by_bucket():
    model = FastText(SENTENCES, **SMALL)
    before = deepcopy(model).wv.vectors_ngrams
    model.wv.vectors_ngrams_lockf = np.arange(BUCKET) % 2
    model.train(SENTENCES)
    changed = np.flatnonzero((model.wv.vectors_ngrams != before).any(axis=1))
    touched = np.unique(np.concatenate(model.wv.buckets_word))
    assert changed.tolist() == touched[touched % 2 == 1].tolist()


@pytest.mark.parametrize(
    "edit",
    [
        "wv.buckets_word[0] = [5, 6]",
        "wv.buckets_word = [np.array([5, 6], np.uint32), *wv.buckets_word[1:]]",
        "wv.buckets_word[0] = wv.buckets_word[0][:2]; wv.adjust_vectors(); wv.buckets_word[0][:] = 5, 6",
    ],
)
def test_an_edit_to_a_words_buckets_is_kept(edit, tmp_path):
    model = FastText(SENTENCES, **SMALL)
    word = model.wv.index_to_key[0]
    exec(edit, {"wv": model.wv, "np": np})
    model.build_vocab(MORE * 9, update=True)
    model.wv.sort_by_descending_frequency()
    model = reopened(model)
    model.train(SENTENCES)
    wv, row = model.wv, model.wv.key_to_index[word]
    assert wv.buckets_word[row].tolist() == [5, 6]
    parts = [wv.vectors_vocab[row], *wv.vectors_ngrams[[5, 6]]]
    np.testing.assert_allclose(wv[word], np.mean(parts, axis=0), atol=1e-6)
    with pytest.raises(ValueError, match="buckets_word"):
        save_facebook_model(model, tmp_path / "model.bin")
    wv.buckets_word = None
    assert wv.buckets_word[row].tolist() == ft_ngram_hashes(word, 3, 6, BUCKET)


@pytest.mark.parametrize("buckets", [[-1], [BUCKET], [0.5]])
def test_a_bucket_that_does_not_exist_is_an_error(buckets):
    model = FastText(SENTENCES, **SMALL)
    model.wv.buckets_word[0] = buckets
    with pytest.raises(ValueError, match="buckets_word"):
        model.train(SENTENCES)


def test_keys_without_ngrams_train():
    model = FastText(np.arange(4000).reshape(-1, 10) % 30, **SMALL)
    assert model.loss_history[1] < model.loss_history[0]
    assert all_answers(reopened(model)) == all_answers(model)


def test_the_table_may_be_asked_for_while_another_thread_trains():
    plain, asked = FastText(SENTENCES, **SMALL), FastText(SENTENCES, **SMALL)
    plain.train(SENTENCES, epochs=20)
    trainer = threading.Thread(target=asked.train, args=[SENTENCES], kwargs={"epochs": 20})
    trainer.start()
    while trainer.is_alive() and len(asked.loss_history) < 4:
        assert asked.wv["zebra"].all()
    table = asked.wv.vectors_ngrams
    trainer.join()
    assert np.array_equal(table, plain.wv.vectors_ngrams)


@pytest.mark.parametrize(
    ("field", "change"),
    [
        ("ngram_buckets", np.zeros_like),
        ("ngram_buckets", np.negative),
        ("ngram_buckets", lambda buckets: buckets + BUCKET),
        ("ngram_buckets", lambda buckets: buckets.astype(np.float32)),
        ("ngram_rows", lambda rows: rows[1:]),
        ("ngram_seed", lambda seed: -1),
    ],
)
def test_a_table_that_does_not_add_up_is_refused(field, change, tmp_path):
    saved = as_saved(FastText(SENTENCES, **SMALL).wv)
    saved.fields[field] = change(saved.fields[field])
    native.save(tmp_path / "vectors", saved)
    with pytest.raises(ValueError, match=field):
        fastvec.load(tmp_path / "vectors")
