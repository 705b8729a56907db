"""The two passes over rows before and after the ranks add up their changes.

A message has a row for each of `rows`: the change that would take it back to its agreed value, then the
squares of that change along the axis and across it. Taking back is subtracted, so that a frozen row
keeps even the sign of its zeros.
"""

from libc.stdint cimport int64_t

from fastvec._native.dots cimport dot
from fastvec._native.layout cimport Layout, prefetch_row, row_at

cdef enum:
    SQUARES = 2
    AHEAD = 4

EXTRA_COLUMNS = SQUARES

cdef struct Parts:
    float along
    float across_squared


cdef inline Parts parts_of(const float *change, const float *axis, int64_t size) noexcept nogil:
    cdef float along = dot(change, axis, size)
    return Parts(along, dot(change, change, size) - along * along)


cdef inline float share(float apart, float together, float gain) noexcept nogil:
    """From the sum of the changes' squares, and the square of their sum."""
    return max(min(gain * apart / max(together, <float>1e-30), 1), 0)


cdef class Changes:
    """Some `rows` of a matrix, and their values as all ranks last agreed on them."""

    cdef float[:, ::1] matrix, agreed
    cdef const int64_t[::1] rows
    cdef Layout layout

    def __init__(self, matrix, rows):
        self.matrix, self.rows, self.agreed = matrix, rows, matrix[rows]
        self.layout = Layout(&self.matrix[0, 0], NULL, self.matrix.shape[1], 0, False)

    cdef check(self, int64_t first, const float[::1] axis, const float[:, ::1] message):
        fits = len(axis) == self.layout.stride == message.shape[1] - SQUARES
        if not (fits and 0 <= first <= len(self.rows) - len(message)):
            raise ValueError("the message does not match the rows")

    def write(self, int64_t first, const float[::1] axis, float[:, ::1] message):
        """Fill the message for the rows from number `first` on."""
        self.check(first, axis, message)
        cdef int64_t size = self.layout.stride, count = message.shape[0], number, at
        cdef const float *row
        cdef const float *agreed
        cdef float *undo
        cdef Parts parts
        with nogil:
            for number in range(count):
                prefetch_row(self.layout, self.rows[first + min(number + AHEAD, count - 1)])
                row, agreed = row_at(self.layout, self.rows[first + number]), &self.agreed[first + number, 0]
                undo = &message[number, 0]
                for at in range(size):
                    undo[at] = agreed[at] - row[at]
                parts = parts_of(undo, &axis[0], size)
                undo[size], undo[size + 1] = parts.along * parts.along, parts.across_squared

    def apply(self, int64_t first, const float[::1] axis, const float[:, ::1] message, gains):
        """Agree on new values, from the sum of all ranks' messages and the gains along and across."""
        self.check(first, axis, message)
        cdef int64_t size = self.layout.stride, number, at
        cdef float along, across, gain_along = gains[0], gain_across = gains[1]
        cdef const float *undo
        cdef const float *direction = &axis[0]
        cdef float *row
        cdef float *agreed
        cdef Parts parts
        with nogil:
            for number in range(message.shape[0]):
                row, agreed = row_at(self.layout, self.rows[first + number]), &self.agreed[first + number, 0]
                undo = &message[number, 0]
                parts = parts_of(undo, direction, size)
                across = share(undo[size + 1], parts.across_squared, gain_across)
                along = parts.along * (share(undo[size], parts.along * parts.along, gain_along) - across)
                for at in range(size):
                    agreed[at] -= across * undo[at] + along * direction[at]
                for at in range(size):
                    row[at] = agreed[at]
