"""Writes word2vec's text and binary formats."""

import re
from collections.abc import Sequence
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Bytes
from fastvec.formats.printing import print_rows
from fastvec.machine import ordered_map, usable_cores

TASK_NUMBERS = 1 << 17
SEPARATOR = re.compile(r"[ \t\n\r]")


def key_names(keys: Sequence[Any], prefix: str = "") -> list[bytes]:
    """The keys as they will be written. Refuses those that would not read back as separate rows."""
    names = [prefix + (key.decode() if isinstance(key, bytes) else str(key)) for key in keys]
    if not all(names) or SEPARATOR.search("".join(names)):
        name = next(name for name in names if not name or SEPARATOR.search(name))
        raise ValueError(
            f"the key {name!r} cannot be saved in word2vec format, where white space ends a key. "
            "Replace it with _, for instance."
        )
    if set(map(type, keys)) != {str} and len(set(names)) < len(names):
        seen: dict[str, Any] = {}
        key, name = next(
            pair for pair in zip(keys, names, strict=True) if seen.setdefault(*pair[::-1]) is not pair[0]
        )
        raise ValueError(f"the keys {seen[name]!r} and {key!r} would both be saved as {name}")
    return [name.encode() for name in names]


def write_vectors(
    file: IO[bytes], keys: Sequence[Any], vectors: NDArray[Any], binary: bool, header_rows: int | None
) -> None:
    names = key_names(keys)
    if vectors.ndim != 2 or len(vectors) != len(names):
        raise ValueError(f"there are {len(names)} keys, but the vectors have shape {vectors.shape}")
    step = max(TASK_NUMBERS // max(vectors.shape[1], 1), 1)

    def rows_from(start: int) -> Bytes:
        rows = np.require(vectors[start : start + step], np.float32, ["C", "A"])
        return print_rows(names[start : start + step], rows, binary)

    if header_rows is not None:
        file.write(f"{header_rows} {vectors.shape[1]}\n".encode())
    for rows in ordered_map(rows_from, range(0, len(names), step), usable_cores()):
        file.write(rows.data)
