"""The vocab.txt and cooccurrence.bin of Stanford's GloVe tools."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.formats.word2vec import key_names
from fastvec.io.decoding import chunks_of, read_text
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.io.writing import replacing

# Ids count from 1.
RECORD = np.dtype([("row", "<i4"), ("column", "<i4"), ("count", "<f8")])
VOCABULARY_LINE = re.compile(r"([^ \t]+)[ \t]+([0-9]{1,18})")


def read_counts(path: FilePath, encoding: str, errors: str) -> dict[str, int]:
    """Lines of `word count`, as word2vec's tools write them too."""
    counts: dict[str, int] = {}
    for number, line in enumerate(read_text(path, encoding, errors).split("\n"), 1):
        if not (line := line.strip(" \t")):
            continue
        found = VOCABULARY_LINE.fullmatch(line)
        if not found or found[1] in counts:
            cause = "repeats a word" if found else "is not a word and a count"
            raise ValueError(f"line {number} of {os.fspath(path)} {cause}: {line[:60]!r}")
        counts[found[1]] = int(found[2])
    return counts


def counts_text(names: list[bytes], counts: Iterable[int]) -> bytes:
    return b"".join(b"%s %d\n" % line for line in zip(names, counts, strict=True))


def read_vocabulary(path: FilePath, encoding: str, errors: str) -> tuple[list[str], Longs]:
    counts = read_counts(path, encoding, errors)
    if not counts:
        raise ValueError(f"{os.fspath(path)} lists no words")
    return list(counts), np.fromiter(counts.values(), np.int64)


def first_bad_count(values: NDArray[Any]) -> int | None:
    bad = ~((values >= 0) & (values <= np.finfo(np.float32).max))
    return int(bad.argmax()) if bad.any() else None


def read_records(path: FilePath, words: int, block: int) -> Iterator[tuple[Ids, Ids, NDArray[np.float64]]]:
    """Rows and columns, counting from 0, and values, for `block` records at a time."""
    with reading(path) as file:
        for number, chunk in enumerate(chunks_of(file, block * RECORD.itemsize)):
            records = np.frombuffer(chunk, RECORD, len(chunk) // RECORD.itemsize)
            rows, columns, values = records["row"] - 1, records["column"] - 1, records["count"]
            outside = np.maximum(rows.view(np.uint32), columns.view(np.uint32)) >= words
            bad = int(outside.argmax()) if outside.any() else first_bad_count(values)
            if bad is not None:
                cause = f"ids must be from 1 to {words:,}" if outside[bad] else "a count cannot be that"
                raise ValueError(
                    f"record {number * block + bad + 1:,} of {os.fspath(path)} is {records[bad].item()}, "
                    f"but {cause}. Is it a co-occurrence file, and made with this vocabulary?"
                )
            if len(chunk) % RECORD.itemsize:
                raise EOFError(f"{os.fspath(path)} ends within record {number * block + len(records) + 1:,}")
            yield rows, columns, values


def write(
    vocab_path: FilePath,
    records_path: FilePath,
    words: Sequence[Any],
    counts: Longs,
    entries: Iterable[tuple[Ids, Ids, Floats]],
) -> None:
    """Neither file is replaced until both are written."""
    with replacing(vocab_path) as vocabulary, replacing(records_path) as file:
        vocabulary.write(counts_text(key_names(words), counts.tolist()))
        vocabulary.flush()
        for rows, columns, values in entries:
            records = np.empty(len(rows), RECORD)
            records["row"], records["column"], records["count"] = rows + 1, columns + 1, values
            file.write(records.view(np.uint8).data)
