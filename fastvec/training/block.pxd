cimport cython

from fastvec.simd cimport fv_block, fv_input


@cython.final
cdef class Block:
    cdef fv_block data
    cdef list buffers
    cdef int inputs
    cdef double loss

    cdef void *allocate(self, size_t floats) except NULL
    cdef void run(self) noexcept nogil

    cdef inline void clear(self) noexcept nogil:
        self.inputs = self.data.examples = 0

    cdef inline void add_input(self, float *row, float weight, float rate) noexcept nogil:
        self.data.inputs[self.inputs] = fv_input(row, weight, rate)
        self.inputs += 1

    cdef inline void end_example(self) noexcept nogil:
        self.data.input_ends[self.data.examples] = self.inputs
        self.data.examples += 1
