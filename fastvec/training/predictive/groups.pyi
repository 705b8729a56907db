from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.training.predictive.rows import Rows

class Groups:
    largest: int
    def __init__(self, rows: Rows, locks: Floats, starts: Longs, members: Ids, largest: int) -> None: ...
