"""Reads word2vec's text and binary formats, fastText's .vec and GloVe's text, which has no header."""

import codecs
import os
import re
from collections.abc import Container, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec.core.arrays import LARGEST_VECTOR_SIZE, make_room
from fastvec.formats.word2vec_rows import (
    CUT_SHORT,
    LONGEST_ROW_BYTES,
    Batch,
    binary_batches,
    numbers_at_end,
    text_batches,
)
from fastvec.io.decoding import UTF16_MARKS, check_codec, chunks_of, utf8_chunks
from fastvec.io.paths import FilePath
from fastvec.io.reading import bytes_left

CHUNK_BYTES = 1 << 19
SAMPLE_BYTES = 1 << 12
HEADER = re.compile(rb"\s*(\d{1,18})[ \t]+(\d{1,18})[ \t]*(?:\r\n?|\n|\Z)")
FILLED_LINE = re.compile(rb"[^\s][^\r\n]*")
CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")
DISGUISES = {
    b"\x1f\x8b": "it is compressed, so its name must end in .gz",
    b"BZh": "it is compressed, so its name must end in .bz2",
    b"\xfd7zXZ": "it is compressed, so its name must end in .xz",
    b"PK\x03\x04": "it is an archive, so its name must end in .zip",
    b"<": "it looks like a web page, as a failed download leaves",
    b"version https://git-lfs": "it is a Git LFS pointer; run `git lfs pull`",
}


class Layout(NamedTuple):
    binary: bool
    rows: int | None
    size: int
    header_bytes: int

    def __str__(self) -> str:
        return (
            "word2vec binary"
            if self.binary
            else "text without a header"
            if self.rows is None
            else "word2vec text"
        )


def _is_text(sample: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(sample)
    except UnicodeDecodeError:
        return False
    return not CONTROL.search(sample)


def _layout_of(head: bytes, name: str, no_header: bool) -> Layout:
    header = HEADER.match(head)
    start = header.end() if header else 0
    widths = [numbers_at_end(line[0]) for line in islice(FILLED_LINE.finditer(head, start), 2)]
    if header:
        rows, size, sample = int(header[1]), int(header[2]), head[start : start + SAMPLE_BYTES]
        fits = widths[:1] == [size] and (size > 2 or not CONTROL.search(sample))
        binary = not fits and not _is_text(sample)
        if not binary and set(widths) <= {1} and (no_header or (size != 1 and len(widths) > 1)):
            return Layout(False, None, 1, 0)
        if not 0 < size <= LARGEST_VECTOR_SIZE:
            raise ValueError(
                f"{name} claims vectors of {size:,} numbers; the limit is 1 to {LARGEST_VECTOR_SIZE:,}"
            )
        return Layout(binary, rows, size, start)
    if widths and widths[0] and not head.startswith(b"version https://git-lfs"):
        return Layout(False, None, widths[0], 0)
    hints = (hint for mark, hint in DISGUISES.items() if head.lstrip().startswith(mark))
    otherwise = (
        f"it begins {head[:40]!r}, not with a key and numbers between spaces" if head else "it is empty"
    )
    raise ValueError(f"{name} is not a vector file: {next(hints, otherwise)}")


@dataclass
class Word2VecReader:
    """`binary` and `no_header` are what the caller expects. `limit` and `wanted` select rows."""

    path: FilePath
    encoding: str = "utf-8"
    errors: str = "strict"
    binary: bool | None = None
    no_header: bool = False
    limit: int | None = None
    wanted: Container[Any] | None = None
    dtype: DTypeLike = np.float32

    def read(self, file: IO[bytes], head: bytes = b"") -> tuple[list[str], NDArray[Any]]:
        """`head` is what was read from `file` already."""
        self.name, size_hint = os.fspath(self.path), bytes_left(file)
        chunks = self._chunks(file, head + file.read(CHUNK_BYTES))
        start = bytearray()
        for chunk in chunks:  # Enough for a header and two rows, however wide.
            start += chunk
            if (
                start.count(b"\n") > 3
                or CONTROL.search(chunk)
                or b"\r" in chunk
                or len(start) > LONGEST_ROW_BYTES
            ):
                break
        layout = self.layout = _layout_of(bytes(start), self.name, self.no_header)
        if self.binary not in (None, layout.binary) or (self.no_header and layout.rows is not None):
            advice = f"binary={layout.binary}, no_header={layout.rows is None}"
            raise ValueError(f"{self.name} is {layout}: pass {advice}, or open it with fastvec.load")
        body = chain([bytes(start[layout.header_bytes :])], chunks)
        doubles = np.dtype(self.dtype).itemsize > 4
        batches = (
            binary_batches(body, layout.size) if layout.binary else text_batches(body, layout.size, doubles)
        )
        with closing(batches):
            return self._collect(batches, (size_hint or 0) // (2 * layout.size + 1))

    def _chunks(self, file: IO[bytes], head: bytes) -> Iterator[bytes]:
        """Keys are decoded later, except in an encoding that does not write numbers as ASCII does."""
        check_codec(self.encoding, self.errors)
        wide = head.startswith(UTF16_MARKS) or not "0".encode(self.encoding).endswith(b"0")
        self._key_encoding = "utf-8" if wide else self.encoding
        chunks = chain([head], chunks_of(file, CHUNK_BYTES))
        return utf8_chunks(
            chunks, self.path, *((self.encoding, self.errors) if wide else ("utf-8", "strict"))
        )[0]

    def _decoded(self, keys: bytes, rows_before: int) -> list[str]:
        try:
            return keys.decode(self._key_encoding, self.errors).split("\n")[:-1]
        except UnicodeDecodeError as error:
            row = rows_before + keys.count(b"\n", 0, error.start) + 1
            error.reason = (
                f"in the key of row {row:,} of {self.name}. Name its encoding, such as encoding='cp1252' "
                "(--encoding), or pass unicode_errors='replace' (errors= to fastvec.load; --errors)"
            )
            raise

    def _collect(self, batches: Iterator[Batch], plausible_rows: int) -> tuple[list[str], NDArray[Any]]:
        promised = self.layout.rows
        most = min((rows for rows in (promised, self.limit) if rows is not None), default=None)
        room = min(most, plausible_rows) if most and self.wanted is None else 0
        vectors, seen, fault = np.empty((room, self.layout.size), self.dtype), 0, ""
        keys: list[str] = []
        for batch in batches:
            rows, names = batch.vectors, batch.keys
            if self.limit is not None and len(rows) > self.limit - seen:
                rows = rows[: self.limit - seen]
                names = b"".join(name + b"\n" for name in names.split(b"\n")[: len(rows)])
            found = self._decoded(names, seen)
            seen, fault = seen + len(rows), batch.fault
            if self.wanted is not None:
                kept = [row for row, key in enumerate(found) if key in self.wanted]
                found, rows = [found[row] for row in kept], rows[kept]
            make_room(vectors, len(keys) + len(found))
            vectors[len(keys) : len(keys) + len(found)] = rows
            keys += found
            if fault or seen == self.limit:
                break
        if seen != self.limit:
            self._check_end(seen, fault)
        vectors.resize((len(keys), self.layout.size), refcheck=False)
        return keys, vectors

    def _check_end(self, seen: int, fault: str) -> None:
        promised = self.layout.rows
        advice = f" To load the first {seen:,}, pass limit={seen} (--limit {seen})." if seen else ""
        if fault and fault != CUT_SHORT:
            raise ValueError(f"row {seen + 1:,} of {self.name} {fault}.{advice}")
        if promised is not None and (seen != promised or fault):
            kind = EOFError if seen < promised else ValueError
            more = " and part of another" if fault else ""
            raise kind(
                f"the header of {self.name} says {promised:,} rows, but it has {seen:,}{more}.{advice}"
            )
