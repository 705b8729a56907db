"""Scaling vectors to length 1."""

import numpy as np

def unit_rows(matrix: np.ndarray) -> np.ndarray: ...
