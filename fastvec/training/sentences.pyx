"""A chunk of the corpus as the model sees it: words dropped, and the gaps closed."""

cimport cython

from fastvec._native.hashing cimport mix, random_at
from fastvec._native.simd cimport fv_prefetch

import numpy as np

cdef enum:
    FATES_AHEAD = 32


def subsampling_table(rows, keep_probabilities):
    """For each corpus id: its row, and the largest 31 random bits that keep it (-1 if it has no row)."""
    thresholds = (np.minimum(keep_probabilities[rows], 1) * 2**31 - 1).astype(np.int32)
    return np.stack([np.maximum(rows, 0), np.where(rows >= 0, thresholds, -1)], 1).astype(np.int32)


@cython.final
cdef class Sentences:
    """A token's fate depends only on its position, so chunks agree about the words at their borders.

    `reach` is how many words beyond a border must be in sight. Positions count from `origin`.
    """

    def __init__(self, corpus, const int32_t[:, ::1] fates, int reach, int chunk_tokens):
        self.ids, self.offsets, self.fates, self.reach = corpus.ids, corpus.offsets, fates, reach
        self.store = np.zeros(chunk_tokens + 2 * <int64_t>reach + LOOKAHEAD, np.int32)
        self.kept_before = np.zeros(chunk_tokens + 1, np.int32)
        self.words = &self.store[reach]

    cdef inline int keep(self, int64_t position, int slot) noexcept nogil:
        """Put a token's row in a slot, and say whether it stays there."""
        cdef const int32_t *fate = &self.fates[0, 0] + 2 * <int64_t>self.ids[position]
        self.words[slot] = fate[0]
        return <int32_t>(random_at(self.stream, position - self.origin) >> 33) <= fate[1]

    cdef void load(self, uint64_t stream, int64_t start, int64_t stop) noexcept nogil:
        cdef int64_t low = 0, high = self.offsets.shape[0] - 1, middle, at
        cdef int count = 0
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self.offsets[middle] <= start else (low, middle)
        self.stream, self.start, self.stop, self.number = stream, start, stop, low
        for at in range(start, stop):
            fv_prefetch(&self.fates[self.ids[min(at + FATES_AHEAD, stop - 1)], 0])
            count += self.keep(at, count)
            self.kept_before[at - start + 1] = count
        self.count = count

    cdef uint64_t fingerprint(self, int64_t start, int64_t stop) noexcept nogil:
        """A hash of the rows of these tokens, or 0 if none has a row."""
        cdef uint64_t value = 0
        cdef int64_t at
        for at in range(start, stop):
            if self.fates[self.ids[at], 1] >= 0:
                value = mix(value + self.fates[self.ids[at], 0]) | 1
        return value

    cdef bint next(self, Sentence *sentence) noexcept nogil:
        """Find the chunk's next sentence that has a word to train, if there is one."""
        cdef int64_t begin, end, at
        while self.offsets[self.number] < self.stop:
            begin, end = self.offsets[self.number], self.offsets[self.number + 1]
            sentence.number = self.number
            sentence.lowest = sentence.first = self.kept_before[max(begin, self.start) - self.start]
            sentence.beyond = sentence.last = self.kept_before[min(end, self.stop) - self.start]
            self.number += 1
            if sentence.first == sentence.last:
                continue
            at = self.start
            while at > begin and sentence.lowest > -self.reach:
                at -= 1
                sentence.lowest -= self.keep(at, sentence.lowest - 1)
            at = self.stop
            while at < end and sentence.beyond < self.count + self.reach:
                sentence.beyond += self.keep(at, sentence.beyond)
                at += 1
            return True
        return False
