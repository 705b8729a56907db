"""Adding up the ranks' co-occurrence counts, so that each rank ends with those of its own words."""

import numpy as np

from fastvec.core.arrays import Records
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.glove.fitting import PAIR
from fastvec.training.glove.tiles import Tiles


def _summed(fragments: list[Records]) -> Records:
    """One pair for each distinct word and context in some fragments of a tile."""
    pairs = np.concatenate([np.empty(0, PAIR), *fragments])
    # Each pair is packed into one integer, with the count's bits lowest, since those sort fastest.
    packed = pairs["word"].astype(np.uint64) << 48
    packed |= pairs["context"].astype(np.uint64) << 32
    packed |= pairs["count"].view(np.uint32)
    packed.sort()
    cells = packed >> 32
    counts = packed.astype(np.uint32).view(np.float32)

    starts_cell = np.ones(len(cells), bool)
    starts_cell[1:] = cells[1:] != cells[:-1]
    firsts = np.flatnonzero(starts_cell)
    result = np.empty(len(firsts), PAIR)
    result["word"] = cells[firsts] >> 16
    result["context"] = cells[firsts] & 0xFFFF
    result["count"] = np.add.reduceat(counts, firsts, dtype=np.float64)
    return result


def _total_tiles(
    partial: Tiles, total: Tiles, first_group: int, context_group: int, cluster: Cluster
) -> None:
    """Total one tile for each rank: those of the word groups from `first_group` on."""
    ranks = range(cluster.size)
    received = cluster.all_to_all([partial.stored(first_group + rank, context_group) for rank in ranks])
    pairs = _summed([fragment for fragments in received for fragment in fragments])
    total.append_tile(first_group + cluster.rank, context_group, pairs)
    if not total.mirrored:
        return

    # The rank that owns the contexts needs the tile too, for its mirror image.
    copies: list[Records | None] = [None] * cluster.size
    owner_of_contexts = context_group % cluster.size
    if owner_of_contexts != cluster.rank:
        copies[owner_of_contexts] = pairs
    for rank, copy in enumerate(cluster.all_to_all(copies)):
        if copy is not None:
            total.append_tile(first_group + rank, context_group, copy, counted=False)


def own_shard(partial: Tiles, cluster: Cluster) -> Tiles:
    """From the counts in this rank's share of the text, the counts of its words in the whole text.

    Group g belongs to rank g % ranks. The `count` of the result is that of the whole matrix.
    """
    total = partial.empty_copy()
    with total.filling():
        for first_group in range(0, partial.groups, cluster.size):
            for context_group in range(partial.groups):
                _total_tiles(partial, total, first_group, context_group, cluster)
    total.count = sum(cluster.all_gather(total.count))
    return total
