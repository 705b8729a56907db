"""Tells word2vec's text, its binary format and GloVe's text apart, by how a file begins."""

import codecs
import re
from itertools import islice
from typing import NamedTuple

from fastvec.core.arrays import LARGEST_VECTOR_SIZE
from fastvec.formats.word2vec_rows import FILLED_LINE, NUMBER, numbers_at_end

SAMPLE_BYTES = 1 << 12
HEADER = re.compile(rb"\s*(?P<rows>\d{1,18})[ \t]+(?P<size>\d{1,18})[ \t]*(?:\r\n?|\n|\Z)")
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
#: The bytes of up to this many floats can spell as many numbers by chance.
MOST_FLOATS_LIKE_TEXT = 2
GIT_LFS_MARK = b"version https://git-lfs"
#: What people take for a file of vectors, by its first bytes.
DISGUISES = {
    b"\x1f\x8b": "it is compressed, so its name must end in .gz",
    b"BZh": "it is compressed, so its name must end in .bz2",
    b"\xfd7zXZ": "it is compressed, so its name must end in .xz",
    b"\x28\xb5\x2f\xfd": "it is compressed, so its name must end in .zst",
    b"PK\x03\x04": "it is an archive, so its name must end in .zip",
    b"\x93NUMPY": "it is a NumPy array, which has no keys; pass it to KeyedVectors.from_arrays with them",
    b"<": "it looks like a web page, as a failed download leaves",
    GIT_LFS_MARK: "it is a Git LFS pointer; run `git lfs pull`",
}


class Layout(NamedTuple):
    """How a file of vectors is written."""

    binary: bool
    #: How many rows the header promises, or None if there is no header.
    rows: int | None
    size: int
    header_bytes: int = 0

    def __str__(self) -> str:
        if self.binary:
            return "word2vec binary"
        return "text without a header" if self.rows is None else "word2vec text"


class KeyColumn:
    """Watches the first column of a file that has no header, which may turn out to hold no keys at all."""

    def __init__(self) -> None:
        self.all_numbers = True
        self._has_fraction = False

    def add(self, keys: bytes) -> None:
        """Look at more keys, each followed by a newline."""
        if not self.all_numbers:
            return
        if not keys.translate(None, b"0123456789\n"):  # A short cut for the ids of nodes or products.
            return
        self.all_numbers = all(map(NUMBER.fullmatch, keys.split(b"\n")[:-1]))
        self._has_fraction |= b"." in keys or b"e" in keys.lower()

    def is_measurements(self) -> bool:
        """Tell whether all so far are numbers, and not just the integers that serve as ids."""
        return self.all_numbers and self._has_fraction


def _is_text(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return not CONTROL.search(sample)


def _widths(text: bytes, start: int, line_count: int | None) -> list[int]:
    """Count the numbers that each of the first lines ends in."""
    lines = islice(FILLED_LINE.finditer(text, start), line_count)
    return [numbers_at_end(line[0]) for line in lines]


def _is_binary(head: bytes, start: int, size: int) -> bool:
    """Tell the format of the rows that begin at `start`. Keys may hold any bytes, so numbers decide."""
    first_key_end = max(head.find(b" ", start), start)
    sample = head[first_key_end : first_key_end + SAMPLE_BYTES]
    if _widths(head, start, 1) != [size]:
        return not _is_text(sample)
    if size > MOST_FLOATS_LIKE_TEXT or not CONTROL.search(sample):
        return False
    whole_lines = head[start : first_key_end + SAMPLE_BYTES].rpartition(b"\n")[0]
    return set(_widths(whole_lines, 0, None)) != {size}


def _layout_with_header(head: bytes, header: re.Match[bytes], name: str, no_header: bool) -> Layout:
    size = int(header["size"])
    binary = _is_binary(head, header.end(), size)
    widths = _widths(head, header.end(), 2)
    # Two integers are also a row: a key that is a number, and a vector of one.
    could_be_a_row = not binary and set(widths) <= {1}
    if could_be_a_row and (no_header or (size != 1 and len(widths) > 1)):
        return Layout(binary=False, rows=None, size=1)
    if not 0 < size <= LARGEST_VECTOR_SIZE:
        raise ValueError(
            f"{name} claims vectors of {size:,} numbers; the limit is 1 to {LARGEST_VECTOR_SIZE:,}"
        )
    return Layout(binary, int(header["rows"]), size, header.end())


def _why_not_vectors(head: bytes) -> str:
    if not head:
        return "it is empty"
    for mark, cause in DISGUISES.items():
        if head.lstrip().startswith(mark):
            return cause
    return f"it begins {head[:40]!r}, not with a key and numbers between spaces"


def layout_of(head: bytes, name: str, no_header: bool) -> Layout:
    """Find the layout from `head`, which holds at least two rows of the file `name` if it has as many.

    `no_header` is what the caller expects, which decides only where the file could be either.
    """
    header = HEADER.match(head)
    if header:
        return _layout_with_header(head, header, name, no_header)
    size = sum(_widths(head, 0, 1))
    if not size or head.startswith(GIT_LFS_MARK):
        raise ValueError(f"{name} is not a vector file: {_why_not_vectors(head)}")
    return Layout(binary=False, rows=None, size=size)
