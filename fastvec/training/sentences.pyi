"""A chunk of the corpus as a model sees it."""

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs

def subsampling_table(rows: Ids, keep_probabilities: NDArray[np.float64]) -> Ids: ...

class Sentences:
    def __init__(self, ids: Ids, offsets: Longs, table: Ids, reach: int, most_tokens: int) -> None: ...
