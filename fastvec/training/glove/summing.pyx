"""Sums co-occurrences a row at a time, in integers, so that no order of adding changes the result."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastvec._native.simd cimport fv_prefetch
from fastvec.training.sentences cimport Sentence, Sentences

import numpy as np

cdef enum:
    SENTENCE_END = -1
    PLACES_AHEAD = 12
    TOKENS_BETWEEN_SIGNALS = 1 << 22

cdef packed struct Entry:
    int32_t row
    int32_t column
    uint64_t total

ENTRY = np.dtype([("row", np.int32), ("column", np.int32), ("total", np.uint64)])


@cython.final
cdef class Segment:
    """A stretch of the corpus, and the places where each word stands in it.

    A token is twice its row, plus one if it is only in sight and belongs to a neighbouring chunk.
    """

    cdef int32_t[::1] tokens
    cdef uint32_t[::1] places
    cdef int64_t[::1] counts, ends
    cdef int64_t used

    def __init__(self, capacity, words):
        self.tokens, self.places = np.empty(capacity, np.int32), np.empty(capacity, np.uint32)
        self.counts = np.empty(words, np.int64)
        self.clear()

    def clear(self):
        self.tokens[0], self.used = SENTENCE_END, 1
        self.counts[:] = 0

    def append(self, Sentences sentences, uint64_t stream, int64_t start, int64_t stop):
        """Add a chunk of the corpus, or return False if there may be no room for it."""
        cdef Sentence sentence
        cdef int at
        cdef bint own
        if self.used + 2 * (stop - start + sentences.reach) > len(self.tokens):
            return False
        with nogil:
            sentences.load(stream, start, stop)
            while sentences.next(&sentence):
                for at in range(sentence.lowest, sentence.beyond):
                    own = sentence.first <= at < sentence.last
                    self.tokens[self.used + at - sentence.lowest] = 2 * sentences.words[at] + (not own)
                    self.counts[sentences.words[at]] += own
                self.used += sentence.beyond - sentence.lowest + 1
                self.tokens[self.used - 1] = SENTENCE_END
        return True

    def index(self):
        """Afterwards a word's places are the last counts[word] before ends[word]."""
        cdef int64_t[::1] ends = np.cumsum(self.counts) - self.counts
        cdef int64_t start, at
        cdef int32_t token
        for start in range(0, self.used, TOKENS_BETWEEN_SIGNALS):
            PyErr_CheckSignals()
            for at in range(start, min(start + TOKENS_BETWEEN_SIGNALS, self.used)):
                token = self.tokens[at]
                if not token & 1:
                    self.places[ends[token >> 1]] = at
                    ends[token >> 1] += 1
        self.ends = ends


cdef inline Entry *add(Entry *end, uint64_t *totals, int32_t column, uint64_t amount) noexcept nogil:
    """Lists a column when it is first met, without a branch."""
    end.column = column
    end += totals[column] == 0
    totals[column] += amount
    return end


cdef inline Entry *add_side(
    Entry *end, uint64_t *totals, const int32_t *token, int way, const uint64_t[::1] weights, int32_t beyond
) noexcept nogil:
    cdef int64_t distance
    for distance in range(weights.shape[0]):
        token += way
        if token[0] == SENTENCE_END:
            break
        end = add(end, totals, min(token[0] >> 1, beyond), weights[distance])
    return end


cdef inline void close_row(Entry *entry, Entry *end, uint64_t *totals, int32_t row) noexcept nogil:
    while entry < end:
        entry.row, entry.total = row, totals[entry.column]
        totals[entry.column] = 0
        entry += 1


@cython.final
cdef class Summer:
    """One thread's totals for the row at hand. Its entries list a row's columns as they were first met."""

    cdef uint64_t[::1] totals

    def __init__(self, words):
        self.totals = np.zeros(words + 1, np.uint64)

    def count(self, Segment segment, const int32_t[:] rows, const uint64_t[::1] weights, bint symmetric):
        """The entries of some rows: with the words after them, or both sides up to the diagonal."""
        cdef int64_t words = len(segment.counts), most = 1, i, at
        cdef int32_t row, beyond
        cdef const int32_t *token
        cdef uint64_t *totals = &self.totals[0]
        for i in range(len(rows)):
            beyond = rows[i] + 1 if symmetric else words
            most += min(segment.counts[rows[i]] * len(weights) << symmetric, beyond)
        result = np.empty(most, ENTRY)
        cdef Entry[::1] entries = result
        cdef Entry *end = &entries[0]
        cdef Entry *first
        with nogil:
            for i in range(rows.shape[0]):
                row, first = rows[i], end
                beyond = row + 1 if symmetric else words
                totals[beyond] = 1  # Takes what lies above the diagonal, and is never listed.
                for at in range(segment.ends[row] - segment.counts[row], segment.ends[row]):
                    token = &segment.tokens[segment.places[min(at + PLACES_AHEAD, segment.ends[row] - 1)]]
                    fv_prefetch(token - 8)
                    fv_prefetch(token + 8)
                    token = &segment.tokens[segment.places[at]]
                    end = add_side(end, totals, token, 1, weights, beyond)
                    if symmetric:
                        end = add_side(end, totals, token, -1, weights, beyond)
                totals[beyond] = 0
                close_row(first, end, totals, row)
        return result[:end - &entries[0]]

    def merge(self, parts, const int32_t[:] rows):
        """One list of entries from several that `count` or `merge` made for the same rows."""
        cdef const Entry[::1] given = np.concatenate(parts)
        cdef int64_t[::1] stops = np.cumsum([len(part) for part in parts], dtype=np.int64)
        cdef int64_t[::1] next_of = np.concatenate([[0], stops[:len(parts) - 1]]).astype(np.int64)
        result = np.empty(len(given) + 1, ENTRY)
        cdef Entry[::1] entries = result
        cdef Entry *end = &entries[0]
        cdef Entry *first
        cdef int64_t i, run, at
        with nogil:
            for i in range(rows.shape[0]):
                first = end
                for run in range(stops.shape[0]):
                    at = next_of[run]
                    while at < stops[run] and given[at].row == rows[i]:
                        end = add(end, &self.totals[0], given[at].column, given[at].total)
                        at += 1
                    next_of[run] = at
                close_row(first, end, &self.totals[0], rows[i])
        return result[:end - &entries[0]]
