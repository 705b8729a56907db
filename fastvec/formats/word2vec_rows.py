"""The rows of word2vec's text and binary formats, as a stream of batches."""

import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.formats.scanning import scan_binary, scan_text

NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf(?:inity)?)", re.IGNORECASE)
FIELD = re.compile(rb"[^ \t]+")
LINE = re.compile(rb"[^\r\n]*")
LONGEST_ROW_BYTES = 1 << 26
MOST_THREADS = 4
CUT_SHORT = "is cut short"


class Batch(NamedTuple):
    keys: bytes  # A newline follows each.
    vectors: NDArray[Any]
    #: What is wrong with the row after these, which ends the stream.
    fault: str = ""


def numbers_at_end(line: bytes) -> int:
    """How many numbers follow the key."""
    fields = FIELD.findall(line)[1:]
    return next(
        (count for count, field in enumerate(fields[::-1]) if not NUMBER.fullmatch(field)), len(fields)
    )


def _read_odd_line(line: bytes, row: NDArray[Any]) -> bytes:
    """Fills `row` and returns the key, which may hold spaces as long as no number follows one."""
    fields, size = list(FIELD.finditer(line)), len(row)
    found = numbers_at_end(line)
    if found != size:
        raise ValueError(f"should end in {size} numbers, but ends in {found}: {line[:60]!r}")
    if any(NUMBER.fullmatch(field[0]) for field in fields[1:-size]):
        raise ValueError(f"has more than a key and {size} numbers: {line[:60]!r}")
    try:
        with np.errstate(over="raise"):
            row[:] = [float(field[0]) for field in fields[-size:]]
    except FloatingPointError:
        raise ValueError(f"has a number too large for {row.dtype}: {line[:60]!r}") from None
    return line[fields[0].start() : fields[-size - 1].end()]


def _text_batch(size: int, doubles: bool, text: bytes) -> Batch:
    rows = np.empty((len(text) // (2 * size + 1) + 1, size), np.float64 if doubles else np.float32)
    scratch, keys, count, at = np.empty(len(text), np.uint8), [], 0, 0
    while at < len(text):
        if not doubles:
            plain_keys, plain_rows, at = scan_text(text, at, rows[count:], scratch)
            keys.append(plain_keys)
            count += plain_rows
        line = LINE.match(text, at)[0]  # type: ignore[index]
        at += len(line) + 1
        if line.strip(b" \t"):
            try:
                keys.append(_read_odd_line(line, rows[count]) + b"\n")
            except ValueError as error:
                return Batch(b"".join(keys), rows[:count], str(error))
            count += 1
    return Batch(b"".join(keys), rows[:count])


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = bytearray()
    for chunk in chunks:
        if cut := 1 + max(chunk.rfind(b"\n"), chunk.rfind(b"\r", -(1 << 16))):
            yield b"".join([rest, memoryview(chunk)[:cut]])
            rest.clear()
        rest += chunk[cut:]
        if len(rest) > LONGEST_ROW_BYTES:
            raise ValueError(f"a line of vectors is longer than {LONGEST_ROW_BYTES >> 20} MB")
    yield bytes(rest) + b"\n"


def text_batches(chunks: Iterable[bytes], size: int, doubles: bool) -> Generator[Batch, None, None]:
    threads = min(usable_cores(), MOST_THREADS)
    with closing(ordered_map(partial(_text_batch, size, doubles), _whole_lines(chunks), threads)) as batches:
        yield from batches


def binary_batches(chunks: Iterable[bytes], size: int) -> Generator[Batch, None, None]:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        keys, rows, used = scan_binary(data, size)
        del data[:used]
        if keys.count(b"\n") != len(rows) or len(data) > LONGEST_ROW_BYTES:
            yield Batch(b"", rows[:0], f"or one soon after it is damaged, or rows do not have {size} numbers")
        yield Batch(keys, rows)
    if data.strip():
        yield Batch(b"", np.empty((0, size), np.float32), CUT_SHORT)
