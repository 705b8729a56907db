"""Rules out most spans that are none of a given set of phrases, without spelling them.

It is a Bloom filter with one polynomial hash, which for a span follows from the hashes of its words.
"""

cimport cython
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from fastvec._native.hashing cimport below, mix

import numpy as np

from fastvec.corpus.phrases.spans import Spans

cdef enum:
    # About one in this many other spans passes.
    BITS_PER_PHRASE = 32

cdef uint64_t BASE = 0x9E3779B97F4A7C15ULL

cdef struct Hash:
    uint64_t value  # A string's bytes, as the digits of a number in BASE.
    uint64_t shift  # BASE to the power of its length.

HASH = np.dtype([("value", np.uint64), ("shift", np.uint64)])


cdef inline Hash hash_of(const uint8_t *text, int64_t length) noexcept nogil:
    cdef Hash result = Hash(value=0, shift=1)
    cdef int64_t i
    for i in range(length):
        result.value = result.value * BASE + text[i]
        result.shift *= BASE
    return result


cdef inline uint64_t followed_by(uint64_t value, Hash more) noexcept nogil:
    """Return the hash value of a string with `more` at its end."""
    return value * more.shift + more.value


def hash_strings(strings):
    """Hash each of some `Spellings`."""
    cdef const uint8_t[::1] text = strings.text
    cdef const int64_t[:, ::1] bounds = strings.bounds
    result = np.empty(len(bounds), HASH)
    cdef Hash[::1] hashes = result
    cdef int64_t i
    with nogil:
        for i in range(bounds.shape[0]):
            hashes[i] = hash_of(&text[bounds[i, 0]], bounds[i, 1] - bounds[i, 0])
    return result


@cython.final
cdef class Sieve:
    """Passes every span that, joined by `delimiter`, spells one of `phrases`, and few others."""

    cdef uint8_t[::1] bits
    cdef uint32_t bit_count
    cdef Hash delimiter

    def __init__(self, phrases, bytes delimiter):
        cdef const Hash[::1] hashes = hash_strings(phrases)
        cdef int64_t i
        cdef uint32_t bit
        self.delimiter = hash_of(delimiter, len(delimiter))
        self.bit_count = min(BITS_PER_PHRASE * len(hashes), UINT32_MAX)
        self.bits = np.zeros(self.bit_count // 8 + 1, np.uint8)
        for i in range(len(hashes)):
            bit = below(mix(hashes[i].value), self.bit_count)
            self.bits[bit >> 3] |= 1 << (bit & 7)

    cdef inline int passes(self, uint64_t value) noexcept nogil:
        cdef uint32_t bit = below(mix(value), self.bit_count)
        return self.bits[bit >> 3] >> (bit & 7) & 1

    def find_spans(self, stretch, const uint8_t[::1] is_connector, const Hash[::1] word_hashes):
        """Find the `Spans` of a `Stretch` that pass, given `hash_strings` of the corpus's words."""
        cdef const int32_t[::1] ids = stretch.ids
        cdef const int64_t[::1] sentence_ends = np.append(stretch.sentence_ends, len(ids))
        all_starts = np.empty(len(ids), np.int64)
        all_stops = np.empty(len(ids), np.int64)
        cdef int64_t[::1] starts = all_starts
        cdef int64_t[::1] stops = all_stops
        cdef int64_t count = 0
        cdef int64_t at = 0
        cdef int64_t sentence, previous_word
        cdef uint64_t value = 0  # Of the tokens from `previous_word` on.
        with nogil:
            for sentence in range(sentence_ends.shape[0]):
                previous_word = -1
                while at < sentence_ends[sentence]:
                    value = followed_by(followed_by(value, self.delimiter), word_hashes[ids[at]])
                    if not is_connector[ids[at]]:
                        if previous_word >= 0:
                            starts[count] = previous_word
                            stops[count] = at + 1
                            count += self.passes(value)
                        previous_word = at
                        value = word_hashes[ids[at]].value
                    at += 1
        return Spans(all_starts[:count], all_stops[:count])
