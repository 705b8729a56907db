"""Rows of a sparse matrix of counts."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


def count_columns(const int32_t[:, ::1] columns, const int64_t[::1] ends, int64_t width):
    """Each sentence's distinct columns, their counts, and where each sentence's end among those.

    `columns` has a row for each token, with the column of each n-gram that starts there, or -1.
    """
    cdef int64_t size = columns.shape[0] * columns.shape[1], count = 0, at = 0, first, sentence, place
    results = np.empty(size + 1, np.int32), np.zeros(size + 1, np.int32), np.empty(len(ends), np.int64)
    cdef int32_t[::1] counts = results[0], distinct = results[1], places = np.zeros(width, np.int32)
    cdef int64_t[::1] row_ends = results[2]
    cdef const int32_t *flat = &columns[0, 0]
    cdef bint new
    with nogil:
        for sentence in range(ends.shape[0]):
            first = count
            while at < ends[sentence] * columns.shape[1]:
                if flat[at] >= 0:
                    # No branch on whether a word recurs, which cannot be predicted.
                    place = places[flat[at]] - 1
                    new = place < first
                    place = count if new else place
                    counts[count], distinct[count] = 0, flat[at]
                    counts[place] += 1
                    places[flat[at]] = place + 1
                    count += new
                at += 1
            row_ends[sentence] = count
    return results[0][:count], results[1][:count], results[2]
