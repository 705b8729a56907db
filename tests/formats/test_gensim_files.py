import gzip
import os
import pickle
import subprocess
import sys
import tracemalloc
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.models.callbacks import CallbackAny2Vec
from gensim.test.utils import datapath

import fastvec
from fastvec.formats import inert_pickle
from tests.samples import topic_purity, topic_sentences

SENTENCES = topic_sentences()


class UsersCallback(CallbackAny2Vec):
    pass


@pytest.mark.parametrize("name", ["m", "m.gz", "m.xz"])
@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}, {"pickle_protocol": 2}, {"pickle_protocol": 5}])
def test_model_and_its_vectors(tmp_path, name, options):
    theirs, path = (
        gensim.models.Word2Vec(SENTENCES[:200], vector_size=9, window=3, hs=1),
        str(tmp_path / name),
    )
    theirs.watcher = UsersCallback()
    theirs.save(path, **options)
    ours = fastvec.load(path)
    assert (type(ours), ours.window, ours.corpus_count) == (fastvec.Word2Vec, 3, 200)
    assert np.array_equal(ours.syn1neg, theirs.syn1neg)
    theirs.wv.save(path, **options)
    for vectors in ours.wv, fastvec.load(path), fastvec.KeyedVectors.load(path, mmap="r"):
        assert vectors.index_to_key == theirs.wv.index_to_key
        assert np.array_equal(vectors.vectors, theirs.wv.vectors)
        assert np.array_equal(vectors.expandos["count"], theirs.wv.expandos["count"])


@pytest.mark.parametrize("objective", [{}, {"hs": 1, "negative": 0}])
def test_training_goes_on_where_gensim_stopped(tmp_path, objective):
    gensim.models.Word2Vec(SENTENCES, sample=0, workers=1, **objective).save(str(tmp_path / "m"))
    model, fresh = fastvec.load(tmp_path / "m"), fastvec.Word2Vec(SENTENCES, sample=0, **objective)
    model.train(SENTENCES, epochs=1, start_alpha=1e-4)
    assert model.loss_history[0] == pytest.approx(fresh.loss_history[-1], rel=0.03)
    assert topic_purity(model.wv) > 0.98


@pytest.mark.parametrize(
    "name", ["word2vec_3.3", "model-from-gensim-3.8.0.w2v", "old_w2v_models/w2v_3.4.0.mdl"]
)
def test_gensim_3(name):
    ours, theirs = fastvec.load(datapath(name)).wv, gensim.models.Word2Vec.load(datapath(name)).wv
    assert ours.index_to_key == theirs.index_to_key
    assert np.array_equal(ours.vectors, theirs.vectors)


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}])
@pytest.mark.parametrize("spare_rows", ["first", "last"])
def test_rows_that_gensim_only_set_aside_are_dropped(tmp_path, options, spare_rows):
    theirs = gensim.models.KeyedVectors(2, count=4)
    if spare_rows == "first":
        theirs.add_vectors(["ant", "bee"], [[1, 2], [3, 4]])
    else:
        theirs.add_vector("ant", [1, 2])
        theirs.add_vector("bee", [3, 4])
    theirs.set_vecattr("bee", "count", 9)
    theirs.save(str(tmp_path / "theirs"), **options)
    fastvec.load(tmp_path / "theirs", mmap="r").save(tmp_path / "ours")
    ours = fastvec.load(tmp_path / "ours")
    assert (ours.index_to_key, ours.vectors.tolist()) == (["ant", "bee"], [[1, 2], [3, 4]])
    assert ours.get_vecattr("bee", "count") == 9


def test_odd_keys_open_and_save_again(tmp_path):
    theirs = gensim.models.KeyedVectors(1)
    theirs.add_vectors([None, ("a", np.int64(1)), 2.5, "ant", "ant"], np.arange(5)[:, None])
    theirs.save(str(tmp_path / "theirs"))
    fastvec.load(tmp_path / "theirs").save(tmp_path / "ours")
    ours = fastvec.load(tmp_path / "ours")
    assert ours.index_to_key == [None, ("a", 1), 2.5, "ant#2", "ant"]
    assert ours.vectors.ravel().tolist() == [0, 1, 2, 3, 4]
    assert ours["ant"] == theirs["ant"]


def test_needs_no_gensim():
    script = (
        f"import fastvec, sys; fastvec.load({datapath('word2vec_3.3')!r}); print('gensim' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_side_file_missing_or_of_another_model(tmp_path):
    gensim.models.Word2Vec(SENTENCES[:200]).save(str(tmp_path / "m"), sep_limit=0)
    np.save(tmp_path / "m.syn1neg.npy", np.zeros((3, 100), np.float32))
    with pytest.raises(ValueError, match="syn1neg must have shape"):
        fastvec.load(tmp_path / "m")
    (tmp_path / "m.wv.vectors.npy").unlink()
    with pytest.raises(FileNotFoundError, match=r"m\.wv\.vectors\.npy is missing"):
        fastvec.load(tmp_path / "m")


@pytest.mark.parametrize("function", [os.system, Path.touch])
def test_nothing_in_a_pickle_runs(write, tmp_path, function):
    marker = tmp_path / "ran"

    class Call:
        def __reduce__(self):
            return function, (f"touch {marker}" if function is os.system else marker,)

    with pytest.raises(ValueError, match=r"system.*Nothing was run|not a vector file"):
        fastvec.load(write(pickle.dumps(Call())))
    assert not marker.exists()


@pytest.mark.parametrize(
    "body",
    [
        b"Nr\xff\xff\xff\x7f.",
        b"\x8e" + (1 << 40).to_bytes(8, "little") + b".",
        b"})" + b"\x85" * 1_000_000 + b"Ns.",
        b"})q\x00" + b"".join(b"h%c\x86q%c" % (n, n + 1) for n in range(100)) + b"Ns.",
        b"]",
        b"N" * 5_000_000 + b".",
        b"\x95" + (1 << 40).to_bytes(8, "little") + b"N.",
    ],
    ids=["memo", "length", "nesting", "doubling", "no end", "stack", "frame"],
)
def test_pickles_that_would_exhaust_the_unpickler(write, body):
    with pytest.raises(ValueError, match="pickle"):
        fastvec.load(write(b"\x80\x04" + body))


@pytest.mark.parametrize(
    ("start", "filler", "cause"),
    [
        (b"", b"\0", "damaged near byte 2"),
        (b"\x95" + (1 << 30).to_bytes(8, "little"), b"\0", "damaged near byte 11"),
        (b"\x8e" + (1 << 30).to_bytes(8, "little"), b"\0", "unpack it first"),
        (b"]", b"]a", "unpack it first"),
    ],
    ids=["zeros", "frame", "bytes", "lists"],
)
def test_compressed_bombs_are_refused_near_their_start(write, monkeypatch, request, start, filler, cause):
    monkeypatch.setattr(inert_pickle, "FREE_BYTES", 1 << 20)
    path = write(gzip.compress(b"\x80\x04" + start) + gzip.compress(filler * (1 << 20)) * 128, "bomb.gz")
    tracemalloc.start()
    request.addfinalizer(tracemalloc.stop)
    with pytest.raises(ValueError, match=cause):
        fastvec.load(path)
    assert tracemalloc.get_traced_memory()[1] < 64 << 20


def test_bomb_of_empty_lists_is_never_built(write):
    with pytest.raises(ValueError, match="unpack it first"):
        fastvec.load(write(gzip.compress(b"\x80\x04]" + b"]a" * 3_000_000 + b"."), "bomb.gz"))
