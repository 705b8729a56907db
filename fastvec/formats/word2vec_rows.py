"""The rows of word2vec's text and binary formats, as a stream of batches."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import LARGEST_VECTOR_SIZE
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.formats.scanning import scan_binary, scan_text

NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.IGNORECASE)
FIELD = re.compile(rb"[^ \t]+")
FILLED_LINE = re.compile(rb"[^ \t\r\n][^\r\n]*")
LONGEST_ROW_BYTES = 1 << 26
#: The widest vector, after a key of many words.
MOST_FIELDS = LARGEST_VECTOR_SIZE + 100_000
#: More threads than this only wait for the one that reads.
MOST_THREADS = 4
CUT_SHORT = "is cut short"


class Batch(NamedTuple):
    """Some rows that follow one another in a file."""

    #: The keys, still encoded, with a newline after each.
    keys: bytes
    vectors: np.ndarray
    #: What is wrong with the row after these, which ends the stream.
    fault: str = ""


def _fields(line: bytes) -> list[re.Match[bytes]]:
    fields = list(islice(FIELD.finditer(line), MOST_FIELDS + 1))
    if len(fields) > MOST_FIELDS:
        raise ValueError(f"a line of vectors has more than the limit of {LARGEST_VECTOR_SIZE:,} numbers")
    return fields


def _is_number(field: re.Match[bytes]) -> bool:
    return NUMBER.fullmatch(field[0]) is not None


def numbers_at_end(line: bytes) -> int:
    """Count the numbers that a line ends in. Its first field is the key, even if that is a number."""
    after_key = _fields(line)[1:]
    return len(list(takewhile(_is_number, reversed(after_key))))


def _read_unusual_line(line: bytes, row: np.ndarray) -> bytes:
    """Fill `row`, and return the key, which may hold spaces as long as no number follows one."""
    size = len(row)
    found = numbers_at_end(line)
    if found != size:
        raise ValueError(f"should end in {size} numbers, but ends in {found}: {line[:60]!r}")
    fields = _fields(line)
    key_fields = fields[:-size]
    if any(map(_is_number, key_fields[1:])):
        raise ValueError(f"has more than a key and {size} numbers: {line[:60]!r}")
    try:
        with np.errstate(over="raise"):
            row[:] = [float(field[0]) for field in fields[-size:]]
    except FloatingPointError:
        raise ValueError(f"has a number too large for {row.dtype}: {line[:60]!r}") from None
    return line[key_fields[0].start() : key_fields[-1].end()]


def _text_batch(size: int, doubles: bool, text: bytes) -> Batch:
    """Read whole lines. The fast scanner takes the usual ones, and stops at any that it is not sure of."""
    shortest_row_bytes = 2 * size + 1
    rows = np.empty((len(text) // shortest_row_bytes + 1, size), np.float64 if doubles else np.float32)
    scratch = np.empty(len(text), np.uint8)
    keys = []
    count = 0
    position = 0
    while position < len(text):
        if not doubles:
            scanned_keys, scanned_count, position = scan_text(text, position, rows[count:], scratch)
            keys.append(scanned_keys)
            count += scanned_count
        line = FILLED_LINE.search(text, position)
        if line is None:
            break
        try:
            keys.append(_read_unusual_line(line[0], rows[count]) + b"\n")
        except ValueError as error:
            return Batch(b"".join(keys), rows[:count], fault=str(error))
        count += 1
        position = line.end()
    return Batch(b"".join(keys), rows[:count])


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut chunks anew, so that each ends in a line break."""
    unfinished = bytearray()
    for chunk in chunks:
        last_newline = chunk.rfind(b"\n")
        cut = 1 + max(last_newline, chunk.rfind(b"\r", last_newline + 1))
        if cut:
            yield b"".join([unfinished, memoryview(chunk)[:cut]])
            unfinished.clear()
        unfinished += chunk[cut:]
        if len(unfinished) > LONGEST_ROW_BYTES:
            raise ValueError(f"a line of vectors is longer than {LONGEST_ROW_BYTES >> 20} MB")
    yield bytes(unfinished) + b"\n"


def text_batches(chunks: Iterable[bytes], size: int, doubles: bool) -> Generator[Batch]:
    """Read lines of a key and `size` numbers, on several threads. `doubles` keeps more digits, slowly."""
    threads = min(usable_cores(), MOST_THREADS)
    with closing(ordered_map(partial(_text_batch, size, doubles), _whole_lines(chunks), threads)) as batches:
        yield from batches


def binary_batches(chunks: Iterable[bytes], size: int) -> Generator[Batch]:
    """Read rows of a key, a space and `size` floats."""
    no_rows = np.empty((0, size), np.float32)
    unread = bytearray()
    for chunk in chunks:
        unread += chunk
        keys, rows, used = scan_binary(unread, size)
        del unread[:used]
        # Once the reader is out of step with the rows, it takes parts of vectors for keys.
        has_newline_in_key = keys.count(b"\n") != len(rows)
        if has_newline_in_key or len(unread) > LONGEST_ROW_BYTES:
            yield Batch(b"", no_rows, f"or one soon after it is damaged, or rows do not have {size} numbers")
            return
        yield Batch(keys, rows)
    if unread.strip():
        yield Batch(b"", no_rows, CUT_SHORT)
