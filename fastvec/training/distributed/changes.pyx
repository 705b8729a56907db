"""The two passes over rows before and after the ranks add up their changes.

A message has a line for each row: the change that would take it back to its agreed value, then the
squares of that change along the main axis and across it. Taking back is subtracted, so that a locked row
keeps even the sign of its zeros.
"""

from libc.stdint cimport int64_t

from fastvec._native.dots cimport dot
from fastvec._native.layout cimport Layout, prefetch_row, row_at

cdef enum:
    # The extra columns of a message.
    SQUARE_ALONG = 0
    SQUARE_ACROSS = 1
    SQUARES = 2
    PREFETCH_DISTANCE = 4

EXTRA_COLUMNS = SQUARES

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
    """Some `rows` of a `matrix`, and their values as all ranks last agreed on them."""

    cdef float[:, ::1] matrix
    cdef Layout layout
    cdef const int64_t[::1] rows
    cdef float[:, ::1] agreed

    def __init__(self, matrix, rows):
        self.matrix = matrix
        self.layout = Layout(
            shared=&self.matrix[0, 0], private=NULL, stride=self.matrix.shape[1], hot=0, frozen=False
        )
        self.rows = rows
        self.agreed = matrix[rows]

    cdef void check(self, int64_t first, const float[::1] axis, const float[:, ::1] message):
        """Raise ValueError unless the message fits the rows from number `first` on."""
        cdef bint widths_fit = len(axis) == self.layout.stride == message.shape[1] - SQUARES
        if not widths_fit or not 0 <= first <= len(self.rows) - len(message):
            raise ValueError("the message does not match the rows")

    def write(self, int64_t first, const float[::1] axis, float[:, ::1] message):
        """Fill in the message for the rows from number `first` on."""
        self.check(first, axis, message)
        cdef int64_t size = self.layout.stride
        cdef int64_t last_line = message.shape[0] - 1
        cdef int64_t line, column
        cdef const float *row
        cdef const float *agreed
        cdef float *undo
        cdef Components components
        with nogil:
            for line in range(message.shape[0]):
                prefetch_row(self.layout, self.rows[first + min(line + PREFETCH_DISTANCE, last_line)])
                row = row_at(self.layout, self.rows[first + line])
                agreed = &self.agreed[first + line, 0]
                undo = &message[line, 0]
                for column in range(size):
                    undo[column] = agreed[column] - row[column]
                components = components_of(undo, &axis[0], size)
                undo[size + SQUARE_ALONG] = components.along * components.along
                undo[size + SQUARE_ACROSS] = components.across_squared

    def apply(
        self,
        int64_t first,
        const float[::1] axis,
        const float[:, ::1] message,
        float gain_along,
        float gain_across,
    ):
        """Agree on new values for those rows, given the sum of all ranks' messages."""
        self.check(first, axis, message)
        cdef int64_t size = self.layout.stride
        cdef const float *direction = &axis[0]
        cdef int64_t line, column
        cdef float *row
        cdef float *agreed
        cdef const float *undo
        cdef Components total
        cdef float share_along, share_across, further_along
        with nogil:
            for line in range(message.shape[0]):
                row = row_at(self.layout, self.rows[first + line])
                agreed = &self.agreed[first + line, 0]
                undo = &message[line, 0]
                total = components_of(undo, direction, size)
                share_along = share_kept(undo[size + SQUARE_ALONG], total.along * total.along, gain_along)
                share_across = share_kept(undo[size + SQUARE_ACROSS], total.across_squared, gain_across)
                further_along = total.along * (share_along - share_across)
                for column in range(size):
                    agreed[column] -= share_across * undo[column] + further_along * direction[column]
                for column in range(size):
                    row[column] = agreed[column]
