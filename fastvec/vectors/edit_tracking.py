"""Noticing which vectors a user has changed.

In fastText and GloVe, `wv.vectors` is computed from other weights. It is a plain array that users edit
too, and computing it again would undo that. So each row's hash is noted when it is computed, and a row
whose hash has changed since is carried back into the weights first.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Longs, kernel_ready
from fastvec.vectors.row_hashes import hash_rows


def row_hashes(matrix: np.ndarray) -> NDArray[np.uint64]:
    """Hash each row's values as float32."""
    return hash_rows(kernel_ready(matrix).view(np.uint32))


class EditTracker:
    """Remembers the rows of `matrix` as they are now."""

    def __init__(self, matrix: np.ndarray) -> None:
        if matrix.flags.writeable:
            self.hashes = row_hashes(matrix)
        else:
            self._read_only = matrix

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        """Hash a read-only matrix only when it matters, since a mapped one need never be read."""
        return row_hashes(self._read_only)

    def edited_rows(self, matrix: np.ndarray, earlier_rows: Longs | None = None) -> Longs:
        """Find the rows of `matrix` that have changed or are new.

        If the rows have moved, `earlier_rows` says where each one was, with -1 for a new one.
        """
        if earlier_rows is None:
            earlier_rows = np.arange(len(matrix))
        known = (earlier_rows >= 0) & (earlier_rows < len(self.hashes))
        unchanged = np.zeros(len(matrix), bool)
        unchanged[known] = row_hashes(matrix)[known] == self.hashes[earlier_rows[known]]
        return np.flatnonzero(~unchanged)
