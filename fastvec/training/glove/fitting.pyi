"""Sorts pairs into tiles, and trains on one tile at a time."""

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs, Records

PAIR: np.dtype[np.void]
BIAS_LANES: int

def row_width(vector_size: int) -> int: ...
def sort_by_tile(rows: Ids, columns: Ids, values: Floats, groups: int) -> tuple[Records, Longs]: ...

class TileTrainer:
    def __init__(
        self,
        words: Floats,
        contexts: Floats,
        vector_size: int,
        groups: int,
        x_max: float,
        power: float,
        learning_rate: float,
    ) -> None: ...
    def train_in_order(self, pairs: Records) -> float: ...
    def train(
        self, word_group: int, context_group: int, own: list[Records], mirrored: list[Records], seed: int
    ) -> tuple[float, int]: ...
