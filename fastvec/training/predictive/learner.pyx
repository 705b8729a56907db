"""One thread's loop over the words of a chunk, for any architecture and objective."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from fastvec._native.hashing cimport below, mix, random_at
from fastvec._native.layout cimport row_at
from fastvec._native.simd cimport FV_EXAMPLES
from fastvec.training.predictive.contexts cimport Windows, WordInputs
from fastvec.training.predictive.generators cimport Centres, ExampleGenerator
from fastvec.training.predictive.groups cimport Groups
from fastvec.training.predictive.minibatch cimport Minibatch
from fastvec.training.predictive.objectives cimport Objective
from fastvec.training.predictive.rows cimport Rows
from fastvec.training.predictive.subwords cimport Subwords
from fastvec.training.sentences cimport Cursor, Sentence, Sentences

from fastvec.training.driver import Tally

cdef enum:
    # Words, of all passages, between fetching a row and its entering a window.
    # With what an objective reads beyond, and
    # a minibatch, it is within LOOKAHEAD.
    PREFETCH_DISTANCE = 4
    MOST_PASSAGES = FV_EXAMPLES
    # Inference takes the GIL to hear Ctrl-C after about this many targets.
    TARGETS_BETWEEN_SIGNALS = 1 << 19
    FLOAT_STEPS = 1 << 24


# A part of the excerpt that is being read: its current sentence, and how far that is trained and fetched.
cdef struct Passage:
    Cursor cursor
    Sentence sentence
    int trained
    int inputs_fetched
    int outputs_fetched


@cython.final
cdef class Learner:
    """Reads sentences, and has a generator and one or two objectives train on them.

    Parameters
    ----------
    sentences
        The reader of the corpus.
    generator
        The architecture.
    objectives
        One or two. The predictions of the first are the ones that are counted.
    words, windows
        Those that the generator uses.
    seed
        With the epoch and a token's position, it decides every random draw.
    most_words
        The highest `MinibatchLimits.words` that will be given.
    """

    cdef Sentences sentences
    cdef ExampleGenerator generator
    cdef Objective objective
    cdef Objective second_objective
    cdef Rows word_rows
    cdef Subwords subwords
    cdef Windows windows
    cdef Minibatch minibatch
    cdef uint64_t seed
    cdef float noise_weight
    cdef int passages
    cdef int prefetch_distance
    cdef int64_t targets_since_signals
    cdef bint cancelled

    def __init__(
        self,
        Sentences sentences,
        ExampleGenerator generator,
        list objectives,
        WordInputs words,
        Windows windows,
        uint64_t seed,
        int most_words,
    ):
        self.sentences = sentences
        self.generator = generator
        self.objective = objectives[0]
        self.second_objective = objectives[1] if len(objectives) > 1 else None
        self.word_rows = words.rows
        self.subwords = words.subwords
        self.windows = windows
        self.seed = seed

        cdef int64_t input_size = words.rows.layout.stride
        cdef int64_t hidden_size = input_size
        if generator.concatenates:
            hidden_size *= generator.most_inputs
        cdef int64_t targets_per_word = 0
        cdef Objective objective
        for objective in objectives:
            if objective.rows.layout.stride < hidden_size:
                raise ValueError(f"an output matrix is too narrow for hidden vectors of size {hidden_size}")
            targets_per_word = max(targets_per_word, objective.targets_per_word)

        most_targets = (most_words + FV_EXAMPLES) * targets_per_word
        self.minibatch = Minibatch(hidden_size, FV_EXAMPLES * generator.most_inputs, most_targets)
        self.minibatch.data.part_size = input_size if generator.concatenates else 0
        self.minibatch.data.frozen = self.objective.rows.layout.frozen

    cdef void set_limits(self, limits):
        """Take over some `MinibatchLimits`."""
        self.minibatch.most_examples = limits.examples
        self.minibatch.most_words = limits.words
        self.noise_weight = limits.noise_weight
        # Passages take turns only for the sake of noise words.
        self.passages = min(limits.passages, MOST_PASSAGES) if self.objective.shares_targets else 1
        self.prefetch_distance = PREFETCH_DISTANCE // self.passages

    cdef void restart(self, uint64_t stream) noexcept nogil:
        """Clear the loss, and let the draws of radii and noise words depend on `stream` alone."""
        self.minibatch.loss = 0
        self.windows.stream = mix(stream)
        self.objective.start(stream, self.noise_weight)
        if self.second_objective is not None:
            self.second_objective.start(stream, self.noise_weight)

    cdef inline bint next_centres(self, Passage *passage, int most, Centres *centres) noexcept nogil:
        """Take up to `most` neighbouring words of a passage, and say whether any was left."""
        cdef Sentence *sentence = &passage.sentence
        while passage.trained == sentence.stop:
            if not self.sentences.next_in(&passage.cursor, sentence):
                passage.trained = sentence.stop
                return False
            passage.trained = sentence.start if self.generator.applies_to(sentence) else sentence.stop
        centres.sentence = sentence
        centres.start = passage.trained
        centres.stop = min(passage.trained + most, sentence.stop)
        passage.trained = centres.stop
        return True

    cdef inline void prefetch(self, Passage *passage, const Centres *centres) noexcept nogil:
        """Fetch the rows of the words that follow some centres."""
        cdef const int32_t *words = passage.sentence.words
        cdef int ahead = centres.stop + self.prefetch_distance
        cdef int stop = ahead + self.windows.reach
        self.generator.prefetch(words, max(passage.inputs_fetched, centres.start), stop)
        passage.inputs_fetched = stop

        cdef int start = max(passage.outputs_fetched, centres.start)
        if self.generator.pools:
            stop = ahead  # Only centres are predicted.
        self.objective.prefetch(words, start, stop)
        if self.second_objective is not None:
            self.second_objective.prefetch(words, start, stop)
        passage.outputs_fetched = stop

    cdef void train_excerpt(
        self, uint64_t stream, int64_t start, int64_t stop, double alpha, double final_alpha
    ) noexcept nogil:
        """Train on some tokens, subsampled by `stream`, at a rate that goes from `alpha` to `final_alpha`.

        They are cut into passages, which take turns. So what shares a noise word is about different things.
        """
        self.windows.stream = mix(self.windows.stream + 1)
        self.sentences.load(stream, start, stop)
        cdef double slope = (final_alpha - alpha) / max(self.sentences.kept, 1)
        cdef bint mixes_passages = self.passages > 1 and self.generator.pools
        cdef int neighbours = 1 if mixes_passages else self.minibatch.most_examples
        cdef Passage passages[MOST_PASSAGES]
        cdef Centres centres[MOST_PASSAGES]
        cdef int number, count, words
        memset(passages, 0, self.passages * sizeof(Passage))
        for number in range(self.passages):
            passages[number].cursor = self.sentences.part(number, self.passages)

        while True:
            count = 0
            words = 0
            for number in range(self.passages):
                if self.next_centres(&passages[number], neighbours, &centres[count]):
                    self.prefetch(&passages[number], &centres[count])
                    words += centres[count].stop - centres[count].start
                    count += 1
            if not count:
                break
            if self.subwords is not None:
                self.subwords.advance(words)
            self.minibatch.data.learning_rate = alpha
            alpha += slope * words
            self.generator.train(self.minibatch, self.objective, centres, count)
            if self.second_objective is not None:
                self.generator.train(self.minibatch, self.second_objective, centres, count)

    cdef void pull_hot_rows(self) noexcept nogil:
        """Take private copies of the hot rows of every matrix."""
        self.word_rows.pull()
        self.objective.rows.pull()
        if self.second_objective is not None:
            self.second_objective.rows.pull()
        if self.subwords is not None:
            self.subwords.ngrams.rows.pull()

    cdef void push_hot_rows(self) noexcept nogil:
        """Add the changes of those copies, and of the sums of n-grams, to the matrices."""
        if self.subwords is not None:
            self.subwords.hand_back()
        self.word_rows.push()
        self.objective.rows.push()
        if self.second_objective is not None:
            self.second_objective.rows.push()
        if self.subwords is not None:
            self.subwords.ngrams.rows.push()

    def learn(self, chunk, limits):
        """Train on a `Chunk` in minibatches within some `MinibatchLimits`, and return its `Tally`."""
        cdef const int64_t[::1] starts = chunk.starts
        cdef const int64_t[::1] stops = chunk.stops
        cdef int64_t excerpts = len(starts)
        cdef double alpha = chunk.alpha
        cdef double fall = (alpha - <double>chunk.final_alpha) / excerpts
        cdef uint64_t epoch_stream = random_at(mix(self.seed), chunk.epoch)
        cdef int64_t trained = 0
        cdef int64_t read = 0
        cdef int64_t number
        self.set_limits(limits)
        with nogil:
            self.pull_hot_rows()
            self.restart(random_at(mix(epoch_stream), starts[0]))
            for number in range(excerpts):
                self.train_excerpt(epoch_stream, starts[number], stops[number], alpha, alpha - fall)
                alpha -= fall
                trained += self.sentences.kept
                read += stops[number] - starts[number]
            self.push_hot_rows()
        return Tally(self.minibatch.loss, self.objective.predictions, trained, read)

    def infer(self, int64_t first, int64_t stop, Groups tags, hyperparameters, limits, double[::1] losses):
        """Take each of some documents through all epochs, with random draws that depend on its words alone.

        Parameters
        ----------
        first, stop
            The range of documents.
        tags
            The generator's tags, if it has any. A document's row gets random values and is then trained.
        hyperparameters
            The source of the epochs and the learning rates.
        limits
            The `MinibatchLimits`.
        losses
            Receives the loss of each document that has a known word.
        """
        cdef int64_t epochs = hyperparameters.epochs
        cdef double alpha = hyperparameters.alpha
        cdef double fall = (alpha - <double>hyperparameters.final_alpha) / epochs
        cdef int64_t document, start, end, epoch
        cdef uint64_t stream
        self.set_limits(limits)
        with nogil:
            for document in range(first, stop):
                start = self.sentences.offsets[document]
                end = self.sentences.offsets[document + 1]
                stream = self.sentences.fingerprint(start, end)
                if not stream:
                    continue
                stream += mix(self.seed)
                if tags is not None:
                    randomize_tag(tags, document, ~stream)
                self.sentences.origin = start
                self.restart(stream)
                for epoch in range(epochs):
                    self.pass_over(start, end, random_at(mix(stream), epoch), alpha - fall * epoch, fall)
                    if self.cancelled:
                        break
                losses[document] = self.minibatch.loss

    cdef int pass_over(
        self, int64_t start, int64_t end, uint64_t stream, double alpha, double fall
    ) except -1 nogil:
        """One epoch on one document, a chunk at a time. The rate starts at `alpha` and drops by `fall`."""
        cdef int64_t length = end - start
        cdef int64_t stop
        cdef double final_alpha
        while start < end and not self.cancelled:
            stop = min(start + self.sentences.most_tokens, end)
            final_alpha = alpha - fall * (stop - start) / length
            self.train_excerpt(stream, start, stop, alpha, final_alpha)
            if self.subwords is not None:
                self.subwords.hand_back()

            self.targets_since_signals += (stop - start) * (1 + self.objective.targets_per_word)
            if self.targets_since_signals > TARGETS_BETWEEN_SIGNALS:
                self.targets_since_signals = 0
                with gil:
                    PyErr_CheckSignals()
            start = stop
            alpha = final_alpha
        return 0

    def cancel(self):
        """From another thread: make `infer` return soon, with results of no use."""
        self.cancelled = True


cdef void randomize_tag(Groups tags, int64_t document, uint64_t stream) noexcept nogil:
    """Give a document's row its starting values, which are uniform within 0.5 / size of 0."""
    cdef int64_t size = tags.rows.layout.stride
    cdef float *row = row_at(tags.rows.layout, tags.members[tags.starts[document]])
    cdef float uniform
    cdef int64_t column
    for column in range(size):
        uniform = below(random_at(stream, column), FLOAT_STEPS) / <float>FLOAT_STEPS
        row[column] = (uniform - 0.5) / size
