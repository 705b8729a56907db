from libc.stdint cimport int32_t, uint64_t

from fastvec.training.predictive.minibatch cimport Block
from fastvec.training.predictive.rows cimport Rows


# Words for a block's examples to predict. Example e stands at words[origin + e], which may lie
# outside, and predicts the words whose distance from there is `nearest` to `farthest`.
cdef struct Band:
    const int32_t *words
    int count
    int origin
    int nearest
    int farthest


cdef class Objective:
    cdef Rows rows
    # Whether examples that predict different words gain from being in one block.
    cdef bint shares_targets

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil
    cdef void expect(self, const int32_t *word) noexcept nogil
    cdef int set_targets(self, Block block, const Band *band) noexcept nogil
