"""Reads word2vec's text and binary formats, fastText's .vec and GloVe's text, which has no header."""

import os
from collections.abc import Container, Hashable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from typing import IO, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from fastvec.core.arrays import keep_rows, make_room
from fastvec.formats.repeats import may_repeat, numbered_repeats, rows_without_copies
from fastvec.formats.word2vec_layout import CONTROL, KeyColumn, Layout, layout_of
from fastvec.formats.word2vec_rows import CUT_SHORT, LONGEST_ROW_BYTES, Batch, binary_batches, text_batches
from fastvec.io.decoding import UTF16_MARKS, check_codec, chunks_of, utf8_chunks
from fastvec.io.paths import FilePath
from fastvec.io.reading import bytes_left

CHUNK_BYTES = 1 << 19
#: A header and two rows, with a blank line to spare.
LINES_TO_TELL_LAYOUT = 4
#: Stanford's GloVe ends its text with this row, which its header does not count.
UNCOUNTED_KEY = "<unk>"
#: Past this many rows, a file that keeps repeating a few keys is refused before it fills memory.
ROWS_BEFORE_SUSPICION = 100_000
KEYS_SAMPLED = 64


class Rows(NamedTuple):
    """Distinct keys, and a vector for each."""

    keys: list[str]
    vectors: np.ndarray


def _first_lines(chunks: Iterator[bytes]) -> bytes:
    """Take enough to tell the layout, however wide the rows are."""
    start = b""
    for chunk in chunks:
        start += chunk
        may_have_no_newlines = b"\r" in chunk or CONTROL.search(chunk)
        if (
            start.count(b"\n") >= LINES_TO_TELL_LAYOUT
            or may_have_no_newlines
            or len(start) > LONGEST_ROW_BYTES
        ):
            break
    return start


def _first_rows(batch: Batch, count: int) -> Batch:
    keys = b"".join(key + b"\n" for key in batch.keys.split(b"\n")[:count])
    return Batch(keys, batch.vectors[:count])


@dataclass
class Word2VecReader:
    """Reads one file, and refuses it unless every row is sound.

    Attributes
    ----------
    path : path
        The file's name, for errors.
    encoding, errors : str
        How to decode the keys.
    binary : bool or None
        The format that the caller expects. The file's content decides, and a wrong flag is an error.
    no_header : bool
        Whether the caller expects no header.
    limit : int or None
        How many rows to read, from the start.
    wanted : container or None
        The only keys to keep.
    dtype : dtype
        The type of the result's numbers.
    """

    path: FilePath
    encoding: str = "utf-8"
    errors: str = "strict"
    binary: bool | None = None
    no_header: bool = False
    limit: int | None = None
    wanted: Container[Hashable] | None = None
    dtype: DTypeLike = np.float32

    def read(self, file: IO[bytes]) -> Rows:
        """Read the open file. A row that repeats an earlier key with another vector gets a numbered key."""
        self._name = os.fspath(self.path)
        file_bytes = bytes_left(file) or 0
        chunks = self._chunks(file)
        start = _first_lines(chunks)
        layout = layout_of(start, self._name, self.no_header)
        self._check_expected(layout)
        body = chain([start[layout.header_bytes :]], chunks)
        if layout.binary:
            batches = binary_batches(body, layout.size)
        else:
            batches = text_batches(body, layout.size, doubles=np.dtype(self.dtype).itemsize > 4)
        self._key_column = KeyColumn()
        with closing(batches):
            checked = self._with_key_column_checked(batches) if layout.rows is None else batches
            rows = self._collect(checked, layout, self._rows_to_allocate(layout, file_bytes))
            if layout.rows is None:
                # A limit may have stopped among keys that are numbers, so look on for one that is not.
                while self._key_column.is_measurements():
                    next(checked)
        return self._with_distinct_keys(rows, layout)

    def _chunks(self, file: IO[bytes]) -> Iterator[bytes]:
        """Keys are decoded later, except in an encoding that does not write numbers as ASCII does."""
        check_codec(self.encoding, self.errors)
        first = file.read(CHUNK_BYTES)
        chunks = chain([first], chunks_of(file, CHUNK_BYTES))
        is_wide = first.startswith(UTF16_MARKS) or not "0".encode(self.encoding).endswith(b"0")
        if is_wide:
            self._key_encoding = "utf-8"
            return utf8_chunks(chunks, self.path, self.encoding, self.errors).chunks
        self._key_encoding = self.encoding
        return utf8_chunks(chunks, self.path, "utf-8", "strict").chunks  # This only drops a byte order mark.

    def _check_expected(self, layout: Layout) -> None:
        has_header = layout.rows is not None
        if self.binary not in (None, layout.binary) or (self.no_header and has_header):
            advice = f"binary={layout.binary}, no_header={not has_header}"
            raise ValueError(f"{self._name} is {layout}: pass {advice}, or open it with fastvec.load")

    def _rows_to_allocate(self, layout: Layout, file_bytes: int) -> int:
        """Trust a header or a limit only as far as the file's size bears it out."""
        expected = [rows for rows in (layout.rows, self.limit) if rows is not None]
        if not expected or self.wanted is not None:
            return 0
        shortest_row_bytes = 2 * layout.size + 1
        return min(*expected, file_bytes // shortest_row_bytes)

    def _with_key_column_checked(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._key_column.add(batch.keys)
            yield batch
            if batch.fault:
                break
        if self._key_column.is_measurements():
            raise self._has_no_keys("holds only numbers, with fractions among them")

    def _has_no_keys(self, cause: str) -> ValueError:
        return ValueError(
            f"{self._name} seems to be a matrix with no keys: its first column {cause}. Pass the matrix and "
            "its keys to KeyedVectors.from_arrays. If that column does hold the keys, add a first line with "
            "the number of rows and the size of a vector."
        )

    def _decoded(self, keys: bytes, rows_before: int) -> list[str]:
        try:
            return keys.decode(self._key_encoding, self.errors).split("\n")[:-1]
        except UnicodeDecodeError as error:
            row = rows_before + keys.count(b"\n", 0, error.start) + 1
            error.reason = (
                f"in the key of row {row:,} of {self._name}. Name its encoding, such as encoding='cp1252' "
                "(--encoding), or pass unicode_errors='replace' (errors= to fastvec.load; --errors)"
            )
            raise

    def _collect(self, batches: Iterator[Batch], layout: Layout, allocated_rows: int) -> Rows:
        keys: list[str] = []
        vectors = np.empty((allocated_rows, layout.size), self.dtype)
        rows_seen = 0
        last_key = None
        fault = ""
        for batch in batches:
            if self.limit is not None and rows_seen + len(batch.vectors) > self.limit:
                batch = _first_rows(batch, self.limit - rows_seen)
            found = Rows(self._decoded(batch.keys, rows_seen), batch.vectors)
            if len(found.keys) != len(found.vectors):
                raise ValueError(f"the keys of {self._name} are not in the encoding {self.encoding}")
            rows_seen += len(found.keys)
            last_key = found.keys[-1] if found.keys else last_key
            fault = batch.fault
            if rows_seen > ROWS_BEFORE_SUSPICION:
                self._check_varied(found.keys[:KEYS_SAMPLED])
            found = self._wanted_rows(found)
            make_room(vectors, len(keys) + len(found.keys))
            vectors[len(keys) : len(keys) + len(found.keys)] = found.vectors
            keys += found.keys
            if fault or rows_seen == self.limit:
                break
        if rows_seen != self.limit:
            self._check_end(layout, rows_seen, last_key, fault)
        vectors.resize((len(keys), layout.size), refcheck=False)
        return Rows(keys, vectors)

    def _check_varied(self, keys: list[str]) -> None:
        """Keys that `errors` has stripped of their bad bytes may look alike, though the file's do not."""
        if self.errors == "strict" and len(keys) == KEYS_SAMPLED and 2 * len(set(keys)) < len(keys):
            raise ValueError(f"{self._name} lists the same keys over and over, such as {keys[0][:60]!r}")

    def _wanted_rows(self, found: Rows) -> Rows:
        if self.wanted is None:
            return found
        kept = [row for row, key in enumerate(found.keys) if key in self.wanted]
        return Rows([found.keys[row] for row in kept], found.vectors[kept])

    def _check_end(self, layout: Layout, rows_seen: int, last_key: str | None, fault: str) -> None:
        advice = ""
        if rows_seen:
            advice = f" To load the first {rows_seen:,}, pass limit={rows_seen} (--limit {rows_seen})."
        if fault and fault != CUT_SHORT:
            raise ValueError(f"row {rows_seen + 1:,} of {self._name} {fault}.{advice}")
        if layout.rows is None:
            return
        is_stanfords = not layout.binary and last_key == UNCOUNTED_KEY and rows_seen == layout.rows + 1
        if fault or not (rows_seen == layout.rows or is_stanfords):
            kind = EOFError if rows_seen < layout.rows else ValueError
            more = " and part of another" if fault else ""
            raise kind(
                f"the header of {self._name} says {layout.rows:,} rows, "
                f"but it has {rows_seen:,}{more}.{advice}"
            )

    def _with_distinct_keys(self, rows: Rows, layout: Layout) -> Rows:
        if not may_repeat(rows.keys):
            return rows
        if layout.rows is None and self._key_column.all_numbers and len(set(rows.keys)) < len(rows.keys):
            raise self._has_no_keys("holds only numbers, and repeats some")
        kept = rows_without_copies(rows.keys, rows.vectors)
        keys = numbered_repeats([rows.keys[row] for row in kept], self._name)
        keep_rows(rows.vectors, kept)
        return self._wanted_rows(Rows(keys, rows.vectors))
