from collections.abc import Sequence

from fastvec.arrays import Floats
from fastvec.training.predictive import Chunk, Settings
from fastvec.training.rows import Rows
from fastvec.training.sentences import Sentences
from fastvec.training.targets import Objective
from fastvec.training.tuning import Sharing

class Learner:
    def __init__(
        self,
        sentences: Sentences,
        word_rows: Rows,
        locks: Floats,
        objectives: Sequence[Objective],
        settings: Settings,
        most_words: int,
    ) -> None: ...
    def learn(self, chunk: Chunk, sharing: Sharing) -> tuple[float, int, int]: ...
