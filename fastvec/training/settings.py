"""What a predictive model hands to the engine."""

import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fastvec.arrays import Floats, Ids, Longs
from fastvec.training.groups import Groups
from fastvec.training.rows import Rows
from fastvec.training.subwords import Subwords


@dataclass(frozen=True)
class Settings:
    # Who predicts a word: each word near it, the bag of those with the tags, or each tag on its own.
    skip_gram: bool
    bags: bool
    tags_predict: bool
    # A bag is averaged, or joined end to end, or else summed.
    average: bool
    joined: bool
    window: int
    shrink_windows: bool
    negative: int
    ns_exponent: float
    sample: float
    seed: int
    alpha: float
    final_alpha: float
    epochs: int
    # Epochs of earlier runs, so that a further run makes new random draws.
    epochs_before: int


class Weights(NamedTuple):
    """The arrays to train, with a row for each of `keys`. Target matrices are padded."""

    keys: list[Any]
    counts: Longs
    words: Floats
    locks: Floats
    noise_targets: Floats | None
    tree_targets: Floats | None
    tree_paths: tuple[Longs, Ids] | None
    ngrams: Floats | None = None
    ngram_locks: Floats | None = None
    ngrams_of_words: tuple[Longs, Ids] | None = None
    tag_keys: list[Any] | None = None
    tags: Floats | None = None
    tag_locks: Floats | None = None
    #: The row that a joined bag takes beyond the ends of a sentence.
    padding: Floats | None = None

    def same_arrays(self, other: "Weights") -> bool:
        return all(map(operator.is_, self, other))


class Inputs(NamedTuple):
    """One thread's view of the input rows."""

    words: Rows
    locks: Floats
    subwords: Subwords | None
    tags: Groups | None
    padding: Groups | None


def shared_groups(matrix: Floats, locks: Floats, starts: Longs, members: Ids, frozen: bool = False) -> Groups:
    """Groups whose rows no thread copies, so that all can use one object."""
    return Groups(Rows(matrix, frozen=frozen), locks, starts, members, int(np.diff(starts).max(initial=0)))


def padding_group(weights: Weights, frozen: bool = False) -> Groups | None:
    if weights.padding is None:
        return None
    locks = np.array([not frozen], np.float32)
    return shared_groups(weights.padding, locks, np.arange(2, dtype=np.int64), np.zeros(1, np.int32), frozen)
