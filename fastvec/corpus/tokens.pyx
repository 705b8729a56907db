"""Turns text, integer arrays and Python sentences into one form, `Tokens`, and back."""

from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.list cimport PyList_GET_ITEM, PyList_New, PyList_SET_ITEM
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_INCREF
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from fastvec._native.simd cimport fv_prefetch

from collections.abc import Iterable, Mapping

import numpy as np

from fastvec.corpus.blocks import Spellings, Tokens


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)

# A str is spelled as its UTF-8. Any other token is a tag, which UTF-8 never uses, and then a number.
cdef enum:
    INTEGER_TAG = 0xFE
    OBJECT_TAG = 0xFF
    TAGGED_BYTES = 9

cdef enum:
    # Fills up the rows of an integer array.
    PADDING = -1
    PREFETCH_DISTANCE = 16

# The kinds of byte in text.
cdef enum:
    SPACE = 0
    LETTER = 1
    SPECIAL = 2  # A line break, or the first byte of what may be a space outside ASCII.

cdef uint8_t BYTE_KINDS[256]
for byte in range(256):
    BYTE_KINDS[byte] = SPACE if byte < 128 and chr(byte).isspace() else LETTER
for byte in (ord("\n"), ord("\r"), 0xC2, 0xE1, 0xE2, 0xE3):
    BYTE_KINDS[byte] = SPECIAL


cdef inline int wide_space_bytes(const uint8_t *text, int64_t bytes_left) noexcept nogil:
    """Return the length of the non-ASCII space that `str.split` sees here, or 0."""
    cdef int code
    if text[0] == 0xC2:
        return 2 if bytes_left >= 2 and text[1] in (0x85, 0xA0) else 0
    if bytes_left < 3 or text[1] >> 6 != 2 or text[2] >> 6 != 2:
        return 0
    code = (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
    return 3 if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000) else 0


def split_text(const uint8_t[::1] text):
    """Split UTF-8 as `str.split` does. LF, CRLF and CR end a sentence."""
    cdef int64_t size = len(text)
    # An edge is where a word starts or ends, so each two make one word's bounds.
    all_edges = np.empty(size + 2, np.int64)
    all_ends = np.empty(size, np.int64)
    cdef int64_t[::1] edges = all_edges
    cdef int64_t[::1] sentence_ends = all_ends
    cdef int64_t at = 0
    cdef int64_t edge_count = 0
    cdef int64_t sentence_count = 0
    cdef int previous_kind = SPACE
    cdef int kind, width
    with nogil:
        while at < size:
            kind = BYTE_KINDS[text[at]]
            edges[edge_count] = at
            if kind == SPECIAL:
                if text[at] >= 0x80:
                    width = wide_space_bytes(&text[at], size - at)
                    kind = SPACE if width else LETTER
                    at += max(width - 1, 0)
                else:
                    kind = SPACE
                    # The LF of a CRLF ends no further sentence.
                    if text[at] == ord("\r") or at == 0 or text[at - 1] != ord("\r"):
                        sentence_ends[sentence_count] = (edge_count + 1) >> 1
                        sentence_count += 1
            # The edge counts if the kind has changed. A branch would often be mispredicted.
            edge_count += kind ^ previous_kind
            previous_kind = kind
            at += 1
        if previous_kind == LETTER:
            edges[edge_count] = size
            edge_count += 1
    return Tokens(Spellings(text, all_edges[:edge_count].reshape(-1, 2)), all_ends[:sentence_count])


cdef inline void write_tagged(char *to, uint8_t tag, int64_t number) noexcept nogil:
    to[0] = <char>tag
    memcpy(to + 1, &number, sizeof(number))


def split_integers(const int64_t[:, ::1] rows, bint rows_end):
    """Take each row, without its padding, as a sentence. Unless `rows_end`, the next call continues it."""
    cdef int64_t cells = rows.shape[0] * rows.shape[1]
    all_text = np.empty(cells * TAGGED_BYTES, np.uint8)
    all_bounds = np.empty((cells, 2), np.int64)
    all_ends = np.empty(len(rows), np.int64)
    cdef uint8_t[::1] text = all_text
    cdef int64_t[:, ::1] bounds = all_bounds
    cdef int64_t[::1] sentence_ends = all_ends
    cdef int64_t count = 0
    cdef int64_t row, column
    with nogil:
        for row in range(rows.shape[0]):
            for column in range(rows.shape[1]):
                write_tagged(<char *>&text[count * TAGGED_BYTES], INTEGER_TAG, rows[row, column])
                bounds[count, 0] = count * TAGGED_BYTES
                bounds[count, 1] = (count + 1) * TAGGED_BYTES
                if rows[row, column] != PADDING:
                    count += 1
            sentence_ends[row] = count
    return Tokens(Spellings(all_text, all_bounds[:count]), all_ends if rows_end else all_ends[:0])


def token_lists(stretch, list words):
    """Spell out a `Stretch` of whole sentences, given the word for each id."""
    cdef const int32_t[::1] ids = stretch.ids
    cdef const int64_t[::1] sentence_ends = stretch.sentence_ends
    cdef list sentences = []
    cdef int64_t start = 0
    cdef int64_t last = len(ids) - 1
    cdef int64_t sentence, at
    for sentence in range(len(sentence_ends)):
        tokens = PyList_New(sentence_ends[sentence] - start)
        for at in range(start, sentence_ends[sentence]):
            # A new reference writes to the word, which is often not in cache.
            fv_prefetch(PyList_GET_ITEM(words, ids[min(at + PREFETCH_DISTANCE, last)]))
            word = words[ids[at]]
            Py_INCREF(word)
            PyList_SET_ITEM(tokens, at - start, word)
        sentences.append(tokens)
        start = sentence_ends[sentence]
    return sentences


cpdef bint is_missing(token) except -1:
    """Tell whether this is how tables mark an empty cell: None, NaN, NaT or pandas.NA."""
    if token is None:
        return True
    if isinstance(token, (str, int)):
        return False
    differs = token != token
    # Comparing pandas.NA gives pandas.NA.
    return differs is True or differs is np.True_ or (differs is token and token is not np.False_)


cdef sequence_of(sentence):
    """Return a sentence as a list or a tuple, or refuse it with the call to write instead."""
    if type(sentence) is list or type(sentence) is tuple:
        return sentence
    if isinstance(sentence, (str, bytes, bytearray)):
        advice = "Split each one: [text.split() for text in texts]. For files, pass corpus_file=paths"
    elif isinstance(sentence, Mapping):
        advice = 'Pick the text and split it: [record["text"].split() for record in records]'
    elif hasattr(sentence, "columns"):
        advice = "Pick one column of each table"
    elif not isinstance(sentence, Iterable):
        advice = "For a single sentence, write [tokens]. For files, pass corpus_file=paths"
    elif hasattr(sentence, "__array__"):
        # The items of a tensor would each be a word of their own, since they hash by identity.
        array = np.asanyarray(sentence)
        if array.ndim == 1:
            return (array[array != PADDING] if array.dtype.kind == "i" else array).tolist()
        advice = f"This one has the shape {array.shape}"
    else:
        return list(sentence)
    raise TypeError(
        f"each sentence must be a list of tokens, not {type(sentence).__name__} "
        f"({repr(sentence)[:60]}). {advice}"
    )


def tokens_of(sentence):
    """List the tokens that a `Corpus` would find in one sentence: all but the padding."""
    return [token for token in sequence_of(sentence) if not is_missing(token)]


cdef class Buffer:
    """A bytearray that grows by doubling."""

    cdef bytearray data
    cdef int64_t used

    def __cinit__(self):
        self.data = bytearray(1024)

    cdef inline char *claim(self, int64_t size) except NULL:
        """Lengthen the buffer by `size` bytes, and return where they start."""
        self.used += size
        if self.used > len(self.data):
            PyByteArray_Resize(self.data, 2 * self.used)
        return PyByteArray_AS_STRING(self.data) + self.used - size

    cdef inline int append_number(self, int64_t number) except -1:
        memcpy(self.claim(sizeof(number)), &number, sizeof(number))
        return 0

    cdef as_array(self, dtype):
        return np.frombuffer(self.data, np.uint8, self.used).view(dtype)


cdef as_spellings(Buffer text, Buffer bounds):
    return Spellings(text.as_array(np.uint8), bounds.as_array(np.int64).reshape(-1, 2))


cdef class TokenCodec:
    """Spells any hashable token as bytes, and reads it back.

    A token that is neither a str nor a 64-bit integer is spelled as its place in `objects`.
    """

    cdef dict places
    cdef readonly list objects

    def __init__(self, objects=()):
        self.objects = list(objects)
        self.places = {token: place for place, token in enumerate(self.objects)}

    def __reduce__(self):
        return TokenCodec, (self.objects,)

    def copy(self):
        """Make a codec that spells alike, and learns new objects on its own."""
        return TokenCodec(self.objects)

    cdef int64_t place_of(self, token, bint learn) except -2:
        """Return an object's place in `objects`. A new one is added if `learn`, and is otherwise -1."""
        try:
            place = self.places.get(token, -1)
        except TypeError:
            raise TypeError(
                f"a token must be hashable, such as a str or an int, not {type(token).__name__} "
                f"({repr(token)[:60]}). If each item is a document of several sentences, write "
                "[sentence for document in documents for sentence in document]"
            ) from None
        if place == -1 and learn:
            place = len(self.objects)
            self.places[token] = place
            self.objects.append(token)
        return place

    cdef int write_other(self, token, Buffer text, bint learn) except -1:
        cdef int64_t number
        cdef int overflow
        if not isinstance(token, int):
            # Tokens that are equal as dict keys must get the same bytes.
            if isinstance(token, np.generic):
                token = token.item()
            if isinstance(token, float) and token.is_integer():
                token = int(token)
        if isinstance(token, int):
            number = PyLong_AsLongLongAndOverflow(token, &overflow)
            if not overflow:
                write_tagged(text.claim(TAGGED_BYTES), INTEGER_TAG, number)
                return 0
        number = self.place_of(token, learn)
        write_tagged(text.claim(TAGGED_BYTES), OBJECT_TAG, number)
        return 0

    cdef inline int write(self, token, Buffer text, Buffer bounds, bint learn) except -1:
        cdef int64_t length
        cdef bytes encoded
        bounds.append_number(text.used)
        if not isinstance(token, str):
            self.write_other(token, text, learn)
        elif PyUnicode_IS_COMPACT_ASCII(token):
            length = PyUnicode_GET_LENGTH(token)
            memcpy(text.claim(length), PyUnicode_DATA(token), length)
        else:
            encoded = str.encode(token, "utf-8", "surrogatepass")
            memcpy(text.claim(len(encoded)), <char *>encoded, len(encoded))
        bounds.append_number(text.used)
        return 0

    def spell(self, words, bint learn=True):
        """Make `Spellings` of each word. Without `learn` the codec is left as it is, as look-ups need."""
        cdef Buffer text = Buffer()
        cdef Buffer bounds = Buffer()
        for word in words:
            self.write(word, text, bounds, learn)
        return as_spellings(text, bounds)

    def split(self, sentences, int64_t enough):
        """Take whole sentences from an iterator, until the tokens and sentences together are `enough`."""
        cdef Buffer text = Buffer()
        cdef Buffer bounds = Buffer()
        cdef Buffer sentence_ends = Buffer()
        cdef int64_t token_count = 0
        cdef int64_t sentence_count = 0
        for sentence in sentences:
            for token in sequence_of(sentence):
                if isinstance(token, str) or not is_missing(token):
                    self.write(token, text, bounds, True)
                    token_count += 1
            sentence_ends.append_number(token_count)
            sentence_count += 1
            if token_count + sentence_count >= enough:
                break
        return Tokens(as_spellings(text, bounds), sentence_ends.as_array(np.int64))

    def read(self, words):
        """Turn `Spellings` back into Python objects."""
        cdef const uint8_t[::1] text = words.text
        cdef const int64_t[:, ::1] bounds = words.bounds
        cdef list tokens = []
        cdef int64_t i, length, number
        cdef const uint8_t *token
        for i in range(len(bounds)):
            token = &text[bounds[i, 0]]
            length = bounds[i, 1] - bounds[i, 0]
            if length != TAGGED_BYTES or token[0] < INTEGER_TAG:
                tokens.append(PyUnicode_DecodeUTF8(<const char *>token, length, "surrogatepass"))
                continue
            memcpy(&number, token + 1, sizeof(number))
            if token[0] == INTEGER_TAG:
                tokens.append(number)
            elif 0 <= number < len(self.objects):
                tokens.append(self.objects[number])
            else:
                raise ValueError("a token is damaged")
        return tokens
