"""Character n-grams as fastText hashes them, and sums of rows."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t

from fastvec._native.layout cimport Layout, prefetch_row

import numpy as np

cdef enum:
    AHEAD = 6


cdef inline bint continues_character(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef int64_t hash_word(
    const uint8_t *word, int64_t length, int shortest, int longest, uint32_t buckets, int32_t *out
) noexcept nogil:
    """The n-grams of a word between its marks. Counts them only, if `out` is NULL."""
    cdef int64_t count = 0, start, at
    cdef uint32_t value
    cdef int size
    for start in range(length):
        value, at, size = 2166136261U, start, 0
        while at < length and size < longest and not continues_character(word[start]):
            while True:  # FNV-1a, with the sign extension that fastText's files depend on.
                value = (value ^ <uint32_t><int8_t>word[at]) * 16777619U
                at += 1
                if at == length or not continues_character(word[at]):
                    break
            size += 1
            if size >= shortest and not (size == 1 and (start == 0 or at == length)):
                if out:
                    out[count] = value % buckets
                count += 1
    return count


def ngram_buckets(list words, int shortest, int longest, int32_t buckets):
    """(starts, buckets): word i has buckets[starts[i]:starts[i + 1]]. A word is bytes, or None."""
    marked = [b"" if word is None or buckets <= 0 else b"<%b>" % word for word in words]
    all_starts = np.zeros(len(words) + 1, np.int64)
    cdef int64_t[::1] starts = all_starts
    cdef int64_t i
    cdef bytes text
    for i, text in enumerate(marked):
        starts[i + 1] = starts[i] + hash_word(text, len(text), shortest, longest, 1, NULL)
    result = np.empty(starts[len(words)], np.int32)
    cdef int32_t[::1] out = result
    for i, text in enumerate(marked):
        hash_word(text, len(text), shortest, longest, buckets, &out[starts[i]])
    return all_starts, result


def add_rows(
    const float[:, ::1] matrix, const int64_t[::1] starts, const int32_t[::1] members, float[:, ::1] sums
):
    """Add to sums[i] the rows members[starts[i]:starts[i + 1]] of `matrix`. A member of -1 adds nothing."""
    cdef int64_t i, at, last, column, size = matrix.shape[1]
    cdef const float *row
    cdef float *total
    cdef Layout layout = Layout(<float *>&matrix[0, 0], NULL, size, 0, True)
    if len(starts) != len(sums) + 1 or sums.shape[1] != size or starts[len(sums)] > len(members):
        raise ValueError("the sums do not match the groups")
    with nogil:
        for at in range(starts[0], starts[sums.shape[0]]):
            if members[at] >= matrix.shape[0]:
                raise ValueError(f"a row lies beyond the {len(matrix):,} that there are")
        last = starts[sums.shape[0]] - 1
        for i in range(sums.shape[0]):
            total = &sums[i, 0]
            for at in range(starts[i], starts[i + 1]):
                prefetch_row(layout, max(members[min(at + AHEAD, last)], 0))
                if members[at] >= 0:
                    row = &matrix[members[at], 0]
                    for column in range(size):
                        total[column] += row[column]
