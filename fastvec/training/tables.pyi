import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.arrays import Ids, Longs

def alias_table(weights: ArrayLike) -> NDArray[np.uint32]: ...
def huffman_paths(counts: Longs) -> tuple[Longs, Ids]: ...
