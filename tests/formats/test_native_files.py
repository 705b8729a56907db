import gzip
import io
import os
import signal
import subprocess
import sys
import tracemalloc
import zlib

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import fastvec
from fastvec import KeyedVectors, Word2Vec
from fastvec.formats import checksums, native

KEYS = ["sea lion", "a\nb", "", "\ud83d\ude00", b"\xff", 7, -(2**70), "7"]


@pytest.fixture
def vectors():
    vectors = KeyedVectors(3)
    vectors.add_vectors(KEYS, np.arange(24).reshape(8, 3))
    vectors.set_vecattr(7, "tag", "seven")
    vectors.set_vecattr(7, "weight", 0.5)
    return vectors


@pytest.mark.parametrize("name", ["v", "v.gz", "v.xz", "v.zst", "v.zip"])
@pytest.mark.parametrize("mmap", [None, "r", "c"])
def test_any_key_and_attribute(vectors, tmp_path, name, mmap):
    vectors.source = {"year": 2020, "steps": ("a", b"b")}
    vectors.save(tmp_path / name)
    loaded = KeyedVectors.load(tmp_path / name, mmap)
    assert (loaded.index_to_key, loaded.source) == (KEYS, vectors.source)
    assert (loaded.get_vecattr(7, "tag"), loaded.get_vecattr(7, "weight")) == ("seven", 0.5)
    assert np.array_equal(loaded.vectors, vectors.vectors)
    assert loaded.vectors.flags.writeable == (mmap != "r" or name != "v")
    loaded[7] = np.ones(3)
    assert np.array_equal(fastvec.load(tmp_path / name).vectors, vectors.vectors)
    assert fastvec.load(tmp_path / name, limit=7, keys=[7, "7"]).index_to_key == [7]
    assert os.listdir(tmp_path) == [name]


def test_streams_subclasses_and_permissions(vectors, tmp_path):
    class Mine(KeyedVectors):
        pass

    vectors.save(stream := io.BytesIO())
    assert type(Mine.load(io.BytesIO(stream.getvalue()))) is Mine
    (tmp_path / "plain").touch()
    vectors.save(tmp_path / "v")
    assert (tmp_path / "v").stat().st_mode == (tmp_path / "plain").stat().st_mode
    with pytest.raises(ValueError, match="holds KeyedVectors, not Word2Vec"):
        Word2Vec.load(tmp_path / "v")


def test_other_keys_are_refused_before_writing(vectors, tmp_path):
    vectors.add_vector(1j, [1, 2, 3])
    with pytest.raises(TypeError, match=r"index_to_key.8 cannot be saved"):
        vectors.save(tmp_path / "v")
    assert os.listdir(tmp_path) == []


def test_model_file_spells_out_no_dropped_word_or_folder(tmp_path):
    Word2Vec([["ant", "bee"] * 5 + ["secret"] * 3], temp_dir=tmp_path, hashfxn=lambda word: 0).save(
        tmp_path / "m", rare_counts=True
    )
    assert not any(text in (tmp_path / "m").read_bytes() for text in (b"secret", bytes(tmp_path)))
    model = Word2Vec.load(tmp_path / "m")
    model.build_vocab([["secret"] * 3], update=True)
    assert model.wv.get_vecattr("secret", "count") == 6


def test_any_damage_is_an_error(vectors, write):
    vectors.save(stream := io.BytesIO())
    whole = stream.getvalue()
    data_start = 8 + int.from_bytes(whole[:8], "little")
    for at in range(0, len(whole), 7):
        with pytest.raises(ValueError, match=r"cut short|not a vector file"):
            fastvec.load(write(whole[:at]))
    for at in range(data_start, len(whole), 7):
        with pytest.raises(ValueError, match="damaged"):
            fastvec.load(write(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]))
    for damaged in whole.replace(b'"F32"', b'"I32"'), whole + b"more":
        for path in write(damaged), write(gzip.compress(damaged), "v.gz"):
            with pytest.raises(ValueError, match="damaged"):
                fastvec.load(path)


def flip_a_byte(path, array):
    content = bytearray(path.read_bytes())
    content[content.index(array.tobytes()) + array.itemsize] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "open_mapped",
    [
        lambda path: fastvec.load(path, limit=1),
        lambda path: fastvec.load(path, keys=[7]),
        lambda path: fastvec.load(path, mmap="c", verify=True),
        lambda path: fastvec.downloader.vectors_from(path, "init"),
        lambda path: fastvec.downloader.load(path.stem),
    ],
)
def test_what_is_mapped_unasked_is_checked(vectors, tmp_path, monkeypatch, open_mapped):
    monkeypatch.setenv("FASTVEC_CACHE", str(tmp_path))
    vectors.save(path := tmp_path / "glove-twitter-25.fastvec")
    assert open_mapped(path).vector_size == 3
    flip_a_byte(path, vectors.vectors)
    with pytest.raises(ValueError, match="checksum of vectors"):
        open_mapped(path)


def test_mapped_corpus_is_checked(tmp_path):
    corpus = fastvec.Corpus([["ant", "bee", "cow", "bee", "ant", "cow"]])
    corpus.save(tmp_path / "c")
    flip_a_byte(tmp_path / "c", corpus.ids)
    with pytest.raises(ValueError, match="checksum of ids"):
        fastvec.Corpus.load(tmp_path / "c")


@pytest.mark.parametrize("size", [0, 1, 1000, 1001, 9999])
def test_checksum_in_parts_is_that_of_the_whole(write, monkeypatch, size):
    monkeypatch.setattr(checksums, "PART_BYTES", 1000)
    data = np.random.default_rng(0).bytes(size)
    assert checksums.array_checksum(np.frombuffer(data, np.uint8)) == zlib.crc32(data)
    with open(write(b"lead" + data), "rb") as file:
        assert checksums.file_checksum(file, 4, size) == zlib.crc32(data)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize(
    "value",
    [
        {(1, ("a", b"b")): [float("inf"), {None: frozenset({2.5})}], "\ud83d": np.arange(2)},
        {"\ud83d\ude00": np.arange(2), "\U0001f600": np.arange(3), 1: np.ones(1), "1": np.ones(2)},
        np.array(2.5),
        np.zeros((0, 3), np.float16),
        np.arange(6, dtype=">i2").reshape(2, 3).T,
        np.array([True, False]),
        [np.arange(n, dtype=np.uint8) for n in range(2000)],
    ],
    ids=["nested", "alike names", "no dimension", "empty", "byte order", "flags", "many arrays"],
)
def test_odd_attributes_come_back(vectors, tmp_path, mmap, value):
    vectors.extra = value
    vectors.save(tmp_path / "v")
    np.testing.assert_equal(fastvec.load(tmp_path / "v", mmap=mmap, verify=True).extra, value)
    assert "document" in safetensors.numpy.load_file(tmp_path / "v")


def test_keys_of_every_plain_type(tmp_path):
    keys = [("a", 1), 2.5, frozenset("a"), float("nan"), float("nan")]
    vectors = KeyedVectors(1)
    vectors.add_vectors(keys, np.arange(5)[:, None])
    vectors.save(tmp_path / "v")
    loaded = fastvec.load(tmp_path / "v")
    assert repr(loaded.index_to_key) == repr(keys)
    assert [loaded.get_index(key) for key in loaded.index_to_key] == [0, 1, 2, 3, 4]


def nested_list(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    "value",
    [
        np.ones(2, np.longdouble),
        np.longdouble(1),
        np.zeros(1, "M8[ns]"),
        np.ma.zeros((2, 2)),
        nested_list(900),
    ],
    ids=["long doubles", "long double", "times", "masked", "deep"],
)
def test_what_a_file_cannot_hold_is_refused(vectors, write, value):
    vectors.extra = value
    with pytest.raises((TypeError, ValueError), match=r"extra.* cannot be saved"):
        vectors.save(path := write("old"))
    assert path.read_text() == "old"


def test_nothing_is_written_that_would_not_open(write):
    model = Word2Vec([["ant", "bee"] * 9], min_count=1, sample=0, vector_size=3)
    path = write("old")
    with pytest.raises(ValueError, match="cannot be saved without vectors"):
        model.wv.save(path, ignore=["vectors"])
    with pytest.raises(TypeError, match=r"ignore .*\['wv'\]"):
        model.save(path, ignore="wv")
    model.window = -1
    with pytest.raises(ValueError, match="window"):
        model.save(path)
    assert path.read_text() == "old"
    model.window, model.note = 5, "private"
    model.save(path, ignore=["note", "cum_table"])
    assert not hasattr(fastvec.load(path), "note")
    assert model.wv.vectors.flags.writeable


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("order", ["C", "F"])
def test_streams_take_no_copy_of_the_weights(tmp_path, order):
    vectors = KeyedVectors(20_000)
    vectors.add_vectors(range(400), np.zeros((400, 20_000), np.float32))
    vectors.vectors = np.asarray(vectors.vectors, order=order)
    size = vectors.vectors.nbytes
    with open(tmp_path / "v", "wb") as file:
        assert peak_bytes(lambda: vectors.save(file)) < size / 4
    assert peak_bytes(lambda: vectors.save(tmp_path / "v.gz")) < size / 4
    assert peak_bytes(lambda: fastvec.load(tmp_path / "v.gz")) < 1.25 * size


def test_newer_and_foreign_files(vectors, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(native, "VERSION", native.VERSION + 1)
        vectors.save(tmp_path / "v")
    with pytest.raises(ValueError, match="Upgrade fastvec"):
        fastvec.load(tmp_path / "v")
    safetensors.numpy.save_file({"weight": vectors.vectors}, tmp_path / "v")
    with pytest.raises(ValueError, match="not a vector file"):
        fastvec.load(tmp_path / "v")


def test_is_readable_with_safetensors_alone(vectors, tmp_path):
    vectors.save(tmp_path / "v")
    assert np.array_equal(safetensors.numpy.load_file(tmp_path / "v")["vectors"], vectors.vectors)


@pytest.mark.parametrize("method", ["save", "save_word2vec_format"])
@pytest.mark.parametrize("on_full_disk", ["SIG_IGN", "SIG_DFL"], ids=["error", "killed"])
def test_failed_save_leaves_the_old_file(write, method, on_full_disk):
    path = write("old", "v")
    script = f"""
import resource, signal, numpy, fastvec
vectors = fastvec.KeyedVectors(100)
vectors.add_vectors(range(1000), numpy.ones((1000, 100)))
signal.signal(signal.SIGXFSZ, signal.{on_full_disk})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999))
vectors.{method}({str(path)!r})
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert path.read_text() == "old"
    if on_full_disk == "SIG_DFL":
        assert done.returncode == -signal.SIGXFSZ
    else:
        assert "OSError" in done.stderr
        assert os.listdir(path.parent) == ["v"]
