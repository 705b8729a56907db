"""Array types, and matrices laid out for the kernels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Ids: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Bytes: TypeAlias = NDArray[np.uint8]
Records: TypeAlias = NDArray[np.void]

LINE_BYTES = 64
LINE_FLOATS = LINE_BYTES // 4


def padded(size: int) -> int:
    """`size` floats, rounded up to whole cache lines."""
    return -(-size // LINE_FLOATS) * LINE_FLOATS


def aligned_zeros(rows: int, columns: int) -> Floats:
    """A C-contiguous matrix that starts on a cache line."""
    store = np.empty(rows * columns + LINE_FLOATS, np.float32)  # NumPy asks for huge pages here.
    store.fill(0)
    skip = -store.ctypes.data % LINE_BYTES // 4
    return store[skip : skip + rows * columns].reshape(rows, columns)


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


def trainable(name: str, array: Any, *shapes: tuple[int, ...]) -> Floats:
    """`array` itself if a kernel can write to it, else a copy. It must have one of `shapes`."""
    if np.shape(array) not in shapes:
        raise ValueError(f"{name} must have shape {' or '.join(map(str, shapes))}, not {np.shape(array)}")
    if type(array) is np.ndarray and array.dtype == np.float32 and array.flags.carray:
        return array
    return np.array(array, np.float32, order="C")


def unit_rows(matrix: NDArray[Any]) -> NDArray[Any]:
    """Each row scaled to length 1. A row of zeros stays as it is."""
    norms = np.sqrt(np.einsum("...i,...i", matrix, matrix, dtype=np.result_type(matrix, np.float32)))
    unit: NDArray[Any] = matrix / np.where(norms == 0, 1, norms)[..., None]
    return unit


def all_finite(matrix: Floats) -> bool:
    """Needs no temporary of the matrix's size, since NaN and infinity surface in the extremes."""
    return bool(np.isfinite(matrix.min(initial=0)) and np.isfinite(matrix.max(initial=0)))
