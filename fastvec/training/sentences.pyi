from numpy.typing import ArrayLike

from fastvec.core.arrays import Ids
from fastvec.corpus import Corpus

def subsampling_table(rows: Ids, keep_probabilities: ArrayLike) -> Ids: ...

class Sentences:
    def __init__(self, corpus: Corpus, fates: Ids, reach: int, chunk_tokens: int) -> None: ...
