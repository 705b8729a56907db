"""A quick hash of each row of a matrix."""

from libc.stdint cimport int64_t, uint32_t, uint64_t

from fastvec._native.hashing cimport random_at

import numpy as np


def hash_rows(const uint32_t[:, ::1] bits):
    """Return a 64-bit hash of each row: its sum, with a random odd factor for each column."""
    result = np.empty(bits.shape[0], np.uint64)
    cdef uint64_t[::1] hashes = result
    cdef uint32_t[::1] factors = np.empty(bits.shape[1], np.uint32)
    cdef int64_t row, column
    cdef uint64_t total
    with nogil:
        for column in range(bits.shape[1]):
            factors[column] = <uint32_t>random_at(0, column) | 1
        for row in range(bits.shape[0]):
            total = 0
            for column in range(bits.shape[1]):
                total += <uint64_t>bits[row, column] * factors[column]
            hashes[row] = total
    return result
