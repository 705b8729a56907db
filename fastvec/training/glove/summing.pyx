"""Sums co-occurrences a row at a time, in integers, so that no order of adding changes the result."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastvec._native.simd cimport fv_prefetch
from fastvec.training.sentences cimport Sentence, Sentences

import numpy as np

cdef enum:
    SENTENCE_END = -1
    # The lowest bit of a token is set if it belongs to a neighbouring chunk, and is only context here.
    ONLY_CONTEXT = 1
    PREFETCH_DISTANCE = 12
    CACHE_LINE = 16  # In tokens.
    TOKENS_BETWEEN_SIGNALS = 1 << 22
    LOOKS_BETWEEN_SIGNALS = 1 << 25

cdef packed struct Entry:
    int32_t row
    int32_t column
    uint64_t total

ENTRY = np.dtype([("row", np.int32), ("column", np.int32), ("total", np.uint64)])


@cython.final
cdef class Segment:
    """A stretch of the corpus, with an index of the places where each word stands in it.

    Parameters
    ----------
    capacity
        The most tokens, with one more for the end of each sentence.
    words
        The size of the vocabulary.
    """

    # Each is twice its row, plus ONLY_CONTEXT; or SENTENCE_END.
    cdef int32_t[::1] tokens
    cdef int64_t length
    # After `index`, a word's places are the last counts[word] before ends[word].
    cdef uint32_t[::1] places
    cdef int64_t[::1] counts
    cdef int64_t[::1] ends
    cdef bint cancelled

    def __init__(self, capacity, words):
        self.tokens = np.empty(capacity, np.int32)
        self.places = np.empty(capacity, np.uint32)
        self.counts = np.empty(words, np.int64)
        self.clear()

    def clear(self):
        """Remove all tokens."""
        self.tokens[0] = SENTENCE_END
        self.length = 1
        self.counts[:] = 0

    def append(self, Sentences sentences, uint64_t stream, int64_t start, int64_t stop):
        """Add a chunk of the corpus, subsampled by `stream`. Returns False if there may be no room for it."""
        if self.length + 2 * (stop - start + sentences.reach) > len(self.tokens):
            return False
        cdef Sentence sentence
        with nogil:
            sentences.load(stream, start, stop)
            while sentences.next(&sentence):
                self.append_sentence(&sentence)
        return True

    cdef inline void append_sentence(self, const Sentence *sentence) noexcept nogil:
        """Add all its visible words, and count its own."""
        cdef int32_t *token = &self.tokens[self.length]
        cdef int32_t word
        cdef int position
        for position in range(sentence.visible_start, sentence.visible_stop):
            word = sentence.words[position]
            if sentence.start <= position < sentence.stop:
                token[0] = 2 * word
                self.counts[word] += 1
            else:
                token[0] = 2 * word + ONLY_CONTEXT
            token += 1
        token[0] = SENTENCE_END
        self.length += sentence.visible_stop - sentence.visible_start + 1

    def index(self):
        """List each word's places, once all tokens are in."""
        cdef int64_t[::1] ends = np.cumsum(self.counts) - self.counts
        cdef int64_t start, place
        cdef int32_t token
        for start in range(0, self.length, TOKENS_BETWEEN_SIGNALS):
            PyErr_CheckSignals()
            for place in range(start, min(start + TOKENS_BETWEEN_SIGNALS, self.length)):
                token = self.tokens[place]
                if not token & ONLY_CONTEXT:  # That bit is set in SENTENCE_END too.
                    self.places[ends[token >> 1]] = place
                    ends[token >> 1] += 1
        self.ends = ends

    def cancel(self):
        """From another thread: make all counting of this segment fail soon."""
        self.cancelled = True

    cdef int check_interrupted(self) except -1 with gil:
        """Raise on Ctrl-C, and after `cancel`."""
        if self.cancelled:
            raise InterruptedError("counting was cancelled")
        return PyErr_CheckSignals()


cdef inline Entry *add(Entry *end, uint64_t *totals, int32_t column, uint64_t amount) noexcept nogil:
    """Add to a column's total, and list the column if it is new to the row. Returns the list's new end."""
    # Written in any case and kept only if new, since a branch here could not be predicted.
    end.column = column
    end += totals[column] == 0
    totals[column] += amount
    return end


# The weight of each distance, from 1 to `reach`.
cdef struct Window:
    const uint64_t *weights
    int64_t reach
    bint symmetric


cdef inline Entry *add_neighbours(
    Entry *end, uint64_t *totals, const int32_t *token, int direction, Window window, int32_t discard
) noexcept nogil:
    """`add` the words on one side of a token. All from column `discard` up count for that column."""
    cdef int64_t distance
    for distance in range(window.reach):
        token += direction
        if token[0] == SENTENCE_END:
            break
        end = add(end, totals, min(token[0] >> 1, discard), window.weights[distance])
    return end


cdef Entry *add_windows(
    Entry *end, uint64_t *totals, Segment segment, int64_t start, int64_t stop, Window window, int32_t discard
) noexcept nogil:
    """`add` the neighbours of the tokens at segment.places[start:stop]."""
    cdef const int32_t *tokens = &segment.tokens[0]
    cdef const uint32_t *places = &segment.places[0]
    cdef const int32_t *later
    cdef int64_t fetched_reach = min(window.reach, <int64_t>CACHE_LINE)
    cdef int64_t i
    for i in range(start, stop):
        later = tokens + places[min(i + PREFETCH_DISTANCE, stop - 1)]
        fv_prefetch(later - fetched_reach)
        fv_prefetch(later)
        fv_prefetch(later + fetched_reach)
        end = add_neighbours(end, totals, tokens + places[i], 1, window, discard)
        if window.symmetric:
            end = add_neighbours(end, totals, tokens + places[i], -1, window, discard)
    return end


cdef inline void close_row(Entry *entry, Entry *end, uint64_t *totals, int32_t row) noexcept nogil:
    """Move the totals of the listed columns into their entries, which leaves all totals at 0."""
    while entry < end:
        entry.row = row
        entry.total = totals[entry.column]
        totals[entry.column] = 0
        entry += 1


@cython.final
cdef class RowAccumulator:
    """One thread's dense totals for the row at hand, in a matrix of so many `words`.

    The entries that it returns list each row's columns in the order in which they were first met.
    """

    cdef uint64_t[::1] totals

    def __init__(self, words):
        self.totals = np.zeros(words + 1, np.uint64)

    def count(self, Segment segment, const int32_t[:] rows, const uint64_t[::1] weights, bint symmetric):
        """The entries of some rows in one segment.

        `weights` has one for each distance. A row counts the words after its own, or if `symmetric` those
        on both sides, but only up to the diagonal.
        """
        cdef Window window = Window(weights=&weights[0], reach=len(weights), symmetric=symmetric)
        cdef int64_t looks_per_place = 2 * len(weights) if symmetric else len(weights)
        cdef int64_t most_entries = 1
        cdef int64_t i
        for i in range(len(rows)):
            most_entries += min(segment.counts[rows[i]] * looks_per_place, self.columns(rows[i], symmetric))

        result = np.empty(most_entries, ENTRY)
        cdef Entry[::1] entries = result
        cdef Entry *end = &entries[0]
        with nogil:
            for i in range(rows.shape[0]):
                end = self.count_row(end, segment, rows[i], window)
        return result[:end - &entries[0]]

    cdef inline int32_t columns(self, int32_t row, bint symmetric) noexcept nogil:
        """How many of a row's first columns are stored."""
        return row + 1 if symmetric else self.totals.shape[0] - 1

    cdef Entry *count_row(self, Entry *first, Segment segment, int32_t row, Window window) except NULL nogil:
        """Write a row's entries from `first` on, and return their end."""
        cdef uint64_t *totals = &self.totals[0]
        # This column takes all that lies above the diagonal. Since it is not 0, it is never listed.
        cdef int32_t discard = self.columns(row, window.symmetric)
        totals[discard] = 1

        cdef int64_t places_between_signals = LOOKS_BETWEEN_SIGNALS // window.reach + 1
        cdef int64_t start = segment.ends[row] - segment.counts[row]
        cdef int64_t stop
        cdef Entry *end = first
        while start < segment.ends[row]:
            stop = min(start + places_between_signals, segment.ends[row])
            end = add_windows(end, totals, segment, start, stop, window, discard)
            if stop < segment.ends[row]:
                segment.check_interrupted()
            start = stop
        totals[discard] = 0
        close_row(first, end, totals, row)
        return end

    def merge(self, parts, const int32_t[:] rows):
        """One list of entries from several that `count` or `merge` made for the same rows."""
        cdef const Entry[::1] given = np.concatenate(parts)
        lengths = np.array(list(map(len, parts)), np.int64)
        cdef int64_t[::1] part_stops = np.cumsum(lengths)
        cdef int64_t[::1] next_in_part = np.cumsum(lengths) - lengths

        result = np.empty(len(given) + 1, ENTRY)
        cdef Entry[::1] entries = result
        cdef Entry *end = &entries[0]
        cdef Entry *first
        cdef uint64_t *totals = &self.totals[0]
        cdef int64_t i, part, place
        with nogil:
            for i in range(rows.shape[0]):
                first = end
                for part in range(part_stops.shape[0]):
                    place = next_in_part[part]
                    while place < part_stops[part] and given[place].row == rows[i]:
                        end = add(end, totals, given[place].column, given[place].total)
                        place += 1
                    next_in_part[part] = place
                close_row(first, end, totals, rows[i])
        return result[:end - &entries[0]]
