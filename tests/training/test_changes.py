import numpy as np
import pytest

from fastvec.training.distributed.changes import Changes

GAINS = 1.5, 1.9


def merged(start, ends, axis):
    """Each part of the changes is summed, and scaled down by as much as the ranks agree on it."""
    changes = np.array(ends, np.float64) - start
    along = (changes @ axis)[..., None] * axis
    result = start.astype(np.float64)
    for part, gain in zip((along, changes - along), GAINS, strict=True):
        apart, together = (part**2).sum(axis=(0, 2)), (part.sum(axis=0) ** 2).sum(axis=1)
        result += np.minimum(gain * apart / (together + 1e-30), 1)[:, None] * part.sum(axis=0)
    return result


@pytest.mark.parametrize("size", [2, 8, 21, 100])
def test_merging_matches_numpy(size):
    rng = np.random.default_rng(size)
    start, rows = rng.standard_normal((40, size), np.float32), rng.permutation(40)[:30]
    axis = rng.standard_normal(size, np.float32)
    axis /= np.linalg.norm(axis)
    matrices = [start.copy() for _ in range(4)]
    ranks = [Changes(matrix, rows) for matrix in matrices]
    for rank in ranks:
        rank.agree(0, 99)
    common = rng.standard_normal(start.shape) * rng.random((40, 1)) * 3
    for matrix in matrices:
        matrix += common + rng.standard_normal(start.shape)
    expected = matrices[0].copy()
    expected[rows[5:]] = merged(start, matrices, axis)[rows[5:]]
    own, sent = np.empty((2, 4, 25, ranks[0].columns), np.float32)
    for number, rank in enumerate(ranks):
        rank.write(5, axis, own[number], sent[number])
    learned_since = rng.standard_normal(start.shape, np.float32)
    matrices[2] += learned_since
    for number, rank in enumerate(ranks):
        rank.apply(5, axis, own[number], sent.sum(axis=0), *GAINS)

    np.testing.assert_allclose(matrices[0], expected, atol=2e-3)
    assert np.array_equal(matrices[0][rows[5:]], matrices[1][rows[5:]])
    np.testing.assert_allclose(matrices[2][rows[5:]], (expected + learned_since)[rows[5:]], atol=2e-3)
    ranks[0].write(5, axis, own[0], sent[0])
    assert not sent[0].any()
    with pytest.raises(ValueError, match="does not match"):
        ranks[0].write(6, axis, own[0], sent[0])
