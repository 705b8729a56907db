"""Tables that are built from word counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arrays import Ids, Longs

def alias_table(weights: ArrayLike) -> NDArray[np.uint32]: ...
def huffman_paths(counts: Longs) -> tuple[Longs, Ids]: ...
def checked_paths(starts: ArrayLike, steps: ArrayLike, *, words: int) -> tuple[Longs, Ids]: ...
