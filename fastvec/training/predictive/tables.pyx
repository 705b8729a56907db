"""Tables that are built once from word counts: the noise sampler and the Huffman tree."""

from libc.stdint cimport int8_t, int32_t, int64_t, uint32_t

import numpy as np


def alias_table(weights):
    """Walker's table, to draw in proportion to `weights` in constant time.

    Pick a row i uniformly; answer i if 32 random bits are below table[i, 0], else table[i, 1].
    """
    scaled = np.asarray(weights, np.float64) * (len(weights) / np.sum(weights))
    result = np.empty((len(scaled), 2), np.uint32)
    result[:, 0], result[:, 1] = 0, np.arange(len(scaled))
    cdef uint32_t[:, ::1] table = result
    cdef double[::1] mass = scaled
    # Light rows come first. The boundary moves right as heavy rows give their excess away.
    cdef int64_t[::1] order = np.argsort(scaled >= 1, kind="stable").astype(np.int64)
    cdef int64_t light = 0, heavy = np.count_nonzero(scaled < 1)
    while light < heavy < len(order):
        table[order[light], 0] = <uint32_t>(max(mass[order[light]], 0) * 4294967295.0)
        table[order[light], 1] = order[heavy]
        mass[order[heavy]] -= 1 - mass[order[light]]
        heavy += mass[order[heavy]] < 1
        light += 1
    return result


def checked_paths(starts, steps, *, words):
    """Paths from a file, as `huffman_paths` would return them, if they stay within a tree of that size."""
    starts, steps = np.array(starts, np.int64), np.array(steps, np.int32)
    if not (
        starts.shape == (words + 1,) and starts[0] == 0 and steps.shape == (starts[words],)
        and (np.diff(starts) >= 0).all() and ((steps >= 0) & (steps < 2 * words)).all()
    ):
        raise ValueError("the Huffman tree does not match the vocabulary")
    return starts, steps


def huffman_paths(counts):
    """(starts, steps): word w's way down from the root is steps[starts[w]:starts[w + 1]].

    A step is twice the inner node plus the branch taken there. Nodes are numbered by falling
    weight, so the root is 0 and the busiest rows lie together. Apart from that numbering, ties fall
    as in fastText, so that a tree that it trained can be trained further.
    """
    cdef int64_t words = len(counts), root = 2 * words - 2, node, child, word, at
    # Words that were never counted would otherwise make a chain as long as their number.
    leaves = np.maximum(counts, 1)
    cdef int64_t[::1] order = np.argsort(-leaves, kind="stable")[::-1].astype(np.int64)
    cdef int64_t[::1] weight = np.concatenate([leaves, np.zeros(words, np.int64)]).astype(np.int64)
    cdef int64_t[::1] parent = np.zeros(2 * words, np.int64)
    cdef int8_t[::1] branch = np.zeros(2 * words, np.int8)
    cdef int64_t next_leaf = 0, next_inner = words
    cdef int side
    for node in range(words, root + 1):
        for side in range(2):
            if next_leaf < words and (next_inner == node or weight[order[next_leaf]] < weight[next_inner]):
                child = order[next_leaf]
                next_leaf += 1
            else:
                child = next_inner
                next_inner += 1
            parent[child], branch[child] = node, 1 - side
            weight[node] += weight[child]

    depths = np.zeros(2 * words, np.int64)
    cdef int64_t[::1] depth = depths
    for node in range(root - 1, -1, -1):
        depth[node] = depth[parent[node]] + 1
    all_starts = np.concatenate([[0], np.cumsum(depths[:words])]).astype(np.int64)
    all_steps = np.empty(all_starts[words], np.int32)
    cdef int64_t[::1] starts = all_starts
    cdef int32_t[::1] steps = all_steps
    for word in range(words):
        node = word
        for at in range(starts[word + 1] - 1, starts[word] - 1, -1):
            steps[at] = 2 * (root - parent[node]) + branch[node]
            node = parent[node]
    return all_starts, all_steps
