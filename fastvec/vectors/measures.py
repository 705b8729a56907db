"""Means of vectors, and ways to compare a few vectors or groups of them."""

import math
from collections.abc import Iterable

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.optional import optional_module


def cosine(one: np.ndarray, other: np.ndarray) -> np.float32:
    """Compute the cosine of two vectors, which is 0 if either is all zeros."""
    one = one.astype(np.float64)
    other = other.astype(np.float64)
    lengths = math.sqrt(one.dot(one) * other.dot(other))
    return np.float32(one.dot(other) / lengths if lengths else 0)


def cosine_matrix(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Compute the cosine of each of some vectors with each of some others."""
    return np.asarray(np.clip(unit_rows(rows) @ unit_rows(columns).T, -1, 1))


def centralities(matrix: np.ndarray) -> np.ndarray:
    """Compute how far each row reaches in the direction of their sum."""
    return np.asarray(matrix @ unit_rows(matrix.sum(axis=0)))


def earth_movers_distance(
    points: np.ndarray, counts: Iterable[int], other_points: np.ndarray, other_counts: Iterable[int]
) -> float:
    """Find the least cost of moving one cloud of counted points onto another, by Euclidean distance."""
    from scipy.spatial.distance import cdist

    transport = optional_module("ot", "wmd")
    masses = np.fromiter(counts, np.float64)
    other_masses = np.fromiter(other_counts, np.float64)
    costs = cdist(points, other_points)
    return float(transport.emd2(masses / masses.sum(), other_masses / other_masses.sum(), costs))


def random_rows_like(matrix: np.ndarray, count: int) -> np.ndarray:
    """Draw rows whose columns have the mean and the spread of the matrix's, the same on every call."""
    rng = np.random.default_rng(0)
    return np.asarray(rng.normal(matrix.mean(axis=0), matrix.std(axis=0), (count, matrix.shape[1])))
