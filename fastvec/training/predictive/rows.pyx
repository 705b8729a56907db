"""One thread's view of a weight matrix."""

cimport cython
from libc.string cimport memcpy

from fastvec._native.layout cimport prefetch_to_read, prefetch_to_write
from fastvec._native.merging cimport share_to_add

import numpy as np

from fastvec.core.arrays import aligned_zeros, padded

cdef enum:
    PREFETCH_DISTANCE = 4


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
            prefetch_to_read(self.shared_row(min(row + PREFETCH_DISTANCE, layout.hot - 1)), layout.stride)
            memcpy(&self.copies[row, 0], self.shared_row(row), row_bytes)
            memcpy(&self.originals[row, 0], &self.copies[row, 0], row_bytes)

    cdef void push(self) noexcept nogil:
        """Add each hot row's change to the matrix, as far as other threads have not made it already."""
        cdef Layout layout = self.layout
        cdef float *own_undo
        cdef float *others_undo
        cdef float *shared
        cdef float share
        cdef int64_t row, column
        for row in range(layout.hot):
            prefetch_to_write(self.shared_row(min(row + PREFETCH_DISTANCE, layout.hot - 1)), layout.stride)
            shared = self.shared_row(row)
            # The copy and its original are used up, and turn into what would undo each change.
            own_undo = &self.copies[row, 0]
            others_undo = &self.originals[row, 0]
            for column in range(layout.stride):
                own_undo[column] = others_undo[column] - own_undo[column]
                others_undo[column] -= shared[column]
            share = min(share_to_add(own_undo, others_undo, layout.stride), self.shares[row])
            for column in range(layout.stride):
                # Subtracted, so that a locked row keeps even the sign of its zeros.
                shared[column] -= share * own_undo[column]

    cdef int64_t number_of(self, const float *row) noexcept nogil:
        """The inverse of `row_at`, for a view that has no hot rows."""
        return (row - self.layout.shared) // self.layout.stride
