"""Finding and prefetching the rows of a matrix."""

from libc.stdint cimport int32_t, int64_t, uint64_t, uintptr_t
from libc.string cimport memcpy

from fastvec._native.simd cimport FV_LINE, fv_prefetch, fv_prefetch_to_write

cdef enum:
    # The rows that one number of `Copies.present` stands for.
    BLOCK_ROWS = 64


# The rows that a thread in isolation has touched.
cdef struct Copies:
    # For each row: 1 plus the place of its copy in `values`, or 0. And a bit that says whether it has one.
    int32_t *slots
    uint64_t *present
    float *values
    int32_t count


# Where a matrix's rows lie. A struct, so that a loop can hold a copy in registers.
cdef struct Layout:
    float *shared
    # This thread's copies of the first `hot` rows.
    float *private
    # Floats from one row to the next. Copies are padded, since aligned rows are faster.
    int64_t stride
    int64_t private_stride
    int64_t hot
    # Unless this is NULL, a row is copied here when it is first touched, and `shared` is only read.
    Copies *copies
    # Whether the rows are only read.
    bint frozen


cdef inline float *copy_of(Layout layout, int64_t row) noexcept nogil:
    """This thread's copy of a row, which is made if there is none yet."""
    cdef Copies *copies = layout.copies
    cdef int32_t slot = copies.slots[row]
    if slot:
        return copies.values + (slot - 1) * layout.private_stride
    cdef float *copy = copies.values + copies.count * layout.private_stride
    copies.count += 1
    copies.slots[row] = copies.count
    copies.present[row // BLOCK_ROWS] |= <uint64_t>1 << row % BLOCK_ROWS
    memcpy(copy, layout.shared + row * layout.stride, layout.stride * sizeof(float))
    prefetch_to_write(copy + 4 * layout.private_stride, layout.stride)
    return copy


cdef inline float *row_at(Layout layout, int64_t row) noexcept nogil:
    """The start of a row, or of this thread's copy of it."""
    if layout.copies != NULL:
        return copy_of(layout, row)
    if not layout.hot:
        return layout.shared + row * layout.stride
    # A mask, since a branch here could not be predicted.
    cdef uintptr_t is_hot = -<uintptr_t>(row < layout.hot)
    cdef uintptr_t private = <uintptr_t>layout.private + row * layout.private_stride * sizeof(float)
    cdef uintptr_t shared = <uintptr_t>layout.shared + row * layout.stride * sizeof(float)
    return <float *>((private & is_hot) | (shared & ~is_hot))


cdef inline void prefetch_to_read(const float *line, int64_t floats) noexcept nogil:
    """Fetch every cache line that some floats reach into, and leave it to other cores too."""
    cdef const float *last = line + floats - 1
    while line < last:
        fv_prefetch(line)
        line += FV_LINE
    fv_prefetch(last)


cdef inline void prefetch_to_write(const float *line, int64_t floats) noexcept nogil:
    """Fetch every cache line that some floats reach into, for this core alone."""
    cdef const float *last = line + floats - 1
    while line < last:
        fv_prefetch_to_write(line)
        line += FV_LINE
    fv_prefetch_to_write(last)


cdef inline void prefetch_row(Layout layout, int64_t row) noexcept nogil:
    """Fetch a row."""
    cdef const float *copy
    cdef const float *original
    if layout.copies != NULL:
        original = layout.shared + row * layout.stride
        copy = layout.copies.values + (layout.copies.slots[row] - 1) * layout.private_stride
        prefetch_to_read(copy if layout.copies.slots[row] else original, layout.stride)
    elif layout.frozen:
        prefetch_to_read(row_at(layout, row), layout.stride)
    else:
        prefetch_to_write(row_at(layout, row), layout.stride)
