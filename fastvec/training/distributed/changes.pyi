"""The two passes over rows before and after the ranks add up their changes."""

from fastvec.core.arrays import Floats, Longs

EXTRA_COLUMNS: int

class Changes:
    def __init__(self, matrix: Floats, rows: Longs) -> None: ...
    def write(self, first: int, axis: Floats, message: Floats) -> None: ...
    def apply(
        self, first: int, axis: Floats, message: Floats, gain_along: float, gain_across: float
    ) -> None: ...
