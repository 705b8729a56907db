from cython cimport floating

cdef enum:
    LANES = 8


cdef inline floating dot(const floating *one, const floating *other, Py_ssize_t size) noexcept nogil:
    # Separate sums, because compilers may not reorder a single one to vectorise it.
    cdef floating sums[LANES]
    cdef floating total = 0
    cdef Py_ssize_t step, at
    for at in range(LANES):
        sums[at] = 0
    for step in range(size // LANES):
        for at in range(LANES):
            sums[at] += one[step * LANES + at] * other[step * LANES + at]
    for at in range(size - size % LANES, size):
        total += one[at] * other[at]
    for at in range(LANES):
        total += sums[at]
    return total
