"""Input rows that belong to something else."""

from fastvec.core.arrays import Ids, Longs
from fastvec.training.predictive.rows import Rows

class Groups:
    def __init__(self, rows: Rows, starts: Longs, members: Ids, largest: int) -> None: ...
