"""Rows of a word2vec file, from keys and float32 vectors."""

from libc.math cimport fabs, isfinite, isnan, signbit
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    DIGITS = 9  # Enough to tell any two float32 apart.
    WIDEST_NUMBER = 16
    # Digits are copied in pieces of fixed size, which may run this far past the number.
    SLACK = 32
    LOWEST_POWER = -60

cdef double POWERS[-2 * LOWEST_POWER]
for n in range(-2 * LOWEST_POWER):
    POWERS[n] = float(f"1e{n + LOWEST_POWER}")

cdef char TRIPLES[1000][4]
for n in range(1000):
    TRIPLES[n] = b"%03d\0" % n


cdef inline double power_of_ten(int exponent) noexcept nogil:
    return POWERS[exponent - LOWEST_POWER]


cdef inline int shortest_digits(float size, char *digits, int *exponent) noexcept nogil:
    """The fewest digits d.ddd x 10**exponent that read back as `size`. Returns their number."""
    cdef uint32_t bits, whole, rounded
    cdef float lower
    memcpy(&bits, &size, 4)
    cdef int power = ((<int>(bits >> 23) - 127) * 1233 >> 12) + 1  # 1233 / 4096 is log10(2).
    while size < power_of_ten(power - 1):
        power -= 1
    power -= size < power_of_ten(power)
    # The float below is never farther than the one above. The margin covers the doubles' own rounding.
    bits -= 1
    memcpy(&lower, &bits, 4)
    cdef double scale = power_of_ten(DIGITS - 1 - power), scaled = size * scale
    cdef double slack = (<double>size - lower) * scale * 0.49999
    cdef int count = DIGITS, dropped
    whole = <uint32_t>(scaled + 0.5)
    for dropped in range(1, DIGITS):
        rounded = <uint32_t>(scaled * power_of_ten(-dropped) + 0.5) * <uint32_t>power_of_ten(dropped)
        if fabs(rounded - scaled) >= slack:
            break
        whole, count = rounded, DIGITS - dropped
    if whole >= 1000000000:
        whole, count, power = 100000000, 1, power + 1
    memcpy(digits, TRIPLES[whole // 1000000], 4)
    memcpy(digits + 3, TRIPLES[whole // 1000 % 1000], 4)
    memcpy(digits + 6, TRIPLES[whole % 1000], 4)
    exponent[0] = power
    return count


cdef inline char *print_float(char *to, float value) noexcept nogil:
    cdef char digits[2 * DIGITS + 4]
    cdef int exponent, count
    to[0] = ord("-")
    to += signbit(value) != 0 and not isnan(value)
    if value == 0 or not isfinite(value):
        memcpy(to, <const char *>b"0.0infnan" + 3 * ((value != 0) + (isnan(value) != 0)), 3)
        return to + 3
    memset(digits, ord("0"), sizeof(digits))
    count = shortest_digits(fabs(value), digits, &exponent)
    if -4 <= exponent < 0:
        memcpy(to, b"0.000000", 8)
        memcpy(to + 1 - exponent, digits, DIGITS)
        return to + 1 - exponent + count
    cdef int before = exponent + 1 if 0 <= exponent < DIGITS - 1 else 1
    memcpy(to, digits, DIGITS)
    to[before] = ord(".")
    memcpy(to + before + 1, digits + before, DIGITS)
    to += max(count, before + 1) + 1
    if before != exponent + 1:
        to[0], to[1] = ord("e"), ord("-") if exponent < 0 else ord("+")
        memcpy(to + 2, &TRIPLES[-exponent if exponent < 0 else exponent][1], 2)
        to += 4
    return to


def print_rows(list keys, const float[:, ::1] vectors, bint binary):
    """Each key's bytes, a space, its vector and a newline."""
    if len(keys) != len(vectors):
        raise ValueError(f"there are {len(keys)} keys for {len(vectors)} vectors")
    cdef bytes joined = b"".join(keys)
    cdef const char *key = joined
    cdef int64_t[::1] lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    cdef int64_t row, column, size = vectors.shape[1]
    row_bytes = size * (4 if binary else WIDEST_NUMBER) + 2
    result = np.empty(len(joined) + len(keys) * row_bytes + SLACK, np.uint8)
    cdef unsigned char[::1] out = result
    cdef char *to = <char *>&out[0]
    with nogil:
        for row in range(vectors.shape[0]):
            memcpy(to, key, lengths[row])
            to, key = to + lengths[row], key + lengths[row]
            if binary:
                to[0] = ord(" ")
                memcpy(to + 1, &vectors[row, 0], 4 * size)
                to += 1 + 4 * size
            else:
                for column in range(size):
                    to[0] = ord(" ")
                    to = print_float(to + 1, vectors[row, column])
            to[0] = ord("\n")
            to += 1
    return result[:to - <char *>&out[0]]
