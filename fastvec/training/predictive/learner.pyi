"""One thread's loop over the words of a chunk."""

import numpy as np
from numpy.typing import NDArray

from fastvec.training.driver import Tally
from fastvec.training.predictive.chunks import Chunk
from fastvec.training.predictive.contexts import Windows, WordInputs
from fastvec.training.predictive.generators import ExampleGenerator
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.objectives import Objective
from fastvec.training.predictive.settings import Hyperparameters
from fastvec.training.predictive.tuning import MinibatchLimits
from fastvec.training.sentences import Sentences

class Learner:
    def __init__(
        self,
        sentences: Sentences,
        generator: ExampleGenerator,
        objectives: list[Objective],
        words: WordInputs,
        windows: Windows,
        seed: int,
        most_words: int,
    ) -> None: ...
    def learn(self, chunk: Chunk, limits: MinibatchLimits) -> Tally: ...
    def infer(
        self,
        first: int,
        stop: int,
        tags: Groups | None,
        hyperparameters: Hyperparameters,
        limits: MinibatchLimits,
        losses: NDArray[np.float64],
    ) -> None: ...
    def cancel(self) -> None: ...
