"""What every format that holds whole objects is read into."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec.core.arrays import aligned_empty, make_room
from fastvec.io.reading import bytes_left

READ_BYTES = 1 << 24


class Saved(NamedTuple):
    """An object as plain data. docs/file-format.md lists the kinds and their fields."""

    kind: str
    fields: dict[str, Any]


class DamagedFileError(ValueError):
    pass


@contextmanager
def damage_in(name: str) -> Iterator[None]:
    """A file's structure may be wrong in any way, and each means the same to the user."""
    try:
        yield
    except DamagedFileError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedFileError(f"{name} cannot be loaded: {cause}") from error


def read_array(file: IO[bytes], dtype: DTypeLike, shape: tuple[int, ...]) -> NDArray[Any]:
    """The next bytes as an array. Memory is claimed only for bytes that the file is seen to have."""
    size, left = math.prod(shape) * np.dtype(dtype).itemsize, bytes_left(file)
    if min(shape, default=0) < 0:
        raise ValueError(f"an array has the shape {shape}")
    data, done = aligned_empty(size) if left is not None and size <= left else np.empty(0, np.uint8), 0
    while done < size:
        stop = min(done + READ_BYTES, size)
        make_room(data, stop, size)
        if not (count := file.readinto(data[done:stop].data)):  # type: ignore[attr-defined]
            raise EOFError(
                f"{getattr(file, 'name', 'the file')} is cut short, within an array of shape {shape}"
            )
        done += count
    return data.view(dtype).reshape(shape)
