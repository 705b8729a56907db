"""What a predictive model hands to the engine."""

import operator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.corpus.counts import WordCounts
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.probabilities import ChancesMemo
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.subwords import Subwords


class Settings(NamedTuple):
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


class Keys(NamedTuple):
    listed: list[Any]
    rows: dict[Any, int]

    def rows_of(self, words: WordCounts) -> Ids:
        """Each word's row, or -1. Whichever side is far shorter is looked up in the other."""
        if len(self.listed) < 2 * len(words):
            return words.places_in(self.listed)
        return self.look_up(words.words())

    def look_up(self, words: list[Any]) -> Ids:
        rows = list(map(self.rows.get, words, repeat(-1)))
        if max(rows, default=-1) >= len(self.listed):
            raise ValueError("key_to_index names rows that index_to_key does not have")
        return np.array(rows, np.int32)


class Weights(NamedTuple):
    """The arrays to train, with a row for each of `keys`. Target matrices are padded."""

    keys: Keys
    counts: Longs
    chances: ChancesMemo
    words: Floats
    locks: Floats
    noise_targets: Floats | None
    tree_targets: Floats | None
    tree_paths: tuple[Longs, Ids] | None
    ngrams: Floats | None = None
    ngram_locks: Floats | None = None
    ngrams_of_words: tuple[Longs, Ids] | None = None
    tags: Floats | None = None
    tag_locks: Floats | None = None
    #: The row that a joined bag takes beyond the ends of a sentence.
    padding: Floats | None = None
    tag_keys: Keys | None = None

    def same_arrays(self, other: "Weights") -> bool:
        ours, theirs = ((*each.keys, *(each.tag_keys or ()), *each[1:-1]) for each in (self, other))
        return all(map(operator.is_, ours, theirs))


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
