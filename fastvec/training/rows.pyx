"""One thread's view of a weight matrix."""

cimport cython
from libc.string cimport memcpy

from fastvec.arrays import aligned_zeros


@cython.final
cdef class Rows:
    """Works on private copies of the first rows, which all threads would otherwise fight over.

    `pull` takes the copies. `push` adds back shares[row] of the change to each.
    """

    def __init__(self, float[:, ::1] matrix, const float[::1] shares):
        hot, stride = min(len(shares), len(matrix)), matrix.shape[1]
        self.matrix, self.shares = matrix, shares
        self.copies, self.originals = aligned_zeros(hot, stride), aligned_zeros(hot, stride)
        self.layout = Layout(&matrix[0, 0], &self.copies[0, 0], stride, hot)

    cdef void pull(self) noexcept nogil:
        cdef size_t size = self.layout.hot * self.layout.stride * sizeof(float)
        memcpy(self.layout.private, self.layout.shared, size)
        memcpy(&self.originals[0, 0], self.layout.private, size)

    cdef void push(self) noexcept nogil:
        cdef Layout layout = self.layout
        cdef const float *originals = &self.originals[0, 0]
        cdef int64_t row, at
        cdef float share
        for row in range(layout.hot):
            share = self.shares[row]
            for at in range(row * layout.stride, (row + 1) * layout.stride):
                layout.shared[at] += share * (layout.private[at] - originals[at])
