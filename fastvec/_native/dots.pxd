"""A dot product for loops that need no kernel of their own."""

from cython cimport floating

cdef enum:
    LANES = 8


cdef inline floating dot(const floating *one, const floating *other, Py_ssize_t size) noexcept nogil:
    """The dot product of two vectors."""
    # Separate sums, because compilers may not reorder a single one to vectorise it.
    cdef floating sums[LANES]
    cdef floating total = 0
    cdef Py_ssize_t step, lane, column
    for lane in range(LANES):
        sums[lane] = 0
    for step in range(size // LANES):
        for lane in range(LANES):
            sums[lane] += one[step * LANES + lane] * other[step * LANES + lane]
    for column in range(size - size % LANES, size):
        total += one[column] * other[column]
    for lane in range(LANES):
        total += sums[lane]
    return total
