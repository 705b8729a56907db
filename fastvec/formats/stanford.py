"""The vocab.txt and cooccurrence.bin of Stanford's GloVe tools."""

import os
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.formats.word2vec import key_names
from fastvec.io.decoding import chunks_of, read_text
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.io.writing import check_outputs, replacing

#: An entry of the co-occurrence matrix. Its ids count from 1.
RECORD = np.dtype([("row", "<i4"), ("column", "<i4"), ("count", "<f8")])
VOCABULARY_LINE = re.compile(r"(?P<word>[^ \t]+)[ \t]+(?P<count>[0-9]{1,18})")
LARGEST_COUNT = 10**18 - 1


class Entries(NamedTuple):
    """Some entries of a co-occurrence matrix, with ids that count from 0."""

    rows: Ids
    columns: Ids
    values: NDArray[np.float64]


def read_counts(path: FilePath, encoding: str, errors: str) -> dict[str, int]:
    """Read lines of `word count`, as word2vec's tools write them too."""
    counts: dict[str, int] = {}
    for number, padded_line in enumerate(read_text(path, encoding, errors).split("\n"), 1):
        line = padded_line.strip(" \t")
        if not line:
            continue
        found = VOCABULARY_LINE.fullmatch(line)
        if not found:
            raise ValueError(f"line {number} of {os.fspath(path)} is not a word and a count: {line[:60]!r}")
        if found["word"] in counts:
            raise ValueError(f"line {number} of {os.fspath(path)} repeats a word: {line[:60]!r}")
        counts[found["word"]] = int(found["count"])
    return counts


def counts_text(names: Sequence[bytes], counts: Iterable[int]) -> bytes:
    """Make the lines that `read_counts` reads."""
    lines = []
    for name, count in zip(names, counts, strict=True):
        if not 0 <= count <= LARGEST_COUNT:
            raise ValueError(f"a vocabulary file holds counts, and {name.decode()!r} has the value {count}")
        lines.append(b"%s %d\n" % (name, count))
    return b"".join(lines)


def read_vocabulary(path: FilePath, encoding: str, errors: str) -> tuple[list[str], Longs]:
    """Read the words of a vocab.txt, in its order, and their counts."""
    counts = read_counts(path, encoding, errors)
    if not counts:
        raise ValueError(f"{os.fspath(path)} lists no words")
    return list(counts), np.fromiter(counts.values(), np.int64)


def first_bad_count(values: np.ndarray) -> int | None:
    """Find the first value that is negative, NaN or too large for a float32, if there is one."""
    is_good = (values >= 0) & (values <= np.finfo(np.float32).max)
    return None if is_good.all() else int(is_good.argmin())


def read_records(path: FilePath, words: int, block: int) -> Iterator[Entries]:
    """Read and check a cooccurrence.bin for a vocabulary of `words` words, `block` records at a time."""
    name = os.fspath(path)
    records_before = 0

    def refusal(index: int, cause: str) -> ValueError:
        return ValueError(
            f"record {records_before + index + 1:,} of {name} is {records[index].item()!r}, but {cause}. "
            "Is it a co-occurrence file, and made with this vocabulary?"
        )

    with reading(path) as file:
        for chunk in chunks_of(file, block * RECORD.itemsize):
            records = np.frombuffer(chunk, RECORD, len(chunk) // RECORD.itemsize)
            entries = Entries(records["row"] - 1, records["column"] - 1, records["count"])
            # Read as unsigned, a negative id is a huge one.
            is_outside = np.maximum(entries.rows.view(np.uint32), entries.columns.view(np.uint32)) >= words
            if is_outside.any():
                raise refusal(int(is_outside.argmax()), f"ids must be from 1 to {words:,}")
            bad_count = first_bad_count(entries.values)
            if bad_count is not None:
                raise refusal(bad_count, "a count cannot be that")
            records_before += len(records)
            if len(chunk) % RECORD.itemsize:
                raise EOFError(f"{name} ends within record {records_before + 1:,}")
            yield entries


def write(
    vocab_path: FilePath,
    records_path: FilePath,
    words: Sequence[Hashable],
    counts: Longs,
    entries: Iterable[tuple[Ids, Ids, Floats]],
    inputs: Iterable[FilePath] = (),
) -> None:
    """Write a vocab.txt and a cooccurrence.bin. Neither file is replaced until both are written.

    `entries` yields rows, columns and values, with ids that count from 0. No file in `inputs` is replaced.
    """
    check_outputs([vocab_path, records_path], inputs)
    with replacing(vocab_path) as vocabulary:
        vocabulary.write(counts_text(key_names(words), counts.tolist()))
        vocabulary.flush()
        with replacing(records_path) as file:
            for rows, columns, values in entries:
                records = np.empty(len(rows), RECORD)
                records["row"] = rows + 1
                records["column"] = columns + 1
                records["count"] = values
                file.write(records.view(np.uint8).data)
