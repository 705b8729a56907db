"""The architectures, each as a generator of training examples.

An example is some input rows and the words that they predict. A generator is shown a few centre words
at a time, from each of some distant passages. It puts their examples in minibatches, and has an objective
train those.
"""

cimport cython

from fastvec._native.simd cimport FV_EXAMPLES
from fastvec.training.predictive.contexts cimport Context, Windows, WordInputs, context_around, context_word
from fastvec.training.predictive.groups cimport Groups
from fastvec.training.predictive.objectives cimport ContextWindow, all_predict_all, each_predicts_own


cdef class ExampleGenerator:
    """What the learner needs of an architecture."""

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """Whether a sentence can give any example."""
        return True

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch the input rows that words[start:stop] will need."""

    cdef void train(
        self, Minibatch minibatch, Objective objective, const Centres *passages, int count
    ) noexcept nogil:
        """Train on the examples of some passages' centres. By default, each has its own minibatches."""
        cdef int number
        cdef Centres centres
        for number in range(count):
            centres = passages[number]
            self.train_neighbours(minibatch, objective, centres.sentence, centres.start, centres.stop)

    cdef void train_neighbours(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil:
        """Train on the examples whose centres are sentence.words[start:stop], which fit in a minibatch."""


cdef class WindowGenerator(ExampleGenerator):
    """The base of the architectures whose inputs are words in a window."""

    cdef WordInputs words
    cdef Windows windows

    def __init__(self, WordInputs words, Windows windows, most_inputs):
        self.words = words
        self.windows = windows
        self.most_inputs = most_inputs

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """A word that is alone has no context."""
        return sentence.visible_stop - sentence.visible_start > 1

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch the words' input rows."""
        self.words.prefetch(words, start, stop)


@cython.final
cdef class SkipGram(WindowGenerator):
    """Each word predicts each word in its window."""

    def __init__(self, WordInputs words, Windows windows):
        super().__init__(words, windows, most_inputs=1)

    cdef void train_neighbours(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil:
        """Either direction gives the same pairs, so this takes the one that suits the objective."""
        cdef int centre
        if objective.shares_targets:
            self.centres_predict_contexts(minibatch, objective, sentence, start, stop)
        else:
            for centre in range(start, stop):
                self.context_predicts_centre(minibatch, objective, sentence, centre)

    cdef inline void centres_predict_contexts(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil:
        """The centres share a radius, so that their windows overlap as much as they can."""
        cdef int centre
        minibatch.clear()
        for centre in range(start, stop):
            self.words.add_word(minibatch, sentence.words[centre])
            minibatch.end_example()

        # Where the windows together hold too many words, they are predicted in equal parts.
        cdef int radius = self.windows.radius(start)
        cdef int left = max(start - radius, sentence.visible_start)
        cdef int right = min(stop + radius, sentence.visible_stop)
        cdef int longest_part = minibatch.most_words + (stop - start)
        cdef int parts_left = (right - left - 1) // longest_part + 1
        cdef ContextWindow part
        part.nearest = 1
        part.farthest = radius
        while parts_left:
            part.words = sentence.words + left
            part.count = (right - left) // parts_left
            part.origin = start - left
            objective.predict(minibatch, &part)
            left += part.count
            parts_left -= 1

    cdef inline void context_predicts_centre(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int centre
    ) noexcept nogil:
        """All examples predict the same word, and so share its targets under any objective."""
        cdef Context context = context_around(sentence, centre, self.windows.radius(centre))
        cdef ContextWindow predicted = all_predict_all(sentence.words + centre, 1)
        cdef int number
        minibatch.clear()
        for number in range(context.count):
            self.words.add_word(minibatch, context_word(context, number))
            minibatch.end_example()
            if minibatch.is_full() or number == context.count - 1:
                objective.predict(minibatch, &predicted)
                minibatch.clear()


cdef class CentrePredictor(WindowGenerator):
    """The base of the architectures with one example for each centre, which predicts that centre.

    Neighbours have nearly the same inputs, so noise that they shared would hardly average out. Where there
    are several passages, a minibatch therefore takes one centre from each.
    """

    def __init__(self, WordInputs words, Windows windows, most_inputs):
        super().__init__(words, windows, most_inputs)
        self.pools = True

    cdef void add_inputs(
        self, Minibatch minibatch, const Sentence *sentence, int centre, int radius
    ) noexcept nogil:
        """Add the rows that predict a centre to the current example."""

    cdef void train(
        self, Minibatch minibatch, Objective objective, const Centres *passages, int count
    ) noexcept nogil:
        """The centres share a minibatch where the objective allows that. One radius spares mispredictions."""
        cdef int together = minibatch.most_examples if objective.shares_targets else 1
        cdef int radius = self.windows.radius(passages[0].start)
        cdef int32_t centre_words[FV_EXAMPLES]
        cdef ContextWindow predicted
        cdef Centres centres
        cdef int number, centre
        cdef bint is_last
        minibatch.clear()
        for number in range(count):
            centres = passages[number]
            for centre in range(centres.start, centres.stop):
                centre_words[minibatch.data.examples] = centres.sentence.words[centre]
                self.add_inputs(minibatch, centres.sentence, centre, radius)
                minibatch.end_example()
                is_last = number == count - 1 and centre == centres.stop - 1
                if minibatch.data.examples == together or is_last:
                    predicted = each_predicts_own(centre_words, minibatch.data.examples)
                    objective.predict(minibatch, &predicted)
                    minibatch.clear()


# A row's share in the hidden vector, and its share of that vector's change.
cdef struct Pooling:
    float weight
    float rate


cdef inline Pooling pooling_of(int rows, bint mean) noexcept nogil:
    """A mean passes its whole change to each row, and a sum divides it among them, as in word2vec."""
    cdef float share = <float>1 / rows
    if mean:
        return Pooling(weight=share, rate=1)
    return Pooling(weight=1, rate=share)


@cython.final
cdef class Cbow(CentrePredictor):
    """Continuous bag of words: the `mean`, or else the sum, of a window predicts its centre."""

    cdef bint mean

    def __init__(self, WordInputs words, Windows windows, bint mean):
        super().__init__(words, windows, most_inputs=2 * <int64_t>windows.reach)
        self.mean = mean

    cdef void add_inputs(
        self, Minibatch minibatch, const Sentence *sentence, int centre, int radius
    ) noexcept nogil:
        """Add the context."""
        cdef Context context = context_around(sentence, centre, radius)
        cdef Pooling pooling = pooling_of(self.words.rows_in_context(context), self.mean)
        self.words.add_context(minibatch, context, pooling.weight, pooling.rate)


@cython.final
cdef class DistributedMemory(CentrePredictor):
    """PV-DM: the `mean`, or else the sum, of a window and its document's `tags` predicts the centre."""

    cdef Groups tags
    cdef bint mean

    def __init__(self, WordInputs words, Windows windows, Groups tags, bint mean):
        super().__init__(words, windows, most_inputs=2 * <int64_t>windows.reach + tags.largest)
        self.tags = tags
        self.mean = mean

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """A tag can predict even a word that is alone."""
        return self.tags.size(sentence.number) > 0 or WindowGenerator.applies_to(self, sentence)

    cdef void add_inputs(
        self, Minibatch minibatch, const Sentence *sentence, int centre, int radius
    ) noexcept nogil:
        """Add the context and the tags."""
        cdef Context context = context_around(sentence, centre, radius)
        cdef int rows = self.words.rows_in_context(context) + self.tags.size(sentence.number)
        cdef Pooling pooling = pooling_of(rows, self.mean)
        self.words.add_context(minibatch, context, pooling.weight, pooling.rate)
        self.tags.add(minibatch, sentence.number, pooling.weight, pooling.rate)


@cython.final
cdef class ConcatenatedMemory(CentrePredictor):
    """PV-DM in which the tags and a full window, laid end to end, predict the centre.

    All documents have equally many `tags`. The one row of `padding` stands in beyond a document's ends.
    """

    cdef Groups tags
    cdef Groups padding

    def __init__(self, WordInputs words, Windows windows, Groups tags, Groups padding):
        super().__init__(words, windows, most_inputs=2 * <int64_t>windows.window + tags.largest)
        self.concatenates = True
        self.tags = tags
        self.padding = padding

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """The tags and the padding can predict even a word that is alone."""
        return True

    cdef void add_inputs(
        self, Minibatch minibatch, const Sentence *sentence, int centre, int radius
    ) noexcept nogil:
        """Add the tags, then each place of the window. The drawn radius does not apply."""
        cdef int position
        self.tags.add(minibatch, sentence.number, 1, 1)
        for position in range(centre - self.windows.window, centre + self.windows.window + 1):
            if not sentence.visible_start <= position < sentence.visible_stop:
                self.padding.add(minibatch, 0, 1, 1)
            elif position != centre:
                self.words.add_word(minibatch, sentence.words[position])


@cython.final
cdef class DistributedBagOfWords(ExampleGenerator):
    """PV-DBOW: each of a document's `tags` predicts each of its words."""

    cdef Groups tags

    def __init__(self, Groups tags):
        self.most_inputs = 1
        self.tags = tags

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """Only tags are trained."""
        return self.tags.size(sentence.number) > 0

    cdef void train_neighbours(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil:
        """Each tag is an example that predicts all these words."""
        cdef ContextWindow predicted = all_predict_all(sentence.words + start, stop - start)
        cdef int64_t stop_tag = self.tags.starts[sentence.number + 1]
        cdef int64_t tag
        minibatch.clear()
        for tag in range(self.tags.starts[sentence.number], stop_tag):
            self.tags.add_members(minibatch, tag, 1, 1, 1)
            minibatch.end_example()
            if minibatch.is_full() or tag == stop_tag - 1:
                objective.predict(minibatch, &predicted)
                minibatch.clear()


@cython.final
cdef class Interleaved(ExampleGenerator):
    """Two architectures that take turns on each few words. Neither pools its inputs."""

    cdef ExampleGenerator first
    cdef ExampleGenerator second

    def __init__(self, ExampleGenerator first, ExampleGenerator second):
        if first.pools or second.pools:
            raise ValueError("an architecture that pools its inputs cannot be combined with another")
        self.most_inputs = max(first.most_inputs, second.most_inputs)
        self.first = first
        self.second = second

    cdef bint applies_to(self, const Sentence *sentence) noexcept nogil:
        """Whether either applies."""
        return self.first.applies_to(sentence) or self.second.applies_to(sentence)

    cdef void prefetch(self, const int32_t *words, int start, int stop) noexcept nogil:
        """Fetch for both."""
        self.first.prefetch(words, start, stop)
        self.second.prefetch(words, start, stop)

    cdef void train_neighbours(
        self, Minibatch minibatch, Objective objective, const Sentence *sentence, int start, int stop
    ) noexcept nogil:
        """Train the first, then the second."""
        self.first.train_neighbours(minibatch, objective, sentence, start, stop)
        self.second.train_neighbours(minibatch, objective, sentence, start, stop)
