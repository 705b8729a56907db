"""A chunk of the corpus as a model sees it."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    # How far past a chunk's last word `words` can be read, for prefetching.
    LOOKAHEAD = 16


# One sentence, of which words[start:stop] are to be trained. Their contexts lie in
# words[visible_start:visible_stop], which is more where it crosses a border of the chunk or of its part.
cdef struct Sentence:
    int64_t number
    const int32_t *words
    int start
    int stop
    int visible_start
    int visible_stop


# A place in a part of the chunk: the part's tokens, and the number of its next sentence.
cdef struct Cursor:
    int64_t start
    int64_t stop
    int64_t next_number


@cython.final
cdef class Sentences:
    cdef const int32_t[::1] ids
    cdef const int64_t[::1] offsets
    cdef const int32_t[:, ::1] table
    cdef int reach
    cdef int most_tokens
    # Random draws depend on a token's distance from this position.
    cdef int64_t origin

    # The chunk that is loaded: its tokens, the rows of those that were kept, and how many those are.
    cdef uint64_t stream
    cdef int64_t start, stop
    cdef int32_t[::1] buffer
    cdef int32_t *words
    cdef int kept
    # For each token of the chunk, how many were kept before it.
    cdef int32_t[::1] kept_before
    cdef Cursor whole

    cdef bint keep(self, int64_t position, int slot) noexcept nogil
    cdef int64_t sentence_at(self, int64_t position) noexcept nogil
    cdef void load(self, uint64_t stream, int64_t start, int64_t stop) noexcept nogil
    cdef uint64_t fingerprint(self, int64_t start, int64_t stop) noexcept nogil
    cdef int kept_until(self, int64_t position) noexcept nogil
    cdef void look_past_borders(self, Sentence *sentence) noexcept nogil
    cdef Cursor part(self, int number, int parts) noexcept nogil
    cdef bint next_in(self, Cursor *cursor, Sentence *sentence) noexcept nogil
    cdef bint next(self, Sentence *sentence) noexcept nogil
