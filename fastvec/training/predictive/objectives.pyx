"""The ways to turn words that are to be predicted into target rows, and to train on those."""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from fastvec._native.hashing cimport below, random_at
from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport FV_EXAMPLES, fv_minibatch, fv_prefetch

cdef enum:
    # Noise words wait in a ring. Each is drawn, its row is fetched later, and it is used later still.
    RING = 256
    DRAWS_BEFORE_FETCH = 6
    DRAWS_BEFORE_USE = 12
    # Draws between two uses of a noise word: near enough to be in cache, far enough to meet other inputs.
    REUSE_GAP = 23
    MOST_REUSE = (RING - DRAWS_BEFORE_USE) // REUSE_GAP
    # The columns of an alias table.
    THRESHOLD = 0
    ALIAS = 1
    # The top of the Huffman tree is always in cache.
    CACHED_LEVELS = 7

# A value for each example. Loops and copies always cover FV_EXAMPLES, so that they are one vector
# instruction. Where a minibatch has fewer, the next target's values overwrite the excess.
ctypedef float PerExample[FV_EXAMPLES]

# The right answer on branch 0 of the Huffman tree is yes, and on branch 1 no.
cdef PerExample ONCE
cdef PerExample HITS_ON_BRANCH[2]
for example in range(FV_EXAMPLES):
    ONCE[example] = 1
    HITS_ON_BRANCH[0][example] = 1
    HITS_ON_BRANCH[1][example] = 0


cdef class Objective:
    """One thread's chooser of targets, which are rows of an output matrix."""

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil:
        """Begin a chunk, whose random draws depend on `stream` alone."""
        self.predictions = 0

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch what predicting words[start:stop] will need. A few words beyond those may be read."""

    cdef void predict(self, Minibatch minibatch, const ContextWindow *window) noexcept nogil:
        """Train the minibatch's examples to predict the window's words."""


# A Bloom filter, which tells at once that most words are not among a few.
cdef struct WordFilter:
    uint64_t low_bits
    uint64_t high_bits


cdef inline void add_to_filter(WordFilter *words, int32_t word) noexcept nogil:
    """Note that a word is among them."""
    words.low_bits |= <uint64_t>1 << (word & 63)
    words.high_bits |= <uint64_t>1 << (word >> 6 & 63)


cdef inline bint may_hold(WordFilter words, int32_t word) noexcept nogil:
    """False if the word is certainly not among them."""
    return (words.low_bits >> (word & 63)) & (words.high_bits >> (word >> 6 & 63)) & 1


cdef inline void mark_predictors(const ContextWindow *window, int word, float *marks) noexcept nogil:
    """For each example, 1 if it predicts this word of the window, else 0."""
    cdef int example, distance
    for example in range(FV_EXAMPLES):
        distance = word - window.origin - example
        if distance < 0:
            distance = -distance
        marks[example] = (distance >= window.nearest) & (distance <= window.farthest)


cdef class NegativeSampling(Objective):
    """Sets each prediction against `negatives` noise words, in expectation.

    Fetching a row costs more than training it, so a noise word is used several times over. All examples
    of a minibatch share it, it counts as up to `noise_weight` draws, and it serves `reuse` minibatches.

    Parameters
    ----------
    rows
        The output matrix, with a row for each word.
    aliases
        The noise distribution, from `alias_table`.
    negatives
        Noise words for each prediction.
    reuse
        The number of minibatches that one noise word serves.
    """

    cdef const uint32_t[:, ::1] aliases
    cdef int negatives
    cdef float noise_words_per_prediction
    cdef int reuse
    cdef int uses_left
    cdef uint64_t stream
    cdef uint64_t draws
    cdef uint64_t ring[RING]

    def __init__(self, Rows rows, aliases, int negatives, int reuse):
        self.rows = rows
        self.shares_targets = True
        self.targets_per_word = 1 + negatives
        self.aliases = aliases
        self.negatives = negatives
        self.reuse = min(reuse, MOST_REUSE)

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil:
        """Begin a chunk, and fill the ring."""
        self.predictions = 0
        self.noise_words_per_prediction = self.negatives / noise_weight
        self.stream = stream
        self.draws = 0
        self.uses_left = 0
        memset(self.ring, 0, sizeof(self.ring))
        cdef int _
        for _ in range(DRAWS_BEFORE_USE + (self.reuse - 1) * REUSE_GAP):
            self.draw()

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch the words' output rows."""
        cdef int position
        for position in range(start, stop):
            prefetch_row(self.rows.layout, words[position])

    @cython.final
    cdef inline void draw(self) noexcept nogil:
        """Put random bits in the ring, and turn older ones, whose alias is now in cache, into a word."""
        cdef uint32_t vocabulary = self.aliases.shape[0]
        self.draws += 1
        cdef uint64_t bits = random_at(self.stream, self.draws)
        self.ring[self.draws % RING] = bits
        fv_prefetch(&self.aliases[below(bits, vocabulary), 0])

        cdef uint64_t *older = &self.ring[(self.draws - DRAWS_BEFORE_FETCH) % RING]
        cdef uint32_t word = below(older[0], vocabulary)
        cdef const uint32_t *entry = &self.aliases[word, 0]
        # A mask, since a branch here could not be predicted.
        cdef uint32_t keeps_word = -<uint32_t>(<uint32_t>older[0] < entry[THRESHOLD])
        older[0] = (word & keeps_word) | (entry[ALIAS] & ~keeps_word)
        prefetch_row(self.rows.layout, older[0])

    @cython.final
    cdef inline int32_t next_noise_word(self) noexcept nogil:
        """A word from the ring. After each new draw, `reuse` words at different ages take a turn."""
        if not self.uses_left:
            self.draw()
            self.uses_left = self.reuse
        self.uses_left -= 1
        return self.ring[(self.draws - DRAWS_BEFORE_USE - self.uses_left * REUSE_GAP) % RING]

    @cython.final
    cdef inline void set_targets(self, fv_minibatch *data, const ContextWindow *window) noexcept nogil:
        """Make the window's words the first targets, and noise words the rest."""
        cdef Layout layout = self.rows.layout
        cdef float **targets = data.targets
        cdef float *trials = data.trials
        cdef float *hits = data.hits
        cdef int examples = data.examples
        cdef int example, word, target

        cdef WordFilter predicted = WordFilter(0, 0)
        cdef PerExample predicts, words_predicted
        memset(words_predicted, 0, sizeof(PerExample))
        for word in range(window.count):
            targets[word] = row_at(layout, window.words[word])
            add_to_filter(&predicted, window.words[word])
            mark_predictors(window, word, predicts)
            for example in range(FV_EXAMPLES):
                words_predicted[example] += predicts[example]
            memcpy(trials + word * examples, predicts, sizeof(PerExample))
            memcpy(hits + word * examples, predicts, sizeof(PerExample))

        cdef float predictions = 0
        for example in range(examples):
            predictions += words_predicted[example]
        self.predictions += <int>predictions

        cdef int noise_words = <int>(predictions / examples * self.noise_words_per_prediction + 0.5)
        noise_words = max(noise_words, self.negatives)
        cdef float weight = <float>self.negatives / noise_words
        cdef PerExample noise_trials
        for example in range(FV_EXAMPLES):
            noise_trials[example] = words_predicted[example] * weight

        cdef int32_t noise
        data.target_count = window.count + noise_words
        for target in range(window.count, window.count + noise_words):
            noise = self.next_noise_word()
            targets[target] = row_at(layout, noise)
            memcpy(trials + target * examples, noise_trials, sizeof(PerExample))
            memset(hits + target * examples, 0, sizeof(PerExample))
            if may_hold(predicted, noise):
                spare_own_predictions(data, window, target, noise, weight)

    cdef void predict(self, Minibatch minibatch, const ContextWindow *window) noexcept nogil:
        """Train the examples to tell the window's words from noise."""
        self.set_targets(&minibatch.data, window)
        minibatch.step()


cdef inline void spare_own_predictions(
    fv_minibatch *data, const ContextWindow *window, int target, int32_t noise, float weight
) noexcept nogil:
    """A word is no negative for itself: take the predictions of it off the trials of a noise target."""
    cdef float *noise_trials = data.trials + target * data.examples
    cdef int word, example
    for word in range(window.count):
        if window.words[word] == noise:
            for example in range(data.examples):
                noise_trials[example] -= weight * data.trials[word * data.examples + example]


@cython.final
cdef class RecordedSampling(NegativeSampling):
    """Chooses the targets that `NegativeSampling` would, and reports them instead of training.

    `report` is called for each example with three lists of row numbers: its `inputs`, the words that it
    predicts, and its noise words.
    """

    cdef Rows inputs
    cdef object report

    def __init__(self, Rows rows, aliases, int negatives, int reuse, Rows inputs, report):
        super().__init__(rows, aliases, negatives, reuse)
        self.inputs = inputs
        self.report = report

    cdef void predict(self, Minibatch minibatch, const ContextWindow *window) noexcept nogil:
        """Report each example, and change no row."""
        cdef int example
        self.set_targets(&minibatch.data, window)
        for example in range(minibatch.data.examples):
            self.report_example(&minibatch.data, example)

    cdef void report_example(self, const fv_minibatch *data, int example) noexcept with gil:
        """Call `report` for one example."""
        cdef int first_input = data.input_ends[example - 1] if example else 0
        cdef int i, target, pair
        inputs = [
            self.inputs.number_of(data.inputs[i].row) for i in range(first_input, data.input_ends[example])
        ]
        predicted = []
        noise = []
        for target in range(data.target_count):
            pair = target * data.examples + example
            if data.hits[pair]:
                predicted.append(self.rows.number_of(data.targets[target]))
            elif data.trials[pair] > 1e-4:  # Less is rounding, left of a word that was spared.
                noise.append(self.rows.number_of(data.targets[target]))
        self.report(inputs, predicted, noise)


@cython.final
cdef class HierarchicalSoftmax(Objective):
    """Predicts a word as the branches on its way down the Huffman tree.

    Parameters
    ----------
    rows
        The output matrix, with a row for each inner node.
    tree
        The `HuffmanTree`.
    longest_path
        The most steps that a word to be predicted has.
    """

    cdef const int64_t[::1] starts
    cdef const int32_t[::1] steps

    def __init__(self, Rows rows, tree, longest_path):
        self.rows = rows
        self.shares_targets = False
        self.targets_per_word = longest_path
        self.starts = tree.starts
        self.steps = tree.steps

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch each of three things two words before the next needs it: a path's start, steps and rows."""
        cdef const int32_t *word
        cdef int position
        cdef int64_t step
        for position in range(start, stop):
            word = words + position
            fv_prefetch(&self.starts[word[4]])
            fv_prefetch(&self.steps[self.starts[word[2]]])
            fv_prefetch(&self.steps[self.starts[word[2] + 1]])
            for step in range(self.starts[word[0]] + CACHED_LEVELS, self.starts[word[0] + 1]):
                prefetch_row(self.rows.layout, self.steps[step] >> 1)

    cdef void predict(self, Minibatch minibatch, const ContextWindow *window) noexcept nogil:
        """Train every example on every branch of every word of the window."""
        cdef Layout layout = self.rows.layout
        cdef const int32_t *steps = &self.steps[0]
        cdef float **targets = minibatch.data.targets
        cdef float *trials = minibatch.data.trials
        cdef float *hits = minibatch.data.hits
        cdef int examples = minibatch.data.examples
        cdef int target = 0
        cdef int number, branch
        cdef int32_t word
        cdef int64_t step
        for number in range(window.count):
            word = window.words[number]
            for step in range(self.starts[word], self.starts[word + 1]):
                branch = steps[step] & 1
                targets[target] = row_at(layout, steps[step] >> 1)
                memcpy(trials + target * examples, ONCE, sizeof(PerExample))
                memcpy(hits + target * examples, HITS_ON_BRANCH[branch], sizeof(PerExample))
                target += 1
        minibatch.data.target_count = target
        self.predictions += examples * window.count
        minibatch.step()
