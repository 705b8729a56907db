"""The few examples that the kernel trains on in one step."""

cimport cython

from fastvec._native.simd cimport fv_input, fv_minibatch, kernels


@cython.final
cdef class Minibatch:
    cdef fv_minibatch data
    cdef float[::1] buffer
    cdef float *unused
    cdef int input_count
    # The current limits on its examples, and on the words that they predict together.
    cdef int most_examples
    cdef int most_words
    # Summed over its steps, until the learner clears it.
    cdef double loss

    cdef float *allot(self, size_t floats) noexcept

    cdef inline void clear(self) noexcept nogil:
        """Remove all examples."""
        self.input_count = 0
        self.data.examples = 0

    cdef inline fv_input *claim_inputs(self, int count) noexcept nogil:
        """Room for more inputs of the current example, which the caller fills in."""
        cdef fv_input *claimed = self.data.inputs + self.input_count
        self.input_count += count
        return claimed

    cdef inline void end_example(self) noexcept nogil:
        """Close the current example. Further inputs belong to the next."""
        self.data.input_ends[self.data.examples] = self.input_count
        self.data.examples += 1

    cdef inline bint is_full(self) noexcept nogil:
        """Whether it may take no more examples."""
        return self.data.examples == self.most_examples

    cdef inline void step(self) noexcept nogil:
        """Take one gradient step on the examples and their targets."""
        self.loss += kernels().predict(&self.data)
