"""The loops behind nearest-neighbour search."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from fastvec._native.simd cimport kernels

import numpy as np

cdef enum:
    # Scores are first tested this many at a time, which vectorises and nearly always finds nothing.
    SCORES_AT_ONCE = 64

# The best rows so far for one query, with the worst of them on top.
cdef struct Heap:
    float *scores
    int64_t *rows
    int64_t size


def cosines_into(const float[:, ::1] rows, const float[::1] unit, float[::1] out):
    """Fill `out` with the cosine of each row and a vector of length 1."""
    if rows.shape[1] != len(unit) or len(rows) != len(out):
        raise ValueError(f"the query has {len(unit)} dimensions, but the vectors have {rows.shape[1]}")
    if len(rows) and len(unit):
        with nogil:
            kernels().cosines(&rows[0, 0], rows.shape[0], rows.shape[1], &unit[0], &out[0])


cdef inline bint is_worse(Heap heap, int64_t place, float score, int64_t row) noexcept nogil:
    """Whether the entry at `place` ranks below this one. Of equal scores, the later row does."""
    return heap.scores[place] < score or heap.scores[place] == score and heap.rows[place] > row


cdef void replace_worst(Heap heap, float score, int64_t row) noexcept nogil:
    cdef int64_t place = 0
    cdef int64_t child = 1
    while child < heap.size:
        if child + 1 < heap.size and is_worse(heap, child + 1, heap.scores[child], heap.rows[child]):
            child += 1
        if not is_worse(heap, child, score, row):
            break
        heap.scores[place] = heap.scores[child]
        heap.rows[place] = heap.rows[child]
        place = child
        child = 2 * child + 1
    heap.scores[place] = score
    heap.rows[place] = row


cdef inline bint any_above(const float *scores, int64_t count, float limit) noexcept nogil:
    cdef int found = 0
    cdef int64_t at
    for at in range(count):
        found |= scores[at] > limit
    return found


cdef void offer_to(Heap heap, const float *scores, int64_t count, int64_t first_row) noexcept nogil:
    cdef int64_t start = 0
    cdef int64_t stop, at
    while start < count:
        stop = min(start + SCORES_AT_ONCE, count)
        if any_above(scores + start, stop - start, heap.scores[0]):
            for at in range(start, stop):
                if scores[at] > heap.scores[0]:
                    replace_worst(heap, scores[at], first_row + at)
        start = stop


cdef class TopRows:
    """For each of several queries, the `count` rows with the highest scores so far.

    Scores of -inf and NaN never enter.
    """

    cdef float[:, ::1] scores
    cdef int64_t[:, ::1] rows

    def __init__(self, queries, count):
        self.scores = np.empty((queries, count), np.float32)
        self.rows = np.empty((queries, count), np.int64)
        self.scores[:, :] = -INFINITY
        self.rows[:, :] = -1

    cdef inline Heap heap_of(self, int64_t query) noexcept nogil:
        return Heap(&self.scores[query, 0], &self.rows[query, 0], self.scores.shape[1])

    def offer(self, const float[:, ::1] scores, int64_t first_row):
        """Consider scores[query, i] for row first_row + i. Rows must come in rising order."""
        cdef int64_t query
        if len(scores) != len(self.scores):
            raise ValueError("there must be one row of scores for each query")
        if self.scores.shape[1] == 0:
            return
        with nogil:
            for query in range(scores.shape[0]):
                offer_to(self.heap_of(query), &scores[query, 0], scores.shape[1], first_row)

    def ranked(self):
        """Return a list of (row, score) for each query, best first. This uses the heaps up."""
        cdef list rankings = []
        cdef list ranking
        cdef int64_t query
        cdef Heap heap
        for query in range(self.scores.shape[0]):
            heap = self.heap_of(query)
            ranking = []
            while heap.size:
                if heap.rows[0] >= 0:
                    ranking.append((heap.rows[0], heap.scores[0]))
                heap.size -= 1
                replace_worst(heap, heap.scores[heap.size], heap.rows[heap.size])
            ranking.reverse()
            rankings.append(ranking)
        return rankings
