cimport cython
from libc.stdint cimport int32_t

from fastvec._native.simd cimport fv_input
from fastvec.training.predictive.minibatch cimport Block
from fastvec.training.predictive.groups cimport Groups
from fastvec.training.predictive.rows cimport Rows


@cython.final
cdef class Subwords:
    cdef Rows words
    cdef const float[::1] locks
    cdef Groups ngrams
    cdef Block parts
    cdef int32_t[::1] slots, held
    cdef float[:, ::1] sums, originals
    cdef float[::1] rates
    cdef int count, age, span

    cdef void list_parts(self, int32_t word) noexcept nogil
    cdef int compose(self, int32_t word) noexcept nogil
    cdef void hand_back(self) noexcept nogil

    cdef inline fv_input input_for(self, int32_t word, float weight, float rate) noexcept nogil:
        cdef int slot = self.slots[word] - 1
        if slot < 0:
            slot = self.compose(word)
        return fv_input(&self.sums[slot, 0], weight, rate * self.rates[slot])

    cdef inline void prefetch(self, int32_t word) noexcept nogil:
        if not self.slots[word]:
            self.ngrams.prefetch(word)

    cdef inline void make_room(self, int tokens, int words) noexcept nogil:
        """Call between blocks, before some more tokens that have so many words in sight."""
        self.age += tokens
        if self.age > self.span or self.count + words > self.held.shape[0]:
            self.hand_back()
