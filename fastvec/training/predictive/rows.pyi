from typing import Any

from numpy.typing import ArrayLike, NDArray

from fastvec.core.arrays import Floats

class Rows:
    def __init__(
        self, matrix: Floats, shares: ArrayLike = (), copied: NDArray[Any] | None = None, frozen: bool = False
    ) -> None: ...
