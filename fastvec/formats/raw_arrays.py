"""Arrays as the bare bytes of a file: reading, mapping and writing them without a second copy."""

import math
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from fastvec.core.arrays import Bytes, aligned_empty
from fastvec.core.limits import usable_memory
from fastvec.io.reading import bytes_left

#: Compressors copy what passes through them, so they get this much at a time.
PIECE_BYTES = 1 << 20


def byte_count(dtype: DTypeLike, shape: tuple[int, ...]) -> int:
    """Count the bytes of an array whose shape comes from a file."""
    if min(shape, default=0) < 0:
        raise ValueError(f"an array has the shape {shape}")
    return math.prod(shape) * np.dtype(dtype).itemsize


def _cut_short(name: str, shape: tuple[int, ...]) -> EOFError:
    return EOFError(f"{name} is cut short, within an array of shape {shape}")


def _fill(data: Bytes, file: IO[bytes]) -> bool:
    """Read into `data`, and tell whether the file had that many bytes."""
    done = 0
    while done < len(data):
        count = file.readinto(data[done : done + PIECE_BYTES].data)  # type: ignore[attr-defined]
        if not count:
            return False
        done += count
    return True


def read_array(file: IO[bytes], dtype: DTypeLike, shape: tuple[int, ...], name: str) -> np.ndarray:
    """Read the next bytes of the file `name` as an array. A header alone claims no memory."""
    size = byte_count(dtype, shape)
    available = bytes_left(file)
    if available is not None and size > available:
        raise _cut_short(name, shape)
    first = b""
    if available is None and size > PIECE_BYTES:
        first = file.read(PIECE_BYTES)
        if len(first) < PIECE_BYTES:
            raise _cut_short(name, shape)
        if size > usable_memory():
            raise ValueError(f"it claims an array of {size / 1e9:,.1f} GB, which is more than memory holds")
    data = aligned_empty(size)
    data[: len(first)] = np.frombuffer(first, np.uint8)
    if not _fill(data[len(first) :], file):
        raise _cut_short(name, shape)
    return data.view(dtype).reshape(shape)


def map_array(file: IO[bytes], dtype: DTypeLike, shape: tuple[int, ...], name: str, mode: str) -> np.ndarray:
    """Map the next bytes of a plain file, in NumPy's `mode` "r" or "c", and move past them."""
    size = byte_count(dtype, shape)
    if not 0 < size <= (bytes_left(file) or 0):
        return read_array(file, dtype, shape, name)  # Nothing to map, or an error to report.
    start = file.tell()
    mapped = np.memmap(file, np.uint8, mode, start, (size,))  # type: ignore[call-overload]
    file.seek(start + size)
    return np.asarray(mapped).view(dtype).reshape(shape)


def write_array(file: IO[bytes], array: np.ndarray, dtype: DTypeLike) -> None:
    """Write an array's values as `dtype`, row after row, however they lie in memory."""
    for piece in pieces_of(array, dtype):
        file.write(piece.data)


def pieces_of(array: np.ndarray, dtype: DTypeLike) -> Iterator[Bytes]:
    """Yield the bytes that `write_array` writes. Only a piece at a time is ever copied."""
    if not array.size:
        return
    rows = array.reshape(-1) if array.flags.c_contiguous else array
    step = max(PIECE_BYTES // rows[:1].nbytes, 1)
    for start in range(0, len(rows), step):
        yield np.ascontiguousarray(rows[start : start + step], dtype).reshape(-1).view(np.uint8)
