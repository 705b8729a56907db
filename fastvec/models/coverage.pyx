"""Finds the words and the documents from which a corpus gives nothing to learn."""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def lone_words(const int32_t[::1] ids, const int64_t[::1] offsets, const uint8_t[::1] is_known):
    """Count how often each word is the only known one of its sentence, and mark the sentences with none."""
    all_lone_counts = np.zeros(len(is_known), np.int64)
    all_empty = np.zeros(len(offsets) - 1, np.uint8)
    cdef int64_t[::1] lone_counts = all_lone_counts
    cdef uint8_t[::1] is_empty = all_empty
    cdef int64_t sentence, at
    cdef int32_t last_known = 0
    cdef int known
    with nogil:
        for sentence in range(is_empty.shape[0]):
            known = 0
            for at in range(offsets[sentence], offsets[sentence + 1]):
                if is_known[ids[at]]:
                    last_known = ids[at]
                    known += 1
                    if known == 2:
                        break
            if known == 1:
                lone_counts[last_known] += 1
            is_empty[sentence] = known == 0
    return all_lone_counts, all_empty.view(bool)
