"""The two passes over rows before and after the ranks add up their changes.

A message has a line for each row: the change that would take it back to its agreed value, then the
squares of that change along the main axis and across it. Taking back is subtracted, so that a locked row
keeps even the sign of its zeros.

A rank keeps its own lines until it has the sum. By them it tells what it has learned in the meantime.
"""

import numpy as np

from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastvec._native.dots cimport dot
from fastvec._native.layout cimport Layout, prefetch_row, row_at

cdef enum:
    # The extra columns of a message.
    SQUARE_ALONG = 0
    SQUARE_ACROSS = 1
    SQUARES = 2
    PREFETCH_DISTANCE = 4

cdef struct Components:
    float along
    float across_squared


cdef inline Components components_of(const float *change, const float *axis, int64_t size) noexcept nogil:
    """A change's length along a unit vector, and the square of what is left."""
    cdef float along = dot(change, axis, size)
    return Components(along=along, across_squared=dot(change, change, size) - along * along)


cdef inline float share_kept(float sum_of_squares, float square_of_sum, float gain) noexcept nogil:
    """The factor on a sum of changes: 1 where they are unrelated, and gain / ranks where they are equal."""
    cdef float share = gain * sum_of_squares / max(square_of_sum, <float>1e-30)
    return max(min(share, 1), 0)


cdef class Changes:
    """Some `rows` of a `matrix`, and their values as all ranks last agreed on them.

    Each row needs `agree` first. Threads may work on different rows at once.
    """

    #: The length of a line in a message.
    cdef readonly int64_t columns
    cdef float[:, ::1] matrix
    cdef Layout layout
    cdef const int64_t[::1] rows
    cdef float[:, ::1] agreed

    def __init__(self, matrix, rows):
        self.matrix = matrix
        self.layout.shared = &self.matrix[0, 0]
        self.layout.stride = self.matrix.shape[1]
        self.columns = self.layout.stride + SQUARES
        self.rows = rows
        self.agreed = np.empty((len(rows), self.layout.stride), np.float32)

    cdef void check(
        self, int64_t first, const float[::1] axis, const float[:, ::1] own, const float[:, ::1] total
    ):
        """Raise ValueError unless the messages fit the rows from number `first` on."""
        cdef bint widths_fit = len(axis) + SQUARES == self.columns == own.shape[1] == total.shape[1]
        if not widths_fit or len(own) != len(total) or not 0 <= first <= len(self.rows) - len(own):
            raise ValueError("the message does not match the rows")

    def agree(self, size_t first, size_t count):
        """Take the present values of up to `count` rows, from number `first` on, as the agreed ones."""
        cdef size_t row_bytes = self.layout.stride * sizeof(float)
        cdef size_t place
        with nogil:
            for place in range(first, min(first + count, <size_t>self.rows.shape[0])):
                memcpy(&self.agreed[place, 0], row_at(self.layout, self.rows[place]), row_bytes)

    def write(self, int64_t first, const float[::1] axis, float[:, ::1] own, float[:, ::1] total):
        """Fill in the message for the rows from number `first` on, twice: to keep, and to be added up."""
        self.check(first, axis, own, total)
        cdef int64_t size = self.layout.stride
        cdef int64_t last_line = own.shape[0] - 1
        cdef int64_t line, column
        cdef const float *row
        cdef const float *agreed
        cdef float *undo
        cdef Components components
        with nogil:
            for line in range(own.shape[0]):
                prefetch_row(self.layout, self.rows[first + min(line + PREFETCH_DISTANCE, last_line)])
                row = row_at(self.layout, self.rows[first + line])
                agreed = &self.agreed[first + line, 0]
                undo = &own[line, 0]
                for column in range(size):
                    undo[column] = agreed[column] - row[column]
                components = components_of(undo, &axis[0], size)
                undo[size + SQUARE_ALONG] = components.along * components.along
                undo[size + SQUARE_ACROSS] = components.across_squared
                memcpy(&total[line, 0], undo, self.columns * sizeof(float))

    def apply(
        self,
        int64_t first,
        const float[::1] axis,
        const float[:, ::1] own,
        const float[:, ::1] total,
        float gain_along,
        float gain_across,
    ):
        """Agree on new values for those rows, given the sum of all ranks' messages.

        A row becomes its agreed value, plus whatever has changed it since `write`.
        """
        self.check(first, axis, own, total)
        cdef int64_t size = self.layout.stride
        cdef int64_t last_line = own.shape[0] - 1
        cdef const float *direction = &axis[0]
        cdef int64_t line, column
        cdef float *row
        cdef float *agreed
        cdef const float *own_undo
        cdef const float *undo
        cdef Components summed
        cdef float share_along, share_across, further_along, undo_since, merged_undo
        with nogil:
            for line in range(own.shape[0]):
                prefetch_row(self.layout, self.rows[first + min(line + PREFETCH_DISTANCE, last_line)])
                row = row_at(self.layout, self.rows[first + line])
                agreed = &self.agreed[first + line, 0]
                own_undo = &own[line, 0]
                undo = &total[line, 0]
                summed = components_of(undo, direction, size)
                share_along = share_kept(undo[size + SQUARE_ALONG], summed.along * summed.along, gain_along)
                share_across = share_kept(undo[size + SQUARE_ACROSS], summed.across_squared, gain_across)
                further_along = summed.along * (share_along - share_across)
                for column in range(size):
                    # Exactly zero for a row that has not changed since, so all ranks get the same bits.
                    undo_since = (agreed[column] - row[column]) - own_undo[column]
                    merged_undo = share_across * undo[column] + further_along * direction[column]
                    agreed[column] -= merged_undo
                    row[column] = agreed[column] - undo_since
