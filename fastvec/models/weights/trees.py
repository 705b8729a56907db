"""Fitting a trained Huffman tree to a vocabulary that was edited, without losing what its nodes learned."""

import numpy as np

from fastvec.core.arrays import Ids, Longs
from fastvec.training.predictive.parameters import HuffmanTree
from fastvec.training.predictive.tables import huffman_paths


def huffman_tree(counts: Longs) -> HuffmanTree:
    """Build the tree afresh."""
    starts, steps = huffman_paths(counts)
    return HuffmanTree(starts=starts, steps=steps)


def refitted(tree: HuffmanTree, earlier_rows: Longs, counts: Longs) -> tuple[HuffmanTree, Longs]:
    """Give words their earlier paths, and hang the new ones under the rarest old word.

    `earlier_rows` has each word's row in `tree`, or -1. Returns the new tree, and the earlier numbers of
    its first nodes. The nodes after those are new.
    """
    old_words = np.flatnonzero(earlier_rows >= 0)
    new_words = np.flatnonzero(earlier_rows < 0)
    if not len(old_words):
        return huffman_tree(counts), np.zeros(0, np.int64)
    earlier_paths = np.split(tree.steps, tree.starts[1:-1])
    kept_paths, kept_nodes = _without_dead_ends([earlier_paths[row] for row in earlier_rows[old_words]])
    paths = dict(zip(old_words.tolist(), kept_paths, strict=True))
    if len(new_words):
        host = min(paths, key=lambda word: (counts[word], len(paths[word])))
        guests = [host, *new_words.tolist()]
        subtree = huffman_tree(counts[guests])
        way_in = paths[host]
        for word, way_on in zip(guests, np.split(subtree.steps, subtree.starts[1:-1]), strict=True):
            paths[word] = np.concatenate([way_in, way_on + 2 * len(kept_nodes)])
    in_order = [paths[word] for word in range(len(counts))]
    starts = np.cumsum([0, *map(len, in_order)], dtype=np.int64)
    return HuffmanTree(starts=starts, steps=np.concatenate(in_order).astype(np.int32)), kept_nodes


def _without_dead_ends(paths: list[Ids]) -> tuple[list[Ids], Longs]:
    """Drop the nodes at which only one branch leads to a word, and number the others afresh."""
    steps = np.concatenate(paths)
    taken = np.zeros((steps.max(initial=0) // 2 + 1, 2), bool)
    taken[steps // 2, steps % 2] = True
    is_fork = taken[:, 0] & taken[:, 1]
    new_numbers = np.cumsum(is_fork) - 1
    kept = is_fork[steps // 2]
    new_steps = (2 * new_numbers[steps // 2] + steps % 2)[kept].astype(np.int32)
    kept_before = np.append(0, np.cumsum(kept))
    ends = kept_before[np.cumsum(list(map(len, paths)))]
    return np.split(new_steps, ends[:-1]), np.flatnonzero(is_fork)
