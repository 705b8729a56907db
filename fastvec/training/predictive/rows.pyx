"""One thread's view of a weight matrix."""

cimport cython
from libc.string cimport memcpy

import numpy as np

from fastvec.core.arrays import aligned_zeros, padded


@cython.final
cdef class Rows:
    """A matrix, with private copies of its hot rows: those that all threads would otherwise fight over.

    Parameters
    ----------
    matrix
        Must be writable, unless it is `frozen`.
    locks
        For an input matrix, a factor on the steps of each row, or one for all.
    hot
        The `HotRows` to copy for the length of a chunk, if any.
    frozen
        Whether the rows are only read.
    """

    def __init__(self, const float[:, ::1] matrix, locks=None, hot=None, bint frozen=False):
        self.matrix = matrix
        self.layout.shared = <float *>&matrix[0, 0]
        self.layout.stride = matrix.shape[1]
        self.layout.private_stride = padded(matrix.shape[1])
        self.layout.frozen = frozen
        if locks is not None:
            self.lock_factors = locks
            self.locks = Locks(factors=&self.lock_factors[0], row_mask=-1 if len(locks) > 1 else 0)
        if hot is not None and len(hot.shares):
            self._make_room_for(hot.shares, hot.rows)

    def _make_room_for(self, shares, rows):
        cdef int64_t count = len(shares)
        self.shares = shares
        self.copies = aligned_zeros(count, self.layout.private_stride)
        self.originals = aligned_zeros(count, self.layout.private_stride)
        self.layout.private = &self.copies[0, 0]
        self.layout.hot = count
        if rows is None:
            self.hot_rows = np.arange(count, dtype=np.int64)
        else:
            # The copies are numbered first, so row r of the matrix becomes number r + count.
            self.layout.shared -= count * self.layout.stride
            self.hot_rows = rows.astype(np.int64) + count

    cdef void pull(self) noexcept nogil:
        """Copy the hot rows from the matrix."""
        cdef Layout layout = self.layout
        cdef size_t row_bytes = layout.stride * sizeof(float)
        cdef int64_t row
        for row in range(layout.hot):
            memcpy(&self.copies[row, 0], layout.shared + self.hot_rows[row] * layout.stride, row_bytes)
            memcpy(&self.originals[row, 0], &self.copies[row, 0], row_bytes)

    cdef void push(self) noexcept nogil:
        """Add each hot row's share of its change to the matrix."""
        cdef Layout layout = self.layout
        cdef const float *copy
        cdef const float *original
        cdef float *shared
        cdef float share
        cdef int64_t row, column
        for row in range(layout.hot):
            copy = &self.copies[row, 0]
            original = &self.originals[row, 0]
            shared = layout.shared + self.hot_rows[row] * layout.stride
            share = self.shares[row]
            for column in range(layout.stride):
                # Subtracted, so that a locked row keeps even the sign of its zeros.
                shared[column] -= share * (original[column] - copy[column])

    cdef int64_t number_of(self, const float *row) noexcept nogil:
        """The inverse of `row_at`, for a view that has no hot rows."""
        return (row - self.layout.shared) // self.layout.stride
