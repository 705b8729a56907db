import bz2
import gzip
import lzma
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastvec import Corpus
from fastvec.corpus import TextFiles
from fastvec.corpus import text_files as text

CLEAN = "the café is red\n\nthe hen\n"
SENTENCES = [["the", "café", "is", "red"], [], ["the", "hen"]]
SPACES = [chr(code) for code in range(sys.maxunicode + 1) if chr(code).isspace()]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (CLEAN, "clean.txt"),
        (CLEAN.encode("utf-8-sig"), "bom.txt"),
        (CLEAN.replace("\n", "\r\n"), "crlf.txt"),
        (CLEAN.replace("\n", "\r"), "cr.txt"),
        (CLEAN.replace(" ", "\t"), "tabs.txt"),
        (CLEAN.replace(" ", "  ").replace("\n", " \n"), "spaces.txt"),
        (CLEAN.replace(" ", "\u00a0"), "no-break.txt"),
        (CLEAN.rstrip(), "unfinished.txt"),
        (CLEAN.encode("utf-16"), "notepad.txt"),
        (("\ufeff" + CLEAN).encode("utf-16-be"), "big-endian.txt"),
        (gzip.compress(CLEAN.encode()), "a.txt.gz"),
        (bz2.compress(CLEAN.encode()), "a.txt.bz2"),
        (lzma.compress(CLEAN.encode()), "a.txt.xz"),
    ],
    ids=lambda value: value if str(value).endswith(("txt", "gz", "bz2", "xz")) else "",
)
def test_files_as_people_save_them(write, content, name):
    assert list(Corpus(write(content, name))) == SENTENCES


@given(
    st.lists(st.sampled_from([*SPACES, *"ab€—\u200b¡ᚁあ😀", "\r\n", "x" * 10]) | st.just(" ")).map("".join),
    st.integers(4, 40),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_splits_as_str_split_does_wherever_blocks_end(tmp_path_factory, content, block_bytes, encoding):
    path = tmp_path_factory.getbasetemp() / "random.txt"
    path.write_bytes(content.encode(encoding))
    with pytest.MonkeyPatch.context() as patch, path.open(encoding=encoding) as lines:
        patch.setattr(text, "BLOCK_BYTES", block_bytes)
        assert list(Corpus(path, workers=3)) == [line.split() for line in lines]


def test_folder_is_read_in_order_without_hidden_files(write, tmp_path):
    write("c", "b/z.txt")
    write(gzip.compress(b"a b"), "a.gz")
    write("d\n", "c.txt")
    write(b"\0\xff", ".DS_Store")
    assert list(Corpus(tmp_path)) == [["a", "b"], ["c"], ["d"]]
    assert list(Corpus(TextFiles([tmp_path / "c.txt", tmp_path / "b"]))) == [["d"], ["c"]]


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_wrong_encoding_names_file_place_and_remedy(write, encoding):
    path = write(b"word " * 200_000 + CLEAN.encode("cp1252"))
    with pytest.raises(ValueError, match=rf"{re.escape(str(path))}.*byte 1,000,007.*encoding=.*errors="):
        Corpus(path, encoding=encoding)


def test_named_encoding_and_error_handler(write):
    path = write(CLEAN.encode("cp1252"))
    assert list(Corpus(path, encoding="cp1252")) == SENTENCES
    assert Corpus(path, errors="replace").words[1] == "caf\ufffd"
    with pytest.raises(ValueError, match="unknown encoding"):
        Corpus(path, encoding="utf-99")


@pytest.mark.parametrize("content", [b"%PDF-1.4\n1 0 obj\n", b"PK\3\4\0\0", CLEAN.encode("utf-16-le")])
def test_binary_files_are_refused(write, content):
    with pytest.raises(ValueError, match=r"input.txt is not .*text at byte \d.*encoding="):
        Corpus(write(content))


@pytest.mark.parametrize("content", [gzip.compress(CLEAN.encode())[:-12], b"not gzip"])
def test_damaged_archive_is_named(write, content):
    with pytest.raises((EOFError, OSError), match=r"cut\.gz"):
        Corpus(write(content, "cut.gz"))


def test_missing_file_is_named_before_any_is_read(write):
    with pytest.raises(FileNotFoundError, match="absent"):
        Corpus(TextFiles([write(b"\xff"), "absent.txt"]))


def test_endless_word_is_refused(write, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_WORD_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="without a space"):
        Corpus(write("x" * 3_000_000))
