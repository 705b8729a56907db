cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

cdef enum:
    # How far past a chunk's last word `words` can be read, for prefetching.
    LOOKAHEAD = 16


# Positions in `Sentences.words`. The chunk trains words first..last-1; the words in sight,
# lowest..beyond-1, are more where the sentence crosses a border of the chunk.
cdef struct Sentence:
    int64_t number
    int lowest
    int first
    int last
    int beyond


@cython.final
cdef class Sentences:
    cdef const int32_t[::1] ids
    cdef const int64_t[::1] offsets
    cdef const int32_t[:, ::1] fates
    cdef int reach
    cdef int32_t[::1] store, kept_before
    cdef uint64_t stream
    cdef int64_t origin, start, stop, number

    cdef int32_t *words
    cdef int count

    cdef int keep(self, int64_t position, int slot) noexcept nogil
    cdef void load(self, uint64_t stream, int64_t start, int64_t stop) noexcept nogil
    cdef uint64_t fingerprint(self, int64_t start, int64_t stop) noexcept nogil
    cdef bint next(self, Sentence *sentence) noexcept nogil
