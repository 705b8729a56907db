"""One thread's view of a weight matrix."""

cimport cython
from libc.string cimport memcpy

import numpy as np

from fastvec.core.arrays import aligned_zeros


@cython.final
cdef class Rows:
    """Works on private copies of the first rows, which all threads would otherwise fight over.

    `pull` takes the copies. `push` adds back shares[row] of the change to each. If other rows are to
    be `copied`, those are numbered first, and row r of the matrix is number r + len(copied).
    Unless it is `frozen`, the matrix must be writable.
    """

    def __init__(self, const float[:, ::1] matrix, shares=(), copied=None, frozen=False):
        cdef int64_t hot = min(len(shares), len(matrix)), stride = matrix.shape[1]
        self.matrix, self.layout = matrix, Layout(<float *>&matrix[0, 0], NULL, stride, hot, frozen)
        if not hot:
            return
        self.shares = np.asarray(shares, np.float32)
        self.copied = np.arange(hot, dtype=np.int64) if copied is None else copied.astype(np.int64) + hot
        self.copies, self.originals = aligned_zeros(hot, stride), aligned_zeros(hot, stride)
        self.layout.private = &self.copies[0, 0]
        if copied is not None:
            self.layout.shared -= hot * stride

    cdef void pull(self) noexcept nogil:
        cdef Layout layout = self.layout
        cdef size_t size = layout.stride * sizeof(float)
        cdef int64_t row
        for row in range(layout.hot):
            memcpy(&self.copies[row, 0], layout.shared + self.copied[row] * layout.stride, size)
            memcpy(&self.originals[row, 0], &self.copies[row, 0], size)

    cdef void push(self) noexcept nogil:
        cdef Layout layout = self.layout
        cdef const float *copy
        cdef const float *original
        cdef float *shared
        cdef int64_t row, at
        cdef float share
        for row in range(layout.hot):
            copy, original, share = &self.copies[row, 0], &self.originals[row, 0], self.shares[row]
            shared = layout.shared + self.copied[row] * layout.stride
            for at in range(layout.stride):
                # Subtracted, so that a frozen row keeps even the sign of its zeros.
                shared[at] -= share * (original[at] - copy[at])
