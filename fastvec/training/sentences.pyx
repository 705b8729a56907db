"""A chunk of the corpus as a model sees it: unknown and subsampled words dropped, and the gaps closed."""

cimport cython

from fastvec._native.hashing cimport mix, random_at
from fastvec._native.simd cimport fv_prefetch

import numpy as np

cdef enum:
    # The columns of a subsampling table.
    ROW = 0
    THRESHOLD = 1
    PREFETCH_DISTANCE = 32


def subsampling_table(rows, keep_probabilities):
    """What becomes of each of a corpus's ids, from its row (or -1) and its probability of being kept.

    The table has the row, and the largest 31 random bits that keep a token; -1 keeps none.
    """
    thresholds = (np.minimum(keep_probabilities, 1) * 2**31 - 1).astype(np.int32)
    table = np.empty((len(rows), 2), np.int32)
    table[:, <int>ROW] = np.maximum(rows, 0)
    table[:, <int>THRESHOLD] = np.where(rows >= 0, thresholds, -1)
    return table


@cython.final
cdef class Sentences:
    """One thread's reader of chunks.

    Whether a token is kept depends only on its position, so chunks agree about the words at their borders.

    Parameters
    ----------
    ids, offsets
        The corpus: sentence n is `ids[offsets[n]:offsets[n + 1]]`.
    table
        From `subsampling_table`.
    reach
        How many words beyond a border of a chunk must be visible.
    most_tokens
        The length of the longest chunk.
    """

    def __init__(self, ids, offsets, table, int reach, int most_tokens):
        self.ids = ids
        self.offsets = offsets
        self.table = table
        self.reach = reach
        self.most_tokens = most_tokens
        self.buffer = np.zeros(most_tokens + 2 * <int64_t>reach + LOOKAHEAD, np.int32)
        self.words = &self.buffer[reach]
        self.kept_before = np.zeros(most_tokens + 1, np.int32)

    cdef inline bint keep(self, int64_t position, int slot) noexcept nogil:
        """Put a token's row in a slot of `words`, and say whether it stays there.

        Callers add the answer to their slot, since a branch on it could not be predicted.
        """
        cdef const int32_t *entry = &self.table[0, 0] + 2 * <int64_t>self.ids[position]
        cdef int32_t draw = random_at(self.stream, position - self.origin) >> 33
        self.words[slot] = entry[ROW]
        return draw <= entry[THRESHOLD]

    cdef inline int64_t sentence_at(self, int64_t position) noexcept nogil:
        """The number of the sentence that holds a token."""
        cdef int64_t low = 0
        cdef int64_t high = self.offsets.shape[0] - 1
        cdef int64_t middle
        while high - low > 1:
            middle = (low + high) // 2
            if self.offsets[middle] <= position:
                low = middle
            else:
                high = middle
        return low

    cdef void load(self, uint64_t stream, int64_t start, int64_t stop) noexcept nogil:
        """Subsample the tokens from `start` up to `stop`, with the random draws of `stream`."""
        cdef int64_t position
        cdef int kept = 0
        self.stream = stream
        self.start = start
        self.stop = stop
        for position in range(start, stop):
            fv_prefetch(&self.table[self.ids[min(position + PREFETCH_DISTANCE, stop - 1)], 0])
            kept += self.keep(position, kept)
            self.kept_before[position - start + 1] = kept
        self.kept = kept
        self.whole = self.part(0, 1)

    cdef uint64_t fingerprint(self, int64_t start, int64_t stop) noexcept nogil:
        """A hash of the rows of these tokens, or 0 if none has a row."""
        cdef uint64_t value = 0
        cdef int64_t position
        for position in range(start, stop):
            if self.table[self.ids[position], <int>THRESHOLD] >= 0:
                value = mix(value + self.table[self.ids[position], <int>ROW]) | 1
        return value

    cdef inline int kept_until(self, int64_t position) noexcept nogil:
        """How many of the chunk's tokens before some position were kept."""
        return self.kept_before[min(max(position, self.start), self.stop) - self.start]

    cdef inline void look_past_borders(self, Sentence *sentence) noexcept nogil:
        """Make all its words in the chunk visible, and those outside that are within reach."""
        cdef int64_t position = self.start
        sentence.visible_start = self.kept_until(self.offsets[sentence.number])
        while position > self.offsets[sentence.number] and sentence.visible_start > -self.reach:
            position -= 1
            sentence.visible_start -= self.keep(position, sentence.visible_start - 1)

        position = self.stop
        sentence.visible_stop = self.kept_until(self.offsets[sentence.number + 1])
        while position < self.offsets[sentence.number + 1] and sentence.visible_stop < self.kept + self.reach:
            sentence.visible_stop += self.keep(position, sentence.visible_stop)
            position += 1

    cdef Cursor part(self, int number, int parts) noexcept nogil:
        """The beginning of one of some equal parts of the chunk."""
        cdef int64_t length = self.stop - self.start
        cdef int64_t start = self.start + length * number // parts
        cdef int64_t stop = self.start + length * (number + 1) // parts
        return Cursor(start=start, stop=stop, next_number=self.sentence_at(start))

    cdef bint next_in(self, Cursor *cursor, Sentence *sentence) noexcept nogil:
        """Fill in a part's next sentence that has a word to train, and say whether there was one."""
        sentence.words = self.words
        while self.offsets[cursor.next_number] < cursor.stop:
            sentence.number = cursor.next_number
            cursor.next_number += 1
            sentence.start = self.kept_until(max(self.offsets[sentence.number], cursor.start))
            sentence.stop = self.kept_until(min(self.offsets[sentence.number + 1], cursor.stop))
            if sentence.start < sentence.stop:
                self.look_past_borders(sentence)
                return True
        return False

    cdef bint next(self, Sentence *sentence) noexcept nogil:
        """Do the same for the whole chunk."""
        return self.next_in(&self.whole, sentence)
