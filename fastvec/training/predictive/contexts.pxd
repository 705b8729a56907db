"""The words around a centre word: which they are, and how they become inputs."""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from fastvec._native.hashing cimport below, random_at
from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport fv_input
from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.rows cimport Locks, Rows, lock_of
from fastvec.training.predictive.subwords cimport Subwords
from fastvec.training.sentences cimport Sentence


# The `count` words of a sentence from position `start` on, stepping over position `centre`.
cdef struct Context:
    const int32_t *words
    int start
    int count
    int centre


cdef inline Context context_around(const Sentence *sentence, int centre, int radius) noexcept nogil:
    """The words within `radius` of a centre."""
    cdef int start = max(centre - radius, sentence.visible_start)
    cdef int stop = min(centre + radius + 1, sentence.visible_stop)
    return Context(words=sentence.words, start=start, count=stop - start - 1, centre=centre)


cdef inline int32_t context_word(Context context, int number) noexcept nogil:
    """One of a context's words, counted from 0."""
    cdef int position = context.start + number
    if position >= context.centre:
        position += 1
    return context.words[position]


@cython.final
cdef class Windows:
    cdef int window
    cdef int reach
    cdef bint shrink
    cdef uint64_t stream

    cdef inline int radius(self, int centre) noexcept nogil:
        """The radius of the window at a position of the chunk."""
        cdef int radius = self.window
        if self.shrink:
            radius = 1 + below(random_at(self.stream, centre), self.window)
        return min(radius, self.reach)


@cython.final
cdef class WordInputs:
    cdef Rows rows
    cdef Subwords subwords

    cdef inline int rows_in_word(self, int32_t word) noexcept nogil:
        """How many rows a word is the sum of."""
        if self.subwords is None:
            return 1
        return 1 + self.subwords.ngrams.size(word)

    cdef inline int rows_in_context(self, Context context) noexcept nogil:
        """How many rows a context is the sum of."""
        if self.subwords is None:
            return context.count
        cdef int rows = 0
        cdef int number
        for number in range(context.count):
            rows += self.rows_in_word(context_word(context, number))
        return rows

    cdef inline void add_word(self, Minibatch minibatch, int32_t word) noexcept nogil:
        """Add a word to the current example's inputs, as the mean of its rows."""
        cdef fv_input *slot = minibatch.claim_inputs(1)
        if self.subwords is None:
            slot[0] = fv_input(row_at(self.rows.layout, word), 1, lock_of(self.rows.locks, word))
        else:
            slot[0] = self.subwords.input_for(word, <float>1 / self.rows_in_word(word), 1)

    cdef inline void add_context(
        self, Minibatch minibatch, Context context, float weight, float rate
    ) noexcept nogil:
        """Add all rows of a context's words to the current example's inputs."""
        cdef Layout layout = self.rows.layout
        cdef Locks locks = self.rows.locks
        cdef fv_input *inputs = minibatch.claim_inputs(context.count)
        cdef int32_t word
        cdef int number
        for number in range(context.count):
            word = context_word(context, number)
            if self.subwords is None:
                inputs[number] = fv_input(row_at(layout, word), weight, rate * lock_of(locks, word))
            else:
                inputs[number] = self.subwords.input_for(word, weight, rate)

    cdef inline void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch the rows of words[start:stop]."""
        cdef int position
        for position in range(start, stop):
            prefetch_row(self.rows.layout, words[position])
            if self.subwords is not None:
                self.subwords.prefetch(words[position])
