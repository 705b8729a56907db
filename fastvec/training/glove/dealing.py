"""GloVe on several ranks. Group g belongs to rank g % ranks, and contexts travel round the ring."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fastvec.core.arrays import Floats, Records
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.glove.fitting import PAIR
from fastvec.training.glove.tiles import Tiles


def _summed(fragments: list[Records]) -> Records:
    """One pair for each distinct word and context."""
    pairs = np.concatenate([np.empty(0, PAIR), *fragments])
    # Counts are positive, so their bits can ride below the key through a plain sort.
    keys = pairs["word"].astype(np.uint64) << 48 | pairs["context"].astype(np.uint64) << 32
    keys |= pairs["count"].view(np.uint32)
    keys.sort()
    cells = keys >> 32
    firsts = np.flatnonzero(np.append(True, cells[1:] != cells[:-1])[: len(keys)])
    result = np.empty(len(firsts), PAIR)
    result["word"], result["context"] = cells[firsts] >> 16, cells[firsts] & 0xFFFF
    result["count"] = np.add.reduceat(keys.astype(np.uint32).view(np.float32), firsts, dtype=np.float64)
    return result


def totalled(own: Tiles, cluster: Cluster) -> Tiles:
    """From the counts in each rank's share of the text, the whole counts of this rank's words.

    Of a symmetric matrix, a tile is kept both by the rank of its words and by that of its contexts.
    """
    tiles, groups, ranks = own.empty_copy(), own.groups, cluster.size
    with tiles.filling():
        for first in range(0, groups, ranks):
            for other in range(groups):
                row = [own.stored(first + rank, other) for rank in range(ranks)]
                pairs = _summed([part for sent in cluster.all_to_all(row) for part in sent])
                tiles.append_tile(first + cluster.rank, other, pairs)
                if own.mirrored:
                    copies = [
                        pairs if rank == other % ranks != cluster.rank else None for rank in range(ranks)
                    ]
                    for rank, copy in enumerate(cluster.all_to_all(copies)):
                        if copy is not None:
                            tiles.append_tile(first + rank, other, copy, counted=False)
    tiles.count = sum(cluster.all_gather(tiles.count))
    return tiles


class Rotation:
    """An epoch's stages for one rank: its words against one rank's contexts after another.

    A stage goes through the diagonals of its shuffled groups. Each diagonal lies next to the one before,
    so that tiles which share a row are at least `overlap` places apart.
    """

    def __init__(
        self, cluster: Cluster, groups: int, sides: Sequence[Floats], rng: np.random.Generator
    ) -> None:
        self._cluster, self._groups, self._sides = cluster, groups, sides
        ranks, span = cluster.size, -(-groups // cluster.size)
        shifts, places = np.divmod(np.arange(span * span), span)
        self.stages, self.overlap = [], max(span - 1, 1)
        for turn in range(ranks):
            words = cluster.rank + ranks * rng.permutation(span)[places]
            contexts = (cluster.rank + turn) % ranks + ranks * rng.permutation(span)[(places + shifts) % span]
            self.stages.append(list(zip(words.tolist(), contexts.tolist(), strict=True)))

    def _rows(self, rank: int) -> Any:
        ranks = self._cluster.size
        return np.flatnonzero(np.arange(len(self._sides[0])) % self._groups % ranks == rank % ranks)

    def exchange(self, turn: int, settle: bool) -> None:
        cluster, (words, contexts) = self._cluster, self._sides
        if cluster.size == 1:
            return
        if settle:
            for rank in range(cluster.size):
                for side, rows in (words, self._rows(rank)), (contexts, self._rows(rank + turn)):
                    block = side[rows]
                    cluster.broadcast_array(block, rank)
                    side[rows] = block
        else:
            held = cluster.rank + turn
            contexts[self._rows(held + 1)] = cluster.send_receive(contexts[self._rows(held)])
