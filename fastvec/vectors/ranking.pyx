"""The loops behind nearest-neighbour search."""

from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from fastvec._native.simd cimport kernels

import numpy as np

cdef enum:
    GLANCE = 64


def cosines_into(const float[:, ::1] rows, const float[::1] unit, float[::1] out):
    if rows.shape[1] != len(unit) or len(rows) != len(out):
        raise ValueError(f"the query has {len(unit)} dimensions, but the vectors have {rows.shape[1]}")
    if len(rows) and len(unit):
        with nogil:
            kernels().cosines(&rows[0, 0], rows.shape[0], rows.shape[1], &unit[0], &out[0])


cdef inline bint worse(float score, int64_t row, float other_score, int64_t other_row) noexcept nogil:
    return score < other_score or score == other_score and row > other_row


cdef void replace_worst(float *scores, int64_t *rows, int64_t size, float score, int64_t row) noexcept nogil:
    cdef int64_t at = 0, child = 1
    while child < size:
        child += child + 1 < size and worse(scores[child + 1], rows[child + 1], scores[child], rows[child])
        if not worse(scores[child], rows[child], score, row):
            break
        scores[at], rows[at] = scores[child], rows[child]
        at, child = child, 2 * child + 1
    scores[at], rows[at] = score, row


cdef class Best:
    """For each of several queries, the `count` rows with the highest scores so far.

    Each is a heap with its worst on top. Scores of -inf and NaN never enter.
    """

    cdef float[:, ::1] scores
    cdef int64_t[:, ::1] rows

    def __init__(self, queries, count):
        self.scores, self.rows = np.empty((queries, count), np.float32), np.empty((queries, count), np.int64)
        self.scores[:, :], self.rows[:, :] = -INFINITY, -1

    def offer(self, const float[:, ::1] scores, int64_t first_row):
        """Consider scores[query, i] for row first_row + i. Rows must come in rising order."""
        cdef int64_t query, start, stop, at, size = self.scores.shape[1]
        cdef const float *offered
        cdef float *kept
        cdef int better
        if len(scores) != len(self.scores):
            raise ValueError("there must be one row of scores for each query")
        with nogil:
            for query in range(scores.shape[0] if size else 0):
                offered, kept = &scores[query, 0], &self.scores[query, 0]
                stop = 0
                while stop < scores.shape[1]:
                    start, stop, better = stop, min(stop + GLANCE, scores.shape[1]), 0
                    for at in range(start, stop):  # Vectorises, and nearly always finds nothing.
                        better |= offered[at] > kept[0]
                    for at in range(start, stop if better else start):
                        if offered[at] > kept[0]:
                            replace_worst(kept, &self.rows[query, 0], size, offered[at], first_row + at)

    def ranked(self):
        """For each query, a list of (row, score), best first. This uses the heaps up."""
        cdef int64_t query, last
        cdef float *scores
        cdef int64_t *rows
        cdef list ranking, rankings = []
        for query in range(self.scores.shape[0]):
            scores, rows, ranking = &self.scores[query, 0], &self.rows[query, 0], []
            for last in range(self.scores.shape[1] - 1, -1, -1):
                if rows[0] >= 0:
                    ranking.append((rows[0], scores[0]))
                replace_worst(scores, rows, last, scores[last], rows[last])
            ranking.reverse()
            rankings.append(ranking)
        return rankings
