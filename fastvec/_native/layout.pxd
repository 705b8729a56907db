from libc.stdint cimport int64_t

from fastvec._native.simd cimport FV_LINE, fv_prefetch, fv_prefetch_to_write


# A struct, so that a loop can hold a copy in registers.
cdef struct Layout:
    float *shared
    float *private
    int64_t stride
    int64_t hot
    bint frozen


cdef inline float *row_at(Layout layout, int64_t row) noexcept nogil:
    return (layout.private if row < layout.hot else layout.shared) + row * layout.stride


cdef inline void prefetch_row(Layout layout, int64_t row) noexcept nogil:
    cdef const float *at = row_at(layout, row)
    cdef const float *last = at + layout.stride - 1
    if layout.frozen:  # Asking to write would take the lines from other cores that only read them too.
        while at < last + FV_LINE:
            fv_prefetch(at)
            at += FV_LINE
        return
    while at < last:
        fv_prefetch_to_write(at)
        at += FV_LINE
    fv_prefetch_to_write(last)
