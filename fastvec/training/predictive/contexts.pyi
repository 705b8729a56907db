"""The words around a centre word: which they are, and how they become inputs."""

from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.subwords import Subwords

class Windows:
    def __init__(self, window: int, shrink: bool, reach: int) -> None: ...

class WordInputs:
    def __init__(self, rows: Rows, subwords: Subwords | None) -> None: ...
