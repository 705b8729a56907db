"""The kernels' arithmetic in plain NumPy, and random cases to compare on."""

from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import grown, padded
from fastvec.training.glove.job import grown_side, sums_in, vectors_in

GLOVE_MINIBATCH = 16
SIZES = [1, 2, 3, 5, 7, 8, 15, 16, 17, 31, 50, 64, 100, 111, 112, 113, 128, 200, 225, 300, 517]


class Case(NamedTuple):
    inputs: np.ndarray
    groups: list
    targets: np.ndarray
    chosen: list
    trials: np.ndarray
    hits: np.ndarray
    learning_rate: float


def random_case(size, examples, scale=1.0):
    """Rows recur within groups, between groups and among the targets."""
    rng = np.random.default_rng([size, examples])
    spread = scale / size**0.25
    inputs = rng.normal(0, spread, (7, size)).astype(np.float32)
    targets = grown(rng.normal(0, spread, (12, size)), 12, padded(size))
    groups = [
        [(int(rng.integers(6)), rng.random(), rng.random()) for _ in range(rng.integers(1, 5))]
        for _ in range(examples)
    ]
    chosen = rng.integers(11, size=rng.integers(1, 24)).tolist()
    trials = rng.integers(3, size=(len(chosen), examples)).astype(np.float32)
    return Case(inputs, groups, targets, chosen, trials, trials * rng.integers(2, size=trials.shape), 0.05)


def expected_step(case):
    size = case.inputs.shape[1]
    inputs, targets = case.inputs.astype(float), case.targets.astype(float)
    hidden = np.array([sum(weight * inputs[row] for row, weight, _ in group) for group in case.groups])
    scores = targets[case.chosen, :size] @ hidden.T
    loss = np.sum(case.trials * np.logaddexp(0, scores) - case.hits * scores)
    steps = case.learning_rate * (case.hits - case.trials * (1 + np.tanh(scores / 2)) / 2)
    changes = np.zeros_like(hidden)
    for row, step in zip(case.chosen, steps, strict=True):
        changes += np.outer(step, targets[row, :size])
        targets[row, :size] += step @ hidden
    for group, change in zip(case.groups, changes, strict=True):
        for row, _, rate in group:
            inputs[row] += rate * change
    return inputs, targets, loss


def assert_step_is_right(run, case, scale=1.0):
    """`run` takes a case's fields, changes its two matrices in place, and returns the loss."""
    inputs, targets, loss = expected_step(case)
    assert np.isclose(run(*case), loss, rtol=1e-4, atol=1e-3)
    np.testing.assert_allclose(case.inputs, inputs, rtol=1e-5, atol=1e-5 * scale)
    np.testing.assert_allclose(case.targets, targets, rtol=1e-5, atol=1e-5 * scale)
    assert not case.targets[:, case.inputs.shape[1] :].any()


def expected_glove_steps(words, contexts, pairs, rate, x_max, power):
    """Row-wise AdaGrad on rows of [bias's sum, vector's sum, bias, *vector]. Returns the cost."""
    cost = 0
    for first in range(0, len(pairs), GLOVE_MINIBATCH):
        steps = []
        for word, context, count in pairs[first : first + GLOVE_MINIBATCH]:
            w, c = words[word], contexts[context]
            error = w[3:] @ c[3:] + w[2] + c[2] - np.log(count)
            weighted = min(1, (count / x_max) ** power) * error
            cost += weighted * error / 2
            for row, other in (w, c), (c, w):
                row[:2] += weighted**2, np.mean((rate * weighted * other[3:]) ** 2)
            steps.append((w, c, weighted / np.sqrt(w[:2]), weighted / np.sqrt(c[:2])))
        for w, c, w_step, c_step in steps:
            w_change = np.append(w_step[0], rate * w_step[1] * c[3:])
            c_change = np.append(c_step[0], rate * c_step[1] * w[3:])
            w[2:] -= w_change
            c[2:] -= c_change
    return cost


def assert_glove_steps_are_right(run, size, spread=0.3, count=300):
    """`run` takes the size, both sides, (word, context, count) rows and the settings; returns the cost."""
    rng, settings = np.random.default_rng(size), (0.05, 10, 0.75)
    sides = [grown_side(None, 40, size, side, 0) for side in (0, 1)]
    for rows in sides:
        vectors_in(rows, size)[:] = rng.normal(0, spread / size**0.25, (40, size))
    pairs = [(*rng.integers(40, size=2), np.float32(np.exp(rng.normal(0, 2)))) for _ in range(count)]

    def unpacked():
        return [
            np.column_stack([sums_in(rows)[:, [side, 2]], rows[:, side], vectors_in(rows, size)])
            for side, rows in enumerate(sides)
        ]

    expected = [rows.astype(float) for rows in unpacked()]
    cost = expected_glove_steps(*expected, pairs, *settings)
    assert np.isclose(run(size, *sides, pairs, *settings), cost, rtol=1e-3)
    np.testing.assert_allclose(unpacked(), expected, rtol=2e-3, atol=3e-3)
    assert (sides[0][:, 1] == 1).all()
    assert (sides[1][:, 0] == 1).all()


def assert_cosines_are_right(run, size):
    rng = np.random.default_rng(size)
    rows, query = rng.normal(size=(9, size)).astype(np.float32), rng.normal(size=size)
    rows[4] = 0
    unit = (query / np.linalg.norm(query)).astype(np.float32)
    expected = rows @ unit / np.maximum(np.linalg.norm(rows, axis=1), 1e-30)
    np.testing.assert_allclose(run(rows, unit), expected, atol=1e-6)
