"""Scaling vectors to length 1."""

from typing import Any

from numpy.typing import NDArray

def unit_rows(matrix: NDArray[Any]) -> NDArray[Any]: ...
