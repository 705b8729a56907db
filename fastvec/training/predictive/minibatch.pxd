cimport cython

from fastvec._native.simd cimport fv_block, fv_input


@cython.final
cdef class Block:
    cdef fv_block data
    cdef float[:, ::1] buffer
    cdef size_t taken
    cdef list log
    cdef int inputs
    cdef double loss

    cdef float *take(self, size_t floats) noexcept
    cdef void record(self) noexcept with gil
    cdef void run(self) noexcept nogil

    cdef inline void clear(self) noexcept nogil:
        self.inputs = self.data.examples = 0

    cdef inline fv_input *claim_inputs(self, int count) noexcept nogil:
        self.inputs += count
        return self.data.inputs + self.inputs - count

    cdef inline void end_example(self) noexcept nogil:
        self.data.input_ends[self.data.examples] = self.inputs
        self.data.examples += 1
