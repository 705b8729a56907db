"""Finding and prefetching the rows of a matrix."""

from libc.stdint cimport int64_t

from fastvec._native.simd cimport FV_LINE, fv_prefetch, fv_prefetch_to_write


# Where a matrix's rows lie. A struct, so that a loop can hold a copy in registers.
cdef struct Layout:
    float *shared
    # This thread's copies of the first `hot` rows.
    float *private
    # Floats from one row to the next.
    int64_t stride
    int64_t hot
    # Whether the rows are only read.
    bint frozen


cdef inline float *row_at(Layout layout, int64_t row) noexcept nogil:
    """The start of a row, or of this thread's copy of it."""
    cdef float *rows = layout.private if row < layout.hot else layout.shared
    return rows + row * layout.stride


cdef inline void prefetch_row(Layout layout, int64_t row) noexcept nogil:
    """Fetch every cache line that a row reaches into."""
    cdef const float *line = row_at(layout, row)
    cdef const float *last = line + layout.stride - 1
    if layout.frozen:  # Asking to write would take the lines from other cores that only read them too.
        while line < last + FV_LINE:
            fv_prefetch(line)
            line += FV_LINE
        return
    while line < last:
        fv_prefetch_to_write(line)
        line += FV_LINE
    fv_prefetch_to_write(last)
