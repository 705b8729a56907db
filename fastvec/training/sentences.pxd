"""A chunk of the corpus as a model sees it."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    # How far past a chunk's last word `words` can be read, for prefetching.
    LOOKAHEAD = 16


# One sentence of a chunk. The chunk trains words[start:stop]. Their contexts lie in
# words[visible_start:visible_stop], which is more where the sentence crosses a border of the chunk.
cdef struct Sentence:
    int64_t number
    const int32_t *words
    int start
    int stop
    int visible_start
    int visible_stop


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
    cdef int64_t next_number

    cdef bint keep(self, int64_t position, int slot) noexcept nogil
    cdef int64_t sentence_at(self, int64_t position) noexcept nogil
    cdef void load(self, uint64_t stream, int64_t start, int64_t stop) noexcept nogil
    cdef uint64_t fingerprint(self, int64_t start, int64_t stop) noexcept nogil
    cdef void look_past_borders(self, Sentence *sentence) noexcept nogil
    cdef bint next(self, Sentence *sentence) noexcept nogil
