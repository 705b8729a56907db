"""One thread's loop over a chunk. An architecture only chooses who predicts whom."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fastvec.hashing cimport below, mix, random_at
from fastvec.simd cimport FV_EXAMPLES, fv_input
from fastvec.training.block cimport Block
from fastvec.training.rows cimport Layout, Rows, prefetch_row, row_at
from fastvec.training.sentences cimport Sentence, Sentences
from fastvec.training.targets cimport Band, Objective

cdef enum:
    # Words between fetching a row and using it. With what an objective peeks at, within LOOKAHEAD.
    FETCH_AHEAD = 8

# How much one step may lump together: examples, words to predict, and draws of one noise word.
cdef struct Sharing:
    int examples
    int words
    float noise_weight

# Tokens start..stop-1 in some epoch, over which the learning rate goes from `alpha` to `final_alpha`.
cdef struct Chunk:
    int64_t epoch
    int64_t start
    int64_t stop
    double alpha
    double final_alpha


@cython.final
cdef class Learner:
    cdef Sentences sentences
    cdef Rows word_rows
    cdef const float[::1] locks
    cdef Objective first, second
    cdef Block block
    cdef uint64_t seed
    cdef int window
    cdef bint skip_gram, average, shrink_windows

    cdef Chunk chunk
    cdef Sharing sharing
    cdef uint64_t radius_stream
    cdef int fetched
    cdef int64_t predictions

    def __init__(self, Sentences sentences, Rows word_rows, locks, objectives, settings, int most_words):
        self.sentences, self.word_rows, self.locks = sentences, word_rows, locks
        self.first, self.second = (*objectives, None)[:2]
        self.seed, self.window, self.shrink_windows = settings.seed, settings.window, settings.shrink_windows
        self.skip_gram, self.average = settings.skip_gram, settings.average
        most_targets = max([objective.most_targets(most_words + FV_EXAMPLES) for objective in objectives])
        self.block = Block(word_rows.layout.stride, 2 * <size_t>sentences.reach + 1, most_targets)

    cdef inline int radius(self, int centre) noexcept nogil:
        cdef int radius = self.window
        if self.shrink_windows:
            radius = 1 + below(random_at(self.radius_stream, centre), radius)
        return min(radius, self.sentences.reach)

    cdef inline void add_words(self, int left, int count, int gap, float weight, float rate) noexcept nogil:
        """Add the rows of `count` words from position `left` on, stepping over position `gap`."""
        cdef Layout layout = self.word_rows.layout
        cdef const int32_t *words = self.sentences.words
        cdef const float *locks = &self.locks[0]
        cdef int32_t lock_mask = -(self.locks.shape[0] > 1), word
        cdef fv_input *inputs = self.block.claim_inputs(count)
        cdef int at
        for at in range(count):
            word = words[left + at + (left + at >= gap)]
            inputs[at] = fv_input(row_at(layout, word), weight, rate * locks[word & lock_mask])

    cdef inline void predict(self, Objective objective, Band band) noexcept nogil:
        cdef int predictions = objective.set_targets(self.block, &band)
        self.block.run()
        if objective is self.first:
            self.predictions += predictions

    cdef void centres_predict_contexts(
        self, Objective objective, Sentence sentence, int first, int last
    ) noexcept nogil:
        """Skip-gram. The centres share a radius, so that their windows overlap as much as they can."""
        cdef int radius = self.radius(first), centre, count
        cdef int left = max(first - radius, sentence.lowest), right = min(last + radius, sentence.beyond)
        cdef int parts = (right - left - 1) // (self.sharing.words + last - first) + 1
        self.block.clear()
        for centre in range(first, last):
            self.add_words(centre, 1, last, 1, 1)
            self.block.end_example()
        while parts:
            count = (right - left) // parts
            self.predict(objective, Band(self.sentences.words + left, count, first - left, 1, radius))
            left, parts = left + count, parts - 1

    cdef void contexts_predict_centre(
        self, Objective objective, Sentence sentence, int centre
    ) noexcept nogil:
        """Skip-gram's pairs in the other direction, for an objective that can share only one word."""
        cdef int radius = self.radius(centre), left = max(centre - radius, sentence.lowest), at
        cdef int count = min(centre + radius + 1, sentence.beyond) - left - 1
        self.block.clear()
        for at in range(count):
            self.add_words(left + at, 1, centre, 1, 1)
            self.block.end_example()
            if self.block.data.examples == self.sharing.examples or at == count - 1:
                self.predict(objective, Band(self.sentences.words + centre, 1, 0, 0, FV_EXAMPLES))
                self.block.clear()

    cdef void bags_predict_centres(
        self, Objective objective, Sentence sentence, int first, int last
    ) noexcept nogil:
        """CBOW. A mean passes its whole change to each row, and a sum divides it among them."""
        cdef int radius = self.radius(first), centre, left, count
        cdef float weight, rate
        self.block.clear()
        for centre in range(first, last):
            left = max(centre - radius, sentence.lowest)
            count = min(centre + radius + 1, sentence.beyond) - left - 1
            weight = <float>1 / count if self.average else 1
            rate = 1 if self.average else <float>1 / count
            self.add_words(left, count, centre, weight, rate)
            self.block.end_example()
        self.predict(objective, Band(self.sentences.words + first, last - first, 0, 0, 0))

    cdef void train_centres(self, Objective objective, Sentence sentence, int first, int last) noexcept nogil:
        cdef int centre
        for centre in range(self.fetched, last + FETCH_AHEAD):
            objective.expect(self.sentences.words + centre)
        if objective.shares_targets:
            if self.skip_gram:
                self.centres_predict_contexts(objective, sentence, first, last)
            else:
                self.bags_predict_centres(objective, sentence, first, last)
            return
        for centre in range(first, last):
            if self.skip_gram:
                self.contexts_predict_centre(objective, sentence, centre)
            else:
                self.bags_predict_centres(objective, sentence, centre, centre + 1)

    cdef void train_sentence(self, Sentence sentence) noexcept nogil:
        cdef double slope = (self.chunk.final_alpha - self.chunk.alpha) / self.sentences.count
        cdef int first = sentence.first, last, ahead
        cdef int stride = self.sharing.examples if self.first.shares_targets else 1
        while first < sentence.last:
            last = min(first + stride, sentence.last)
            self.block.data.learning_rate = self.chunk.alpha + slope * first
            for ahead in range(self.fetched, last + FETCH_AHEAD):
                prefetch_row(self.word_rows.layout, self.sentences.words[ahead])
            self.train_centres(self.first, sentence, first, last)
            if self.second is not None:
                self.train_centres(self.second, sentence, first, last)
            first, self.fetched = last, last + FETCH_AHEAD

    cdef void begin(self, Objective objective, uint64_t stream) noexcept nogil:
        if objective is not None:
            objective.rows.pull()
            objective.start(stream, self.sharing.noise_weight)

    def learn(self, chunk, sharing):
        """Train on a chunk, and return its loss, its number of predictions and the tokens kept."""
        cdef Sentence sentence
        self.chunk = Chunk(chunk[0], chunk[1], chunk[2], chunk[3], chunk[4])
        self.sharing = Sharing(sharing[0], sharing[1], sharing[2])
        cdef uint64_t epoch_stream = random_at(mix(self.seed), self.chunk.epoch)
        cdef uint64_t chunk_stream = random_at(mix(epoch_stream), self.chunk.start)
        self.radius_stream = mix(chunk_stream)
        self.block.loss = self.predictions = self.fetched = 0
        with nogil:
            self.word_rows.pull()
            self.begin(self.first, chunk_stream)
            self.begin(self.second, chunk_stream)
            self.sentences.load(epoch_stream, self.chunk.start, self.chunk.stop)
            while self.sentences.next(&sentence):
                if sentence.beyond - sentence.lowest > 1:
                    self.train_sentence(sentence)
            self.word_rows.push()
            self.first.rows.push()
            if self.second is not None:
                self.second.rows.push()
        return self.block.loss, self.predictions, self.sentences.count
