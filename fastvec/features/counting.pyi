from typing import NamedTuple

from fastvec.core.arrays import Ids, Longs

class SparseRows(NamedTuple):
    counts: Ids
    columns: Ids
    row_lengths: Longs

def count_columns(columns: Ids, sentence_ends: Longs, width: int) -> SparseRows: ...
