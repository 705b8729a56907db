import heapq
import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastvec.corpus.counts import keep_probabilities
from fastvec.training.predictive.sampling import keep_probabilities_at, noise_probabilities
from fastvec.training.predictive.tables import alias_table, huffman_paths

COUNTS = st.lists(st.integers(1, 10**12) | st.integers(1, 4), min_size=1, max_size=40).map(np.array)


@given(COUNTS)
def test_alias_table_gives_each_word_its_chance(counts):
    table = alias_table(counts)
    own = table[:, 0] / 2**32
    chances = (own + np.bincount(table[:, 1], 1 - own, len(counts))) / len(counts)
    np.testing.assert_allclose(chances, counts / counts.sum(), atol=1e-8)


@given(COUNTS)
def test_huffman_tree_is_an_optimal_prefix_code(counts):
    starts, steps = huffman_paths(counts)
    heap, optimum = sorted(counts.tolist()), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        optimum += merged
    assert np.diff(starts) @ counts == optimum

    paths = [steps[start:stop].tolist() for start, stop in itertools.pairwise(starts)]
    node_after = {(tuple(path[:depth]), step >> 1) for path in paths for depth, step in enumerate(path)}
    assert sorted(node for _, node in node_after) == list(range(len(counts) - 1))
    assert len({tuple(path) for path in paths}) == len(counts)


@given(COUNTS, st.sampled_from([0.75, 0, -0.5, 20]))
def test_noise_is_in_proportion_to_a_power_of_the_counts(counts, exponent):
    powers = (counts / counts.max()) ** exponent
    np.testing.assert_allclose(noise_probabilities(counts, exponent), powers / powers.sum(), rtol=1e-9)


@given(COUNTS, st.sampled_from([0, 1e-3, 5]))
def test_some_words_are_kept_as_they_are_among_all(counts, sample):
    rows = np.array([-1, *range(0, len(counts), 5)], np.int32)
    some = keep_probabilities_at(rows, counts, sample)
    assert some[1:].tolist() == keep_probabilities(counts, sample)[::5].tolist()
