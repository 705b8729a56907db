"""Array types, and matrices laid out for the kernels."""

import math
import sys
import zlib

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

type Floats = NDArray[np.float32]
type Ids = NDArray[np.int32]
type Longs = NDArray[np.int64]
type Bytes = NDArray[np.uint8]
type Text = bytes | bytearray | memoryview | Bytes
type Records = NDArray[np.void]

LARGEST_VECTOR_SIZE = 1_000_000
#: Work on a large matrix goes in parts of this many rows, so that its temporaries stay small.
ROWS_AT_ONCE = 1 << 12
CACHE_LINE_BYTES = 64
CACHE_LINE_FLOATS = CACHE_LINE_BYTES // 4


def padded(size: int) -> int:
    """Round a number of floats up to whole cache lines."""
    return math.ceil(size / CACHE_LINE_FLOATS) * CACHE_LINE_FLOATS


def aligned_empty(size: int) -> Bytes:
    """Allocate bytes that start on a cache line."""
    store = np.empty(size + CACHE_LINE_BYTES, np.uint8)  # NumPy asks for huge pages here.
    skip = -store.ctypes.data % CACHE_LINE_BYTES
    return store[skip : skip + size]


def aligned_array(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> np.ndarray:
    """Allocate an array that starts on a cache line, and leave its values unset."""
    dtype = np.dtype(dtype)
    if dtype.hasobject:
        return np.empty(shape, dtype)
    return aligned_empty(math.prod(shape) * dtype.itemsize).view(dtype).reshape(shape)


def aligned_zeros(rows: int, columns: int) -> Floats:
    """Make a matrix of zeros that starts on a cache line."""
    matrix = aligned_array((rows, columns))
    matrix.fill(0)
    return matrix


def make_room(array: np.ndarray, length: int, most: int = sys.maxsize) -> None:
    """Lengthen an array that nothing else refers to, in place and with some rows to spare."""
    if length > len(array):
        rows = min(length + length // 8, most)
        array.resize((rows, *array.shape[1:]), refcheck=False)


def keep_rows(matrix: np.ndarray, rising_rows: list[int]) -> None:
    """Shorten a matrix that nothing else refers to, in place."""
    for start in range(0, len(rising_rows), ROWS_AT_ONCE):
        part = rising_rows[start : start + ROWS_AT_ONCE]
        matrix[start : start + len(part)] = matrix[part]
    matrix.resize((len(rising_rows), matrix.shape[1]), refcheck=False)


def grown(matrix: np.ndarray | None, rows: int, columns: int) -> Floats:
    """Make an aligned matrix of zeros, with a copy of `matrix` in its top left corner."""
    result = aligned_zeros(rows, columns)
    if matrix is not None:
        result[: len(matrix), : np.shape(matrix)[1]] = matrix
    return result


class SpareRows:
    """Lengthens some named arrays into room that lies beyond their ends.

    Growing by a few rows at a time then takes linear time in all. An array that was passed in is never
    changed, so the result can be filled out of sight and dropped again.
    """

    def __init__(self) -> None:
        #: By name: the array that was last handed out, and the longer one whose start it is.
        self.rooms: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def reserve(self, name: str, array: np.ndarray, length: int) -> np.ndarray:
        """Return a copy of `array` that can grow to `length` rows without moving."""
        room = aligned_array((length, *array.shape[1:]), array.dtype)
        view = room[: len(array)]
        view[...] = array
        self.rooms[name] = view, room
        return view

    def extended(self, name: str, array: np.ndarray, length: int, fill: ArrayLike = 0) -> np.ndarray:
        """Return the rows of `array`, followed by rows of `fill` up to `length`."""
        if length <= len(array):
            return array if length == len(array) else array[:length]
        view, room = self.rooms.get(name, (None, array))
        if view is not array or len(room) < length:
            self.reserve(name, array, max(length, len(array) + len(array) // 8 + 8))
            room = self.rooms[name][1]
        view = room[:length]
        view[len(array) :] = fill
        self.rooms[name] = view, room
        return view


def uniform_rows(rows: Floats, bound: float, seed: list[int]) -> None:
    """Fill `rows` in place, uniformly between -bound and bound."""
    np.random.default_rng(seed).random(dtype=np.float32, out=rows)
    rows -= 0.5
    rows *= 2 * bound


def kernel_ready(array: ArrayLike) -> Floats:
    """Return `array` itself if a kernel can read it, else a copy."""
    ready = np.asarray(array, np.float32, "C")
    return ready if ready.flags.aligned else ready.copy()


def readable(name: str, array: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    """Like `kernel_ready`, for an array that must have one of `shapes`. An error calls it `name`."""
    ready = kernel_ready(array)
    if ready.shape not in shapes:
        raise ValueError(f"{name} must have shape {' or '.join(map(str, shapes))}, not {ready.shape}")
    return ready


def trainable(name: str, array: ArrayLike, *shapes: tuple[int, ...]) -> Floats:
    """Like `readable`, for a kernel that writes to the array too."""
    return writable(readable(name, array, *shapes))


def writable(array: np.ndarray) -> np.ndarray:
    """Return `array` itself unless it is read-only, as a mapped one may be; else a copy."""
    if array.flags.writeable:
        return array
    copy = aligned_array(array.shape, array.dtype)
    copy[...] = array
    return copy


def largest_magnitude(matrix: np.ndarray) -> float:
    """Find the largest absolute value, or NaN if there is one, with no temporary of the matrix's size."""
    return float(np.maximum(-matrix.min(initial=0), matrix.max(initial=0)))


def all_finite(matrix: np.ndarray) -> bool:
    """Tell whether the matrix is free of NaN and infinity."""
    return math.isfinite(largest_magnitude(matrix))


def checksum(array: np.ndarray) -> int:
    """Compute the CRC-32 of an array's bytes."""
    return zlib.crc32(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
