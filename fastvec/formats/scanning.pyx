"""Reads the rows of word2vec files. Keys come back as one string of bytes, a newline after each."""

from libc.math cimport copysign
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

import numpy as np

cdef enum:
    MOST_DIGITS = 19  # What 64 bits hold.
    MOST_EXPONENT_DIGITS = 3
    MOST_POWER = 60
    LOWER_CASE_BIT = 32
    # A number is computed as a double, which has 29 bits more than a float, and may be off by a few units
    # in the last of them. That matters only if it lies that close to halfway between two floats.
    EXTRA_BITS = (1 << 29) - 1
    HALFWAY = 1 << 28
    DOUBT = 8

# Beyond these, floats have fewer bits or overflow.
cdef double SMALLEST_NORMAL = 2e-38
cdef double LARGEST_FINITE = 3e38

cdef double POWERS_OF_TEN[2 * MOST_POWER + 1]
for index in range(2 * MOST_POWER + 1):
    POWERS_OF_TEN[index] = float(f"1e{index - MOST_POWER}")


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == ord(" ") or byte == ord("\t")


cdef inline bint is_line_end(uint8_t byte) noexcept nogil:
    return byte == ord("\n") or byte == ord("\r")


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - ord("0")) < 10


cdef inline const uint8_t *read_digits(const uint8_t *at, uint64_t *number) noexcept nogil:
    """Append digits to `number`, and return where they end."""
    cdef uint64_t value = number[0]
    while is_digit(at[0]):
        value = value * 10 + at[0] - ord("0")
        at += 1
    number[0] = value
    return at


cdef inline int64_t leading_zeros(const uint8_t *at) noexcept nogil:
    """Count the zeros before a number's first other digit, on both sides of its point."""
    cdef int64_t count = 0
    while at[0] == ord("0") or at[0] == ord("."):
        if at[0] == ord("0"):
            count += 1
        at += 1
    return count


cdef inline const uint8_t *read_exponent(const uint8_t *at, int64_t *power) noexcept nogil:
    """Add the signed number after an "e" to `power`. Return where it ends, or NULL if it is unusual."""
    cdef bint is_negative = at[0] == ord("-")
    cdef uint64_t exponent = 0
    if is_negative or at[0] == ord("+"):
        at += 1
    cdef const uint8_t *end = read_digits(at, &exponent)
    if not 0 < end - at <= MOST_EXPONENT_DIGITS:
        return NULL
    power[0] += -<int64_t>exponent if is_negative else <int64_t>exponent
    return end


cdef inline bint is_near_halfway(double value) noexcept nogil:
    cdef uint64_t bits
    memcpy(&bits, &value, sizeof(bits))
    return (bits & EXTRA_BITS) - (HALFWAY - DOUBT) <= 2 * DOUBT  # Unsigned, so lower values wrap round.


cdef inline const uint8_t *read_float(const uint8_t *at, float *result) noexcept nogil:
    """Return where the number ends, or NULL if it is not one whose rounding is certain here."""
    # Signs are as good as random, so a branch on one would be mispredicted half the time.
    cdef int sign_length = at[0] == ord("-")
    cdef const uint8_t *start = at + sign_length
    cdef const uint8_t *fraction
    cdef uint64_t significand = 0
    cdef int64_t power = 0
    at = read_digits(start, &significand)
    cdef int64_t digit_count = at - start
    if at[0] == ord("."):
        fraction = at + 1
        at = read_digits(fraction, &significand)
        digit_count += at - fraction
        power -= at - fraction
    if digit_count > MOST_DIGITS:
        digit_count -= leading_zeros(start)
    if not 0 < digit_count <= MOST_DIGITS:
        return NULL
    if at[0] | LOWER_CASE_BIT == ord("e"):
        at = read_exponent(at + 1, &power)
    if at == NULL or not -MOST_POWER <= power <= MOST_POWER:
        return NULL
    cdef double value = significand * POWERS_OF_TEN[MOST_POWER + power]
    if is_near_halfway(value):
        return NULL
    if significand != 0 and not SMALLEST_NORMAL < value < LARGEST_FINITE:
        return NULL
    result[0] = <float>copysign(value, -sign_length)
    return at


cdef inline const uint8_t *read_numbers(const uint8_t *at, float *row, int64_t size) noexcept nogil:
    """Return where the line ends, or NULL unless it has just `size` more numbers."""
    cdef int64_t column
    for column in range(size):
        if not is_blank(at[0]):
            return NULL
        at += 1
        while is_blank(at[0]):
            at += 1
        at = read_float(at, row + column)
        if at == NULL:
            return NULL
    while is_blank(at[0]):
        at += 1
    return at if is_line_end(at[0]) else NULL


def scan_text(const uint8_t[::1] text, int64_t start, float[:, ::1] rows, uint8_t[::1] scratch):
    """Fill `rows` from the plain lines at `start` in `text`, up to one that is not plain.

    `scratch` is room for the keys, as long as the text. Returns the keys, their number, and where it stopped.
    """
    if not (0 <= start < len(text) <= len(scratch) and is_line_end(text[len(text) - 1])):
        raise ValueError("the text must end in a line break")
    cdef const uint8_t *line = &text[start]
    cdef const uint8_t *text_end = &text[0] + len(text)
    cdef const uint8_t *line_end
    cdef int64_t count = 0
    cdef int64_t key_bytes = 0
    cdef int64_t key_length
    with nogil:
        while line < text_end:
            if is_line_end(line[0]) or is_blank(line[0]):
                line += 1
                continue
            if count == rows.shape[0]:
                break
            key_length = 0
            while not is_blank(line[key_length]) and not is_line_end(line[key_length]):
                key_length += 1
            line_end = read_numbers(line + key_length, &rows[count, 0], rows.shape[1])
            if line_end == NULL:
                break
            memcpy(&scratch[key_bytes], line, key_length)
            scratch[key_bytes + key_length] = ord("\n")
            key_bytes += key_length + 1
            count += 1
            line = line_end
    return (<char *>&scratch[0])[:key_bytes], count, line - &text[0]


def scan_binary(const uint8_t[::1] data, int64_t size):
    """Return the keys and the vectors of the rows that lie whole in `data`, and how many bytes they take."""
    cdef int64_t vector_bytes = size * sizeof(float)
    result = np.empty((len(data) // (vector_bytes + 1), size), np.float32)
    cdef float[:, ::1] rows = result
    cdef uint8_t[::1] keys = np.empty(len(data) + 1, np.uint8)
    cdef int64_t end = len(data)
    cdef int64_t position = 0
    cdef int64_t count = 0
    cdef int64_t key_bytes = 0
    cdef int64_t key_length, row_end
    cdef const uint8_t *space
    with nogil:
        while position < end:
            if is_line_end(data[position]):  # Some writers put one between rows, and some do not.
                position += 1
                continue
            space = <const uint8_t *>memchr(&data[position], ord(" "), end - position)
            if space == NULL:
                break
            key_length = space - &data[position]
            row_end = position + key_length + 1 + vector_bytes
            if row_end > end:
                break
            memcpy(&keys[key_bytes], &data[position], key_length)
            keys[key_bytes + key_length] = ord("\n")
            key_bytes += key_length + 1
            memcpy(&rows[count, 0], space + 1, vector_bytes)
            count += 1
            position = row_end
    return (<char *>&keys[0])[:key_bytes], result[:count], position
