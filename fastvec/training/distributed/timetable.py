"""When the ranks exchange each row of a matrix. A row drifts as fast as it is trained."""

import math
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Longs

# A row is exchanged once the ranks together have touched it TOUCHES_APART / (alpha * ranks ** RANKS_POWER)
# times. Both numbers are from scores on 2 to 8 ranks.
TOUCHES_APART = 3.4
RANKS_POWER = 1.5
# This takes the place of the first where changes may arrive a round late, and makes up for that.
TOUCHES_APART_IF_LATE = 2.4
# It is exchanged less often where an epoch would exceed both of these, so that training keeps its share.
EXCHANGES_PER_ROW = 32
EXCHANGES_PER_TOKEN = 0.4


class Due(NamedTuple):
    """Some rows that are to be exchanged."""

    #: Where they are in `Timetable.rows`.
    places: range
    #: Whether they must be merged before training goes on, and not a round later.
    is_urgent: bool


class Timetable:
    """The rows of one matrix that any rank trains, and which of them are due after each round.

    Parameters
    ----------
    touches
        How often all ranks together train each row in an epoch.
    is_shared
        Whether more than one rank trains it. The others need it only when the epoch ends.
    ranks, rounds
        How many there are.
    thread_tokens
        The tokens that one thread trains in the epoch.
    alpha
        Its mean learning rate.
    may_be_late
        Whether changes may be applied a round after they were sent. Those to the rows that are exchanged
        after every round never are, since that costs quality.

    Attributes
    ----------
    rows
        The numbers of the rows, in order of how often they are exchanged.
    exchanges
        How many times a row is sent in the epoch, summed over the rows.
    """

    def __init__(
        self,
        touches: NDArray[np.float64],
        is_shared: NDArray[np.bool_],
        ranks: int,
        rounds: int,
        thread_tokens: int,
        alpha: float,
        may_be_late: bool,
    ) -> None:
        self._may_be_late = may_be_late
        touched = np.flatnonzero(touches)
        round_touches = np.where(is_shared, touches / rounds, 0)[touched]
        # The rounds between two exchanges of a row: the powers of two below `rounds`.
        periods = 1 << np.arange((rounds - 1).bit_length())
        most_exchanges = max(EXCHANGES_PER_ROW * len(touched), EXCHANGES_PER_TOKEN * thread_tokens)

        ascending = np.sort(round_touches)
        touches_apart = TOUCHES_APART_IF_LATE if may_be_late else TOUCHES_APART
        touches_apart /= alpha * ranks**RANKS_POWER
        while True:
            # Each row takes the nearest period. Those that are too rare for any come last.
            fewest_touches = touches_apart / (periods * math.sqrt(2))
            group_ends = len(touched) - ascending.searchsorted(fewest_touches)
            rows_per_round = (np.diff(group_ends, prepend=0) / periods).sum()
            self.exchanges = float(rows_per_round * (rounds - 1) + len(touched))
            if self.exchanges <= most_exchanges:
                break
            touches_apart *= math.sqrt(2)

        groups = np.searchsorted(-fewest_touches, -round_touches).astype(np.int8)
        self.rows: Longs = touched[np.argsort(groups, kind="stable")]
        self._groups = dict(zip(periods.tolist(), starmap(range, pairwise([0, *group_ends])), strict=True))

    def due(self, stage: int) -> list[Due]:
        """The rows that are exchanged after a round, counted from 0, unless it is the last.

        The rows of a period take turns, so that every round has about as much to send.
        """
        parts = []
        for period, group in self._groups.items():
            turn = stage % period
            places = group[len(group) * turn // period : len(group) * (turn + 1) // period]
            parts.append(Due(places, is_urgent=period == 1 or not self._may_be_late))
        return parts
