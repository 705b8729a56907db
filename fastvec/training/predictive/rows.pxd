cimport cython
from libc.stdint cimport int64_t

from fastvec._native.layout cimport Layout


@cython.final
cdef class Rows:
    cdef const float[:, ::1] matrix
    cdef float[:, ::1] copies, originals
    cdef const int64_t[::1] copied
    cdef const float[::1] shares
    cdef Layout layout

    cdef void pull(self) noexcept nogil
    cdef void push(self) noexcept nogil

    cdef inline void exchange(self, bint back) noexcept nogil:
        if back:
            self.push()
        else:
            self.pull()
