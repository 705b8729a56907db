"""Character n-grams as fastText hashes them, and sums of rows."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t, uint32_t

from fastvec._native.simd cimport fv_prefetch

import numpy as np

cdef enum:
    ROWS_AHEAD = 6
    CACHE_LINE_FLOATS = 16

cdef uint32_t FNV_OFFSET = 2166136261U
cdef uint32_t FNV_PRIME = 16777619U


cdef inline bint continues_character(uint8_t byte) noexcept nogil:
    return byte & 0xC0 == 0x80


cdef inline uint32_t hashed_with(uint32_t value, uint8_t byte) noexcept nogil:
    """One step of FNV-1a, with the sign extension that fastText's files depend on."""
    return (value ^ <uint32_t><int8_t>byte) * FNV_PRIME


cdef int64_t hash_word(
    const uint8_t *word, int64_t length, int shortest, int longest, uint32_t buckets, int32_t *out
) noexcept nogil:
    """Write the buckets of a word between its marks, unless `out` is NULL, and return their number."""
    cdef int64_t count = 0
    cdef int64_t start, end
    cdef uint32_t value
    cdef int characters
    cdef bint is_only_a_mark
    for start in range(length):
        if continues_character(word[start]):
            continue
        value = FNV_OFFSET
        end = start
        characters = 0
        while end < length and characters < longest:
            value = hashed_with(value, word[end])
            end += 1
            if end < length and continues_character(word[end]):
                continue
            characters += 1
            is_only_a_mark = characters == 1 and (start == 0 or end == length)
            if characters >= shortest and not is_only_a_mark:
                if out:
                    out[count] = value % buckets
                count += 1
    return count


cdef bytes marked_word(object word, int32_t buckets):
    return b"" if word is None or buckets <= 0 else b"<%b>" % word


def word_buckets(word, int shortest, int longest, int32_t buckets):
    """Return the buckets of one word, with less overhead than `ngram_buckets` has."""
    cdef bytes text = marked_word(word, buckets)
    result = np.empty(hash_word(text, len(text), shortest, longest, 1, NULL), np.int32)
    cdef int32_t[::1] out = result
    hash_word(text, len(text), shortest, longest, buckets, &out[0])
    return result


def ngram_buckets(list words, int shortest, int longest, int32_t buckets):
    """Return (starts, buckets): word i has buckets[starts[i]:starts[i + 1]]. A word is bytes, or None."""
    marked = [marked_word(word, buckets) for word in words]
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


cdef inline void prefetch_floats(const float *first, int64_t count) noexcept nogil:
    cdef const float *last = first + count - 1
    while first < last + CACHE_LINE_FLOATS:
        fv_prefetch(first)
        first += CACHE_LINE_FLOATS


def add_rows(
    const float[:, ::1] matrix, const int64_t[::1] starts, const int32_t[::1] members, float[:, ::1] sums
):
    """Add to sums[i] the rows members[starts[i]:starts[i + 1]] of `matrix`. A member of -1 adds nothing."""
    cdef int64_t size = matrix.shape[1]
    cdef int64_t groups = sums.shape[0]
    cdef int64_t group, at, column
    cdef int32_t upcoming
    cdef const float *row
    cdef float *total
    if len(starts) != groups + 1 or sums.shape[1] != size or starts[groups] > len(members):
        raise ValueError("the sums do not match the groups")
    cdef int64_t last = starts[groups] - 1
    with nogil:
        for at in range(starts[0], last + 1):
            if members[at] >= matrix.shape[0]:
                raise ValueError(f"a row lies beyond the {len(matrix):,} that there are")
        for group in range(groups):
            total = &sums[group, 0]
            for at in range(starts[group], starts[group + 1]):
                upcoming = max(members[min(at + ROWS_AHEAD, last)], 0)
                prefetch_floats(&matrix[upcoming, 0], size)
                if members[at] >= 0:
                    row = &matrix[members[at], 0]
                    for column in range(size):
                        total[column] += row[column]
