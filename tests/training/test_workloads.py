"""Unusual corpora and settings, on which the engine must still keep its promises."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fastvec import Corpus, Doc2Vec, FastText, Word2Vec
from fastvec.models.doc2vec import TaggedDocument
from fastvec.training.predictive import teams, tuning
from fastvec.training.predictive.ngram_use import NgramUse
from fastvec.training.predictive.parameters import Embedding, Ngrams
from tests.samples import zipf_sentences


@pytest.fixture
def chunks(monkeypatch):
    """The chunks that are trained."""
    trained, learn = [], teams.Racing.learn

    def note_and_learn(self, worker, chunks):
        trained.extend(chunks)
        return learn(self, worker, chunks)

    monkeypatch.setattr(teams.Racing, "learn", note_and_learn)
    return trained


@pytest.mark.parametrize("make", [Word2Vec, FastText])
def test_small_corpus_repeats_at_settings_that_need_several_chunks(chunks, make):
    corpus = Corpus(zipf_sentences(400, 40, 2000))
    settings = {"sg": 1, "vector_size": 300, "window": 10, "negative": 10, "epochs": 1, "min_count": 1}
    if make is FastText:
        settings["bucket"] = 1000
    alone = make(corpus, workers=1, **settings)
    assert len(chunks) > 1
    assert np.array_equal(make(corpus, workers=4, **settings).wv.vectors, alone.wv.vectors)


@pytest.mark.parametrize("dm", [0, 1])
def test_chunks_are_short_only_where_documents_have_many_tags(monkeypatch, chunks, dm):
    monkeypatch.setattr(tuning, "CHUNK_WORK", 1e6)
    texts = zipf_sentences(100, 50, 200)
    documents = [TaggedDocument(text, range(2000 if n == 40 else 1)) for n, text in enumerate(texts)]
    Doc2Vec(documents, dm=dm, vector_size=40, epochs=1, workers=1, min_count=1)
    chunks.sort(key=lambda chunk: chunk.starts[0])
    assert [chunk.starts[0] for chunk in chunks] + [5000] == [0] + [chunk.stops[0] for chunk in chunks]
    heavy_tokens = [min(chunk.stops[0], 2050) - max(chunk.starts[0], 2000) for chunk in chunks]
    assert max(heavy_tokens) * 2000 * 40 <= 1.1e6
    assert chunks[0].stops[0] > 1000


@pytest.mark.parametrize("bucket", [50, 100_000])
def test_renumbered_ngrams_name_the_same_rows(bucket):
    rng = np.random.default_rng(0)
    starts = np.append(0, np.cumsum(rng.integers(0, 9, 30)))
    rows = rng.integers(bucket, size=starts[-1]).astype(np.int32)
    locks = rng.random(bucket, np.float32)
    ngrams = Ngrams(vectors=np.zeros((bucket, 1), np.float32), locks=locks, starts=starts, rows=rows)
    words, touches = rng.permutation(30)[:12].astype(np.int32), rng.random(12)
    use = NgramUse(ngrams, words, touches)
    hot = use.busiest(0, 5)
    renumbered = use.renumbered(hot)
    row_of_number, expected = np.append(use.rows[hot], np.arange(bucket)), np.zeros(bucket)
    for word, touch in zip(words, touches, strict=True):
        own = rows[starts[word] : starts[word + 1]]
        numbers = renumbered.rows[renumbered.starts[word] : renumbered.starts[word + 1]]
        assert row_of_number[numbers].tolist() == own.tolist()
        assert renumbered.locks[numbers].tolist() == locks[own].tolist()
        np.add.at(expected, own, touch)
    np.testing.assert_allclose(use.all_touches(), expected)
    np.testing.assert_allclose(use.touches[hot], np.sort(expected)[::-1][:5])


def test_keys_that_were_added_after_the_vectors_were_taken_are_unknown():
    keys, vectors = ["a", "b", "c"], np.zeros((2, 1), np.float32)
    words = Embedding(keys=keys, key_to_index={"a": 0, "b": 1, "c": 2}, vectors=vectors, locks=vectors[0])
    assert words.look_up(["c", "b"]).tolist() == [-1, 1]
    assert words.rows_of(Corpus([["c", "b"]]).word_counts).tolist() == [-1, 1]


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("settings", [{"dm": 0}, {"dm_concat": 1, "window": 2}], ids=str)
def test_inference_is_the_same_from_threads_and_forks(settings):
    texts = [[str(word) for word in text] for text in zipf_sentences(300, 40, 300)]
    model = Doc2Vec(Corpus(texts), vector_size=8, workers=3, **settings)
    expected = model.infer_vectors(texts)
    with ThreadPoolExecutor(8) as pool:
        batches = [pool.submit(model.infer_vectors, texts) for _ in range(3)]
        assert np.array_equal(list(pool.map(model.infer_vector, texts)), expected)
        assert all(np.array_equal(batch.result(), expected) for batch in batches)

    def check():
        same = np.array_equal(model.infer_vectors(texts), expected)
        os._exit(not (same and np.array_equal(model.infer_vector(texts[0]), expected[0])))

    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    "hours_of_work",
    [
        "model.infer_vector(words, epochs=10**9)",
        "model.infer_vectors([words] * 4, epochs=10**9)",
        "Doc2Vec([TaggedDocument(words * 16, range(10**5))], dm=0, vector_size=300, epochs=99, workers=2)",
        "Cooccurrence(np.zeros(3 * 10**6, int), window=10**6, workers=1)",
        "Cooccurrence(np.arange(3 * 10**6) % 2, window=10**6, workers=2)",
    ],
    ids=["one text", "many texts", "tags", "window", "window on threads"],
)
def test_ctrl_c_is_heard_within_one_huge_piece_of_work(hours_of_work):
    script = f"""
import signal, numpy as np
from fastvec import Cooccurrence, Corpus, Doc2Vec
from fastvec.models.doc2vec import TaggedDocument
words = [str(number) for number in range(1000)]
model = Doc2Vec(Corpus([words]), min_count=1, epochs=1, workers=2)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.7)
try: {hours_of_work}
except KeyboardInterrupt: print("heard")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert done.stdout == "heard\n", done.stderr
