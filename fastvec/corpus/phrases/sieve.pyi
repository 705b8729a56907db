import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Records
from fastvec.corpus.blocks import Spellings, Stretch
from fastvec.corpus.phrases.spans import Spans

def hash_strings(strings: Spellings) -> Records: ...

class Sieve:
    def __init__(self, phrases: Spellings, delimiter: bytes) -> None: ...
    def find_spans(
        self, stretch: Stretch, is_connector: NDArray[np.uint8], word_hashes: Records
    ) -> Spans: ...
