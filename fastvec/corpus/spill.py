"""An array that is written once, in pieces, and need not fit in memory."""

import os
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.typing import DTypeLike

from fastvec.io.paths import FilePath, resolved

MEMORY_BYTES = 1 << 24

_seeking = threading.Lock()


def _read_at(file: IO[bytes], offset: int, size: int) -> bytes:
    """Read without moving the file's position, which threads and forked processes all share."""
    if not hasattr(os, "pread"):  # Windows, which has no fork.
        with _seeking:
            file.seek(offset)
            return file.read(size)
    data = os.pread(file.fileno(), size, offset)
    if 0 < len(data) < size:  # One call reads at most 2 GB.
        data += _read_at(file, offset + len(data), size - len(data))
    return data


def _write_at(file: IO[bytes], offset: int, data: memoryview) -> None:
    """Write at a place of the file, while other threads write at others."""
    if not hasattr(os, "pwrite"):
        with _seeking:
            file.seek(offset)
            file.write(data)
            file.flush()
        return
    while data:
        written = os.pwrite(file.fileno(), data, offset)
        offset += written
        data = data[written:]


class _PrivateMapping(np.memmap):
    """The mapping of a file that has no name."""


class Spill:
    """Keeps the pieces of an array in memory at first, and past `memory` bytes in a file in `temp_dir`.

    The file has no name, so nothing else can change it, and it disappears however the process ends.
    Once all pieces are in, any number of threads and forked processes may read them.
    """

    def __init__(self, dtype: DTypeLike, temp_dir: FilePath | None, memory: int | None = None) -> None:
        if temp_dir is not None:
            temp_dir = resolved(temp_dir)
            if not os.path.isdir(temp_dir):
                raise NotADirectoryError(f"temp_dir must be an existing folder, not {temp_dir!r}")
        self.dtype = np.dtype(dtype)
        self.temp_dir = temp_dir
        self.memory = MEMORY_BYTES if memory is None else memory
        #: The number of items so far.
        self.length = 0
        # The pieces that are not in the file, and the number of each one's first item.
        self._pieces = [np.empty(0, dtype)]
        self._starts = [0]
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def append(self, piece: np.ndarray) -> None:
        """Add items at the end. The caller must not change them afterwards."""
        self.write(self.reserve(len(piece)), piece)

    def reserve(self, count: int) -> int:
        """Lengthen the array by items that `write` must fill in, and return the number of the first."""
        start = self.length
        self.length += count
        if self._file is None and self.length * self.dtype.itemsize > self.memory:
            self._move_to_file()
        return start

    def write(self, start: int, piece: np.ndarray) -> None:
        """Fill in reserved items, in any order and on any thread. They must not be changed afterwards."""
        piece = np.ascontiguousarray(piece, self.dtype)
        if not len(piece):
            return
        with self._lock:
            if self._file is None:
                number = bisect_right(self._starts, start)
                self._pieces.insert(number, piece)
                self._starts.insert(number, start)
                return
        with self._naming_the_folder():
            _write_at(self._file, start * self.dtype.itemsize, piece.view(np.uint8).data)

    def _move_to_file(self) -> None:
        with self._lock, self._naming_the_folder():
            self._file = tempfile.TemporaryFile(dir=self.temp_dir)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        for start, piece in zip(self._starts, self._pieces, strict=True):
            self.write(start, piece)
        self._pieces.clear()
        self._starts.clear()

    @contextmanager
    def _naming_the_folder(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            folder = self.temp_dir or tempfile.gettempdir()
            advice = f"{error.strerror} for temporary data in {folder}; choose another folder with temp_dir="
            raise OSError(error.errno, advice) from error

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return items that were appended in one piece. Unlike a mapping, this leaves no pages resident."""
        if self._file is None:
            number = bisect_right(self._starts, start) - 1
            first = self._starts[number]
            return self._pieces[number][start - first : stop - first]
        item_bytes = self.dtype.itemsize
        return np.frombuffer(
            _read_at(self._file, start * item_bytes, (stop - start) * item_bytes), self.dtype
        )

    def finish(self) -> np.ndarray:
        """Return everything that was appended, as one read-only array."""
        if self._file is not None:
            return np.asarray(_PrivateMapping(self._file, self.dtype, "r", shape=(self.length,)))
        whole = np.concatenate(self._pieces)
        whole.flags.writeable = False
        return whole

    def close(self) -> None:
        """Give up the file. An array from `finish` stays valid."""
        if self._file is not None:
            self._file.close()

    def __reduce__(self) -> tuple[Callable[..., Spill], tuple[object, ...]]:
        return _spill_of, (self.finish(), self.temp_dir, self.memory)


def _spill_of(items: np.ndarray, temp_dir: str | None, memory: int) -> Spill:
    """Rebuild a pickled spill, perhaps on a machine that lacks its folder."""
    spill = Spill(items.dtype, temp_dir if temp_dir and os.path.isdir(temp_dir) else None, memory)
    spill.append(items)
    return spill


def is_exposed(array: np.ndarray) -> bool:
    """Tell whether an array may be the mapping of a file that other programs can write to."""
    owner: object = array
    while isinstance(owner, np.ndarray):
        if isinstance(owner, _PrivateMapping):
            return False
        owner = owner.base
    return owner is not None and not isinstance(owner, bytes | bytearray)


def private_copy(items: np.ndarray, temp_dir: FilePath | None) -> np.ndarray:
    """Copy an array to where nothing else can change it, using little memory."""
    spill = Spill(items.dtype, temp_dir)
    try:
        spill.append(items)
        return spill.finish()
    finally:
        spill.close()
