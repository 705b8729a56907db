"""Deals pairs into tiles, and trains on one tile at a time."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastvec._native.hashing cimport mix, random_at
from fastvec._native.simd cimport FV_BIAS_LANES, fv_pair, fv_tile, kernels

import numpy as np

from fastvec.core.arrays import padded

PAIR = np.dtype([("word", np.uint16), ("context", np.uint16), ("count", np.float32)])
BIAS_LANES = FV_BIAS_LANES

cdef enum:
    # A tile's pairs lie in order of their rarer word. Weaving a few stretches of them keeps those rows in
    # the nearest cache, while no step waits for the one before.
    STRANDS = 8


def deal_pairs(const int32_t[:] rows, const int32_t[:] columns, const float[:] values, uint32_t groups):
    """The entries as pairs, in stable order of tile, and the number in each tile."""
    result, sizes = np.empty(len(rows), PAIR), np.zeros(groups * groups, np.int64)
    cdef fv_pair[::1] pairs = result
    cdef int64_t[::1] cursors = sizes
    cdef int64_t i
    cdef uint32_t row, column, tile
    with nogil:
        for i in range(rows.shape[0]):
            cursors[<uint32_t>rows[i] % groups * groups + <uint32_t>columns[i] % groups] += 1
    cursors = np.cumsum(sizes) - sizes
    with nogil:
        for i in range(rows.shape[0]):
            row, column = rows[i], columns[i]
            tile = row % groups * groups + column % groups
            pairs[cursors[tile]] = fv_pair(row // groups, column // groups, values[i])
            cursors[tile] += 1
    return result, sizes


cdef int64_t join(fv_pair *to, list fragments, bint mirror, bint without_diagonal) except -1:
    cdef const fv_pair[::1] pairs
    cdef int64_t count = 0, i
    for pairs in fragments:
        with nogil:
            for i in range(pairs.shape[0]):
                to[count] = fv_pair(pairs[i].context, pairs[i].word, pairs[i].count) if mirror else pairs[i]
                count += not (without_diagonal and pairs[i].word == pairs[i].context)
    return count


@cython.final
cdef class Fitter:
    """One thread's trainer of `words` and `contexts`, whose rows are as csrc/kernels.h describes."""

    cdef float[:, ::1] words, contexts
    cdef fv_pair[:, ::1] buffers
    cdef fv_tile tile
    cdef int groups

    def __init__(self, float[:, ::1] words, float[:, ::1] contexts, vector_size, groups, x_max, power):
        if not words.shape[1] == contexts.shape[1] == 2 * padded(vector_size + BIAS_LANES):
            raise ValueError("the rows do not have the kernel's layout")
        self.words, self.contexts, self.groups = words, contexts, groups
        self.buffers = np.empty((2, 0), PAIR)
        self.tile.size, self.tile.pitch = vector_size + BIAS_LANES, groups * words.shape[1]
        self.tile.x_max, self.tile.power = x_max, power

    cdef double run(
        self, const fv_pair *pairs, int64_t count, int word_group, int context_group
    ) noexcept nogil:
        self.tile.words, self.tile.contexts = &self.words[word_group, 0], &self.contexts[context_group, 0]
        self.tile.pairs, self.tile.count = pairs, count
        return kernels().factorize(&self.tile)

    def fit_in_order(self, const fv_pair[::1] pairs, learning_rate):
        """Train on pairs of the first tile as they are given, and return their cost."""
        self.tile.learning_rate = learning_rate
        return self.run(&pairs[0], len(pairs), 0, 0)

    def fit(self, int word_group, int context_group, list own, list mirrored, learning_rate, uint64_t seed):
        """Train on a tile's own pairs and on those of its mirror image. Returns their cost and number."""
        cdef int64_t count = sum(map(len, own + mirrored)), i
        cdef double cost
        if count > self.buffers.shape[1]:
            self.buffers = np.empty((2, count), PAIR)
        count = join(&self.buffers[0, 0], own, False, False)
        count += join(&self.buffers[0, count], mirrored, True, word_group == context_group)
        if not count:
            return 0.0, 0
        cdef int64_t length = count // STRANDS, strand, at = random_at(mix(seed), word_group) % max(length, 1)
        cdef fv_pair *given = &self.buffers[0, 0]
        cdef fv_pair *woven = &self.buffers[1, 0]
        self.tile.learning_rate = learning_rate
        with nogil:
            for i in range(length):
                for strand in range(STRANDS):
                    woven[i * STRANDS + strand] = given[strand * length + at]
                at = at + 1 if at + 1 < length else 0
            for i in range(length * STRANDS, count):
                woven[i] = given[i]
            cost = self.run(woven, count, word_group, context_group)
        return cost, count
