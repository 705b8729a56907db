from fastvec.arrays import Floats
from fastvec.training.groups import Groups
from fastvec.training.rows import Rows

class Subwords:
    def __init__(self, words: Rows, locks: Floats, ngrams: Groups, span: int, reach: int) -> None: ...
