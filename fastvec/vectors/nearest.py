"""Exact nearest neighbours by cosine, on the vectors as they are now."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, kernel_ready
from fastvec.core.threads import share_out
from fastvec.vectors.ranking import TopRows, cosines_into

#: Pairs of a row and its score, best first.
type Ranking = list[tuple[int, float]]

# Numbers in one thread's task. Fewer are done before a thread could wake.
TASK_NUMBERS = 1 << 20
# The scores of this many queries and rows stay in cache until they are ranked.
QUERIES_AT_ONCE = 1024
ROWS_AT_ONCE = 1024


def cosines(matrix: np.ndarray, query: np.ndarray) -> Floats:
    """Compute the cosine of each row with the query. It is 0 where either is all zeros."""
    unit = np.ascontiguousarray(unit_rows(query), np.float32)
    result = np.zeros(len(matrix), np.float32)
    task_rows = max(TASK_NUMBERS // max(len(unit), 1), 1)

    def fill(start: int) -> None:
        stop = start + task_rows
        cosines_into(kernel_ready(matrix[start:stop]), unit, result[start:stop])

    share_out(fill, range(0, len(matrix), task_rows))
    return result


def cosmul(positive: Iterable[Floats], negative: Iterable[Floats]) -> Floats:
    """Combine cosines by Levy and Goldberg's 3CosMul, after shifting each to lie between 0 and 1."""
    numerator = math.prod((1 + cosine) / 2 for cosine in positive)
    denominator = math.prod((1 + cosine) / 2 for cosine in negative)
    return np.asarray(numerator / (denominator + 1e-6), np.float32)


def best_rows(scores: np.ndarray, count: int, leaving_out: Iterable[int]) -> Ranking:
    """Rank the `count` rows with the highest scores. This overwrites the scores of those left out."""
    for row in leaving_out:
        if 0 <= row < len(scores):
            scores[row] = -np.inf
    top = TopRows(1, min(count, len(scores)))
    top.offer(np.ascontiguousarray(scores, np.float32)[None], 0)
    return top.ranked()[0]


def search(
    matrix: np.ndarray, queries: np.ndarray, count: int, combine: Callable[[Floats], Floats] | None = None
) -> list[Ranking]:
    """Rank the `count` best rows for each query, in bounded memory.

    `combine` turns the cosines, which have a row for each query, into the rows of scores to rank by.
    """
    unit_queries = np.asarray(unit_rows(queries), np.float32)
    buffer = np.empty(len(queries) * ROWS_AT_ONCE, np.float32)

    def scores_from(start: int) -> Floats:
        rows = np.asarray(unit_rows(matrix[start : start + ROWS_AT_ONCE]), np.float32)
        scores = buffer[: len(queries) * len(rows)].reshape(len(queries), len(rows))
        np.matmul(unit_queries, rows.T, out=scores)
        return combine(scores) if combine else scores

    first_scores = scores_from(0)
    top = TopRows(len(first_scores), min(count, len(matrix)))
    top.offer(first_scores, 0)
    for start in range(ROWS_AT_ONCE, len(matrix), ROWS_AT_ONCE):
        top.offer(scores_from(start), start)
    return top.ranked()
