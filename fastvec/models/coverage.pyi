import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Bytes, Ids, Longs

def lone_words(ids: Ids, offsets: Longs, is_known: Bytes) -> tuple[Longs, NDArray[np.bool_]]: ...
