"""An array that is written once, in pieces, and need not fit in memory."""

import os
import tempfile
import threading
import weakref
from bisect import bisect_right
from typing import IO, Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec.io.paths import FilePath

MEMORY_BYTES = 1 << 24


class Spill:
    """Keeps pieces in memory at first, then in a temporary file.

    The file has no name, so it disappears with the array however the process ends.
    """

    def __init__(self, dtype: DTypeLike, temp_dir: FilePath | None, memory: int | None = None) -> None:
        if temp_dir is not None and not os.path.isdir(temp_dir):
            raise NotADirectoryError(f"temp_dir must be an existing folder, not {os.fspath(temp_dir)!r}")
        self.dtype = np.dtype(dtype)
        self.temp_dir = temp_dir
        self.memory = MEMORY_BYTES if memory is None else memory
        self.length = 0
        self._pieces: list[NDArray[Any]] = [np.empty(0, dtype)]
        self._starts = [0]
        self._lock = threading.Lock()
        self._file: IO[bytes] | None = None

    def append(self, piece: NDArray[Any]) -> None:
        self._pieces.append(np.ascontiguousarray(piece, self.dtype))
        self._starts.append(self.length)
        self.length += len(piece)
        if self.length * self.dtype.itemsize <= self.memory:
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile(dir=self.temp_dir)  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._file.writelines(waiting.view(np.uint8).data for waiting in self._pieces)
            self._file.flush()
        except OSError as error:
            folder = os.fspath(self.temp_dir or tempfile.gettempdir())
            advice = f"{error.strerror} for temporary data in {folder}; choose another folder with temp_dir="
            raise OSError(error.errno, advice) from error
        self._pieces.clear()
        self._starts.clear()

    def read(self, start: int, stop: int) -> NDArray[Any]:
        """A part of one appended piece, once all are in. Unlike a mapping, it leaves no pages resident."""
        if self._file is None:
            piece = bisect_right(self._starts, start) - 1
            return self._pieces[piece][start - self._starts[piece] : stop - self._starts[piece]]
        with self._lock:
            self._file.seek(start * self.dtype.itemsize)
            return np.frombuffer(self._file.read((stop - start) * self.dtype.itemsize), self.dtype)

    def finish(self) -> NDArray[Any]:
        """Everything appended, as one read-only array."""
        if self._file:
            return np.asarray(np.memmap(self._file, self.dtype, "r", shape=(self.length,)))
        whole = np.concatenate(self._pieces)
        whole.flags.writeable = False
        return whole

    def close(self) -> None:
        """A finished array stays valid."""
        if self._file:
            self._file.close()
