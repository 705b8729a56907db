"""The one place where a learner is put together, for training, inference and inspection alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.training.predictive import generators, tuning
from fastvec.training.predictive.contexts import Windows, WordInputs
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.objectives import (
    HierarchicalSoftmax,
    NegativeSampling,
    Objective,
    RecordedSampling,
)
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.sampling import NoiseDistribution
from fastvec.training.predictive.settings import Architecture, Hyperparameters
from fastvec.training.predictive.subwords import Subwords
from fastvec.training.predictive.tuning import HotRows
from fastvec.training.sentences import Sentences

LOCKED = np.zeros(1, np.float32)
UNLOCKED = np.ones(1, np.float32)

#: Takes an example's input rows, the words that it predicts, and its noise words.
Report = Callable[[list[int], list[int], list[int]], None]
#: Takes a matrix and its locks, and gives one thread's view of it.
View = Callable[[Floats, Floats | None], Rows]


class Shortcuts(NamedTuple):
    """The trades of exactness for speed that `tuning` has chosen. The defaults suit frozen parameters."""

    noise_reuse: int = 1
    subword_span: int = tuning.LONGEST_SPAN
    hot_words: HotRows | None = None
    #: With these, the n-grams' rows and locks must be numbered as `Rows` says.
    hot_ngrams: HotRows | None = None
    hot_negative_output: HotRows | None = None
    hot_tree_output: HotRows | None = None


def tag_groups(tags: Rows, starts: Longs, rows: Ids) -> Groups:
    """Gives document d the tags `rows[starts[d]:starts[d + 1]]`."""
    return Groups(tags, starts, rows, int(np.diff(starts).max(initial=0)))


def _longest(starts: Longs, words: Ids) -> int:
    """The longest of some words' lists, which begin at `starts`."""
    return int((starts[1:][words] - starts[words]).max(initial=0))


@dataclass(kw_only=True, eq=False)
class LearnerFactory:
    """Builds a learner for each thread that is to work on some parameters."""

    parameters: Parameters
    hyperparameters: Hyperparameters
    #: Needed for negative sampling.
    noise: NoiseDistribution | None
    #: The subsampling table of the ids that the learners will read.
    table: Ids
    #: The largest radius of a window that can matter.
    reach: int
    #: The length of the longest excerpt.
    most_tokens: int
    shortcuts: Shortcuts
    #: Whether the parameters stay as they are, so that only the tags given to `build` are trained.
    frozen: bool = False

    def __post_init__(self) -> None:
        # Buffers are sized for the words that can occur, which may be few of the vocabulary.
        words = self.table[:, 0]
        tree = self.parameters.tree
        ngrams = self.parameters.ngrams
        self._longest_path = 0 if tree is None else _longest(tree.starts, words)
        self._most_ngrams = 0 if ngrams is None else _longest(ngrams.starts, words)

    def build(
        self,
        ids: Ids,
        offsets: Longs,
        tags: Groups | None,
        report: Report | None = None,
        view: View | None = None,
    ) -> Learner:
        """A learner for one thread.

        Parameters
        ----------
        ids, offsets
            The corpus.
        tags
            The tags of its documents, for the architectures that use them.
        report
            If given, negative sampling passes its examples to this, and trains nothing.
        view
            If given, the source of the thread's view of each matrix.
        """
        hyperparameters = self.hyperparameters
        word_vectors = self.parameters.words
        word_rows = self._rows(view, word_vectors.vectors, word_vectors.locks, self.shortcuts.hot_words)
        words = WordInputs(word_rows, self._subwords(word_rows, view))
        windows = Windows(hyperparameters.window, hyperparameters.shrink_windows, self.reach)
        each_generator = [
            self._generator(architecture, words, windows, tags, view)
            for architecture in hyperparameters.architectures
        ]
        objectives = [self._negative_sampling(word_rows, report, view), self._hierarchical_softmax(view)]
        return Learner(
            sentences=Sentences(ids, offsets, self.table, self.reach, self.most_tokens),
            generator=reduce(generators.Interleaved, each_generator),
            objectives=[objective for objective in objectives if objective is not None],
            words=words,
            windows=windows,
            seed=hyperparameters.seed,
            most_words=tuning.MOST_WORDS,
        )

    def _rows(self, view: View | None, matrix: Floats, locks: Floats | None, hot: HotRows | None) -> Rows:
        if view is not None:
            return view(matrix, locks)
        return Rows(matrix, LOCKED if self.frozen else locks, hot, self.frozen)

    def _subwords(self, word_rows: Rows, view: View | None) -> Subwords | None:
        ngrams = self.parameters.ngrams
        if ngrams is None:
            return None
        ngram_rows = self._rows(view, ngrams.vectors, ngrams.locks, self.shortcuts.hot_ngrams)
        groups = Groups(ngram_rows, ngrams.starts, ngrams.rows, self._most_ngrams)
        return Subwords(word_rows, groups, self.shortcuts.subword_span, self.reach)

    def _padding(self, view: View | None) -> Groups:
        if self.parameters.padding is None:
            raise ValueError("concatenation needs a padding row")
        rows = self._rows(view, self.parameters.padding, UNLOCKED, hot=None)
        return Groups(rows, starts=np.array([0, 1], np.int64), members=np.zeros(1, np.int32), largest=1)

    def _generator(
        self,
        architecture: Architecture,
        words: WordInputs,
        windows: Windows,
        tags: Groups | None,
        view: View | None,
    ) -> generators.ExampleGenerator:
        mean = self.hyperparameters.cbow_mean
        match architecture:
            case Architecture.SKIP_GRAM:
                return generators.SkipGram(words, windows)
            case Architecture.CBOW:
                return generators.Cbow(words, windows, mean)
            case Architecture.DM if tags is not None:
                return generators.DistributedMemory(words, windows, tags, mean)
            case Architecture.DM_CONCAT if tags is not None:
                return generators.ConcatenatedMemory(words, windows, tags, self._padding(view))
            case Architecture.DBOW if tags is not None:
                return generators.DistributedBagOfWords(tags)
        raise ValueError(f"{architecture.value} needs documents with tags")

    def _negative_sampling(
        self, word_rows: Rows, report: Report | None, view: View | None
    ) -> Objective | None:
        output = self.parameters.negative_output
        if output is None or self.noise is None:
            return None
        rows = self._rows(view, output, None, self.shortcuts.hot_negative_output)
        negative = self.hyperparameters.negative
        reuse = self.shortcuts.noise_reuse
        if report is None:
            return NegativeSampling(rows, self.noise.aliases, negative, reuse)
        return RecordedSampling(rows, self.noise.aliases, negative, reuse, word_rows, report)

    def _hierarchical_softmax(self, view: View | None) -> Objective | None:
        output = self.parameters.tree_output
        if output is None or self.parameters.tree is None:
            return None
        rows = self._rows(view, output, None, self.shortcuts.hot_tree_output)
        return HierarchicalSoftmax(rows, self.parameters.tree, self._longest_path)
