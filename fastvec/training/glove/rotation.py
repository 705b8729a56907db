"""The order in which GloVe's tiles are trained, so that no two threads or ranks hold the same row."""

from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Longs
from fastvec.training.distributed.cluster import Cluster


class Tile(NamedTuple):
    """The pairs between a group of words and a group of contexts."""

    word_group: int
    context_group: int


class Rotation:
    """One rank's tiles in one epoch.

    Group g belongs to rank g % ranks. A rank keeps its words, and trains them against the contexts of one
    rank after another, which travel round the ring. Each of those turns is a stage.

    A stage shuffles its groups and goes through the diagonals of their tiles. Each diagonal lies next to
    the one before, so that tiles which share a row are at least `overlap` places apart.

    Attributes
    ----------
    tiles
        The tile of each task. Where the groups do not go evenly into the ranks, some do not exist.
    stages, overlap
        As in a `Plan`.
    """

    def __init__(
        self, cluster: Cluster, groups: int, words: Floats, contexts: Floats, rng: np.random.Generator
    ) -> None:
        self._cluster = cluster
        self._groups = groups
        self._words = words
        self._contexts = contexts

        ranks = cluster.size
        groups_per_rank = -(-groups // ranks)
        diagonals, rows = np.divmod(np.arange(groups_per_rank**2), groups_per_rank)
        columns = (rows + diagonals) % groups_per_rank
        self.overlap = max(groups_per_rank - 1, 1)
        self.tiles: list[Tile] = []
        self.stages: list[range] = []
        for turn in range(ranks):
            owner_of_contexts = (cluster.rank + turn) % ranks
            word_groups = cluster.rank + ranks * rng.permutation(groups_per_rank)
            context_groups = owner_of_contexts + ranks * rng.permutation(groups_per_rank)
            first_task = len(self.tiles)
            self.tiles.extend(
                map(Tile, word_groups[rows].tolist(), context_groups[columns].tolist(), strict=True)
            )
            self.stages.append(range(first_task, len(self.tiles)))

    def _rows_of(self, rank: int) -> Longs:
        ranks = self._cluster.size
        owners = np.arange(len(self._words)) % self._groups % ranks
        return np.flatnonzero(owners == rank % ranks)

    def _broadcast(self, matrix: Floats, rows: Longs, root: int) -> None:
        message = matrix[rows]
        self._cluster.broadcast_array(message, root)
        matrix[rows] = message

    def exchange(self, turn: int, everything: bool) -> None:
        """Pass this turn's contexts on to the rank that needs them next, or else all rows to all ranks."""
        cluster = self._cluster
        if cluster.size == 1:
            return
        if everything:
            for rank in range(cluster.size):
                self._broadcast(self._words, self._rows_of(rank), rank)
                self._broadcast(self._contexts, self._rows_of(rank + turn), rank)
            return
        held = self._rows_of(cluster.rank + turn)
        needed = self._rows_of(cluster.rank + turn + 1)
        self._contexts[needed] = cluster.send_receive(self._contexts[held])
