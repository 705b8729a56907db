"""One thread's view of a weight matrix."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from fastvec._native.layout cimport Layout


# The factors on the steps of a matrix's rows. A struct, so that a loop can hold a copy in registers.
cdef struct Locks:
    const float *factors
    # All ones where each row has its own factor, and 0 where one serves all rows.
    int32_t row_mask


cdef inline float lock_of(Locks locks, int32_t row) noexcept nogil:
    """The factor on a row's steps."""
    return locks.factors[row & locks.row_mask]


@cython.final
cdef class Rows:
    cdef const float[:, ::1] matrix
    cdef Layout layout
    cdef const float[::1] lock_factors
    cdef Locks locks
    # The owner of `layout.copies`, if there are any.
    cdef object isolated_matrix

    # For each hot row: its number, this thread's copy, its value when copied, and its share.
    cdef const int64_t[::1] hot_rows
    cdef float[:, ::1] copies
    cdef float[:, ::1] originals
    cdef const float[::1] shares

    cdef void pull(self) noexcept nogil
    cdef void push(self) noexcept nogil
    cdef int64_t number_of(self, const float *row) noexcept nogil

    cdef inline float *shared_row(self, int64_t copy) noexcept nogil:
        """The row of the matrix that one of the copies stands for."""
        return self.layout.shared + self.hot_rows[copy] * self.layout.stride
