import numpy as np
from numpy.typing import NDArray

def hash_rows(bits: NDArray[np.uint32]) -> NDArray[np.uint64]: ...
