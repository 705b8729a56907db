"""Finds the words of prose in any script."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t

import unicodedata

import numpy as np

from fastvec.corpus.blocks import Spellings

# The kinds of character. From MARK on, they are what words are made of.
cdef enum:
    UNKNOWN = 0
    SPACE = 1
    OTHER = 2
    JOINER = 3  # Stays inside a word, between letters or digits.
    SEPARATOR = 4  # Stays inside a number, between digits.
    IDEOGRAPH = 5  # A word on its own, as in Unicode's rules for scripts without spaces.
    MARK = 6
    DIGIT = 7
    LETTER = 8

cdef enum:
    # The most words that `prefer_known` puts back together.
    LONGEST_COMPOUND = 8

# Apostrophes, Catalan's middle dot, Hebrew's marks of abbreviation, and the underscore of joined phrases.
JOINERS = "'\u2019\u00b7\u05f3\u05f4_"
ZERO_WIDTH_SPACE = "\u200b"

# Filled as characters are met, since all of Unicode would take a third of a second.
cdef uint8_t KINDS[1 << 21]


cdef int learn_kind(int code) noexcept with gil:
    character = chr(min(code, 0x10FFFF))
    category = unicodedata.category(character)
    if character.isspace():
        KINDS[code] = SPACE
    elif character in JOINERS or (category == "Cf" and character != ZERO_WIDTH_SPACE):
        KINDS[code] = JOINER
    elif character in ".,":
        KINDS[code] = SEPARATOR
    elif category == "Lo" and unicodedata.name(character, "").startswith(("CJK", "HIRAGANA")):
        KINDS[code] = IDEOGRAPH
    else:
        KINDS[code] = {"L": LETTER, "N": DIGIT, "M": MARK}.get(category[0], OTHER)
    return KINDS[code]


cdef uint8_t IS_ASCII_ALPHANUMERIC[256]
cdef uint8_t IS_SENTENCE_PUNCTUATION[256]
for byte in range(128):
    IS_ASCII_ALPHANUMERIC[byte] = learn_kind(byte) >= DIGIT
    IS_SENTENCE_PUNCTUATION[byte] = chr(byte) in ".,;:!?\"'()[]"


cdef inline int next_kind(const uint8_t *text, int64_t *at, int64_t size) noexcept nogil:
    """Return the kind of the character at `at`, and move past it. The end of the text is a SPACE."""
    if at[0] >= size:
        return SPACE
    cdef int code = text[at[0]]
    cdef int more_bytes = 1
    cdef int _
    at[0] += 1
    if code < 0x80:
        return KINDS[code]
    if code >= 0xE0:
        more_bytes = 3 if code >= 0xF0 else 2
    more_bytes = min(more_bytes, size - at[0])
    code &= 0x3F >> more_bytes
    for _ in range(more_bytes):
        code = code << 6 | text[at[0]] & 0x3F
        at[0] += 1
    return KINDS[code] if KINDS[code] != UNKNOWN else learn_kind(code)


cdef inline int64_t word_end(const uint8_t *text, int64_t at, int64_t size, int first_kind) noexcept nogil:
    """Find the end of the word whose first character lies just before `at`."""
    cdef int64_t end
    cdef int kind
    while True:
        while first_kind != IDEOGRAPH and at < size and IS_ASCII_ALPHANUMERIC[text[at]]:
            at += 1
        end = at
        kind = next_kind(text, &at, size)
        if kind == MARK:
            continue
        if kind <= OTHER or kind == IDEOGRAPH or first_kind == IDEOGRAPH:
            return end
        if kind == JOINER:
            if next_kind(text, &at, size) < MARK:
                return end
        elif kind == SEPARATOR:
            if next_kind(text, &at, size) != DIGIT or not ord("0") <= text[end - 1] <= ord("9"):
                return end


def find_words(data):
    """Find the words of UTF-8 text, as `Spellings`."""
    cdef const uint8_t[::1] text = data
    cdef int64_t size = len(text)
    result = np.empty((size // 2 + 1, 2), np.int64)
    cdef int64_t[:, ::1] bounds = result
    cdef int64_t at = 0
    cdef int64_t count = 0
    cdef int64_t start
    cdef int kind
    with nogil:
        while at < size and count < bounds.shape[0]:
            start = at
            kind = next_kind(&text[0], &at, size)
            if kind >= DIGIT or kind == IDEOGRAPH:
                at = word_end(&text[0], at, size, kind)
                bounds[count, 0] = start
                bounds[count, 1] = at
                count += 1
                if at < size and text[at] == ord(" "):
                    at += 1
    return Spellings(data, result[:count])


cdef inline int64_t next_space(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    """Find where the next white space starts, or return `stop`."""
    cdef int64_t start = at
    while next_kind(text, &at, stop) != SPACE:
        start = at
    return start


cdef inline int64_t after_last_space(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    """Find where the last white space before `stop` ends, or return `at`."""
    cdef int64_t found = at
    while at < stop:
        if next_kind(text, &at, stop) == SPACE:
            found = at
    return found


cdef bint is_known(const uint8_t *text, int64_t start, int64_t stop, known) except -1:
    spelling = PyUnicode_DecodeUTF8(<const char *>text + start, stop - start, "surrogatepass")
    return spelling in known or spelling.lower() in known


cdef class KnownWords:
    """Goes through the tokens between white space, and collects their bounds or those of their parts."""

    cdef const uint8_t *text
    cdef const int64_t[:, ::1] words
    cdef object known
    cdef int64_t[:, ::1] found
    cdef int64_t found_count

    cdef inline void keep(self, int64_t start, int64_t stop) noexcept:
        self.found[self.found_count, 0] = start
        self.found[self.found_count, 1] = stop
        self.found_count += 1

    cdef bint keep_whole(self, int64_t start, int64_t stop, int64_t first, int64_t last) except -1:
        """Keep a token if it is known, as it stands or with less of the punctuation around its words."""
        while True:
            if first == last and start == self.words[first, 0] and stop == self.words[last, 1]:
                break
            if is_known(self.text, start, stop, self.known):
                break
            if start < self.words[first, 0] and IS_SENTENCE_PUNCTUATION[self.text[start]]:
                start += 1
            elif self.words[last, 1] < stop and IS_SENTENCE_PUNCTUATION[self.text[stop - 1]]:
                stop -= 1
            else:
                return False
        self.keep(start, stop)
        return True

    cdef int keep_parts(self, int64_t first, int64_t last) except -1:
        """From the left, keep the longest run of words that is known, or else one word."""
        cdef int64_t start, end
        while first <= last:
            end = min(first + LONGEST_COMPOUND - 1, last)
            start = self.words[first, 0]
            while end > first and not is_known(self.text, start, self.words[end, 1], self.known):
                end -= 1
            self.keep(start, self.words[end, 1])
            first = end + 1
        return 0


def prefer_known(words, known):
    """Undo what `find_words` has cut or stripped, wherever the text as written is one of the `known` words.

    That keeps "C++" and "e-mail" whole, and a Chinese word of several characters.
    """
    cdef const uint8_t[::1] text = words.text
    cdef const int64_t[:, ::1] bounds = words.bounds
    result = np.empty_like(words.bounds)
    cdef KnownWords collector = KnownWords()
    collector.text = &text[0]
    collector.words = bounds
    collector.known = known
    collector.found = result

    cdef int64_t first = 0
    cdef int64_t stop = 0
    cdef int64_t start, last, around
    while first < len(bounds):
        start = after_last_space(&text[0], stop, bounds[first, 0])
        stop = next_space(&text[0], bounds[first, 1], len(text))
        last = first
        while last + 1 < len(bounds) and bounds[last + 1, 0] < stop:
            last += 1
        around = (bounds[first, 0] - start) + (stop - bounds[last, 1])
        # Each character that is stripped costs a look-up, so a long rule of dots is not tried.
        if around > LONGEST_COMPOUND or not collector.keep_whole(start, stop, first, last):
            collector.keep_parts(first, last)
        first = last + 1
    return Spellings(words.text, result[:collector.found_count])
