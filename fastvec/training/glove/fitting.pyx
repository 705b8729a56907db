"""Sorts pairs into tiles, and trains on one tile at a time."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from fastvec._native.hashing cimport mix, random_at
from fastvec._native.simd cimport FV_BIAS_LANES, FV_LINE, fv_pair, fv_tile, kernels

import numpy as np

from fastvec.core.arrays import padded

PAIR = np.dtype([("word", np.uint16), ("context", np.uint16), ("count", np.float32)])
BIAS_LANES = FV_BIAS_LANES

cdef enum:
    # As many as the kernel's minibatch has pairs.
    STRANDS = 16


def row_width(vector_size):
    """The number of floats in a row: its padded weights, and a cache line for its sums."""
    return padded(vector_size + BIAS_LANES) + FV_LINE


cdef inline uint32_t tile_of(uint32_t row, uint32_t column, uint32_t groups) noexcept nogil:
    """The number of the tile that holds a cell."""
    return (row % groups) * groups + column % groups


def sort_by_tile(const int32_t[:] rows, const int32_t[:] columns, const float[:] values, uint32_t groups):
    """Return some entries as pairs, in stable order of tile, and the number in each tile."""
    tile_sizes = np.zeros(groups * groups, np.int64)
    cdef int64_t[::1] sizes = tile_sizes
    cdef int64_t i
    with nogil:
        for i in range(rows.shape[0]):
            sizes[tile_of(rows[i], columns[i], groups)] += 1

    result = np.empty(len(rows), PAIR)
    cdef fv_pair[::1] pairs = result
    cdef int64_t[::1] next_place = np.cumsum(tile_sizes) - tile_sizes
    cdef uint32_t row, column, tile
    with nogil:
        for i in range(rows.shape[0]):
            row = rows[i]
            column = columns[i]
            tile = tile_of(row, column, groups)
            pairs[next_place[tile]] = fv_pair(word=row // groups, context=column // groups, count=values[i])
            next_place[tile] += 1
    return result, tile_sizes


cdef int64_t concatenate(fv_pair *to, list fragments) except -1:
    """Copy the fragments' pairs, and return their number."""
    cdef const fv_pair[::1] pairs
    cdef int64_t count = 0
    cdef int64_t i
    for pairs in fragments:
        with nogil:
            for i in range(pairs.shape[0]):
                to[count + i] = pairs[i]
        count += pairs.shape[0]
    return count


cdef int64_t concatenate_mirrored(fv_pair *to, list fragments, bint same_group) except -1:
    """Copy the mirror images of the fragments' pairs, except for a word with itself. Returns their number."""
    cdef const fv_pair[::1] pairs
    cdef fv_pair pair
    cdef int64_t count = 0
    cdef int64_t i
    for pairs in fragments:
        with nogil:
            for i in range(pairs.shape[0]):
                pair = pairs[i]
                to[count] = fv_pair(word=pair.context, context=pair.word, count=pair.count)
                if not (same_group and pair.word == pair.context):
                    count += 1
    return count


cdef void interleave(const fv_pair *pairs, fv_pair *to, int64_t count, uint64_t random) noexcept nogil:
    """Cut the pairs into STRANDS stretches, and take from each in turn, starting at a random place.

    The pairs lie in order of their rarer word. This keeps those rows in the nearest cache, while a
    minibatch seldom has a row twice.
    """
    cdef int64_t length = count // STRANDS
    cdef int64_t place = random % max(length, 1)
    cdef int64_t i, strand
    for i in range(length):
        for strand in range(STRANDS):
            to[i * STRANDS + strand] = pairs[strand * length + place]
        place += 1
        if place == length:
            place = 0
    for i in range(length * STRANDS, count):
        to[i] = pairs[i]


@cython.final
cdef class TileTrainer:
    """One thread's trainer of tiles.

    Parameters
    ----------
    words, contexts
        The two sides, as `grown_side` makes them.
    vector_size, groups
        The layout of those, and of the tiles.
    x_max, power
        A pair that occurs x times has the weight min(1, (x / x_max) ** power).
    learning_rate
        That of AdaGrad.
    """

    cdef float[:, ::1] words
    cdef float[:, ::1] contexts
    cdef fv_tile tile
    cdef fv_pair[::1] gathered
    cdef fv_pair[::1] interleaved

    def __init__(self, words, contexts, vector_size, groups, x_max, power, learning_rate):
        if not words.shape[1] == contexts.shape[1] == row_width(vector_size):
            raise ValueError("the rows do not have the kernel's layout")
        self.words = words
        self.contexts = contexts
        self.tile.size = vector_size + BIAS_LANES
        self.tile.pitch = groups * words.shape[1]
        self.tile.x_max = x_max
        self.tile.power = power
        self.tile.learning_rate = learning_rate
        self.gathered = np.empty(0, PAIR)

    cdef double run_kernel(
        self, const fv_pair *pairs, int64_t count, int word_group, int context_group
    ) noexcept nogil:
        """Take a step for each pair, and return their cost."""
        self.tile.words = &self.words[word_group, 0]
        self.tile.contexts = &self.contexts[context_group, 0]
        self.tile.pairs = pairs
        self.tile.count = count
        return kernels().factorize(&self.tile)

    def train_in_order(self, const fv_pair[::1] pairs):
        """Train on pairs of the first tile as they are given, and return their cost."""
        return self.run_kernel(&pairs[0], len(pairs), 0, 0)

    def train(self, int word_group, int context_group, list own, list mirrored, uint64_t seed):
        """Train on a tile's `own` fragments, and on those of the tile that is its mirror image.

        Returns the cost and the number of the pairs.
        """
        cdef int64_t most_pairs = sum(map(len, own + mirrored))
        if not most_pairs:
            return 0.0, 0
        if most_pairs > len(self.gathered):
            self.gathered = np.empty(most_pairs, PAIR)
            self.interleaved = np.empty(most_pairs, PAIR)

        cdef fv_pair *gathered = &self.gathered[0]
        cdef int64_t count = concatenate(gathered, own)
        count += concatenate_mirrored(gathered + count, mirrored, word_group == context_group)
        cdef double cost
        with nogil:
            interleave(gathered, &self.interleaved[0], count, random_at(mix(seed), word_group))
            cost = self.run_kernel(&self.interleaved[0], count, word_group, context_group)
        return cost, count
