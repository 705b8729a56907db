"""Counts a corpus's co-occurrences into tiles, on several threads and within a memory budget.

The corpus is read in segments that fit in memory, and the matrix is counted in strips of rows, which are
the threads' tasks. The counts of all segments but the last wait in a temporary file. Neither the segments
nor the strips change the result.
"""

import logging
import math
import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs, Records
from fastvec.core.threads import ordered_map
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_probabilities
from fastvec.corpus.spill import Spill
from fastvec.io.paths import FilePath
from fastvec.training.distributed.cluster import ALONE, Cluster
from fastvec.training.glove.sharding import own_shard
from fastvec.training.glove.summing import ENTRY, RowAccumulator, Segment
from fastvec.training.glove.tiles import Entries, SortedPairs, Tiles, group_count
from fastvec.training.sentences import Sentences, subsampling_table

logger = logging.getLogger(__name__)


# A segment takes 8 bytes a token. It gets half of the budget, and strips and tiles a quarter each.
BUDGET_PER_TOKEN = 16
BUDGET_PER_STRIP_ENTRY = 128
LARGEST_SEGMENT = 1 << 28
LARGEST_CHUNK = 1 << 16
# Each strip leaves a fragment in many tiles, and every epoch pays for each. So where the budget does not
# allow all workers a strip of GOOD_STRIP entries, fewer of them count.
SMALLEST_STRIP = 1 << 12
GOOD_STRIP = 1 << 17
LARGEST_STRIP = 1 << 21
# Looking at this many neighbours costs about as much as storing one entry.
LOOKS_PER_ENTRY = 8


@dataclass(frozen=True)
class Counting:
    """The settings of `count_pairs`. They are the checked arguments of `Cooccurrence`."""

    window: int
    symmetric: bool
    distance_weighting: bool
    sample: float
    seed: int
    #: In bytes.
    memory: int
    workers: int
    temp_dir: FilePath | None
    cluster: Cluster = ALONE


def integer_weights(reach: int, by_distance: bool, highest_count: int) -> NDArray[np.uint64]:
    """The weight of each distance from 1 to `reach`, as integers whose sums fit in 64 bits.

    With the least common multiple of the distances as their unit they are exact. Where that is too large
    for a word that occurs `highest_count` times, they are rounded.
    """
    if not by_distance:
        return np.ones(reach, np.uint64)
    largest_unit = int(2**62 / (highest_count * (1 + math.log(reach))))
    exact_unit = math.lcm(*range(1, min(reach, 64) + 1))
    unit = min(exact_unit, largest_unit)
    distances = np.arange(1, reach + 1, dtype=np.int64)
    rounded = (unit + distances // 2) // distances
    return np.array(np.maximum(rounded, 1), np.uint64)


def _strips(costs: NDArray[np.float64], groups: int, most_cost: int) -> list[Ids]:
    """The rows of each group, cut so that a piece costs about `most_cost`."""
    strips = []
    for group in range(groups):
        rows = np.arange(group, len(costs), groups, dtype=np.int32)
        strip_of_row = np.cumsum(costs[rows]) // most_cost
        strips += np.split(rows, 1 + np.flatnonzero(np.diff(strip_of_row)))
    return strips


def _threads_and_strip_size(memory: int, workers: int) -> tuple[int, int]:
    """How many threads count, and how many entries each strip may have."""
    entries = memory // BUDGET_PER_STRIP_ENTRY
    # `ordered_map` has up to 2 * threads + 1 strips under way.
    affordable_threads = (entries // GOOD_STRIP - 1) // 2
    threads = min(workers, max(affordable_threads, 2))
    strip_size = entries // (2 * threads + 1)
    return threads, min(max(strip_size, SMALLEST_STRIP), LARGEST_STRIP)


class _ThreadState(threading.local):
    def __init__(self, words: int) -> None:
        self.accumulator = RowAccumulator(words)


class _Counter:
    """Fills `tiles` with the counts in this rank's corpus."""

    def __init__(self, corpus: Corpus, keys: Sequence[Hashable], counts: Longs, settings: Counting) -> None:
        self._corpus = corpus
        self._settings = settings
        self._words = len(keys)
        self._reach = max(min(settings.window, corpus.longest_sentence), 1)
        self._thread = _ThreadState(self._words)

        rows = corpus.word_counts.places_in(keys)
        keep = keep_probabilities(counts, settings.sample)
        self._table = subsampling_table(rows, keep[rows])
        known = rows >= 0
        occurrences = np.zeros(self._words)
        occurrences[rows[known]] = corpus.counts[known]
        highest_count = int(occurrences.max(initial=1))
        self._weights = integer_weights(self._reach, settings.distance_weighting, highest_count)

        # The neighbours that each row's word has, of which at most one for each word becomes an entry.
        sides = 2 if settings.symmetric else 1
        looks = occurrences * keep * self._reach * sides
        looks_of_all_ranks = looks.copy()
        settings.cluster.all_reduce(looks_of_all_ranks)
        expected_pairs = int(np.minimum(looks_of_all_ranks, self._words).sum())
        groups = group_count(self._words, expected_pairs, settings.cluster.size)
        self.tiles = Tiles(self._words, groups, settings.symmetric, settings.memory // 4, settings.temp_dir)

        self._threads, self._strip_size = _threads_and_strip_size(settings.memory, settings.workers)
        costs = np.minimum(looks, self._words) + looks / LOOKS_PER_ENTRY
        self._strips = _strips(costs, groups, self._strip_size)
        # For each segment that was spilled: where each strip's entries begin, and where the last end.
        self._spilled: list[list[int]] = []

    def count(self) -> None:
        """Read the corpus a segment at a time, and append the totals to the tiles."""
        tokens = self._corpus.token_count
        capacity = min(self._settings.memory // BUDGET_PER_TOKEN, LARGEST_SEGMENT)
        chunk = min(capacity // 16, LARGEST_CHUNK)
        # Besides its tokens, a chunk stores the ends of its sentences and the context beyond its borders.
        whole_corpus = tokens + len(self._corpus) + (tokens // chunk + 1) * (2 * self._reach + 1)
        largest_chunk = 2 * (chunk + self._reach) + 1
        segment = Segment(min(capacity, whole_corpus) + largest_chunk, self._words)
        sentences = Sentences(self._corpus.ids, self._corpus.offsets, self._table, self._reach, chunk)

        with closing(Spill(ENTRY, self._settings.temp_dir, memory=0)) as spill:
            for start in range(0, tokens, chunk):
                while not segment.append(sentences, self._settings.seed, start, min(start + chunk, tokens)):
                    self._spill_segment(segment, spill)
                    segment.clear()
            self._for_each_strip(segment, partial(self._finish_strip, segment, spill), self.tiles.append)
        logger.info("counted %d co-occurring pairs with %d spills", self.tiles.count, len(self._spilled))

    def _for_each_strip[Result](
        self, segment: Segment, task: Callable[[int], Result], take: Callable[[Result], None]
    ) -> None:
        """Run `task` on the threads, and `take` its results in order on this one."""
        segment.index()
        strips = range(len(self._strips))
        with closing(ordered_map(task, strips, self._threads, abort=segment.cancel)) as results:
            for result in results:
                take(result)

    def _count_strip(self, segment: Segment, strip: int) -> Records:
        rows = self._strips[strip]
        return self._thread.accumulator.count(segment, rows, self._weights, self._settings.symmetric)

    def _spill_segment(self, segment: Segment, spill: Spill) -> None:
        borders = [spill.length]

        def put_aside(entries: Records) -> None:
            spill.append(entries)
            borders.append(spill.length)

        self._for_each_strip(segment, partial(self._count_strip, segment), put_aside)
        self._spilled.append(borders)

    def _finish_strip(self, last_segment: Segment, spill: Spill, strip: int) -> SortedPairs:
        """Add up a strip's entries from all segments."""
        accumulator = self._thread.accumulator
        rows = self._strips[strip]
        parts: list[Records] = []
        for borders in self._spilled:
            parts.append(spill.read(borders[strip], borders[strip + 1]))
            if sum(map(len, parts[1:])) > self._strip_size:
                parts = [accumulator.merge(parts, rows)]
        entries = self._count_strip(last_segment, strip)
        if parts:
            entries = accumulator.merge([*parts, entries], rows)
        values = (entries["total"] / float(self._weights[0])).astype(np.float32)
        return self.tiles.sort(Entries(entries["row"], entries["column"], values))


def count_pairs(corpus: Corpus, keys: Sequence[Hashable], counts: Longs, settings: Counting) -> Tiles:
    """Count how often words occur near each other.

    Parameters
    ----------
    corpus
        This rank's share of the text.
    keys, counts
        The words of the matrix's rows, and how often each occurs. Other words are dropped first.
    settings
        How to count.

    Returns
    -------
    Tiles
        The matrix, or with several ranks the part that this one trains.
    """
    counter = _Counter(corpus, keys, counts, settings)
    with counter.tiles.filling():
        counter.count()
    if settings.cluster.size > 1:
        return own_shard(counter.tiles, settings.cluster)
    return counter.tiles
