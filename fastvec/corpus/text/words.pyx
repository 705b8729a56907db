"""Finds the words of prose in any script."""

from libc.stdint cimport int64_t, uint8_t

import unicodedata

import numpy as np

cdef enum:
    UNKNOWN = 0
    OTHER = 1
    # These stay inside a word: between letters or digits, or for SEPARATOR, between digits.
    JOINER = 2
    SEPARATOR = 3
    # A word on its own, as in Unicode's rules for scripts without spaces.
    IDEOGRAPH = 4
    MARK = 5
    DIGIT = 6
    LETTER = 7

# Apostrophes, Catalan's middle dot, Hebrew's marks of abbreviation, and the underscore of joined phrases.
JOINERS = "'\u2019\u00b7\u05f3\u05f4_"
ZERO_WIDTH_SPACE = "\u200b"

# Filled as characters are met, since all of Unicode would take a third of a second.
cdef uint8_t KINDS[1 << 21]


cdef int learn_kind(int code) noexcept with gil:
    character = chr(min(code, 0x10FFFF))
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in JOINERS or category == "Cf" and character != ZERO_WIDTH_SPACE:
        KINDS[code] = JOINER
    elif character in ".,":
        KINDS[code] = SEPARATOR
    elif category == "Lo" and name.startswith(("CJK", "HIRAGANA")):
        KINDS[code] = IDEOGRAPH
    else:
        KINDS[code] = {"L": LETTER, "N": DIGIT, "M": MARK}.get(category[0], OTHER)
    return KINDS[code]


cdef uint8_t IS_PLAIN[256]
for byte in range(128):
    IS_PLAIN[byte] = learn_kind(byte) >= DIGIT


cdef inline int next_kind(const uint8_t *text, int64_t *at, int64_t size) noexcept nogil:
    """The kind of the character at `at`, which moves past it. The end is OTHER."""
    if at[0] >= size:
        return OTHER
    cdef int code = text[at[0]], more, _
    at[0] += 1
    if code < 0x80:
        return KINDS[code]
    more = min(1 + (code >= 0xE0) + (code >= 0xF0), size - at[0])
    code &= 0x3F >> more
    for _ in range(more):
        code = code << 6 | text[at[0]] & 0x3F
        at[0] += 1
    return KINDS[code] if KINDS[code] != UNKNOWN else learn_kind(code)


cdef inline int64_t word_end(const uint8_t *text, int64_t at, int64_t size, int first) noexcept nogil:
    cdef int64_t end
    cdef int kind, following
    while True:
        while first != IDEOGRAPH and at < size and IS_PLAIN[text[at]]:
            at += 1
        end = at
        kind = next_kind(text, &at, size)
        if kind == MARK:
            continue
        if kind == OTHER or kind == IDEOGRAPH or first == IDEOGRAPH:
            return end
        if kind == JOINER:
            if next_kind(text, &at, size) < MARK:
                return end
        elif kind == SEPARATOR:
            following = next_kind(text, &at, size)
            if following != DIGIT or not ord("0") <= text[end - 1] <= ord("9"):
                return end


def find_words(const uint8_t[::1] text):
    """The bounds of each word of UTF-8 text."""
    cdef int64_t size = len(text), at = 0, start, count = 0
    result = np.empty((size // 2 + 1, 2), np.int64)
    cdef int64_t[:, ::1] bounds = result
    cdef int kind
    with nogil:
        while at < size and count < bounds.shape[0]:
            start = at
            kind = next_kind(&text[0], &at, size)
            if kind >= DIGIT or kind == IDEOGRAPH:
                at = word_end(&text[0], at, size, kind)
                bounds[count, 0], bounds[count, 1] = start, at
                count += 1
                at += at < size and text[at] == ord(" ")
    return result[:count]
