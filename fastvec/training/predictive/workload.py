"""What training on one corpus will ask of one model's rows, and the choices that follow from that."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Ids
from fastvec.corpus import Corpus
from fastvec.corpus.documents import Documents
from fastvec.training.distributed.merging import Traffic
from fastvec.training.predictive import tuning
from fastvec.training.predictive.assembly import LearnerFactory, Shortcuts, View, tag_groups
from fastvec.training.predictive.chunks import Chunk, Excerpts, borders_for_tags, even_excerpts
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.ngram_use import NgramUse
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.sampling import SamplingCache, keep_probabilities_at
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.training.predictive.tuning import HotRows, MinibatchLimits
from fastvec.training.sentences import subsampling_table

# Noise words are shared, so about this many draws make one touch of a row.
DRAWS_PER_TOUCH = 8


class Workload:
    """Estimates how often a chunk touches each row, and from that sizes the chunks and the shortcuts.

    A short text must not pay for a large model, so little here takes a pass over the vocabulary.

    Parameters
    ----------
    corpus, parameters, hyperparameters
        What is to be trained.
    workers
        The number of threads that are on offer.
    sampling
        The model's cache.
    ranks
        The number of processes that train together.

    Attributes
    ----------
    excerpts
        The pieces of the corpus that make up the chunks.
    threads
        How many threads may train at once.
    in_lockstep
        Whether those must train in isolation, and merge their changes in a fixed order.
    rows
        The row of each of the corpus's words, or -1.
    words
        Those rows without the -1s.
    """

    def __init__(
        self,
        corpus: Corpus,
        parameters: Parameters,
        hyperparameters: Hyperparameters,
        workers: int,
        sampling: SamplingCache,
        ranks: int = 1,
    ) -> None:
        self._ranks = ranks
        self.corpus = corpus
        self.parameters = parameters
        self._hyperparameters = hyperparameters
        self._architectures = hyperparameters.architectures
        self._reach = min(hyperparameters.window, corpus.longest_sentence)
        self._context_size = 0
        if any(architecture.uses_windows for architecture in self._architectures):
            self._context_size = tuning.mean_context_size(self._reach, hyperparameters.shrink_windows)
        # The predictions of each token from other words.
        self._predictions = 1
        if Architecture.SKIP_GRAM in self._architectures:
            self._predictions = max(self._context_size, 1)
        # How far a token moves its input row towards the optimum, in predictions. A row is only a small
        # part of each mean that it is in.
        self._input_predictions = self._context_size if self._inputs_add_up() else self._predictions
        self._noise = None
        if parameters.negative_output is not None:
            self._noise = sampling.noise(parameters.counts, hyperparameters.ns_exponent)

        rows = parameters.words.rows_of(corpus.word_counts)
        keep = keep_probabilities_at(rows, parameters.counts, hyperparameters.sample)
        self._table = subsampling_table(rows, keep)
        known = rows >= 0
        self.rows = rows
        self.words = rows[known]
        touches_in_epoch = corpus.counts[known] * keep[known]
        self._crowding = tuning.crowding(
            touches_in_epoch, len(parameters.counts), self._context_size, self._inputs_add_up()
        )
        # The rate that would hit the rows of a usual run as hard.
        self._felt_alpha = hyperparameters.alpha * self._crowding

        tokens, epochs = corpus.token_count, hyperparameters.epochs
        self.threads = tuning.racing_threads(workers, tokens, epochs)
        if hyperparameters.deterministic:
            self.threads = tuning.lockstep_threads(self.threads, tokens, epochs, self._felt_alpha)
        self.in_lockstep = hyperparameters.deterministic and self.threads > 1
        self._copies_hot_rows = self.threads > 1 and not self.in_lockstep
        self.excerpts = self._cut_into_chunks()
        self._chunks = self.excerpts.chunks
        # How often a chunk trains each of `words`.
        self._touches = touches_in_epoch / self._chunks
        self._fewest_hot_touches = tuning.fewest_hot_touches(self._felt_alpha)
        self._noise_weight = tuning.noise_weight(
            max(hyperparameters.alpha, hyperparameters.final_alpha),
            hyperparameters.epochs,
            len(parameters.counts),
            self._context_size,
        )
        self._ngram_use = None
        if parameters.ngrams is not None:
            self._ngram_use = NgramUse(parameters.ngrams, self.words, self._touches)

    def _inputs_add_up(self) -> bool:
        if Architecture.DM_CONCAT in self._architectures:
            return True
        pooled = any(architecture.pools_context for architecture in self._architectures)
        return pooled and not self._hyperparameters.cbow_mean

    def _cut_into_chunks(self) -> Excerpts:
        """Size the chunks from the multiply-adds of a token."""
        vocabulary, width = self.parameters.words.vectors.shape
        if Architecture.DM_CONCAT in self._architectures:
            width *= 2 * self._hyperparameters.window + 1
        rows_per_word = 1.0
        if self.parameters.ngrams is not None:
            rows_per_word += len(self.parameters.ngrams.rows) / vocabulary
        targets = 1 + self._hyperparameters.negative
        if self.parameters.tree is not None:
            targets += vocabulary.bit_length()
        rows_per_token = self._context_size + rows_per_word + self._predictions * targets
        rows_per_tag = 1
        if Architecture.DBOW in self._architectures:
            rows_per_token += targets
            rows_per_tag = targets

        tokens = self.corpus.token_count
        epochs = self._hyperparameters.epochs
        merges = tuning.racing_merges(epochs)
        if self.in_lockstep:
            merges = tuning.locksteps(self.threads, tokens * epochs, self._felt_alpha)
        work_per_token = width * rows_per_token
        chunk_tokens = tuning.chunk_tokens(tokens, work_per_token, merges * self.threads, self.in_lockstep)
        excerpts = even_excerpts(tokens, chunk_tokens)
        if self.parameters.tags is None or not isinstance(self.corpus, Documents):
            return excerpts
        work_per_tag = self.parameters.words.vectors.shape[1] * rows_per_tag
        if Architecture.DM_CONCAT in self._architectures:
            work_per_tag *= targets
        further_borders = borders_for_tags(self.corpus.offsets, self.corpus.tags.offsets, work_per_tag)
        if not further_borders:
            return excerpts
        borders = np.union1d(excerpts.borders, further_borders)
        return Excerpts(borders, chunks=len(borders) - 1)

    def limits(self, chunk: Chunk) -> MinibatchLimits:
        """The limits on the minibatches of a chunk."""
        alpha = max(chunk.alpha, chunk.final_alpha)
        return tuning.minibatch_limits(alpha * self._crowding, self._noise_weight)

    def is_for(self, corpus: Corpus, parameters: Parameters) -> bool:
        """Whether it was made for this very corpus and these very arrays."""
        return self.corpus is corpus and self.parameters.same_arrays(parameters)

    @cached_property
    def _tag_rows(self) -> Ids:
        """The row of each tag of each document, laid end to end."""
        assert self.parameters.tags is not None
        assert isinstance(self.corpus, Documents)
        tags = self.corpus.tags
        rows = self.parameters.tags.rows_of(tags.word_counts)
        if unknown := tags.word_counts.words_at(np.flatnonzero(rows < 0)):
            raise ValueError(f"{len(unknown):,} tags, such as {unknown[0]!r}, have no vector")
        return rows[tags.ids]

    def tags(self, view: View = Rows) -> Groups | None:
        """The rows of each document's tags, in some `view`. Raises ValueError if a tag has none."""
        embedding = self.parameters.tags
        if embedding is None or not isinstance(self.corpus, Documents):
            return None
        return tag_groups(view(embedding.vectors, embedding.locks), self.corpus.tags.offsets, self._tag_rows)

    def tokens_of_tags(self) -> NDArray[np.float64]:
        """For each row of the tags' matrix, the number of tokens in the documents that have it."""
        assert self.parameters.tags is not None
        assert isinstance(self.corpus, Documents)
        tokens = np.repeat(np.diff(self.corpus.offsets), np.diff(self.corpus.tags.offsets))
        return np.bincount(self._tag_rows, tokens, len(self.parameters.tags.vectors)).astype(np.float64)

    def learner_factory(self) -> LearnerFactory:
        """A factory with the shortcuts that suit this work."""
        parameters = self.parameters
        shortcuts = Shortcuts(
            hot_words=self._hot_rows(parameters.words.vectors, self._input_touches, self._input_predictions),
            hot_negative_output=self._hot_rows(
                parameters.negative_output, self._negative_output_touches, 2 * self._predictions
            ),
            hot_tree_output=self._hot_rows(parameters.tree_output, self._tree_touches, self._predictions),
        )
        if parameters.negative_output is not None:
            shortcuts = shortcuts._replace(noise_reuse=tuning.noise_reuse(parameters.negative_output))

        use = self._ngram_use
        if use is not None and parameters.ngrams is not None:
            rate_per_token = self._context_size * self._hyperparameters.alpha
            span = tuning.subword_span(use.touches, self._touches.sum(), rate_per_token)
            shortcuts = shortcuts._replace(subword_span=span)
            if self._copies_hot_rows:
                hot = use.busiest(self._fewest_hot_touches, tuning.most_hot_rows(parameters.ngrams.vectors))
                shares = self._shares(use.touches[hot] * self._input_predictions)
                shortcuts = shortcuts._replace(hot_ngrams=HotRows(shares, use.rows[hot]))
                parameters = replace(parameters, ngrams=use.renumbered(hot))

        return LearnerFactory(
            parameters=parameters,
            hyperparameters=self._hyperparameters,
            noise=self._noise,
            table=self._table,
            reach=self._reach,
            most_tokens=int(np.diff(self.excerpts.borders).max()),
            shortcuts=shortcuts,
        )

    def traffic(self) -> Iterator[Traffic]:
        """How often an epoch touches the rows of each matrix, for ranks to plan their exchanges."""
        inputs = self.parameters.words.vectors
        negative_output = self.parameters.negative_output
        tree_output = self.parameters.tree_output
        first_output = tree_output if negative_output is None else negative_output
        assert first_output is not None

        def in_an_epoch(matrix: Floats, touches: NDArray[np.float64], facing: Floats) -> Traffic:
            return Traffic(matrix, touches * self._chunks, facing)

        yield in_an_epoch(inputs, self._input_touches(len(inputs)), first_output)
        if self._ngram_use is not None and self.parameters.ngrams is not None:
            yield in_an_epoch(self.parameters.ngrams.vectors, self._ngram_use.all_touches(), first_output)
        if negative_output is not None:
            yield in_an_epoch(negative_output, self._negative_output_touches(len(negative_output)), inputs)
        if tree_output is not None:
            yield in_an_epoch(tree_output, self._tree_touches(len(tree_output)), inputs)

    def merging_shares(self) -> Iterator[tuple[Floats, Floats]]:
        """Each matrix, and for each of its rows the most of a thread's change that is kept in lockstep."""
        parameters = self.parameters

        def shares(touches: NDArray[np.float64], predictions: float) -> Floats:
            return self._shares(touches * predictions)

        inputs = parameters.words.vectors
        yield inputs, shares(self._input_touches(len(inputs)), self._input_predictions)
        if self._ngram_use is not None and parameters.ngrams is not None:
            yield parameters.ngrams.vectors, shares(self._ngram_use.all_touches(), self._input_predictions)
        if (output := parameters.negative_output) is not None:
            yield output, shares(self._negative_output_touches(len(output)), 2 * self._predictions)
        if (output := parameters.tree_output) is not None:
            yield output, shares(self._tree_touches(len(output)), self._predictions)
        if parameters.tags is not None and isinstance(self.corpus, Documents):
            touches_per_token = self._touches.sum() / self.corpus.token_count
            yield parameters.tags.vectors, shares(self.tokens_of_tags() * touches_per_token, 1)
        if parameters.padding is not None:
            yield parameters.padding, shares(np.array([self._touches.sum()]), self._context_size)

    # Each of the next four says how often a chunk touches the first `count` rows of a matrix.

    def _word_touches(self, count: int) -> NDArray[np.float64]:
        touches = np.zeros(count)
        among_first = self.words < count
        touches[self.words[among_first]] = self._touches[among_first]
        return touches

    def _input_touches(self, count: int) -> NDArray[np.float64]:
        return self._word_touches(count) if self._context_size else np.zeros(count)

    def _negative_output_touches(self, count: int) -> NDArray[np.float64]:
        assert self._noise is not None
        draws = self._hyperparameters.negative * float(self._touches.sum())
        return self._word_touches(count) + self._noise.probabilities[:count] * draws / DRAWS_PER_TOUCH

    def _tree_touches(self, count: int) -> NDArray[np.float64]:
        # The n-th busiest node of a Huffman tree lies on about one path in n.
        return float(self._touches.sum()) / np.arange(1, count + 1)

    def _hot_rows(
        self, matrix: Floats | None, touches_of: Callable[[int], NDArray[np.float64]], predictions: float
    ) -> HotRows | None:
        """The first rows of a matrix, up to one that a chunk meets too seldom."""
        if matrix is None or not self._copies_hot_rows:
            return None
        touches = touches_of(tuning.most_hot_rows(matrix))
        is_hot = np.logical_and.accumulate(touches >= self._fewest_hot_touches)
        return HotRows(self._shares(touches[is_hot] * predictions))

    def _shares(self, predictions: NDArray[np.float64]) -> Floats:
        return tuning.merging_shares(predictions, self._felt_alpha, self.threads, self._ranks)
