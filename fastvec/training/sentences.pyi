from numpy.typing import ArrayLike

from fastvec.arrays import Ids
from fastvec.corpus import Corpus

def word_fates(rows: Ids, keep_chances: ArrayLike) -> Ids: ...

class Sentences:
    def __init__(self, corpus: Corpus, fates: Ids, reach: int, chunk_tokens: int) -> None: ...
