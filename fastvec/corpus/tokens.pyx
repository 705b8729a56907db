"""Turns text, integer arrays and Python sentences into one form: byte strings with sentence ends.

Each function returns (text, bounds, ends). Token i is text[bounds[i, 0]:bounds[i, 1]], and a
sentence ends before each token number in `ends`.
"""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from collections.abc import Iterable, Mapping

import numpy as np


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)

# A str is its UTF-8. Other tokens are a byte that UTF-8 never uses, then a number.
cdef enum:
    INTEGER_TAG = 0xFE
    OBJECT_TAG = 0xFF
    TAGGED_BYTES = 9
    PADDING = -1

cdef enum:
    SPACE = 0
    LETTER = 1
    SPECIAL = 2  # A line break, or the first byte of what may be a wide space.

cdef uint8_t BYTE_KINDS[256]
for byte in range(256):
    BYTE_KINDS[byte] = SPACE if byte < 128 and chr(byte).isspace() else LETTER
for byte in (ord("\n"), ord("\r"), 0xC2, 0xE1, 0xE2, 0xE3):
    BYTE_KINDS[byte] = SPECIAL


cdef inline int wide_space_bytes(const uint8_t *text, int64_t left) noexcept nogil:
    """The length of the non-ASCII space that `str.split` sees here, or 0."""
    cdef int code
    if text[0] == 0xC2:
        return 2 if left >= 2 and (text[1] == 0x85 or text[1] == 0xA0) else 0
    if left < 3 or text[1] >> 6 != 2 or text[2] >> 6 != 2:
        return 0
    code = (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
    return 3 if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000) else 0


def split_text(const uint8_t[::1] text):
    """Split UTF-8 as `str.split` does. LF, CRLF and CR end a sentence."""
    cdef int64_t size = len(text), at = 0, edges = 0, sentences = 0
    all_edges, all_ends = np.empty(size + 2, np.int64), np.empty(size, np.int64)
    cdef int64_t[::1] edge = all_edges, ends = all_ends
    cdef int kind, previous = SPACE, width
    with nogil:
        while at < size:
            kind = BYTE_KINDS[text[at]]
            edge[edges] = at
            if kind == SPECIAL:
                if text[at] >= 0x80:
                    width = wide_space_bytes(&text[at], size - at)
                    kind = SPACE if width else LETTER
                    at += max(width - 1, 0)
                else:
                    kind = SPACE
                    ends[sentences] = (edges + 1) >> 1
                    sentences += text[at] == ord("\r") or at == 0 or text[at - 1] != ord("\r")
            # No branch here: word lengths are unpredictable.
            edges += kind ^ previous
            previous = kind
            at += 1
        edge[edges] = size
    return text, all_edges[:edges + previous].reshape(-1, 2), all_ends[:sentences]


cdef inline void write_tagged(char *to, uint8_t tag, int64_t number) noexcept nogil:
    to[0] = <char>tag
    memcpy(to + 1, &number, sizeof(number))


def split_integers(const int64_t[:, ::1] rows, bint rows_end):
    """Each row without its padding; `rows_end` is false for a row that the next call continues."""
    cdef int64_t most = rows.shape[0] * rows.shape[1], count = 0, row, column
    text = np.empty(most * TAGGED_BYTES, np.uint8)
    all_bounds, all_ends = np.empty((most, 2), np.int64), np.empty(len(rows), np.int64)
    cdef uint8_t[::1] to = text
    cdef int64_t[:, ::1] bounds = all_bounds
    cdef int64_t[::1] ends = all_ends
    with nogil:
        for row in range(rows.shape[0]):
            for column in range(rows.shape[1]):
                write_tagged(<char *>&to[count * TAGGED_BYTES], INTEGER_TAG, rows[row, column])
                bounds[count, 0], bounds[count, 1] = count * TAGGED_BYTES, (count + 1) * TAGGED_BYTES
                count += rows[row, column] != PADDING
            ends[row] = count
    return text, all_bounds[:count], all_ends if rows_end else all_ends[:0]


def sentences_of(const int32_t[::1] ids, const int64_t[::1] ends, list words):
    """The other way: ids as lists of their words."""
    cdef list sentences = []
    cdef int64_t sentence, start = 0, at
    for sentence in range(len(ends)):
        sentences.append([words[ids[at]] for at in range(start, ends[sentence])])
        start = ends[sentence]
    return sentences


cdef class Buffer:
    """A bytearray that grows by doubling."""

    cdef bytearray data
    cdef int64_t used

    def __cinit__(self):
        self.data = bytearray(1024)

    cdef inline char *claim(self, int64_t size) except NULL:
        self.used += size
        if self.used > len(self.data):
            PyByteArray_Resize(self.data, 2 * self.used)
        return PyByteArray_AS_STRING(self.data) + self.used - size

    cdef inline int append_number(self, int64_t number) except -1:
        memcpy(self.claim(sizeof(number)), &number, sizeof(number))
        return 0

    cdef as_array(self, dtype):
        return np.frombuffer(self.data, np.uint8, self.used).view(dtype)


cdef list_of_tokens(sentence):
    if isinstance(sentence, np.ndarray) and sentence.ndim == 1:
        return (sentence[sentence != PADDING] if sentence.dtype.kind == "i" else sentence).tolist()
    if isinstance(sentence, (str, bytes)):
        advice = "Split each one: [text.split() for text in texts]. For files, pass corpus_file=paths"
    elif isinstance(sentence, Mapping):
        advice = 'Pick the text and split it: [record["text"].split() for record in records]'
    elif not isinstance(sentence, Iterable):
        advice = "For a single sentence, write [tokens]. For files, pass corpus_file=paths"
    else:
        return list(sentence)
    raise TypeError(
        f"each sentence must be a list of tokens, not {type(sentence).__name__} "
        f"({repr(sentence)[:60]}). {advice}"
    )


cdef class TokenCodec:
    """Writes any hashable token as bytes, and reads it back."""

    cdef dict numbers
    cdef readonly list objects

    def __init__(self, objects=()):
        self.objects = list(objects)
        self.numbers = {token: number for number, token in enumerate(self.objects)}

    def __reduce__(self):
        return TokenCodec, (self.objects,)

    def copy(self):
        return TokenCodec(self.objects)

    cdef int write(self, token, Buffer text) except -1:
        cdef int64_t number
        cdef int overflow
        cdef bytes encoded
        if isinstance(token, str):
            if PyUnicode_IS_COMPACT_ASCII(token):
                number = PyUnicode_GET_LENGTH(token)
                memcpy(text.claim(number), PyUnicode_DATA(token), number)
            else:
                encoded = str.encode(token, "utf-8", "surrogatepass")
                memcpy(text.claim(len(encoded)), <char *>encoded, len(encoded))
            return 0
        if not isinstance(token, int):
            # Tokens that are equal as dict keys must get the same bytes.
            token = token.item() if isinstance(token, np.generic) else token
            token = int(token) if isinstance(token, float) and token.is_integer() else token
        if isinstance(token, int):
            number = PyLong_AsLongLongAndOverflow(token, &overflow)
            if not overflow:
                write_tagged(text.claim(TAGGED_BYTES), INTEGER_TAG, number)
                return 0
        try:
            number = self.numbers.setdefault(token, len(self.objects))
        except TypeError:
            raise TypeError(
                f"a token must be hashable, such as a str or an int, not {type(token).__name__} "
                f"({repr(token)[:60]}). If each item is a document of several sentences, write "
                "[sentence for document in documents for sentence in document]"
            ) from None
        if number == len(self.objects):
            self.objects.append(token)
        write_tagged(text.claim(TAGGED_BYTES), OBJECT_TAG, number)
        return 0

    def split(self, sentences, int64_t enough):
        """Take whole sentences from an iterator until there are `enough` tokens and sentences."""
        cdef Buffer text = Buffer(), bounds = Buffer(), ends = Buffer()
        cdef int64_t count = 0
        for sentence in sentences:
            for token in sentence if type(sentence) in (list, tuple) else list_of_tokens(sentence):
                bounds.append_number(text.used)
                self.write(token, text)
                bounds.append_number(text.used)
                count += 1
            ends.append_number(count)
            enough -= 1
            if count >= enough:
                break
        return text.as_array(np.uint8), bounds.as_array(np.int64).reshape(-1, 2), ends.as_array(np.int64)

    def read(self, const uint8_t[::1] text, const int64_t[:, ::1] bounds):
        """The tokens as Python objects."""
        cdef list tokens = []
        cdef int64_t i, length, number
        cdef const uint8_t *token
        for i in range(len(bounds)):
            token, length = &text[bounds[i, 0]], bounds[i, 1] - bounds[i, 0]
            if length == TAGGED_BYTES and token[0] >= INTEGER_TAG:
                memcpy(&number, token + 1, sizeof(number))
                if token[0] == OBJECT_TAG and not 0 <= number < len(self.objects):
                    raise ValueError("a token is damaged")
                tokens.append(<object>number if token[0] == INTEGER_TAG else self.objects[number])
            else:
                tokens.append(PyUnicode_DecodeUTF8(<const char *>token, length, "surrogatepass"))
        return tokens
