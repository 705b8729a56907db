"""The ways to turn words that are to be predicted into target rows, and to train on those."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcpy, memset

from fastvec._native.hashing cimport below, random_at
from fastvec._native.layout cimport Layout, prefetch_row, row_at
from fastvec._native.simd cimport FV_EXAMPLES, fv_minibatch, fv_prefetch

cdef enum:
    # A noise word is drawn, its row is fetched some draws later, and it is queued for use later still.
    PIPELINE = 16
    DRAWS_BEFORE_FETCH = 6
    DRAWS_BEFORE_USE = 15
    # Draws between two uses of a noise word: near enough to be in cache, far enough to meet other inputs.
    REUSE_GAP = 23
    MOST_REUSE = 4
    # The queue holds the later uses of recent draws, and one batch that is about to be used.
    QUEUE = 512
    BATCH = 128
    # Words that are being predicted are marked in a table, by the remainder of their number.
    MARKS = 4096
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
    cdef uint64_t stream
    cdef uint64_t draws
    cdef uint64_t pipeline[PIPELINE]
    # Use number n of the chunk is at n % QUEUE. All before `queued` are filled in.
    cdef uint64_t used
    cdef uint64_t queued
    cdef int32_t queued_words[QUEUE]
    cdef float *queued_rows[QUEUE]
    cdef uint8_t may_be_predicted[MARKS]

    def __init__(self, Rows rows, aliases, int negatives, int reuse):
        self.rows = rows
        self.shares_targets = True
        self.targets_per_word = 1 + negatives
        self.aliases = aliases
        self.negatives = negatives
        self.reuse = min(reuse, MOST_REUSE)

    cdef void start(self, uint64_t stream, float noise_weight) noexcept nogil:
        """Begin a chunk, and fill the pipeline and the queue."""
        self.predictions = 0
        self.noise_words_per_prediction = self.negatives / noise_weight
        self.stream = stream
        self.draws = 0
        memset(self.pipeline, 0, sizeof(self.pipeline))
        while self.draws < DRAWS_BEFORE_USE:
            self.draw()
        # The first places have gaps, where earlier draws would have been used again.
        self.queued = 0
        self.used = (self.reuse - 1) * REUSE_GAP * self.reuse
        self.fill_queue(self.used)

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch the words' output rows."""
        cdef int position
        for position in range(start, stop):
            prefetch_row(self.rows.layout, words[position])

    @cython.final
    cdef inline int32_t draw(self) noexcept nogil:
        """Move the pipeline on, and return the word that leaves it."""
        cdef uint32_t vocabulary = self.aliases.shape[0]
        cdef uint64_t draws = self.draws + 1
        cdef uint64_t bits = random_at(self.stream, draws)
        self.draws = draws
        self.pipeline[draws % PIPELINE] = bits
        fv_prefetch(&self.aliases[below(bits, vocabulary), 0])

        # Older bits, whose alias is in cache by now, become a word.
        cdef uint64_t *older = &self.pipeline[(draws - DRAWS_BEFORE_FETCH) % PIPELINE]
        cdef uint32_t word = below(older[0], vocabulary)
        cdef const uint32_t *entry = &self.aliases[word, 0]
        # A mask, since a branch here could not be predicted.
        cdef uint32_t keeps_word = -<uint32_t>(<uint32_t>older[0] < entry[THRESHOLD])
        older[0] = (word & keeps_word) | (entry[ALIAS] & ~keeps_word)
        prefetch_row(self.rows.layout, older[0])
        return self.pipeline[(draws - DRAWS_BEFORE_USE) % PIPELINE]

    @cython.final
    cdef inline void fill_queue(self, uint64_t stop) noexcept nogil:
        """Draw until the queue is filled up to `stop`. Each word takes `reuse` places, far apart."""
        cdef int reuse = self.reuse
        cdef uint64_t queued = self.queued
        cdef uint64_t place
        cdef int32_t word
        cdef float *row
        cdef int use
        while queued < stop:
            word = self.draw()
            row = row_at(self.rows.layout, word)
            for use in range(reuse):
                place = (queued + use * (REUSE_GAP * reuse + 1)) % QUEUE
                self.queued_words[place] = word
                self.queued_rows[place] = row
            queued += reuse
        self.queued = queued

    @cython.final
    cdef inline void add_noise(
        self, fv_minibatch *data, const ContextWindow *window, int count, const float *trials, float weight
    ) noexcept nogil:
        """Append up to BATCH noise words to the targets, each with these `trials` for the examples."""
        cdef int examples = data.examples
        cdef float **targets = data.targets + data.target_count
        cdef float *target_trials = data.trials + data.target_count * examples
        cdef float *target_hits = data.hits + data.target_count * examples
        cdef uint64_t first = self.used
        cdef PerExample each_trials
        cdef uint32_t word
        cdef int number
        memcpy(each_trials, trials, sizeof(PerExample))
        self.fill_queue(first + count)
        for number in range(count):
            word = self.queued_words[(first + number) % QUEUE]
            targets[number] = self.queued_rows[(first + number) % QUEUE]
            memcpy(target_trials, each_trials, sizeof(PerExample))
            memset(target_hits, 0, sizeof(PerExample))
            if self.may_be_predicted[word % MARKS]:
                spare_own_predictions(data, window, data.target_count + number, word, weight)
            target_trials += examples
            target_hits += examples
        self.used = first + count
        data.target_count += count

    @cython.final
    cdef inline void set_targets(self, fv_minibatch *data, const ContextWindow *window) noexcept nogil:
        """Make the window's words the first targets, and noise words the rest."""
        cdef Layout layout = self.rows.layout
        cdef float **targets = data.targets
        cdef float *trials = data.trials
        cdef float *hits = data.hits
        cdef int examples = data.examples
        cdef int example, word

        cdef PerExample predicts, words_predicted
        memset(words_predicted, 0, sizeof(PerExample))
        for word in range(window.count):
            targets[word] = row_at(layout, window.words[word])
            self.may_be_predicted[<uint32_t>window.words[word] % MARKS] = True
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

        data.target_count = window.count
        while noise_words > 0:
            self.add_noise(data, window, min(noise_words, BATCH), noise_trials, weight)
            noise_words -= BATCH
        for word in range(window.count):
            self.may_be_predicted[<uint32_t>window.words[word] % MARKS] = False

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
