"""Writes word2vec's text and binary formats."""

import logging
import re
from collections.abc import Sequence
from typing import IO, Any

from numpy.typing import NDArray

from fastvec.core.arrays import Bytes, kernel_ready
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.formats.printing import print_rows
from fastvec.formats.word2vec_rows import NUMBER

logger = logging.getLogger(__name__)

TASK_NUMBERS = 1 << 17
SEPARATOR = re.compile(r"[ \t\n\r]")


def _reads_back(name: str) -> bool:
    """Whether a text file can hold a key with spaces."""
    parts = name.split(" ")
    return (
        all(parts)
        and not any(map(SEPARATOR.search, parts))
        and not any(NUMBER.fullmatch(part.encode()) for part in parts[1:])
    )


def key_names(keys: Sequence[Any], prefix: str = "", spaces: bool = False) -> list[bytes]:
    """The keys as they will be written. Refuses those that would not read back as they are."""
    names = [prefix + (key.decode() if isinstance(key, bytes) else str(key)) for key in keys]
    if not all(names) or SEPARATOR.search("".join(names)):
        odd = [name for name in names if not name or SEPARATOR.search(name)]
        for name in odd:
            if not spaces or not _reads_back(name):
                raise ValueError(
                    f"the key {name!r} cannot be saved in this format, where white space ends a key. "
                    "Replace it with _, or use save(), whose format holds any key."
                )
        logger.warning(
            "%d keys hold spaces, such as %r. fastvec reads them; most other tools cannot", len(odd), odd[0]
        )
    if set(map(type, keys)) != {str} and len(set(names)) < len(names):
        seen: dict[str, Any] = {}
        key, name = next(
            pair for pair in zip(keys, names, strict=True) if seen.setdefault(*pair[::-1]) is not pair[0]
        )
        raise ValueError(f"the keys {seen[name]!r} and {key!r} would both be saved as {name}")
    return [name.encode() for name in names]


def write_vectors(
    file: IO[bytes],
    names: list[bytes],
    vectors: NDArray[Any],
    rows: NDArray[Any],
    binary: bool,
    header_rows: int | None,
) -> None:
    """Write vectors[rows[i]] under names[i]."""
    step = max(TASK_NUMBERS // max(vectors.shape[1], 1), 1)

    def rows_from(start: int) -> Bytes:
        part = kernel_ready(vectors[rows[start : start + step]])
        return print_rows(names[start : start + step], part, binary)

    if header_rows is not None:
        file.write(f"{header_rows} {vectors.shape[1]}\n".encode())
    for printed in ordered_map(rows_from, range(0, len(names), step), usable_cores()):
        file.write(printed.data)
