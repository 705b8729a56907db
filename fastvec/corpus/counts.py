"""Words with their counts, and the choice of a vocabulary among them."""

from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arrays import Ids, Longs, checksum
from fastvec.corpus.table import WordTable
from fastvec.corpus.tokens import TokenCodec

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = 0, 1, 2
TrimRule: TypeAlias = Callable[[Any, int, int], int | None]


def keep_probabilities(counts: Longs, sample: float) -> NDArray[np.float64]:
    """A `sample` below 1 is a share of all tokens; from 1 up it is the count where dropping starts."""
    if not sample:
        return np.ones(len(counts))
    threshold = sample * counts.sum() if sample < 1 else int(sample * (3 + 5**0.5) / 2)
    # Under one token, even a word that occurs once would be thinned, and a tiny corpus would vanish.
    threshold = max(threshold, 1)
    ratio = threshold / np.maximum(counts, 1)
    chances: NDArray[np.float64] = np.minimum(np.sqrt(ratio) + ratio, 1)
    return chances


def threshold_for(counts: Longs, most_words: int) -> int:
    """The lowest count that no more than `most_words` words reach."""
    if most_words >= len(counts):
        return 0
    return int(np.partition(counts, -most_words - 1)[-most_words - 1]) + 1


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Distinct words in order of first appearance. A word becomes a Python object only on request."""

    table: WordTable = field(default_factory=WordTable)
    codec: TokenCodec = field(default_factory=TokenCodec)
    counts: Longs = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.counts)

    def words_at(self, ids: ArrayLike) -> list[Any]:
        return self.codec.read(*self.table.packed(ids))

    def words(self) -> list[Any]:
        return self.words_at(np.arange(len(self)))

    def as_dict(self) -> dict[Any, int]:
        return dict(zip(self.words(), self.counts.tolist(), strict=True))

    def ids_of(self, words: Iterable[Hashable]) -> Ids:
        """The id of each word, or -1 for one that does not occur."""
        text, bounds, _ = self.codec.split(iter([list(words)]), 1)
        return self.table.find(text, bounds)

    def places_in(self, words: Iterable[Hashable]) -> Ids:
        """For each id, the place of its word among `words`, or -1."""
        ids = self.ids_of(words)
        found = np.flatnonzero(ids >= 0)
        places = np.full(len(self), -1, np.int32)
        places[ids[found]] = found
        return places

    def plus(self, words: Iterable[Hashable], counts: ArrayLike) -> "WordCounts":
        table, codec = deepcopy(self.table), self.codec.copy()
        text, bounds, _ = codec.split(iter([list(words)]), 1)
        ids = table.add(text, bounds)
        totals = np.pad(self.counts, (0, len(table) - len(self)))
        np.add.at(totals, ids, np.asarray(counts, np.int64))
        return WordCounts(table, codec, totals)

    def fingerprints(self) -> NDArray[np.uint64]:
        """A hash of each word that is the same in any corpus."""
        hashes, objects = self.table.fingerprints(), list(self.codec.objects)
        if objects:
            spellings = [f"\0{token!r}" for token in objects]
            spelled, ids = WordCounts().plus(spellings, 0), self.ids_of(objects)
            hashes[ids[ids >= 0]] = spelled.table.fingerprints()[spelled.ids_of(spellings)][ids >= 0]
        return hashes

    def checksum(self) -> int:
        return checksum(np.stack([self.fingerprints().view(np.int64), self.counts]))

    def why_none_reach(self, min_count: int) -> str:
        if not self.counts.any():
            return "the corpus is empty: it has no tokens"
        return f"no word reaches min_count={min_count}: the highest count is {self.counts.max()}"

    def commonest(self, min_count: int, trim_rule: TrimRule | None = None) -> Longs:
        """The ids of the words to keep, by falling count; of equals, the last to appear comes first."""
        kept = self.counts >= min_count
        if trim_rule is not None:
            for id, (word, count) in enumerate(zip(self.words(), self.counts.tolist(), strict=True)):
                verdict = trim_rule(word, count, min_count)
                if verdict in (RULE_KEEP, RULE_DISCARD):
                    kept[id] = verdict == RULE_KEEP
        ids = np.flatnonzero(kept)
        return ids[np.argsort(self.counts[ids], kind="stable")[::-1]]


class RareCounts(NamedTuple):
    """How often the words that a vocabulary left out were seen, so that an update can judge by totals.

    Only their hashes are kept: a model that is passed on should not spell out what min_count dropped.
    """

    hashes: NDArray[np.uint64] = np.zeros(0, np.uint64)
    counts: Longs = np.zeros(0, np.int64)

    def moved_into(self, seen: WordCounts) -> tuple[WordCounts, "RareCounts"]:
        """`seen` with these counts added, and the entries for words that it lacks."""
        _, here, there = np.intersect1d(self.hashes, seen.fingerprints(), return_indices=True)
        totals = seen.counts.copy()
        totals[there] += self.counts[here]
        return replace(seen, counts=totals), RareCounts(
            np.delete(self.hashes, here), np.delete(self.counts, here)
        )

    def plus_the_rest(self, seen: WordCounts, kept_ids: NDArray[Any]) -> "RareCounts":
        rest = np.delete(seen.fingerprints(), kept_ids), np.delete(seen.counts, kept_ids)
        return RareCounts(*map(np.concatenate, zip(self, rest, strict=True)))  # type: ignore[arg-type]
