"""Words with their counts, and the choice of a vocabulary among them."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arguments import list_of_words
from fastvec.core.arrays import Ids, Longs, checksum
from fastvec.corpus.table import WordTable
from fastvec.corpus.tokens import TokenCodec

RULE_DEFAULT = 0
RULE_DISCARD = 1
RULE_KEEP = 2
#: Takes a word, its count and min_count, and returns one of the rules above.
type TrimRule = Callable[[Any, int, int], int | None]

# Subsampling starts to drop a word's tokens when its count is this many times the threshold.
FIRST_DROP = (3 + math.sqrt(5)) / 2


def keep_probabilities(counts: Longs, sample: float) -> NDArray[np.float64]:
    """Compute for each word the probability that subsampling keeps one of its tokens.

    A `sample` below 1 gives word2vec's threshold as a share of all tokens. From 1 up it is a count.
    """
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * FIRST_DROP)
    # Under one token, even a word that occurs once would be thinned, and a tiny corpus would vanish.
    threshold = max(threshold, 1)
    ratio = threshold / np.maximum(counts, 1)
    probabilities: NDArray[np.float64] = np.minimum(np.sqrt(ratio) + ratio, 1)
    return probabilities


def threshold_for(counts: Longs, most_words: int) -> int:
    """Find the lowest count that no more than `most_words` words reach."""
    if most_words >= len(counts):
        return 0
    first_left_out = len(counts) - most_words - 1
    return int(np.partition(counts, first_left_out)[first_left_out]) + 1


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Distinct words, numbered in order of first appearance, with their counts. It never changes.

    A word becomes a Python object only on request.
    """

    table: WordTable = field(default_factory=WordTable)
    codec: TokenCodec = field(default_factory=TokenCodec)
    counts: Longs = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.counts)

    def words_at(self, ids: ArrayLike) -> list[Any]:
        """List the words with these ids."""
        return self.codec.read(self.table.spellings(ids))

    def words(self) -> list[Any]:
        """List all words, in order of id."""
        return self.codec.read(self.table.spellings())

    def as_dict(self) -> dict[Any, int]:
        """Map each word to its count."""
        return dict(zip(self.words(), self.counts.tolist(), strict=True))

    def ids_of(self, words: Iterable[Hashable]) -> Ids:
        """Return the id of each word, or -1 for one that does not occur."""
        return self.table.find(self.codec.spell(list_of_words("words", words), learn=False))

    def places_in(self, words: Iterable[Hashable]) -> Ids:
        """Return, for each id, the place of its word among `words`, or -1."""
        ids = self.ids_of(words)
        found = np.flatnonzero(ids >= 0)
        places = np.full(len(self), -1, np.int32)
        places[ids[found]] = found
        return places

    def plus(self, words: Iterable[Hashable], counts: ArrayLike) -> WordCounts:
        """Make a copy with these counts added. New words come last."""
        table = WordTable(self.table.spellings())
        codec = self.codec.copy()
        ids = table.add(codec.spell(list_of_words("words", words)))
        totals = np.pad(self.counts, (0, len(table) - len(self)))
        np.add.at(totals, ids, np.asarray(counts, np.int64))
        return WordCounts(table, codec, totals)

    def fingerprints(self) -> NDArray[np.uint64]:
        """Compute a hash of each word that is the same in any corpus."""
        hashes = self.table.fingerprints()
        objects = self.codec.objects
        if not objects:
            return hashes
        # An object's spelling is its place in this corpus, so its repr is hashed instead.
        reprs = WordTable()
        repr_ids = reprs.add(TokenCodec().spell(f"\0{token!r}" for token in objects))
        ids = self.ids_of(objects)
        occurs = ids >= 0
        hashes[ids[occurs]] = reprs.fingerprints()[repr_ids[occurs]]
        return hashes

    def checksum(self) -> int:
        """Compute a checksum of the words and their counts."""
        return checksum(np.stack([self.fingerprints().view(np.int64), self.counts]))

    def why_none_reach(self, min_count: int) -> str:
        """Word the error for a `min_count` that leaves no word."""
        if not self.counts.any():
            return "the corpus is empty: it has no tokens"
        return f"no word reaches min_count={min_count}: the highest count is {self.counts.max()}"

    def commonest(self, min_count: int, trim_rule: TrimRule | None = None) -> Longs:
        """Return the ids of the words to keep, by falling count.

        Of words with equal counts the last to appear comes first, as in gensim.
        """
        kept = self.counts >= min_count
        if trim_rule is not None:
            for id, (word, count) in enumerate(zip(self.words(), self.counts.tolist(), strict=True)):
                rule = trim_rule(word, count, min_count)
                if rule in (RULE_KEEP, RULE_DISCARD):
                    kept[id] = rule == RULE_KEEP
        ids = np.flatnonzero(kept)
        return ids[np.argsort(self.counts[ids], kind="stable")[::-1]]
