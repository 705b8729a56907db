from fastvec.core.arrays import Ids, Longs
from fastvec.corpus.blocks import Spellings
from fastvec.corpus.counts import WordCounts

class DistinctRuns:
    spellings: Spellings
    numbers: Ids
    first_ids: Ids
    last_ids: Ids

class Speller:
    words: Spellings
    def __init__(self, word_counts: WordCounts, delimiter: str, purpose: str) -> None: ...
    def spell(self, ids: Ids, starts: Longs, stops: Longs) -> Spellings: ...
    def spell_distinct(self, ids: Ids, starts: Longs, stops: Longs) -> DistinctRuns: ...
