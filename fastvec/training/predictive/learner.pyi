from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.training.predictive.inputs import Inputs
from fastvec.training.predictive.job import Chunk
from fastvec.training.predictive.objectives import Objective
from fastvec.training.predictive.settings import Hyperparameters
from fastvec.training.predictive.tuning import Sharing
from fastvec.training.sentences import Sentences

class Learner:
    def __init__(
        self,
        sentences: Sentences,
        inputs: Inputs,
        objectives: Sequence[Objective],
        settings: Hyperparameters,
        most_words: int,
    ) -> None: ...
    def learn(self, chunk: Chunk, sharing: Sharing, log: list[Any] | None) -> tuple[float, int, int]: ...
    def infer(
        self, first: int, stop: int, settings: Hyperparameters, sharing: Sharing, losses: NDArray[np.float64]
    ) -> None: ...
