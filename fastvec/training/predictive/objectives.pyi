import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs
from fastvec.training.predictive.rows import Rows

class Objective: ...

class NegativeSampling(Objective):
    def __init__(self, rows: Rows, aliases: NDArray[np.uint32], negatives: int, reuse: int) -> None: ...

class HierarchicalSoftmax(Objective):
    def __init__(self, rows: Rows, starts: Longs, steps: Ids) -> None: ...
