"""One thread's view of words that are sums of rows."""

from fastvec.training.predictive.groups import Groups
from fastvec.training.predictive.rows import Rows

class Subwords:
    def __init__(self, words: Rows, ngrams: Groups, span: int, reach: int) -> None: ...
