import bz2
import gzip
import io
import lzma
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastvec import Corpus, Prose
from fastvec.corpus import TextFiles, text_blocks
from fastvec.corpus import text_files as text
from fastvec.corpus.readers import LineSentence
from tests.samples import as_text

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
        (gzip.compress(CLEAN.encode(), mtime=0), "a.txt.gz"),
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
        assert list(Corpus(path, workers=3)) == list(TextFiles(path)) == [line.split() for line in lines]


def test_folder_is_read_in_order_without_hidden_files(write, tmp_path):
    write("c", "b/z.txt")
    write(gzip.compress(b"a b", mtime=0), "a.gz")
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


@pytest.mark.parametrize("errors", ["strict", "replace"])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"PK\3\4\0\0", "zip"),
        (b"PAR1\x15\x04\x15\xa0\x01", "Parquet"),
        (b"ARROW1\0\0", "Arrow"),
        (gzip.compress(b"a b", mtime=0), "gzip"),
        (b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n<page>', "Wikipedia"),
        (b'\xef\xbb\xbf<?xml version="1.0"?>\n<mediawiki>', "Wikipedia"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(write, content, name, errors):
    for read in Corpus, Prose:
        with pytest.raises(ValueError, match=rf"input.txt is .*{name}") as caught:
            read(write(content), errors=errors)
        assert "replace" not in str(caught.value)


def test_text_that_only_resembles_another_format_is_read(write):
    assert list(Corpus(write("PAR1 binds thrombin"))) == [["PAR1", "binds", "thrombin"]]


def test_utf16_without_a_mark_asks_for_its_encoding(write):
    with pytest.raises(ValueError, match=r"input.txt is not plain text at byte 1.*encoding="):
        Corpus(write(CLEAN.encode("utf-16-le")))


def test_links_lead_to_each_file_once(write, tmp_path):
    write("a", "data/a.txt")
    write("m", "data/m.txt")
    write("one", "data/v1/part.txt")
    write("outside", "elsewhere/part.txt")
    write("stray", "stray.txt")
    links = {
        "latest": "v1",
        "b.txt": "a.txt",
        "v1/back": "..",
        "up": "..",
        "self": "self",
        "x": "../elsewhere",
        "y": "x",
    }
    for name, target in links.items():
        (tmp_path / "data" / name).symlink_to(target)
    assert list(Corpus(tmp_path / "data")) == [["a"], ["m"], ["one"], ["outside"]]
    assert list(TextFiles([tmp_path / "data/latest/part.txt", tmp_path / "data/v1/part.txt"])) == [["one"]]
    assert list(TextFiles([tmp_path / "stray.txt"] * 2)) == [["stray"]] * 2


@pytest.mark.parametrize("new_content", ["red fox\n" * 10, "red fox\n" * 9000])
@pytest.mark.parametrize("reader", [TextFiles, LineSentence])
def test_a_file_that_changes_while_it_is_read_is_an_error(write, monkeypatch, reader, new_content):
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
    sentences = iter(reader(write("red fox\n" * 5000)))
    next(sentences)
    write(new_content)
    with pytest.raises(OSError, match=r"input\.txt changed while"):
        list(sentences)


@pytest.mark.parametrize("kind", ["binary", "text", "memory", "gzip"])
def test_passes_over_an_open_file_may_overlap(write, monkeypatch, kind):
    monkeypatch.setattr(text, "BLOCK_BYTES", 64)
    content = "".join(f"café {number}\n" for number in range(300))
    opening = {
        "binary": lambda: open(write(content), "rb"),  # noqa: SIM115
        "text": lambda: open(write(content.encode("cp1252")), encoding="cp1252"),  # noqa: SIM115
        "memory": lambda: io.StringIO(content),
        "gzip": lambda: gzip.open(write(gzip.compress(content.encode()), "a.gz"), "rt", encoding="utf-8"),  # noqa: SIM115
    }
    with opening[kind]() as file:
        reader = LineSentence(file)
        expected = [(line.split(), line.split()) for line in content.splitlines()]
        assert list(zip(reader, reader, strict=True)) == expected


@given(st.lists(st.lists(st.sampled_from(["a", "bcd"]), max_size=30), max_size=5), st.integers(1, 9))
def test_long_lines_are_cut_alike_by_a_loop_and_by_a_corpus(lines, longest):
    reader = LineSentence(io.StringIO(as_text(lines)), longest)
    expected = [line[start : start + longest] for line in lines for start in range(0, len(line), longest)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "BLOCK_BYTES", 8)
        assert list(reader) == list(Corpus(reader)) == expected


@pytest.mark.parametrize("content", [gzip.compress(CLEAN.encode(), mtime=0)[:-12], b"not gzip"])
def test_damaged_archive_is_named(write, content):
    with pytest.raises((EOFError, OSError), match=r"cut\.gz"):
        Corpus(write(content, "cut.gz"))


def test_missing_file_is_named_before_any_is_read(write):
    with pytest.raises(FileNotFoundError, match="absent"):
        Corpus(TextFiles([write(b"\xff"), "absent.txt"]))


def test_endless_word_is_refused(write, monkeypatch):
    monkeypatch.setattr(text_blocks, "LONGEST_WORD_BYTES", 1 << 20)
    with pytest.raises(ValueError, match="without a space"):
        Corpus(write("x" * 3_000_000))
