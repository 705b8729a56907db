"""The row that holds each bucket of n-grams, and the values of a bucket that has no row."""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t, uint64_t

from fastvec._native.hashing cimport mix, random_at
from fastvec._native.simd cimport fv_prefetch

import os

import numpy as np

cdef enum:
    VALUES_PER_DRAW = 4
    BITS_PER_VALUE = 16
    VALUES_AT_ONCE = 128
    CACHE_LINE_FLOATS = 16
    SLOTS_AHEAD = 8

# Differs from process to process, so that no file can have buckets that all want the same slot.
cdef uint64_t SALT = int.from_bytes(os.urandom(8), "little")


cdef void start_row(uint64_t seed, int32_t bucket, float *row, int64_t size) noexcept nogil:
    """Write a bucket's starting values. Saved files depend on every bit of them: see docs/file-format.md."""
    cdef uint64_t stream = random_at(seed, bucket)
    cdef float step = <float>(1.0 / (size << BITS_PER_VALUE))
    # Drawing and converting in separate loops lets the compiler vectorise the second.
    cdef int16_t[VALUES_AT_ONCE] numbers
    cdef int64_t first = 0
    cdef int64_t count, draw, part, column
    cdef uint64_t bits
    while first < size:
        count = min(size - first, <int64_t>VALUES_AT_ONCE)
        for draw in range(1 + (count - 1) // VALUES_PER_DRAW):
            bits = random_at(stream, first // VALUES_PER_DRAW + draw)
            for part in range(VALUES_PER_DRAW):
                numbers[VALUES_PER_DRAW * draw + part] = <int16_t>(bits >> BITS_PER_VALUE * part)
        for column in range(count):
            row[first + column] = (2 * numbers[column] + 1) * step  # Odd, so they lie evenly around zero.
        first += count


def fill_starting_rows(uint64_t seed, const int32_t[::1] buckets, float[:, ::1] out):
    """Fill each row of `out` with the starting values of its bucket: uniform within 1 / size of zero."""
    cdef int64_t row
    if out.shape[0] != buckets.shape[0]:
        raise ValueError("the rows do not match the buckets")
    with nogil:
        for row in range(buckets.shape[0]):
            start_row(seed, buckets[row], &out[row, 0], out.shape[1])


@cython.final
cdef class BucketIndex:
    """Numbers buckets in order of first appearance. It is a hash table, and never changes.

    Attributes
    ----------
    buckets
        The bucket of each row.
    """

    cdef readonly object buckets
    cdef int32_t[::1] bucket_of_row
    # Each slot has a row, or -1.
    cdef int32_t[::1] slots
    cdef uint64_t slot_mask

    def __init__(self, const int32_t[::1] buckets):
        self.number(buckets)
        if 2 * len(self.buckets) < len(buckets):
            self.number(self.buckets)  # The repeats made it larger than it has to be.

    cdef number(self, const int32_t[::1] buckets):
        cdef int64_t last = buckets.shape[0] - 1
        cdef int32_t rows = 0
        cdef int64_t at
        cdef uint64_t slot
        slot_count = 2 << len(buckets).bit_length()
        self.slots = np.full(slot_count, -1, np.int32)
        self.slot_mask = slot_count - 1
        distinct = np.empty(len(buckets), np.int32)
        self.bucket_of_row = distinct
        with nogil:
            for at in range(last + 1):
                fv_prefetch(&self.slots[self.first_slot(buckets[min(at + SLOTS_AHEAD, last)])])
                slot = self.slot_of(buckets[at])
                if self.slots[slot] < 0:
                    self.slots[slot] = rows
                    self.bucket_of_row[rows] = buckets[at]
                    rows += 1
        self.buckets = distinct[:rows]

    cdef inline uint64_t first_slot(self, int32_t bucket) noexcept nogil:
        return mix(SALT + bucket) & self.slot_mask

    cdef inline uint64_t slot_of(self, int32_t bucket) noexcept nogil:
        """The slot that has a bucket's row, or the free one where that belongs."""
        cdef uint64_t slot = self.first_slot(bucket)
        while self.slots[slot] >= 0 and self.bucket_of_row[self.slots[slot]] != bucket:
            slot = (slot + 1) & self.slot_mask
        return slot

    def rows_of(self, const int32_t[::1] buckets):
        """Return the row of each bucket, or -1 where it has none."""
        result = np.empty(buckets.shape[0], np.int32)
        cdef int32_t[::1] rows = result
        cdef int64_t last = buckets.shape[0] - 1
        cdef int64_t at
        with nogil:
            for at in range(last + 1):
                fv_prefetch(&self.slots[self.first_slot(buckets[min(at + SLOTS_AHEAD, last)])])
                rows[at] = self.slots[self.slot_of(buckets[at])]
        return result


cdef inline int32_t row_of(BucketIndex index, int32_t bucket) noexcept:
    return bucket if index is None else index.slots[index.slot_of(bucket)]


def mean_of_buckets(
    const int32_t[::1] buckets, const float[:, ::1] matrix, BucketIndex index=None, uint64_t seed=0
):
    """Average some buckets: each one's row of `matrix`, or else its starting values.

    Without an `index`, every bucket has the row of its own number.
    """
    cdef int64_t size = matrix.shape[1]
    cdef int64_t at, line, column
    cdef int32_t row
    cdef const float *values
    result = np.zeros(2 * size, np.float32)
    cdef float[::1] both = result
    cdef float *total = &both[0]
    cdef float *starting_values = &both[size]
    for at in range(buckets.shape[0]):
        row = row_of(index, buckets[at])
        if row >= matrix.shape[0]:
            raise ValueError(f"a row lies beyond the {len(matrix):,} that there are")
        if row >= 0:
            for line in range(1 + (size - 1) // CACHE_LINE_FLOATS):
                fv_prefetch(&matrix[row, line * CACHE_LINE_FLOATS])
    for at in range(buckets.shape[0]):
        row = row_of(index, buckets[at])
        if row >= 0:
            values = &matrix[row, 0]
        else:
            start_row(seed, buckets[at], starting_values, size)
            values = starting_values
        for column in range(size):
            total[column] += values[column]
    for column in range(size):
        total[column] /= <float>buckets.shape[0]
    return result[:size]
