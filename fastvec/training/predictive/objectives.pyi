"""The ways to turn words that are to be predicted into target rows."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from fastvec.training.predictive.parameters import HuffmanTree
from fastvec.training.predictive.rows import Rows

class Objective: ...

class NegativeSampling(Objective):
    def __init__(self, rows: Rows, aliases: NDArray[np.uint32], negatives: int, reuse: int) -> None: ...

class RecordedSampling(NegativeSampling):
    def __init__(
        self,
        rows: Rows,
        aliases: NDArray[np.uint32],
        negatives: int,
        reuse: int,
        inputs: Rows,
        report: Callable[[list[int], list[int], list[int]], None],
    ) -> None: ...

class HierarchicalSoftmax(Objective):
    def __init__(self, rows: Rows, tree: HuffmanTree, longest_path: int) -> None: ...
