"""Which buckets the n-grams of a word are hashed into."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastvec.core.arrays import Ids, Longs
from fastvec.vectors.ngrams import ngram_buckets, word_buckets

# fastText gives its end of a sentence no n-grams.
SENTENCE_END = b"</s>"


def checked_buckets(name: str, buckets: ArrayLike, bucket_count: int) -> Ids:
    """Check buckets that come from a user or a file. An error calls them `name`."""
    numbers = np.asarray(buckets)
    are_whole = numbers.ndim == 1 and numbers.dtype.kind in "iu"
    if not are_whole or (len(numbers) and not 0 <= numbers.min() <= numbers.max() < bucket_count):
        raise ValueError(f"{name} must list whole numbers from 0 to below bucket, which is {bucket_count:,}")
    return np.require(numbers, np.int32, ["C", "ALIGNED"])


class NgramLists(NamedTuple):
    """Word i has the buckets `buckets[starts[i]:starts[i + 1]]`."""

    starts: Longs
    buckets: Ids

    def followed_by(self, more: NgramLists) -> NgramLists:
        """Append the n-grams of further words."""
        starts = np.concatenate([self.starts, self.starts[-1] + more.starts[1:]])
        return NgramLists(starts, np.concatenate([self.buckets, more.buckets]))

    def places_of(self, words: Longs) -> tuple[Longs, Longs]:
        """Lay some words' lists end to end. Returns their new starts, and their places in `buckets`."""
        sizes = self.starts[words + 1] - self.starts[words]
        starts = np.append(0, np.cumsum(sizes))
        return starts, np.repeat(self.starts[words] - starts[:-1], sizes) + np.arange(starts[-1])

    def of_words(self, words: Longs) -> NgramLists:
        """Keep the lists of these words, in this order."""
        starts, places = self.places_of(words)
        return NgramLists(starts, self.buckets[places])

    def as_arrays(self) -> list[Ids]:
        """Copy each word's buckets into an array of its own."""
        if (np.diff(self.starts) < 0).any():
            raise ValueError("the lists of buckets overlap")
        buckets = self.buckets.copy()
        return [buckets[start:stop] for start, stop in pairwise(self.starts.tolist())]

    def equals(self, other: NgramLists) -> bool:
        """Tell whether every word has the same buckets in both."""
        return np.array_equal(self.starts, other.starts) and np.array_equal(self.buckets, other.buckets)


def _spelling(word: Hashable) -> bytes | None:
    """Give the bytes that are cut into n-grams, or None for a word that has no n-grams."""
    spelled = word.encode("utf-8", "surrogatepass") if isinstance(word, str) else word
    return spelled if isinstance(spelled, bytes) and spelled != SENTENCE_END else None


class Hashing(NamedTuple):
    """The settings that decide a word's buckets."""

    min_n: int
    max_n: int
    bucket: int

    def ngrams_of(self, words: Iterable[Hashable]) -> NgramLists:
        """Hash the n-grams of each word. A key that is not text has none."""
        return NgramLists(*ngram_buckets(list(map(_spelling, words)), self.min_n, self.max_n, self.bucket))

    def buckets_of(self, word: Hashable) -> Ids:
        """Hash the n-grams of one word."""
        return word_buckets(_spelling(word), self.min_n, self.max_n, self.bucket)


class KeyNgrams(NamedTuple):
    """The buckets of a list of keys, which may have grown since."""

    keys: list[Hashable]
    hashing: Hashing
    lists: NgramLists
    #: `buckets_word`, once a user has it and so may edit it.
    shown: Sequence[Ids] | None = None

    def belongs_to(self, keys: list[Hashable], hashing: Hashing) -> bool:
        """Tell whether these are the same keys, perhaps with more at the end, and the same settings."""
        return self.keys is keys and self.hashing == hashing and len(self.lists.starts) - 1 <= len(keys)

    def has_every_key(self) -> bool:
        """Tell whether no key was added since."""
        return len(self.lists.starts) - 1 == len(self.keys)

    def with_added_keys(self) -> KeyNgrams:
        """Hash the keys that were added since."""
        hashed = len(self.lists.starts) - 1
        more = self.hashing.ngrams_of(self.keys[hashed:])
        shown = None if self.shown is None else [*self.shown, *more.as_arrays()][: len(self.keys)]
        return self._replace(lists=self.lists.followed_by(more), shown=shown)

    def with_edits(self) -> KeyNgrams:
        """Take over what a user has done to `shown`."""
        if self.shown is None:
            return self
        if len(self.shown) != len(self.keys):
            raise ValueError(f"buckets_word has {len(self.shown):,} lists for {len(self.keys):,} keys")
        starts = np.cumsum([0, *map(len, self.shown)], dtype=np.int64)
        # An empty list has no type, and NumPy would take it for floats.
        joined = np.concatenate([np.zeros(0, np.int32), *filter(len, self.shown)])
        lists = NgramLists(starts, checked_buckets("buckets_word", joined, self.hashing.bucket))
        return self if lists.equals(self.lists) else self._replace(lists=lists)

    def is_edited(self) -> bool:
        """Tell whether some key has other buckets than its n-grams are hashed into."""
        return self.shown is not None and not self.lists.equals(self.hashing.ngrams_of(self.keys))
