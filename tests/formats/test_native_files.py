import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy

import fastvec
from fastvec import KeyedVectors, Word2Vec
from fastvec.formats import native

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEYS = ["sea lion", "a\nb", "", "\ud83d\ude00", b"\xff", 7, -(2**70), "7"]


@pytest.fixture
def vectors():
    vectors = KeyedVectors(3)
    vectors.add_vectors(KEYS, np.arange(24).reshape(8, 3))
    vectors.set_vecattr(7, "tag", "seven")
    vectors.set_vecattr(7, "weight", 0.5)
    return vectors


@pytest.mark.parametrize("name", ["v", "v.gz"])
@pytest.mark.parametrize("mmap", [None, "r", "c"])
def test_any_key_and_attribute(vectors, tmp_path, name, mmap):
    vectors.source = {"year": 2020, "steps": ("a", b"b")}
    vectors.save(tmp_path / name)
    loaded = KeyedVectors.load(tmp_path / name, mmap)
    assert (loaded.index_to_key, loaded.source) == (KEYS, vectors.source)
    assert (loaded.get_vecattr(7, "tag"), loaded.get_vecattr(7, "weight")) == ("seven", 0.5)
    assert np.array_equal(loaded.vectors, vectors.vectors)
    assert loaded.vectors.flags.writeable == (mmap != "r" or name == "v.gz")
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
        tmp_path / "m"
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
