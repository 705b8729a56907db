"""Exact nearest neighbours by cosine, on the vectors as they are now."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.arrays import Floats, unit_rows
from fastvec.machine import ordered_map, usable_cores
from fastvec.vectors.ranking import Best, cosines_into

# Numbers in one thread's task. Smaller matrices are done before a thread could start.
TASK_NUMBERS = 1 << 22


def cosines(matrix: NDArray[Any], query: NDArray[Any]) -> Floats:
    """The cosine of each row with the query; 0 where either is all zeros."""
    unit = np.ascontiguousarray(unit_rows(query), np.float32)
    result = np.zeros(len(matrix), np.float32)
    step = max(TASK_NUMBERS // max(len(unit), 1), 1)

    def fill(start: int) -> None:
        rows = np.require(matrix[start : start + step], np.float32, ["C", "A"])
        cosines_into(rows, unit, result[start : start + step])

    starts = range(0, len(matrix), step)
    list(ordered_map(fill, starts, usable_cores() if len(starts) > 1 else 1))
    return result


def best_rows(scores: NDArray[Any], count: int, leaving_out: Iterable[int]) -> list[tuple[int, float]]:
    """The highest (row, score) pairs, best first. Overwrites `scores`."""
    scores[[row for row in leaving_out if 0 <= row < len(scores)]] = -np.inf
    best = Best(1, min(count, len(scores)))
    best.offer(np.ascontiguousarray(scores, np.float32)[None], 0)
    rows, values = best.ranked()
    return [(row, value) for row, value in zip(rows[0].tolist(), values[0].tolist(), strict=True) if row >= 0]
