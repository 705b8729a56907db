"""Array types, and matrices laid out for the kernels."""

import sys
import zlib
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]
Text: TypeAlias = bytes | bytearray | memoryview | Bytes
Records: TypeAlias = NDArray[np.void]

LARGEST_VECTOR_SIZE = 1_000_000
ROWS_AT_ONCE = 1 << 12
LINE_BYTES = 64
LINE_FLOATS = LINE_BYTES // 4


def padded(size: int) -> int:
    """`size` floats, rounded up to whole cache lines."""
    return -(-size // LINE_FLOATS) * LINE_FLOATS


def aligned_empty(size: int) -> Bytes:
    """Bytes that start on a cache line."""
    store = np.empty(size + LINE_BYTES, np.uint8)  # NumPy asks for huge pages here.
    skip = -store.ctypes.data % LINE_BYTES
    return store[skip : skip + size]


def aligned_zeros(rows: int, columns: int) -> Floats:
    matrix = aligned_empty(4 * rows * columns).view(np.float32).reshape(rows, columns)
    matrix.fill(0)
    return matrix


def make_room(array: NDArray[Any], length: int, most: int = sys.maxsize) -> None:
    """Lengthen an array that nothing else refers to, in place and with some rows to spare."""
    if length > len(array):
        array.resize((min(length + length // 8, most), *array.shape[1:]), refcheck=False)


def keep_rows(matrix: NDArray[Any], rising_rows: list[int]) -> None:
    """Shorten a matrix that nothing else refers to, in place."""
    for start in range(0, len(rising_rows), ROWS_AT_ONCE):
        part = rising_rows[start : start + ROWS_AT_ONCE]
        matrix[start : start + len(part)] = matrix[part]
    matrix.resize((len(rising_rows), matrix.shape[1]), refcheck=False)


def grown(matrix: NDArray[Any] | None, rows: int, columns: int) -> Floats:
    """An aligned matrix of zeros with a copy of `matrix` in its top left corner."""
    result = aligned_zeros(rows, columns)
    if matrix is not None:
        result[: len(matrix), : np.shape(matrix)[1]] = matrix
    return result


def uniform_rows(rows: Floats, bound: float, seed: list[int]) -> None:
    """Fill `rows` in place, uniformly between -bound and bound."""
    np.random.default_rng(seed).random(dtype=np.float32, out=rows)
    rows -= 0.5
    rows *= 2 * bound


def kernel_ready(array: Any) -> Floats:
    """`array` itself if a kernel can read it, else a copy."""
    ready = np.asarray(array, np.float32, "C")
    return ready if ready.flags.aligned else ready.copy()


def readable(name: str, array: Any, *shapes: tuple[int, ...]) -> Floats:
    if (ready := kernel_ready(array)).shape not in shapes:
        raise ValueError(f"{name} must have shape {' or '.join(map(str, shapes))}, not {ready.shape}")
    return ready


def trainable(name: str, array: Any, *shapes: tuple[int, ...]) -> Floats:
    """`array` itself if a kernel can write to it, else a copy. It must have one of `shapes`."""
    ready = readable(name, array, *shapes)
    return ready if ready.flags.writeable else ready.copy()


def all_finite(matrix: Floats) -> bool:
    """Needs no temporary of the matrix's size, since NaN and infinity surface in the extremes."""
    return bool(np.isfinite(matrix.min(initial=0)) and np.isfinite(matrix.max(initial=0)))


def checksum(array: NDArray[Any]) -> int:
    return zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
