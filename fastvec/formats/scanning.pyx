"""Reads the rows of word2vec files. Keys come back as one string of bytes, a newline after each."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr, memcpy

import numpy as np

cdef enum:
    MOST_DIGITS = 19  # What 64 bits hold.
    MOST_POWER = 60
    # A double has 29 bits more than a float, and here is off by a few units in the last of them.
    EXTRA_BITS = (1 << 29) - 1
    HALFWAY = 1 << 28
    DOUBT = 8

cdef double POWERS[2 * MOST_POWER + 1]
for n in range(2 * MOST_POWER + 1):
    POWERS[n] = float(f"1e{n - MOST_POWER}")


cdef inline bint is_blank(uint8_t byte) noexcept nogil:
    return byte == ord(" ") or byte == ord("\t")


cdef inline bint is_line_end(uint8_t byte) noexcept nogil:
    return byte == ord("\n") or byte == ord("\r")


cdef inline const uint8_t *read_digits(const uint8_t *at, uint64_t *number) noexcept nogil:
    cdef uint64_t value = number[0]
    while <uint8_t>(at[0] - ord("0")) < 10:
        value = value * 10 + at[0] - ord("0")
        at += 1
    number[0] = value
    return at


cdef inline const uint8_t *read_float(const uint8_t *at, float *to) noexcept nogil:
    """Where the number ends, or NULL if it is not one whose rounding is certain here."""
    cdef bint negative = at[0] == ord("-")
    cdef uint64_t digits = 0, exponent = 0, bits
    cdef const uint8_t *start = at + negative
    at = read_digits(start, &digits)
    cdef int64_t count = at - start, power = 0, zeros = 0
    if at[0] == ord("."):
        power = at + 1 - read_digits(at + 1, &digits)
        at, count = at + 1 - power, count - power
    if count > MOST_DIGITS:
        while start[zeros] == ord("0") or start[zeros] == ord("."):
            count -= start[zeros] == ord("0")
            zeros += 1
    if not 0 < count <= MOST_DIGITS:
        return NULL
    if at[0] | 32 == ord("e"):
        start = at + 1 + (at[1] == ord("-") or at[1] == ord("+"))
        at = read_digits(start, &exponent)
        if not 0 < at - start < 4:
            return NULL
        power += -<int64_t>exponent if (start - 1)[0] == ord("-") else <int64_t>exponent
    if not -MOST_POWER <= power <= MOST_POWER:
        return NULL
    cdef double value = digits * POWERS[MOST_POWER + power]
    memcpy(&bits, &value, sizeof(bits))
    if (bits & EXTRA_BITS) - (HALFWAY - DOUBT) <= 2 * DOUBT or digits and not 2e-38 < value < 3e38:
        return NULL
    to[0] = <float>value * (1 - 2 * negative)
    return at


cdef inline const uint8_t *read_numbers(const uint8_t *at, float *row, int64_t size) noexcept nogil:
    """Where the line ends, or NULL unless it has just `size` more numbers."""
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
    """Fill `rows` from plain lines, up to one that is not. Returns the keys, their number and the place."""
    if not (0 <= start < len(text) <= len(scratch) and is_line_end(text[len(text) - 1])):
        raise ValueError("the text must end in a line break")
    cdef const uint8_t *line = &text[start]
    cdef const uint8_t *end = &text[0] + len(text)
    cdef const uint8_t *at
    cdef int64_t count = 0, used = 0, length
    with nogil:
        while line < end:
            if is_line_end(line[0]):
                line += 1
                continue
            length = 0
            while not is_blank(line[length]) and not is_line_end(line[length]):
                length += 1
            if count == rows.shape[0]:
                break
            at = read_numbers(line + length, &rows[count, 0], rows.shape[1])
            if at == NULL:
                break
            memcpy(&scratch[used], line, length)
            scratch[used + length] = ord("\n")
            line, count, used = at, count + 1, used + length + 1
    return (<char *>&scratch[0])[:used], count, line - &text[0]


def scan_binary(const uint8_t[::1] data, int64_t size):
    """The keys and the rows that lie whole in `data`, and how many bytes they take."""
    result = np.empty((len(data) // (4 * size + 1), size), np.float32)
    cdef float[:, ::1] rows = result
    cdef uint8_t[::1] keys = np.empty(len(data) + 1, np.uint8)
    cdef int64_t at = 0, count = 0, used = 0, length, end = len(data)
    cdef const uint8_t *space
    with nogil:
        while at < end:
            if is_line_end(data[at]):
                at += 1
                continue
            space = <const uint8_t *>memchr(&data[at], ord(" "), end - at)
            length = space - &data[at] if space else end
            if at + length + 1 + 4 * size > end:
                break
            memcpy(&keys[used], &data[at], length)
            keys[used + length] = ord("\n")
            memcpy(&rows[count, 0], space + 1, 4 * size)
            at, count, used = at + length + 1 + 4 * size, count + 1, used + length + 1
    return (<char *>&keys[0])[:used], result[:count], at
