from fastvec.core.arrays import Floats
from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.rows import Rows

class Subwords:
    def __init__(self, words: Rows, locks: Floats, ngrams: Groups, span: int, reach: int) -> None: ...
