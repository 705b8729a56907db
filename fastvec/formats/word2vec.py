"""Writes word2vec's text and binary formats."""

import logging
import re
from collections.abc import Hashable, Sequence
from typing import IO

import numpy as np

from fastvec.core.arrays import LARGEST_VECTOR_SIZE, Bytes, kernel_ready
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.formats.printing import print_rows
from fastvec.formats.word2vec_layout import KeyColumn
from fastvec.formats.word2vec_rows import NUMBER

logger = logging.getLogger(__name__)

#: How many numbers a thread prints at a time.
TASK_NUMBERS = 1 << 17
LONGEST_KEY = 100_000
SEPARATOR = re.compile(r"[ \t\n\r]")
BYTE_ORDER_MARK = "\ufeff"


def _refusal(key: object, cause: str) -> ValueError:
    return ValueError(
        f"the key {key!r:.80} cannot be saved in this format, {cause}. Rename it, or use save(), whose "
        "format holds any key."
    )


def _as_text(key: Hashable) -> str:
    if not isinstance(key, bytes):
        return str(key)
    try:
        return key.decode()
    except UnicodeDecodeError:
        raise _refusal(key, "which holds only UTF-8 text") from None


def _reads_back_from_text(name: str) -> bool:
    """A key may hold single spaces, as long as what follows one cannot be taken for the vector."""
    parts = name.split(" ")
    return (
        all(parts)
        and not any(map(SEPARATOR.search, parts))
        and not any(NUMBER.fullmatch(part.encode()) for part in parts[1:])
    )


def _check_separators(names: list[str], spaces: bool) -> None:
    if all(names) and not SEPARATOR.search("".join(names)):
        return
    odd_names = [name for name in names if not name or SEPARATOR.search(name)]
    for name in odd_names:
        if not spaces or not _reads_back_from_text(name):
            raise _refusal(name, "where white space ends a key")
    message = "%d keys hold spaces, such as %r. fastvec reads them; most other tools cannot"
    logger.warning(message, len(odd_names), odd_names[0])


def _check_distinct(keys: Sequence[Hashable], names: list[str]) -> None:
    """Keys of different types, such as 1 and "1", can have the same text."""
    if set(map(type, keys)) == {str} or len(set(names)) == len(names):
        return
    key_named: dict[str, Hashable] = {}
    for key, name in zip(keys, names, strict=True):
        if name in key_named:
            raise ValueError(f"the keys {key_named[name]!r} and {key!r} would both be saved as {name}")
        key_named[name] = key


def key_names(keys: Sequence[Hashable], prefix: str = "", spaces: bool = False) -> list[bytes]:
    """Spell keys as they will be written, and refuse those that would not read back as they are.

    `prefix` goes before each. `spaces` allows them within a key, which only text with vectors can hold.
    """
    names = [prefix + _as_text(key) for key in keys]
    try:
        encoded = [name.encode() for name in names]
    except UnicodeEncodeError as error:
        raise _refusal(error.object, "which holds only UTF-8 text") from None
    longest = max(names, key=len, default="")
    if len(longest) > LONGEST_KEY:
        raise _refusal(longest, f"where a key has at most {LONGEST_KEY:,} characters")
    _check_separators(names, spaces)
    _check_distinct(keys, names)
    return encoded


def _check_needs_no_header(names: list[bytes]) -> None:
    """Refuse keys that a reader would mistake for something else, in a file that begins with them."""
    if names and names[0].startswith(BYTE_ORDER_MARK.encode()):
        raise _refusal(names[0].decode(), "where it would pass for a byte order mark")
    column = KeyColumn()
    column.add(b"".join(name + b"\n" for name in names))
    if column.is_measurements():
        raise ValueError(
            "these keys are all numbers, so without a header the file would pass for a matrix with no keys. "
            "Pass write_header=True."
        )


def write_vectors(
    file: IO[bytes],
    names: list[bytes],
    vectors: np.ndarray,
    rows: np.ndarray,
    binary: bool,
    header_rows: int | None,
) -> None:
    """Write `vectors[rows[i]]` under `names[i]`, as text or `binary`.

    The header promises `header_rows` rows. With None there is no header.
    """
    size = vectors.shape[1]
    if not 0 < size <= LARGEST_VECTOR_SIZE:
        raise ValueError(f"this format holds vectors of 1 to {LARGEST_VECTOR_SIZE:,} numbers, not {size:,}")
    rows_per_task = max(TASK_NUMBERS // size, 1)

    def printed_from(start: int) -> Bytes:
        stop = start + rows_per_task
        return print_rows(names[start:stop], kernel_ready(vectors[rows[start:stop]]), binary)

    if header_rows is None:
        _check_needs_no_header(names)
    else:
        file.write(f"{header_rows} {size}\n".encode())
    for printed in ordered_map(printed_from, range(0, len(names), rows_per_task), usable_cores()):
        file.write(printed.data)
