"""One thread's view of words that are sums of rows."""

cimport cython
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from fastvec._native.layout cimport row_at
from fastvec._native.simd cimport FV_EXAMPLES, kernels

import numpy as np

from fastvec.core.arrays import aligned_zeros, padded


@cython.final
cdef class Subwords:
    """Adds up a word's rows once, lets the sum train as one row, and then deals its change back out.

    That is after `span` tokens, so a word costs its n-grams once, and not in every window that has it.
    """

    def __init__(self, Rows words, const float[::1] locks, Groups ngrams, int span, int64_t reach):
        room = min(span + 2 * (2 * reach + FV_EXAMPLES), len(words.matrix) + 2 * reach + FV_EXAMPLES)
        size = words.layout.stride
        self.words, self.locks, self.ngrams, self.span = words, locks, ngrams, span
        self.parts = Block(size, 1 + ngrams.largest, 0)
        self.slots, self.held = np.zeros(len(words.matrix), np.int32), np.zeros(room, np.int32)
        self.sums, self.originals = aligned_zeros(room, padded(size)), aligned_zeros(room, padded(size))
        self.rates = np.zeros(room, np.float32)

    cdef void list_parts(self, int32_t word) noexcept nogil:
        cdef float lock = self.locks[word if self.locks.shape[0] > 1 else 0]
        self.parts.clear()
        self.parts.claim_inputs(1)[0] = fv_input(row_at(self.words.layout, word), 1, lock)
        self.ngrams.add(self.parts, word, 1, 1)
        self.parts.end_example()

    cdef int compose(self, int32_t word) noexcept nogil:
        """Every row takes the whole of a step, so the sum takes it once for each that is free."""
        cdef int slot = self.count, part
        cdef float rate = 0
        self.list_parts(word)
        self.parts.data.hidden = &self.sums[slot, 0]
        kernels().gather(&self.parts.data)
        memcpy(&self.originals[slot, 0], &self.sums[slot, 0], self.sums.shape[1] * sizeof(float))
        for part in range(self.parts.inputs):
            rate += self.parts.data.inputs[part].rate
        self.count += 1
        self.slots[word], self.held[slot], self.rates[slot] = self.count, word, rate
        return slot

    cdef void hand_back(self) noexcept nogil:
        cdef int slot, at
        cdef float share
        cdef float *change
        cdef const float *original
        for slot in range(self.count):
            self.slots[self.held[slot]] = 0
            if self.rates[slot] == 0:
                continue
            self.ngrams.prefetch(self.held[min(slot + 2, self.count - 1)])
            change, original, share = &self.sums[slot, 0], &self.originals[slot, 0], 1 / self.rates[slot]
            for at in range(self.sums.shape[1]):
                change[at] = share * (change[at] - original[at])
            self.list_parts(self.held[slot])
            self.parts.data.hidden = change
            kernels().scatter(&self.parts.data)
        self.count = self.age = 0
