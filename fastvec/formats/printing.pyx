"""Rows of a word2vec file, from keys and float32 vectors."""

from libc.math cimport fabs, isinf, isnan, signbit
from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

import numpy as np

cdef enum:
    DIGITS = 9  # Enough to tell any two float32 apart.
    WIDEST_NUMBER = 16  # With the space before it.
    # Digits are copied in pieces of fixed size, which may run this far past the number.
    SLACK = 32
    LOWEST_POWER = -60
    # Numbers from 1e-4 to below 1e8 are printed without an exponent.
    LOWEST_PLAIN_EXPONENT = -4
    HIGHEST_PLAIN_EXPONENT = 7
    FRACTION_BITS = 23
    EXPONENT_BIAS = 127

cdef double POWERS_OF_TEN[-2 * LOWEST_POWER]
for index in range(-2 * LOWEST_POWER):
    POWERS_OF_TEN[index] = float(f"1e{index + LOWEST_POWER}")

# The digits of 000 to 999.
cdef char TRIPLES[1000][4]
for index in range(1000):
    TRIPLES[index] = b"%03d\0" % index


cdef struct Decimal:
    # The number d.ddd x 10**exponent. Zeros follow the `count` digits that matter.
    char digits[2 * DIGITS + 4]
    int count
    int exponent


cdef inline double power_of_ten(int exponent) noexcept nogil:
    return POWERS_OF_TEN[exponent - LOWEST_POWER]


cdef inline int decimal_exponent(float size) noexcept nogil:
    """The exponent of the highest power of ten that is not above a positive number."""
    cdef uint32_t bits
    memcpy(&bits, &size, sizeof(bits))
    cdef int binary_exponent = <int>(bits >> FRACTION_BITS) - EXPONENT_BIAS
    cdef int exponent = (binary_exponent * 1233 >> 12) + 1  # 1233 / 4096 is log10(2).
    while size < power_of_ten(exponent - 1):
        exponent -= 1
    if size < power_of_ten(exponent):
        exponent -= 1
    return exponent


cdef inline float float_below(float size) noexcept nogil:
    cdef uint32_t bits
    memcpy(&bits, &size, sizeof(bits))
    bits -= 1
    memcpy(&size, &bits, sizeof(bits))
    return size


cdef inline void shortest_decimal(float size, Decimal *result) noexcept nogil:
    """Find the fewest digits that read back as the positive number `size`."""
    cdef int exponent = decimal_exponent(size)
    cdef double scale = power_of_ten(DIGITS - 1 - exponent)
    cdef double scaled = size * scale
    # The float below is never farther than the one above. The margin covers the doubles' own rounding.
    cdef double tolerance = (<double>size - float_below(size)) * scale * 0.49999
    cdef uint32_t significand = <uint32_t>(scaled + 0.5)
    cdef uint32_t rounded
    cdef int count = DIGITS
    cdef int dropped
    for dropped in range(1, DIGITS):
        rounded = <uint32_t>(scaled * power_of_ten(-dropped) + 0.5) * <uint32_t>power_of_ten(dropped)
        if fabs(rounded - scaled) >= tolerance:
            break
        significand = rounded
        count = DIGITS - dropped
    if significand >= 1000000000:  # Rounding carried into a tenth digit.
        significand = 100000000
        count = 1
        exponent += 1
    memset(result.digits, ord("0"), sizeof(result.digits))
    memcpy(result.digits, TRIPLES[significand // 1000000], 4)
    memcpy(result.digits + 3, TRIPLES[significand // 1000 % 1000], 4)
    memcpy(result.digits + 6, TRIPLES[significand % 1000], 4)
    result.count = count
    result.exponent = exponent


cdef inline char *print_fraction(char *out, const Decimal *number) noexcept nogil:
    """Print a number below 1 with its leading zeros. Like each `print_`, return where it ends."""
    memcpy(out, b"0.000000", 8)
    out += 1 - number.exponent
    memcpy(out, number.digits, DIGITS)
    return out + number.count


cdef inline char *print_with_point(char *out, const Decimal *number, int before_point) noexcept nogil:
    """Print the digits, with at least one after the point."""
    memcpy(out, number.digits, DIGITS)
    out[before_point] = ord(".")
    memcpy(out + before_point + 1, number.digits + before_point, DIGITS)
    return out + max(number.count, before_point + 1) + 1


cdef inline char *print_exponent(char *out, int exponent) noexcept nogil:
    out[0] = ord("e")
    out[1] = ord("-") if exponent < 0 else ord("+")
    memcpy(out + 2, &TRIPLES[abs(exponent)][1], 2)
    return out + 4


cdef inline char *print_triple(char *out, const char *text) noexcept nogil:
    memcpy(out, text, 3)
    return out + 3


cdef inline char *print_float(char *out, float value) noexcept nogil:
    cdef Decimal number
    if isnan(value):
        return print_triple(out, b"nan")
    # Signs are as good as random, so the minus is always written, and kept without a branch.
    cdef int sign_length = signbit(value) != 0
    out[0] = ord("-")
    out += sign_length
    if value == 0:
        return print_triple(out, b"0.0")
    if isinf(value):
        return print_triple(out, b"inf")
    shortest_decimal(fabs(value), &number)
    if LOWEST_PLAIN_EXPONENT <= number.exponent < 0:
        return print_fraction(out, &number)
    if 0 <= number.exponent <= HIGHEST_PLAIN_EXPONENT:
        return print_with_point(out, &number, number.exponent + 1)
    out = print_with_point(out, &number, 1)
    return print_exponent(out, number.exponent)


def print_rows(list keys, const float[:, ::1] vectors, bint binary):
    """Return the bytes of a row for each key: the key, a space, its vector and a newline."""
    if len(keys) != len(vectors):
        raise ValueError(f"there are {len(keys)} keys for {len(vectors)} vectors")
    cdef bytes joined_keys = b"".join(keys)
    cdef const char *key = joined_keys
    cdef int64_t[::1] key_lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    cdef int64_t size = vectors.shape[1]
    cdef int64_t vector_bytes = size * (sizeof(float) if binary else WIDEST_NUMBER)
    result = np.empty(len(joined_keys) + len(keys) * (vector_bytes + 2) + SLACK, np.uint8)
    cdef unsigned char[::1] buffer = result
    cdef char *out = <char *>&buffer[0]
    cdef int64_t row, column
    with nogil:
        for row in range(vectors.shape[0]):
            memcpy(out, key, key_lengths[row])
            out += key_lengths[row]
            key += key_lengths[row]
            if binary:
                out[0] = ord(" ")
                memcpy(out + 1, &vectors[row, 0], vector_bytes)
                out += 1 + vector_bytes
            else:
                for column in range(size):
                    out[0] = ord(" ")
                    out = print_float(out + 1, vectors[row, column])
            out[0] = ord("\n")
            out += 1
    return result[:out - <char *>&buffer[0]]
