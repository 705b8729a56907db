"""Counts a corpus's co-occurrences into tiles, on several threads and within a memory budget."""

import logging
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs, Records
from fastvec.core.threads import ordered_map
from fastvec.corpus import Corpus
from fastvec.corpus.counts import keep_probabilities
from fastvec.corpus.spill import Spill
from fastvec.io.paths import FilePath
from fastvec.training.distributed.cluster import ALONE, Cluster
from fastvec.training.glove.dealing import totalled
from fastvec.training.glove.summing import ENTRY, Segment, Summer
from fastvec.training.glove.tiles import Dealt, Tiles, group_count
from fastvec.training.sentences import Sentences, subsampling_table

logger = logging.getLogger(__name__)

# A segment takes 8 bytes a token. It gets half of the budget, and strips and tiles a quarter each.
BUDGET_PER_TOKEN = 16
BUDGET_PER_STRIP_ENTRY = 128
# Past these, one task would keep Ctrl-C waiting.
LARGEST_SEGMENT, LARGEST_STRIP = 1 << 28, 1 << 21
LARGEST_CHUNK = 1 << 16
# Looking at this many neighbours costs about as much as storing one entry.
LOOKS_PER_ENTRY = 8


@dataclass(frozen=True)
class Counting:
    window: int
    symmetric: bool
    distance_weighting: bool
    sample: float
    seed: int
    memory: int
    workers: int
    temp_dir: FilePath | None
    cluster: Cluster = ALONE


def integer_weights(reach: int, by_distance: bool, commonest: int) -> NDArray[np.uint64]:
    """The weight of each distance, in units of which distance 1 has as many as 64 bits can sum.

    The least common multiple of the distances makes them exact. Where that is too large, they are rounded.
    """
    if not by_distance:
        return np.ones(reach, np.uint64)
    room = int(2**62 / (commonest * (1 + math.log(reach))))
    unit = min(math.lcm(*range(1, min(reach, 64) + 1)), room)
    return np.array([max((unit + d // 2) // d, 1) for d in range(1, reach + 1)], np.uint64)


def _strips(costs: NDArray[Any], groups: int, most: int) -> list[Ids]:
    """The rows of each group, cut so that a piece costs about `most`."""
    strips = []
    for group in range(groups):
        rows = np.arange(group, len(costs), groups, dtype=np.int32)
        strips += np.split(rows, 1 + np.flatnonzero(np.diff(np.cumsum(costs[rows]) // most)))
    return strips


class _Counter:
    def __init__(self, corpus: Corpus, keys: list[Any], counts: Longs, settings: Counting) -> None:
        self.corpus, self.settings, self.words = corpus, settings, len(keys)
        rows, chances = corpus.word_counts.places_in(keys), keep_probabilities(counts, settings.sample)
        self.fates = subsampling_table(rows, chances)
        self.reach = max(min(settings.window, corpus.longest_sentence), 1)
        present = np.bincount(rows + 1, corpus.counts, self.words + 1)[1:]
        self.weights = integer_weights(self.reach, settings.distance_weighting, int(present.max(initial=1)))
        looks = present * chances * self.reach * (1 + settings.symmetric)
        entries = np.minimum(looks, self.words)
        everywhere = looks.copy()
        settings.cluster.all_reduce(everywhere)
        groups = group_count(self.words, int(np.minimum(everywhere, self.words).sum()), settings.cluster.size)
        self.tiles = Tiles(groups, settings.symmetric, settings.memory // 4, settings.temp_dir)
        in_flight = 2 * settings.workers + 1
        self.strip_entries = min(
            max(settings.memory // BUDGET_PER_STRIP_ENTRY // in_flight, 4096), LARGEST_STRIP
        )
        self.strips = _strips(entries + looks / LOOKS_PER_ENTRY, self.tiles.groups, self.strip_entries)
        self._local = threading.local()

    @property
    def summer(self) -> Summer:
        if not hasattr(self._local, "summer"):
            self._local.summer = Summer(self.words)
        summer: Summer = self._local.summer
        return summer

    def segments(self) -> Iterator[tuple[Segment, bool]]:
        """One segment, filled again and again, and whether it holds the end of the corpus."""
        tokens = self.corpus.token_count
        capacity = min(self.settings.memory // BUDGET_PER_TOKEN, LARGEST_SEGMENT)
        chunk = min(capacity // 16, LARGEST_CHUNK)
        everything = tokens + len(self.corpus) + (tokens // chunk + 1) * (2 * self.reach + 1)
        largest_chunk = 2 * (chunk + self.reach) + 1
        segment = Segment(min(capacity, everything) + largest_chunk, self.words)
        sentences = Sentences(self.corpus, self.fates, self.reach, chunk)
        for start in range(0, tokens, chunk):
            while not segment.append(sentences, self.settings.seed, start, min(start + chunk, tokens)):
                segment.index()
                yield segment, False
                segment.clear()
        segment.index()
        yield segment, True

    def count_strip(self, segment: Segment, strip: int) -> Records:
        return self.summer.count(segment, self.strips[strip], self.weights, self.settings.symmetric)

    def finish_strip(self, segment: Segment, spill: Spill, runs: list[list[int]], strip: int) -> Dealt:
        """Adds the last segment to the earlier ones, merging whenever what waits would fill a strip."""
        parts: list[Records] = []
        for run in runs:
            parts.append(spill.read(run[strip], run[strip + 1]))
            if sum(map(len, parts[1:])) > self.strip_entries:
                parts = [self.summer.merge(parts, self.strips[strip])]
        entries = self.count_strip(segment, strip)
        if parts:
            entries = self.summer.merge([*parts, entries], self.strips[strip])
        values = (entries["total"] / float(self.weights[0])).astype(np.float32)
        return self.tiles.deal(entries["row"], entries["column"], values)

    def each_strip(self, task: Callable[[int], Any], take: Callable[[Any], None]) -> None:
        with closing(ordered_map(task, range(len(self.strips)), self.settings.workers)) as results:
            for result in results:
                take(result)

    def count(self) -> None:
        runs: list[list[int]] = []
        with closing(Spill(ENTRY, self.settings.temp_dir, memory=0)) as spill:

            def put_aside(entries: Records) -> None:
                spill.append(entries)
                runs[-1].append(spill.length)

            for segment, last in self.segments():
                if last:
                    self.each_strip(partial(self.finish_strip, segment, spill, runs), self.tiles.append)
                else:
                    runs.append([spill.length])
                    self.each_strip(partial(self.count_strip, segment), put_aside)
        logger.info("counted %d co-occurring pairs with %d spills", self.tiles.count, len(runs))


def count_pairs(corpus: Corpus, keys: list[Any], counts: Longs, settings: Counting) -> Tiles:
    counter = _Counter(corpus, keys, counts, settings)
    with counter.tiles.filling():
        counter.count()
    return totalled(counter.tiles, settings.cluster) if settings.cluster.size > 1 else counter.tiles
