"""One thread's view of the input rows."""

from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.parameters import Parameters
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.subwords import Subwords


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


def padding_group(weights: Parameters, frozen: bool = False) -> Groups | None:
    if weights.padding is None:
        return None
    locks = np.array([not frozen], np.float32)
    return shared_groups(weights.padding, locks, np.arange(2, dtype=np.int64), np.zeros(1, np.int32), frozen)
