"""One thread's view of words that are sums of rows."""

cimport cython
from libc.stdint cimport int32_t

from fastvec._native.simd cimport fv_input
from fastvec.training.predictive.groups cimport Groups
from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.rows cimport Rows


@cython.final
cdef class Subwords:
    cdef Rows words
    cdef Groups ngrams
    # Lists one word's rows, for the kernels that add rows up and that add to rows.
    cdef Minibatch parts

    # For each word of the vocabulary: 1 plus the slot that holds its sum, or 0.
    cdef int32_t[::1] slot_of_word
    # For each slot: its word, its sum now and when it was made, and the factor on that sum's steps.
    cdef int32_t[::1] word_in_slot
    cdef float[:, ::1] sums
    cdef float[:, ::1] originals
    cdef float[::1] rates
    cdef int slots_used
    # Sums are handed back once they are `span` tokens old, or more than `most_slots` are in use.
    cdef int age
    cdef int span
    cdef int most_slots

    cdef void list_parts(self, int32_t word) noexcept nogil
    cdef int compose(self, int32_t word) noexcept nogil
    cdef void hand_back(self) noexcept nogil

    cdef inline fv_input input_for(self, int32_t word, float weight, float rate) noexcept nogil:
        """The one input that stands for all of a word's rows."""
        cdef int slot = self.slot_of_word[word] - 1
        if slot < 0:
            slot = self.compose(word)
        return fv_input(&self.sums[slot, 0], weight, rate * self.rates[slot])

    cdef inline void prefetch(self, int32_t word) noexcept nogil:
        """Fetch a word's n-grams, unless their sum is at hand."""
        if not self.slot_of_word[word]:
            self.ngrams.prefetch(word)

    cdef inline void advance(self, int tokens) noexcept nogil:
        """Call between minibatches, before some more tokens are trained."""
        self.age += tokens
        if self.age > self.span or self.slots_used > self.most_slots:
            self.hand_back()
