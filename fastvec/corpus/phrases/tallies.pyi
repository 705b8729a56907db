import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids
from fastvec.corpus.blocks import Stretch
from fastvec.corpus.phrases.spans import Spans

def tally_spans(
    stretch: Stretch, is_connector: NDArray[np.uint8], tallies: Ids, shards: int, shard: int
) -> None: ...
def tallied_spans(ids: Ids, is_connector: NDArray[np.uint8], tallies: Ids) -> Spans: ...
