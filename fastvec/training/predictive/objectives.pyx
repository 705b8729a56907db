"""The two ways to turn words that are to be predicted into target rows."""

cimport cython
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy, memset

from fastvec._native.hashing cimport below, random_at
from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport FV_EXAMPLES, fv_prefetch

import numpy as np

cdef enum:
    # Noise words wait in a ring. Each is drawn, then fetched, then used, this many draws apart.
    RING = 256
    FETCH_AHEAD = 6
    DRAW_AHEAD = 12
    # Draws between two uses of a noise word: near enough to be in cache, far enough to meet other inputs.
    REUSE_GAP = 23
    MOST_REUSE = (RING - DRAW_AHEAD) // REUSE_GAP
    # The top of the Huffman tree is always in cache.
    CACHED_LEVELS = 7

# For every example: the answer on branch 0 is yes, and on branch 1 no.
cdef float ANSWERS[2][FV_EXAMPLES]
for example in range(FV_EXAMPLES):
    ANSWERS[0][example], ANSWERS[1][example] = 1, 0


cdef class Objective:
    """One thread's chooser of targets, which lie in `rows`."""

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil:
        """Begin a chunk, whose random draws depend on `stream` alone."""

    cdef void expect(self, const int32_t *word) noexcept nogil:
        """Fetch what predicting word[0] will soon need. A few more words follow it."""

    cdef int set_targets(self, Block block, const Band *band) noexcept nogil:
        """Give the block's examples their targets, and return the number of predictions."""


@cython.final
cdef class NegativeSampling(Objective):
    """Each prediction is set against `negatives` noise words, in expectation.

    The examples of a block share their noise words, and one of those stands for up to `noise_weight`
    draws. Each also serves `reuse` blocks, since fetching its row costs more than training it.
    """

    cdef const uint32_t[:, ::1] aliases
    cdef uint64_t ring[RING]
    cdef uint64_t stream, drawn
    cdef int negatives, reuse, uses
    cdef float noises_per_prediction

    def __init__(self, Rows rows, const uint32_t[:, ::1] aliases, int negatives, int reuse):
        self.rows, self.aliases, self.negatives = rows, aliases, negatives
        self.reuse, self.shares_targets = min(reuse, MOST_REUSE), True

    def most_targets(self, words):
        return words * (1 + self.negatives)

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil:
        cdef int _
        self.stream, self.drawn, self.uses = stream, 0, 0
        self.noises_per_prediction = self.negatives / noise_weight
        memset(self.ring, 0, sizeof(self.ring))
        for _ in range(DRAW_AHEAD + (self.reuse - 1) * REUSE_GAP):
            self.draw()

    cdef void expect(self, const int32_t *word) noexcept nogil:
        prefetch_row(self.rows.layout, word[0])

    cdef inline void draw(self) noexcept nogil:
        """Put random bits in the ring, and turn older ones, whose alias has arrived, into a word."""
        cdef uint32_t words = self.aliases.shape[0]
        self.drawn += 1
        self.ring[self.drawn % RING] = random_at(self.stream, self.drawn)
        fv_prefetch(&self.aliases[below(self.ring[self.drawn % RING], words), 0])
        cdef uint64_t *older = &self.ring[(self.drawn - DRAW_AHEAD + FETCH_AHEAD) % RING]
        cdef uint32_t word = below(older[0], words)
        cdef uint32_t keep = -<uint32_t>(<uint32_t>older[0] < self.aliases[word, 0])
        older[0] = word & keep | self.aliases[word, 1] & ~keep
        prefetch_row(self.rows.layout, older[0])

    cdef inline int32_t next_noise(self) noexcept nogil:
        if not self.uses:
            self.draw()
            self.uses = self.reuse
        self.uses -= 1
        return self.ring[(self.drawn - DRAW_AHEAD - self.uses * REUSE_GAP) % RING]

    cdef int set_targets(self, Block block, const Band *band) noexcept nogil:
        # Loops over examples have a constant length so that they vectorise; the excess is overwritten.
        cdef Layout layout = self.rows.layout
        cdef float **targets = block.data.targets
        cdef float *trials = block.data.trials
        cdef float *hits = block.data.hits
        cdef int examples = block.data.examples, word, e, target
        cdef float links[FV_EXAMPLES]
        cdef float totals[FV_EXAMPLES]
        cdef float predictions = 0
        cdef uint64_t low_bits = 0, high_bits = 0
        memset(totals, 0, sizeof(totals))
        for word in range(band.count):
            targets[word] = row_at(layout, band.words[word])
            low_bits |= <uint64_t>1 << (band.words[word] & 63)
            high_bits |= <uint64_t>1 << (band.words[word] >> 6 & 63)
            link(band, word, links)
            for e in range(FV_EXAMPLES):
                totals[e] += links[e]
            memcpy(trials + word * examples, links, sizeof(links))
            memcpy(hits + word * examples, links, sizeof(links))
        for e in range(examples):
            predictions += totals[e]

        cdef int noises = <int>(predictions / examples * self.noises_per_prediction + 0.5)
        noises = max(noises, self.negatives)
        cdef float weight = <float>self.negatives / noises
        cdef int32_t noise
        for e in range(FV_EXAMPLES):
            totals[e] *= weight
        for target in range(band.count, band.count + noises):
            noise = self.next_noise()
            targets[target] = row_at(layout, noise)
            memcpy(trials + target * examples, totals, sizeof(totals))
            memset(hits + target * examples, 0, sizeof(totals))
            # A word is no negative for itself. The two bit sets mostly rule that out without a search.
            if low_bits >> (noise & 63) & high_bits >> (noise >> 6 & 63) & 1:
                for word in range(band.count):
                    if band.words[word] == noise:
                        for e in range(examples):
                            trials[target * examples + e] -= weight * trials[word * examples + e]
        block.data.target_count = band.count + noises
        return <int>predictions


cdef inline void link(const Band *band, int word, float *links) noexcept nogil:
    """For each example, 1 if it predicts the word, else 0."""
    cdef int e, distance
    for e in range(FV_EXAMPLES):
        distance = word - band.origin - e
        distance = -distance if distance < 0 else distance
        links[e] = (distance >= band.nearest) & (distance <= band.farthest)


@cython.final
cdef class HierarchicalSoftmax(Objective):
    """A word is the branches on its way down the Huffman tree. Every example predicts the whole band."""

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] steps
    cdef int longest

    def __init__(self, Rows rows, const int64_t[::1] starts, const int32_t[::1] steps):
        self.rows, self.starts, self.steps = rows, starts, steps
        self.longest = np.diff(starts).max()

    def most_targets(self, words):
        return words * self.longest

    cdef void expect(self, const int32_t *word) noexcept nogil:
        cdef int64_t at
        fv_prefetch(&self.starts[word[4]])
        fv_prefetch(&self.steps[self.starts[word[2]]])
        fv_prefetch(&self.steps[self.starts[word[2] + 1]])
        for at in range(self.starts[word[0]] + CACHED_LEVELS, self.starts[word[0] + 1]):
            prefetch_row(self.rows.layout, self.steps[at] >> 1)

    cdef int set_targets(self, Block block, const Band *band) noexcept nogil:
        cdef Layout layout = self.rows.layout
        cdef float *trials = block.data.trials
        cdef float *hits = block.data.hits
        cdef float **targets = block.data.targets
        cdef const int32_t *steps = &self.steps[0]
        cdef int examples = block.data.examples, target = 0, word
        cdef int64_t at
        for word in range(band.count):
            for at in range(self.starts[band.words[word]], self.starts[band.words[word] + 1]):
                targets[target] = row_at(layout, steps[at] >> 1)
                memcpy(trials + target * examples, ANSWERS[0], sizeof(ANSWERS[0]))
                memcpy(hits + target * examples, ANSWERS[steps[at] & 1], sizeof(ANSWERS[0]))
                target += 1
        block.data.target_count = target
        return examples * band.count
