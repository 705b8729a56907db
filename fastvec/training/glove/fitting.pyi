from typing import Any

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs, Records

PAIR: np.dtype[Any]
BIAS_LANES: int

def deal_pairs(rows: Ids, columns: Ids, values: Floats, groups: int) -> tuple[Records, Longs]: ...

class Fitter:
    def __init__(
        self, words: Floats, contexts: Floats, vector_size: int, groups: int, x_max: float, power: float
    ) -> None: ...
    def fit_in_order(self, pairs: Records, learning_rate: float) -> float: ...
    def fit(
        self,
        word_group: int,
        context_group: int,
        own: list[Records],
        mirrored: list[Records],
        learning_rate: float,
        seed: int,
    ) -> tuple[float, int]: ...
