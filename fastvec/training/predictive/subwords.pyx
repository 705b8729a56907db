"""One thread's view of words that are sums of rows."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastvec._native.layout cimport row_at
from fastvec._native.simd cimport FV_EXAMPLES, kernels
from fastvec.training.predictive.rows cimport lock_of

import numpy as np

from fastvec.core.arrays import aligned_zeros, padded

cdef enum:
    PREFETCH_DISTANCE = 2


@cython.final
cdef class Subwords:
    """Adds up a word's rows once, lets the sum train as one row, and later hands its change back to them.

    So a word costs its n-grams once in a while, and not in every window that has it.

    Parameters
    ----------
    words, ngrams
        Each word's own row, and its n-grams.
    span
        The number of tokens after which changes are handed back.
    reach
        The largest radius of a window.
    """

    def __init__(self, Rows words, Groups ngrams, int span, int64_t reach):
        cdef int64_t vocabulary = len(words.matrix)
        # Up to FV_EXAMPLES passages, each with as many centres and their windows.
        cdef int64_t words_in_sight = FV_EXAMPLES * (FV_EXAMPLES + 2 * reach)
        self.words = words
        self.ngrams = ngrams
        self.parts = Minibatch(words.layout.stride, 1 + ngrams.largest, 0)
        self.span = span
        self.most_slots = min(span + words_in_sight, vocabulary)

        slots = min(self.most_slots + words_in_sight, vocabulary)
        self.slot_of_word = np.zeros(vocabulary, np.int32)
        self.word_in_slot = np.zeros(slots, np.int32)
        self.sums = aligned_zeros(slots, padded(words.layout.stride))
        self.originals = aligned_zeros(slots, padded(words.layout.stride))
        self.rates = np.zeros(slots, np.float32)

    cdef void list_parts(self, int32_t word) noexcept nogil:
        """Make a word's own row and its n-grams the inputs of the one example in `parts`."""
        cdef float *own_row = row_at(self.words.layout, word)
        self.parts.clear()
        self.parts.claim_inputs(1)[0] = fv_input(own_row, 1, lock_of(self.words.locks, word))
        self.ngrams.add(self.parts, word, 1, 1)
        self.parts.end_example()

    cdef int compose(self, int32_t word) noexcept nogil:
        """Add up a word's rows in the next free slot, and return that."""
        cdef int slot = self.slots_used
        self.slots_used += 1
        self.slot_of_word[word] = slot + 1
        self.word_in_slot[slot] = word

        self.list_parts(word)
        self.parts.data.hidden = &self.sums[slot, 0]
        kernels().gather(&self.parts.data)
        memcpy(&self.originals[slot, 0], &self.sums[slot, 0], self.sums.shape[1] * sizeof(float))

        # Every row takes the whole of a step, so the sum takes it once for each that is not locked.
        cdef float rate = 0
        cdef int part
        for part in range(self.parts.input_count):
            rate += self.parts.data.inputs[part].rate
        self.rates[slot] = rate
        return slot

    cdef void hand_back(self) noexcept nogil:
        """Divide the change of each sum among its rows, and free all slots."""
        cdef int slot, column
        cdef float share
        cdef float *change
        cdef const float *original
        for slot in range(self.slots_used):
            self.slot_of_word[self.word_in_slot[slot]] = 0
            if self.rates[slot] == 0:
                continue
            self.ngrams.prefetch(self.word_in_slot[min(slot + PREFETCH_DISTANCE, self.slots_used - 1)])
            change = &self.sums[slot, 0]
            original = &self.originals[slot, 0]
            share = 1 / self.rates[slot]
            for column in range(self.sums.shape[1]):
                change[column] = share * (change[column] - original[column])
            self.list_parts(self.word_in_slot[slot])
            self.parts.data.hidden = change
            kernels().scatter(&self.parts.data)
        self.slots_used = 0
        self.age = 0
