"""Training in isolation: threads change only their own copies of rows, which are merged in a fixed order."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from fastvec._native.layout cimport BLOCK_ROWS, Copies, prefetch_to_write
from fastvec._native.merging cimport share_to_add
from fastvec._native.simd cimport fv_lowest_bit
from fastvec.training.predictive.rows cimport Rows

import numpy as np

from fastvec.core.arrays import aligned_array, padded

cdef enum:
    BLOCKS_IN_A_LINE = 8


# One thread's copy of a row.
cdef struct Copy:
    int64_t row
    float *values


@cython.final
cdef class IsolatedMatrix:
    """A matrix, with each thread's copies of the rows that it has touched since the last merge.

    Parameters
    ----------
    matrix
        Nothing else may change it meanwhile.
    shares
        For each row, the most of a thread's change that is added to it.
    threads
        The number of threads.
    """

    cdef float[:, ::1] matrix
    cdef const float[::1] shares
    cdef int threads
    cdef int64_t blocks
    cdef int64_t copy_stride
    cdef Copies *copies
    # Keeps alive what `copies` points to.
    cdef list arrays

    def __init__(self, float[:, ::1] matrix, const float[::1] shares, int threads):
        if len(shares) != len(matrix):
            raise ValueError("each row needs a share")
        self.matrix = matrix
        self.shares = shares
        self.blocks = (len(matrix) + BLOCK_ROWS - 1) // BLOCK_ROWS
        self.copy_stride = padded(matrix.shape[1])
        self.arrays = []
        self.copies = <Copies *>malloc(threads * sizeof(Copies))
        if self.copies == NULL:
            raise MemoryError
        for thread in range(threads):
            self.copies[thread] = self.allocate()
        self.threads = threads

    def __dealloc__(self):
        free(self.copies)

    cdef Copies allocate(self) except *:
        """Room for copies of all rows. It takes memory only as far as one chunk fills it."""
        cdef int32_t[::1] slots = np.zeros(len(self.matrix), np.int32)
        cdef uint64_t[::1] present = np.zeros(self.blocks, np.uint64)
        cdef float[:, ::1] values = aligned_array((len(self.matrix), self.copy_stride))
        self.arrays += [slots, present, values]
        return Copies(slots=&slots[0], present=&present[0], values=&values[0, 0], count=0)

    def view(self, int thread, locks=None):
        """The `Rows` through which a thread is to train."""
        if not 0 <= thread < self.threads:
            raise IndexError(f"there is no thread {thread}")
        cdef Rows rows = Rows(self.matrix, locks)
        rows.layout.copies = &self.copies[thread]
        rows.isolated_matrix = self
        return rows

    cdef int64_t take_copies(self, int64_t block, Copy *taken) noexcept nogil:
        """List and fetch all threads' copies of a block's rows, and return their number."""
        cdef int64_t size = self.matrix.shape[1]
        cdef int64_t count = 0
        cdef Copies *copies
        cdef uint64_t present
        cdef int64_t row
        cdef int thread
        for thread in range(self.threads):
            copies = &self.copies[thread]
            present = copies.present[block]
            while present:
                row = block * BLOCK_ROWS + fv_lowest_bit(present)
                present &= present - 1
                taken[count] = Copy(row, copies.values + (copies.slots[row] - 1) * self.copy_stride)
                prefetch_to_write(taken[count].values, size)
                prefetch_to_write(&self.matrix[row, 0], size)
                copies.slots[row] = 0
                count += 1
            copies.present[block] = 0
        return count

    cdef void add_changes(self, const Copy *copies, int64_t count) noexcept nogil:
        """Add the changes of a block's copies to their rows. Each row's are summed in its first copy."""
        cdef int64_t size = self.matrix.shape[1]
        cdef float *totals[BLOCK_ROWS]
        cdef int64_t number, column
        cdef float *undo
        cdef float *total
        cdef float *row
        cdef float share
        memset(totals, 0, sizeof(totals))
        for number in range(count):
            undo = copies[number].values
            row = &self.matrix[copies[number].row, 0]
            share = self.shares[copies[number].row]
            total = totals[copies[number].row % BLOCK_ROWS]
            if total == NULL:
                totals[copies[number].row % BLOCK_ROWS] = undo
                for column in range(size):
                    undo[column] = share * (row[column] - undo[column])
                continue
            for column in range(size):
                undo[column] = row[column] - undo[column]
            share = min(share, share_to_add(undo, total, size))
            for column in range(size):
                total[column] += share * undo[column]
        for number in range(count):
            total = totals[copies[number].row % BLOCK_ROWS]
            if total == copies[number].values:
                row = &self.matrix[copies[number].row, 0]
                for column in range(size):
                    # Subtracted, so that a locked row keeps even the sign of its zeros.
                    row[column] -= total[column]

    def merge(self, int part, int parts):
        """Merge one of some parts of the matrix. Different parts can be merged at the same time."""
        if not 0 <= part < parts:
            raise IndexError(f"there is no part {part}")
        cdef int64_t most = BLOCK_ROWS * self.threads
        cdef Copy *room = <Copy *>malloc(2 * most * sizeof(Copy))
        if room == NULL:
            raise MemoryError
        cdef Copy *current = room
        cdef Copy *following = room + most
        cdef int64_t count = 0
        cdef int64_t following_count, block
        with nogil:
            # The busy rows come first, so the parts take turns, by as many blocks as share a cache line.
            for block in range(self.blocks):
                if block // BLOCKS_IN_A_LINE % parts != part:
                    continue
                following_count = self.take_copies(block, following)
                self.add_changes(current, count)
                current, following = following, current
                count = following_count
            self.add_changes(current, count)
        free(room)

    def restart(self):
        """Let the threads use their room again, once every part is merged."""
        cdef int thread
        for thread in range(self.threads):
            self.copies[thread].count = 0
