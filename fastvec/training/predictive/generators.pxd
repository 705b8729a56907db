"""The architectures, each as a generator of training examples."""

from libc.stdint cimport int32_t, int64_t

from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.objectives cimport Objective
from fastvec.training.sentences cimport Sentence


# Neighbouring words of a sentence that are to be trained now: sentence.words[start:stop].
cdef struct Centres:
    const Sentence *sentence
    int start
    int stop


cdef class ExampleGenerator:
    # The most input rows of one example.
    cdef int64_t most_inputs
    # Whether an example pools a whole window. Such a generator takes one centre of a passage at a time.
    cdef bint pools
    # Whether its rows are concatenated, and not added up. Then every example has exactly that many.
    cdef bint concatenates

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil
    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil
    cdef void train(
        self, Minibatch minibatch, Objective objective, const Centres *passages, int count
    ) noexcept nogil
    cdef void train_neighbours(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil
