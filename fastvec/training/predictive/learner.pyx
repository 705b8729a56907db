"""One thread's loop over a chunk. An architecture only chooses who predicts whom."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from fastvec._native.hashing cimport below, mix, random_at
from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport FV_EXAMPLES, fv_input
from fastvec.training.predictive.minibatch cimport Block
from fastvec.training.predictive.groups cimport Groups
from fastvec.training.predictive.rows cimport Rows
from fastvec.training.sentences cimport Sentence, Sentences
from fastvec.training.predictive.subwords cimport Subwords
from fastvec.training.predictive.objectives cimport Band, Objective

cdef enum:
    # Words between fetching a row and using it. With what an objective peeks at, within LOOKAHEAD.
    FETCH_AHEAD = 8
    EVERYWHERE = 1 << 30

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
    cdef Subwords subwords
    cdef Groups tags, padding
    cdef Objective first, second
    cdef Block block
    cdef uint64_t seed
    cdef int window
    cdef bint skip_gram, bags, tags_predict, average, shrink_windows

    cdef Chunk chunk
    cdef Sharing sharing
    cdef uint64_t radius_stream
    cdef int fetched
    cdef int64_t predictions

    def __init__(self, Sentences sentences, inputs, objectives, settings, int most_words):
        self.sentences = sentences
        self.word_rows, self.locks, self.subwords, self.tags, self.padding = inputs
        self.first, self.second = (*objectives, None)[:2]
        self.seed, self.window, self.shrink_windows = settings.seed, settings.window, settings.shrink_windows
        names = {architecture.name for architecture in settings.architectures}
        self.skip_gram, self.bags = "SKIP_GRAM" in names, bool(names - {"SKIP_GRAM", "DBOW"})
        self.tags_predict, self.average, joined = "DBOW" in names, settings.cbow_mean, "DM_CONCAT" in names
        size, tag_count = self.word_rows.layout.stride, self.tags.largest if self.tags is not None else 0
        words = 2 * <size_t>(self.window if joined else sentences.reach)
        most_inputs = words + 1 + tag_count
        most_targets = max([objective.most_targets(most_words + FV_EXAMPLES) for objective in objectives])
        self.block = Block(size * (words + tag_count) if joined else size, most_inputs, most_targets)
        self.block.data.part_size = size if joined else 0
        self.block.data.frozen = self.first.rows.layout.frozen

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
            if self.subwords is None:
                inputs[at] = fv_input(row_at(layout, word), weight, rate * locks[word & lock_mask])
            else:
                inputs[at] = self.subwords.input_for(word, weight, rate)

    cdef inline int rows_of_words(self, int left, int count, int gap) noexcept nogil:
        cdef int at, rows = count
        if self.subwords is not None:
            for at in range(left, left + count):
                rows += self.subwords.ngrams.size(self.sentences.words[at + (at >= gap)])
        return rows

    cdef inline void add_word_example(self, int at) noexcept nogil:
        cdef float weight = 1 if self.subwords is None else <float>1 / self.rows_of_words(at, 1, EVERYWHERE)
        self.add_words(at, 1, EVERYWHERE, weight, 1)
        self.block.end_example()

    cdef inline void add_bag(self, Sentence sentence, int centre, int radius) noexcept nogil:
        """A mean passes its whole change to each row, and a sum divides it among them."""
        cdef int left = max(centre - radius, sentence.lowest)
        cdef int count = min(centre + radius + 1, sentence.beyond) - left - 1
        cdef float share = <float>1 / (self.rows_of_words(left, count, centre) + self.tag_count(sentence))
        cdef float weight = share if self.average else 1, rate = 1 if self.average else share
        self.add_words(left, count, centre, weight, rate)
        if self.tags is not None:
            self.tags.add(self.block, sentence.number, weight, rate)

    cdef inline void add_joined_bag(self, Sentence sentence, int centre) noexcept nogil:
        cdef int at
        self.tags.add(self.block, sentence.number, 1, 1)
        for at in range(centre - self.window, centre + self.window + 1):
            if not sentence.lowest <= at < sentence.beyond:
                self.padding.add(self.block, 0, 1, 1)
            elif at != centre:
                self.add_words(at, 1, EVERYWHERE, 1, 1)

    cdef inline int tag_count(self, Sentence sentence) noexcept nogil:
        return 0 if self.tags is None else self.tags.size(sentence.number)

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
            self.add_word_example(centre)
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
            self.add_word_example(left + at + (left + at >= centre))
            if self.block.data.examples == self.sharing.examples or at == count - 1:
                self.predict(objective, Band(self.sentences.words + centre, 1, 0, 0, FV_EXAMPLES))
                self.block.clear()

    cdef void bags_predict_centres(
        self, Objective objective, Sentence sentence, int first, int last
    ) noexcept nogil:
        """CBOW, and with tags among the inputs, distributed memory."""
        cdef int radius = self.radius(first), centre
        self.block.clear()
        for centre in range(first, last):
            if self.block.data.part_size:
                self.add_joined_bag(sentence, centre)
            else:
                self.add_bag(sentence, centre, radius)
            self.block.end_example()
        self.predict(objective, Band(self.sentences.words + first, last - first, 0, 0, 0))

    cdef void tags_predict_centres(
        self, Objective objective, Sentence sentence, int first, int last
    ) noexcept nogil:
        """Distributed bag of words."""
        cdef int64_t tag, end = self.tags.starts[sentence.number + 1]
        self.block.clear()
        for tag in range(self.tags.starts[sentence.number], end):
            self.tags.add_part(self.block, tag, 1, 1, 1)
            self.block.end_example()
            if self.block.data.examples == self.sharing.examples or tag == end - 1:
                self.predict(objective, Band(self.sentences.words + first, last - first, 0, 0, EVERYWHERE))
                self.block.clear()

    cdef void train_centres(self, Objective objective, Sentence sentence, int first, int last) noexcept nogil:
        cdef int centre
        for centre in range(self.fetched, last + FETCH_AHEAD):
            objective.expect(self.sentences.words + centre)
        if self.tags_predict:
            self.tags_predict_centres(objective, sentence, first, last)
        if objective.shares_targets:
            if self.skip_gram:
                self.centres_predict_contexts(objective, sentence, first, last)
            elif self.bags:
                self.bags_predict_centres(objective, sentence, first, last)
            return
        for centre in range(first, last):
            if self.skip_gram:
                self.contexts_predict_centre(objective, sentence, centre)
            elif self.bags:
                self.bags_predict_centres(objective, sentence, centre, centre + 1)

    cdef inline void fetch_inputs(self, int stop) noexcept nogil:
        cdef int ahead
        for ahead in range(self.fetched, stop):
            prefetch_row(self.word_rows.layout, self.sentences.words[ahead])
            if self.subwords is not None:
                self.subwords.prefetch(self.sentences.words[ahead])

    cdef void train_sentence(self, Sentence sentence) noexcept nogil:
        cdef double slope = (self.chunk.final_alpha - self.chunk.alpha) / self.sentences.count
        cdef int first = sentence.first, last
        cdef int stride = self.sharing.examples if self.first.shares_targets else 1
        while first < sentence.last:
            last = min(first + stride, sentence.last)
            self.block.data.learning_rate = self.chunk.alpha + slope * first
            if self.subwords is not None:
                self.subwords.make_room(last - first, FV_EXAMPLES + 2 * self.sentences.reach)
            if self.skip_gram or self.bags:
                self.fetch_inputs(last + FETCH_AHEAD)
            self.train_centres(self.first, sentence, first, last)
            if self.second is not None:
                self.train_centres(self.second, sentence, first, last)
            first, self.fetched = last, last + FETCH_AHEAD

    cdef void train_chunk(self, uint64_t epoch_stream) noexcept nogil:
        cdef Sentence sentence
        self.fetched = 0
        self.sentences.load(epoch_stream, self.chunk.start, self.chunk.stop)
        while self.sentences.next(&sentence):
            if sentence.beyond - sentence.lowest > 1 or self.tag_count(sentence):
                self.train_sentence(sentence)
        if self.subwords is not None:
            self.subwords.hand_back()

    cdef void begin(self, uint64_t stream) noexcept nogil:
        self.block.loss = self.predictions = 0
        self.radius_stream = mix(stream)
        self.first.start(stream, self.sharing.noise_weight)
        if self.second is not None:
            self.second.start(stream, self.sharing.noise_weight)

    cdef void exchange(self, bint back) noexcept nogil:
        self.word_rows.exchange(back)
        self.first.rows.exchange(back)
        if self.second is not None:
            self.second.rows.exchange(back)
        if self.subwords is not None:
            self.subwords.ngrams.rows.exchange(back)

    def learn(self, chunk, sharing, log):
        """Train on a chunk, and return its loss, its number of predictions and the tokens kept."""
        self.block.log = log
        self.chunk = Chunk(chunk[0], chunk[1], chunk[2], chunk[3], chunk[4])
        self.sharing = Sharing(sharing[0], sharing[1], sharing[2])
        cdef uint64_t epoch_stream = random_at(mix(self.seed), self.chunk.epoch)
        with nogil:
            self.exchange(False)
            self.begin(random_at(mix(epoch_stream), self.chunk.start))
            self.train_chunk(epoch_stream)
            self.exchange(True)
        return self.block.loss, self.predictions, self.sentences.count

    cdef void start_tag(self, int64_t document, uint64_t stream) noexcept nogil:
        cdef Layout layout = self.tags.rows.layout
        cdef float *row = row_at(layout, self.tags.members[self.tags.starts[document]])
        cdef int64_t at
        for at in range(layout.stride):
            row[at] = (below(random_at(stream, at), 1 << 24) / <float>(1 << 24) - 0.5) / layout.stride

    def infer(self, int64_t first, int64_t stop, settings, sharing, double[::1] losses):
        """Take each document through all epochs, with random draws that depend on its words alone."""
        cdef int64_t document, start, end, epoch, epochs = settings.epochs
        cdef int64_t longest = self.sentences.kept_before.shape[0] - 1
        cdef double alpha = settings.alpha, fall = (alpha - settings.final_alpha) / epochs
        cdef uint64_t stream
        self.sharing = Sharing(sharing[0], sharing[1], sharing[2])
        with nogil:
            for document in range(first, stop):
                start, end = self.sentences.offsets[document], self.sentences.offsets[document + 1]
                stream, self.sentences.origin = self.sentences.fingerprint(start, end), start
                if not stream:
                    continue
                stream += mix(self.seed)
                if self.tags is not None:
                    self.start_tag(document, ~stream)
                self.begin(stream)
                for epoch in range(epochs):
                    self.chunk.stop, self.chunk.final_alpha = start, alpha - fall * epoch
                    while self.chunk.stop < end:
                        self.chunk.start, self.chunk.alpha = self.chunk.stop, self.chunk.final_alpha
                        self.chunk.stop = min(self.chunk.start + longest, end)
                        self.chunk.final_alpha -= fall * (self.chunk.stop - self.chunk.start) / (end - start)
                        self.radius_stream = mix(self.radius_stream + 1)
                        self.train_chunk(random_at(mix(stream), epoch))
                losses[document] = self.block.loss
