"""Spells out runs of ids as their words with a delimiter between: lines of text, phrases and n-grams."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

import numpy as np

from fastvec.corpus.blocks import Spellings
from fastvec.corpus.table import WordTable

cdef enum:
    ID_BYTES = 4
    # Words are copied in pieces of this size, so texts have as many spare bytes at the end.
    COPY_BYTES = 16


cdef inline int32_t id_at(const uint8_t *place) noexcept nogil:
    cdef int32_t id
    memcpy(&id, place, ID_BYTES)  # The place may not be aligned.
    return id


cdef as_byte_strings(ids, const int64_t[::1] starts, const int64_t[::1] stops):
    """View each run ids[starts[i]:stops[i]] as a byte string, so that a `WordTable` can number the runs."""
    all_bounds = np.empty((len(starts), 2), np.int64)
    cdef int64_t[:, ::1] bounds = all_bounds
    cdef int64_t run
    with nogil:
        for run in range(starts.shape[0]):
            bounds[run, 0] = starts[run] * ID_BYTES
            bounds[run, 1] = stops[run] * ID_BYTES
    return Spellings(ids.view(np.uint8), all_bounds)


cdef class DistinctRuns:
    """The distinct ones among some runs of ids, in order of first appearance.

    Each has its entry in `spellings`, `first_ids` and `last_ids`. `numbers` says for each of the original
    runs which distinct one it is.
    """

    cdef readonly object spellings
    cdef readonly object numbers
    cdef readonly object first_ids
    cdef readonly object last_ids


cdef class Speller:
    """Spells runs of the ids of `word_counts`, on any number of threads.

    All words must be str. `purpose` begins the error for others, as in "phrases are made of".
    """

    cdef readonly object words
    cdef bytes delimiter

    def __init__(self, word_counts, delimiter, purpose):
        words = word_counts.table.spellings()
        if b"\xfe" in words.text or b"\xff" in words.text:  # The tags of other tokens, which UTF-8 never has.
            word = next(word for word in word_counts.words() if not isinstance(word, str))
            raise TypeError(f"{purpose} str tokens, not {type(word).__name__} ({word!r})")
        self.words = Spellings(b"".join([words.text, bytes(COPY_BYTES)]), words.bounds)
        self.delimiter = delimiter.encode()

    cdef measure(self, const uint8_t[::1] data, const int64_t[:, ::1] runs):
        """Return the bounds that the spellings of these runs will have, with a newline after each."""
        cdef const int64_t[:, ::1] word_bounds = self.words.bounds
        cdef int64_t delimiter_length = len(self.delimiter)
        result = np.empty((len(runs), 2), np.int64)
        cdef int64_t[:, ::1] bounds = result
        cdef int64_t size = 0
        cdef int64_t run, word_count, place
        cdef int32_t id
        with nogil:
            for run in range(runs.shape[0]):
                bounds[run, 0] = size
                word_count = (runs[run, 1] - runs[run, 0]) // ID_BYTES
                for place in range(word_count):
                    id = id_at(&data[runs[run, 0] + place * ID_BYTES])
                    size += word_bounds[id, 1] - word_bounds[id, 0]
                size += max(word_count - 1, 0) * delimiter_length
                bounds[run, 1] = size
                size += 1
        return result

    cdef join(self, const uint8_t[::1] data, const int64_t[:, ::1] runs):
        """Spell runs that are given as byte strings of ids."""
        bounds = self.measure(data, runs)
        cdef int64_t size = bounds[len(bounds) - 1, 1] + 1 if len(bounds) else 0
        result = np.empty(size + COPY_BYTES, np.uint8)
        cdef uint8_t[::1] text = result
        cdef uint8_t *to = &text[0]
        cdef const uint8_t[::1] words = self.words.text
        cdef const int64_t[:, ::1] word_bounds = self.words.bounds
        cdef const char *delimiter = self.delimiter
        cdef int64_t delimiter_length = len(self.delimiter)
        cdef int64_t run, place, start, length, i
        cdef int32_t id
        with nogil:
            for run in range(runs.shape[0]):
                for place in range((runs[run, 1] - runs[run, 0]) // ID_BYTES):
                    if place > 0:
                        for i in range(delimiter_length):
                            to[i] = delimiter[i]
                        to += delimiter_length
                    id = id_at(&data[runs[run, 0] + place * ID_BYTES])
                    start = word_bounds[id, 0]
                    length = word_bounds[id, 1] - start
                    for i in range(length // COPY_BYTES + 1):
                        memcpy(to + i * COPY_BYTES, &words[start + i * COPY_BYTES], COPY_BYTES)
                    to += length
                to[0] = ord("\n")
                to += 1
        return Spellings(result[:size], bounds)

    def spell(self, ids, starts, stops):
        """Make `Spellings` of each run ids[starts[i]:stops[i]]. A newline follows each."""
        runs = as_byte_strings(ids, starts, stops)
        return self.join(runs.text, runs.bounds)

    def spell_distinct(self, ids, starts, stops):
        """Make `DistinctRuns` of such runs, of which none may be empty. Each is spelled only once."""
        cdef DistinctRuns result = DistinctRuns()
        table = WordTable()
        result.numbers = table.add(as_byte_strings(ids, starts, stops))
        distinct = table.spellings()
        cdef const uint8_t[::1] data = distinct.text
        cdef const int64_t[:, ::1] runs = distinct.bounds
        result.spellings = self.join(data, runs)

        result.first_ids = np.empty(len(runs), np.int32)
        result.last_ids = np.empty(len(runs), np.int32)
        cdef int32_t[::1] first_ids = result.first_ids
        cdef int32_t[::1] last_ids = result.last_ids
        cdef int64_t run
        with nogil:
            for run in range(runs.shape[0]):
                first_ids[run] = id_at(&data[runs[run, 0]])
                last_ids[run] = id_at(&data[runs[run, 1] - ID_BYTES])
        return result
