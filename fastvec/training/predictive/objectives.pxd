"""The ways to turn words that are to be predicted into target rows."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.rows cimport Rows


# The words that a minibatch's examples predict. Example e stands at words[origin + e], which may lie
# outside, and predicts those of the `count` words whose distance from there is `nearest` to `farthest`.
cdef struct ContextWindow:
    const int32_t *words
    int count
    int origin
    int nearest
    int farthest

cdef enum:
    ANY_DISTANCE = 1 << 30


cdef inline ContextWindow all_predict_all(const int32_t *words, int count) noexcept nogil:
    """Every example predicts every word."""
    return ContextWindow(words=words, count=count, origin=0, nearest=0, farthest=ANY_DISTANCE)


cdef inline ContextWindow each_predicts_own(const int32_t *words, int count) noexcept nogil:
    """Example e predicts words[e]."""
    return ContextWindow(words=words, count=count, origin=0, nearest=0, farthest=0)


cdef class Objective:
    cdef Rows rows
    # Whether examples that predict different words may be in one minibatch. If not, all predict all.
    cdef bint shares_targets
    # The most target rows that one predicted word needs.
    cdef int64_t targets_per_word
    # Since `start`.
    cdef int64_t predictions

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil
    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil
    cdef void predict(self, Minibatch minibatch, const ContextWindow *window) noexcept nogil
