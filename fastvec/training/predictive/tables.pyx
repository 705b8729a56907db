"""Tables that are built from word counts: the noise sampler and the Huffman tree.

A loop of small updates builds them anew for every batch, so they take few passes over the vocabulary.
"""

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy

import numpy as np

cdef enum:
    THRESHOLD = 0
    ALIAS = 1


def alias_table(weights):
    """Walker's table, to draw in proportion to `weights` in constant time.

    To draw, pick a row i uniformly. The answer is i if 32 random bits are below table[i, 0], and
    otherwise table[i, 1].
    """
    cdef int64_t count = len(weights)
    # Scaled so that each row of the table has room for a mass of 1.
    cdef double[::1] mass = np.asarray(weights, np.float64) * (count / np.sum(weights))
    result = np.empty((count, 2), np.uint32)
    cdef uint32_t[:, ::1] table = result
    cdef int32_t[::1] order = np.empty(count, np.int32)
    cdef int64_t light = 0
    cdef int64_t heavy = sort_light_first(mass, order)
    cdef int32_t word, donor

    # Each light word's row is filled up by a heavy word, which in the end becomes light itself.
    while light < heavy < count:
        word = order[light]
        donor = order[heavy]
        table[word, <int>THRESHOLD] = <uint32_t>(max(mass[word], 0) * 4294967295.0)
        table[word, <int>ALIAS] = donor
        mass[donor] -= 1 - mass[word]
        if mass[donor] < 1:
            heavy += 1
        light += 1
    for word in order[light:]:
        table[word, <int>THRESHOLD] = 0
        table[word, <int>ALIAS] = word
    return result


cdef int64_t sort_light_first(const double[::1] mass, int32_t[::1] order) noexcept:
    """List the words with a mass below 1, then the others, and return the number of the first."""
    cdef int64_t light_count = 0
    cdef int64_t word
    for word in range(mass.shape[0]):
        if mass[word] < 1:
            order[light_count] = word
            light_count += 1
    cdef int64_t listed = light_count
    for word in range(mass.shape[0]):
        if not mass[word] < 1:
            order[listed] = word
            listed += 1
    return light_count


def checked_paths(starts, steps, *, words):
    """Paths from a file, as `huffman_paths` would return them.

    Raises ValueError unless they stay within a tree of so many `words`.
    """
    starts = np.array(starts, np.int64)
    steps = np.array(steps, np.int32)
    shapes_fit = starts.shape == (words + 1,) and starts[0] == 0 and steps.shape == (starts[words],)
    if not shapes_fit or (np.diff(starts) < 0).any() or (steps < 0).any() or (steps >= 2 * words).any():
        raise ValueError("the Huffman tree does not match the vocabulary")
    return starts, steps


def huffman_paths(counts):
    """Build the Huffman tree, and return the `starts` and `steps` of a `HuffmanTree`.

    Inner nodes are numbered by falling weight, so the root is 0 and the busiest rows lie together.
    Apart from that numbering, ties fall as in fastText, so that a tree that it trained can be trained
    further.
    """
    cdef int64_t words = len(counts)
    # The step that leads to each word, and to each inner node.
    cdef int32_t[::1] step_to_word = np.zeros(words, np.int32)
    cdef int32_t[::1] step_to_node = np.zeros(words, np.int32)
    # Words that were never counted would otherwise make a chain as long as their number.
    join_lightest(np.maximum(counts, 1).astype(np.int64, copy=False), step_to_word, step_to_node)

    cdef int32_t[::1] node_depth = np.zeros(words, np.int32)
    cdef int64_t node, word
    for node in range(1, words - 1):
        node_depth[node] = node_depth[step_to_node[node] >> 1] + 1

    all_starts = np.zeros(words + 1, np.int64)
    cdef int64_t[::1] starts = all_starts
    if words > 1:
        for word in range(words):
            starts[word + 1] = starts[word] + node_depth[step_to_word[word] >> 1] + 1

    all_steps = np.empty(starts[words], np.int32)
    write_paths(step_to_word, step_to_node, starts, all_steps)
    return all_starts, all_steps


cdef void join_lightest(leaf_weights, int32_t[::1] step_to_word, int32_t[::1] step_to_node):
    """Join the two lightest trees until one is left. Inner nodes come out in order of rising weight."""
    cdef int64_t words = len(leaf_weights)
    cdef const int64_t[::1] leaf_weight = leaf_weights
    cdef const Py_ssize_t[::1] heaviest_first = np.argsort(-leaf_weights, kind="stable")
    cdef int64_t[::1] node_weight = np.zeros(words, np.int64)
    cdef int64_t next_leaf = words - 1
    cdef int64_t next_node = words - 2
    cdef int64_t node, word
    cdef int branch
    for node in range(words - 2, -1, -1):
        for branch in range(1, -1, -1):
            word = heaviest_first[max(next_leaf, 0)]
            if next_leaf >= 0 and (next_node == node or leaf_weight[word] < node_weight[next_node]):
                step_to_word[word] = 2 * node + branch
                node_weight[node] += leaf_weight[word]
                next_leaf -= 1
            else:
                step_to_node[next_node] = 2 * node + branch
                node_weight[node] += node_weight[next_node]
                next_node -= 1


cdef void write_paths(
    const int32_t[::1] step_to_word,
    const int32_t[::1] step_to_node,
    const int64_t[::1] starts,
    int32_t[::1] steps,
) noexcept:
    """Write each word's path from its end upwards, and copy the part that the word before it shares."""
    cdef const int32_t *previous = NULL
    cdef int64_t previous_length = 0
    cdef int32_t *path
    cdef int64_t word, length, depth
    cdef int32_t step
    for word in range(step_to_word.shape[0]):
        path = &steps[starts[word]]
        length = starts[word + 1] - starts[word]
        step = step_to_word[word]
        for depth in range(length - 1, -1, -1):
            if depth < previous_length and previous[depth] == step:
                memcpy(path, previous, (depth + 1) * sizeof(int32_t))
                break
            path[depth] = step
            step = step_to_node[step >> 1]
        previous = path
        previous_length = length
