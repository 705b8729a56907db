"""Exact nearest neighbours by cosine, on the vectors as they are now."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, kernel_ready
from fastvec.core.threads import share_out
from fastvec.vectors.ranking import Best, cosines_into

# Numbers in one thread's task. Fewer are done before a thread could wake.
TASK_NUMBERS = 1 << 20
# The scores of this many queries and rows stay in cache until they are ranked.
QUERIES_AT_ONCE, ROWS_AT_ONCE = 1024, 1024


def cosines(matrix: NDArray[Any], query: NDArray[Any]) -> Floats:
    """The cosine of each row with the query; 0 where either is all zeros."""
    unit = np.ascontiguousarray(unit_rows(query), np.float32)
    result = np.zeros(len(matrix), np.float32)
    step = max(TASK_NUMBERS // max(len(unit), 1), 1)

    def fill(start: int) -> None:
        rows = kernel_ready(matrix[start : start + step])
        cosines_into(rows, unit, result[start : start + step])

    share_out(fill, range(0, len(matrix), step))
    return result


def best_rows(scores: NDArray[Any], count: int, leaving_out: Iterable[int]) -> list[tuple[int, float]]:
    """The highest (row, score) pairs, best first. Overwrites `scores`."""
    for row in leaving_out:
        if 0 <= row < len(scores):
            scores[row] = -np.inf
    best = Best(1, min(count, len(scores)))
    best.offer(np.ascontiguousarray(scores, np.float32)[None], 0)
    return best.ranked()[0]


def search(
    matrix: NDArray[Any], queries: NDArray[Any], count: int, combine: Callable[[Floats], Floats] | None = None
) -> list[list[tuple[int, float]]]:
    """Each query's best rows and their cosines. `combine` turns the queries' cosines into other scores."""
    units = np.asarray(unit_rows(queries), np.float32)
    scores, best = np.empty(len(units) * ROWS_AT_ONCE, np.float32), None
    for start in range(0, max(len(matrix), 1), ROWS_AT_ONCE):
        rows = np.asarray(unit_rows(matrix[start : start + ROWS_AT_ONCE]), np.float32)
        block = np.matmul(units, rows.T, out=scores[: len(units) * len(rows)].reshape(len(units), len(rows)))
        block = combine(block) if combine else block
        best = best or Best(len(block), min(count, len(matrix)))
        best.offer(block, start)
    assert best
    return best.ranked()
