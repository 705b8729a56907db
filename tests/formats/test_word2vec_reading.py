import bz2
import gzip
import lzma
import struct
import tracemalloc
import zipfile

import gensim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastvec
from fastvec import KeyedVectors
from fastvec.formats import word2vec_reading
from fastvec.formats.word2vec_rows import text_batches

CLEAN = "ant 1 2\nbée -3.5 4e-2\n"
EXPECTED = {"ant": [1, 2], "bée": [-3.5, 0.04]}


def binary(rows=EXPECTED, header="2 2\n", between=b""):
    return header.encode() + b"".join(
        key.encode() + b" " + struct.pack("<2f", *row) + between for key, row in rows.items()
    )


def assert_holds(vectors, expected=EXPECTED):
    assert vectors.index_to_key == list(expected)
    assert vectors.key_to_index == {key: row for row, key in enumerate(expected)}
    assert np.array_equal(vectors.vectors, np.array(list(expected.values()), np.float32))


@pytest.mark.parametrize("header", ["", "2 2\n"])
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "  ").replace("\n", " \n"),
        lambda text: text.replace("\n", "\n\n  "),
        lambda text: "\n" + text.rstrip(),
    ],
)
def test_text_as_people_save_it(write, header, saved):
    assert_holds(fastvec.load(write(saved(header + CLEAN))))


@pytest.mark.parametrize("content", [CLEAN.encode(), binary(), binary(between=b"\n")])
def test_compressed_and_zipped(write, tmp_path, content):
    for suffix, compress in (
        ("", bytes),
        (".gz", gzip.compress),
        (".bz2", bz2.compress),
        (".xz", lzma.compress),
    ):
        assert_holds(fastvec.load(write(compress(content), "v" + suffix)))
    with zipfile.ZipFile(path := tmp_path / "v.zip", "w") as archive:
        archive.writestr("folder/v", content)
        archive.writestr("__MACOSX/folder/._v", "junk")
    assert_holds(fastvec.load(path))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other", "cow 1 2")
    with pytest.raises(ValueError, match=r"folder/v, other.*member="):
        fastvec.load(path)
    assert_holds(fastvec.load(path, member="folder/v"))


def test_odd_keys(write):
    keys = ["sea lion", "\xa0", "\x85", "a\xa0b", ". . .", "1990", "<s>", "nan"]
    assert_holds(fastvec.load(write("".join(f"{key} 1 2\n" for key in keys))), {key: [1, 2] for key in keys})


def test_numeric_keys_are_not_a_header(write):
    assert_holds(fastvec.load(write("3 5\n4 6\n7 8\n")), {"3": [5], "4": [6], "7": [8]})


@given(
    st.lists(st.floats(width=32) | st.floats(-1e30, 1e30), min_size=1, max_size=20),
    st.sampled_from(["r", "f", ".3e", ".25f", "G"]),
)
def test_numbers_are_read_as_python_reads_them(values, style):
    texts = [repr(value) if style == "r" else format(value, style) for value in values] + [
        "16777217",
        ".5",
        "5.",
    ]
    (batch, _) = text_batches([f"a {' '.join(texts)}\n".encode()], len(texts), False)
    with np.errstate(over="ignore"):
        expected = np.array(list(map(float, texts))).astype(np.float32)
    assert batch.fault or np.array_equal(batch.vectors[0], expected, equal_nan=True)
    assert not batch.fault or np.isinf(expected).any()


@pytest.mark.parametrize("is_binary", [False, True])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_same_as_gensim_over_many_chunks(tmp_path, monkeypatch, is_binary, dtype):
    monkeypatch.setattr(word2vec_reading, "CHUNK_BYTES", 300)
    theirs, path, counts = gensim.models.KeyedVectors(37), str(tmp_path / "v"), str(tmp_path / "counts")
    theirs.add_vectors([f"é{n}" for n in range(200)], np.random.default_rng(0).normal(size=(200, 37)))
    theirs.expandos["count"] = np.arange(200) % 7
    theirs.save_word2vec_format(path, counts, is_binary)
    for options in {}, {"limit": 77}, {"fvocab": counts}:
        ours, again = (
            cls.load_word2vec_format(path, binary=is_binary, datatype=dtype, **options)
            for cls in (KeyedVectors, gensim.models.KeyedVectors)
        )
        assert ours.index_to_key == again.index_to_key
        assert ours.vectors.dtype == dtype
        assert np.array_equal(ours.vectors, again.vectors)
        assert np.array_equal(ours.expandos["count"], again.expandos["count"])
    assert fastvec.load(path, keys=["é7", "é6", "absent"]).index_to_key == ["é6", "é7"]


def test_wrong_flag_names_the_real_format(write):
    with pytest.raises(ValueError, match="is word2vec text: pass binary=False"):
        KeyedVectors.load_word2vec_format(write("2 2\nant 0.1 0.2\nbee 0.3 0.4\n"), binary=True)
    with pytest.raises(ValueError, match="is word2vec binary: pass binary=True"):
        KeyedVectors.load_word2vec_format(write(binary()))
    with pytest.raises(ValueError, match="no_header=False"):
        KeyedVectors.load_word2vec_format(write("2 2\n" + CLEAN), no_header=True)


def test_repeated_key_loses_no_row(write, caplog):
    path = write("5 2\nant 1 2\nant 0 0\nant#2 5 5\nant 1 2\nant 9 9\n")
    assert_holds(fastvec.load(path), {"ant": [1, 2], "ant#3": [0, 0], "ant#2": [5, 5], "ant#4": [9, 9]})
    assert "'ant#3' for 'ant'" in caplog.text
    assert_holds(fastvec.load(path, keys=["ant"]), {"ant": [1, 2]})


def test_keys_that_decoding_makes_alike_stay_apart(write):
    vectors = fastvec.load(write(b"a\xfe 1 2\na\xff 3 4\n"), errors="ignore")
    assert_holds(vectors, {"a": [1, 2], "a#2": [3, 4]})


@pytest.mark.parametrize("style", ["%.18e", "%.3f", "%g", "%d"])
@pytest.mark.parametrize("options", [{}, {"limit": 30}, {"keys": ["1"]}])
def test_matrix_without_keys_is_refused(tmp_path, style, options):
    np.savetxt(tmp_path / "m.txt", np.random.default_rng(0).normal(1, 2, (50, 4)), style)
    with pytest.raises(ValueError, match="matrix with no keys"):
        fastvec.load(tmp_path / "m.txt", **options)


def test_keys_that_are_numbers_still_open(write, monkeypatch):
    assert_holds(fastvec.load(write("7 0.5 1\n-3 2 2\n")), {"7": [0.5, 1], "-3": [2, 2]})
    assert_holds(fastvec.load(write("7 0.5 1\n3 2 2\n"), keys=[7]), {"7": [0.5, 1]})
    assert_holds(fastvec.load(write("2 1\n250.01 1\n401.9 2\n")), {"250.01": [1], "401.9": [2]})
    monkeypatch.setattr(word2vec_reading, "CHUNK_BYTES", 30)
    sorted_by_spelling = "".join(f"0.{n} 1 2\n" for n in range(100)) + "ant 3 4\n"
    assert_holds(fastvec.load(write(sorted_by_spelling), limit=1), {"0.0": [1, 2]})


def test_stanfords_header_does_not_count_its_last_row(write):
    path = write("2 2\n" + CLEAN + "<unk> 7 8\n")
    assert_holds(fastvec.load(path), EXPECTED | {"<unk>": [7, 8]})
    assert_holds(fastvec.load(path, keys=["ant"]), {"ant": [1, 2]})
    with pytest.raises(ValueError, match="says 1 rows, but it has 3"):
        fastvec.load(write("1 2\n" + CLEAN + "<unk> 7 8\n"))


@pytest.mark.parametrize(
    "content", ["3 2\n" + CLEAN, binary(header="3 2\n"), binary(header="3 2\n") + b"cow \0\0"]
)
def test_missing_rows(write, content):
    with pytest.raises(EOFError, match=r"says 3 rows, but it has 2.*limit=2"):
        fastvec.load(write(content))
    assert_holds(fastvec.load(write(content), limit=2))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not a vector file: it is empty"),
        ("<!DOCTYPE html>\n<html>404</html>", "not a vector file.*web page"),
        ("the quick brown fox\n", "not a vector file"),
        (gzip.compress(CLEAN.encode(), mtime=0), r"\.gz"),
        (CLEAN + "cow 1\n", "row 3 .* ends in 1"),
        (CLEAN + "cow 1 2 3\n", "row 3 .* ends in 3"),
        (CLEAN + "cow 1 2emu 3 4\n", "row 3 .* more than a key"),
        (CLEAN + "cow 1 1e99\n", "row 3 .* too large"),
        ("2 2\nant 0,1 0,2\nbee 0,3 0,4\n", "row 1 "),
        ("1 2\n" + CLEAN, "says 1 rows, but it has 2"),
        (binary(header="2 1\n"), "header|damaged|decode"),
        (CLEAN.encode("cp1252"), "row 2 .*encoding="),
        ("5 99999999999\n" + CLEAN, "limit is"),
    ],
)
def test_damage_is_named(write, content, cause):
    with pytest.raises(ValueError, match=cause):
        fastvec.load(write(content))


def test_named_encoding(write):
    assert_holds(fastvec.load(write(CLEAN.encode("cp1252")), encoding="cp1252"))


@pytest.mark.parametrize("header", ["999999999999 2\n", "999999999 1000000\n"])
def test_header_alone_claims_no_memory(write, request, header):
    tracemalloc.start()
    request.addfinalizer(tracemalloc.stop)
    for content in header + CLEAN, binary(header=header):
        with pytest.raises((ValueError, EOFError)):
            fastvec.load(write(content))
    assert tracemalloc.get_traced_memory()[1] < 10_000_000
