"""One thread's view of a weight matrix."""

from fastvec.core.arrays import Floats
from fastvec.training.predictive.tuning import HotRows

class Rows:
    def __init__(
        self, matrix: Floats, locks: Floats | None = None, hot: HotRows | None = None, frozen: bool = False
    ) -> None: ...
