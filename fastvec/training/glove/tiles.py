"""A sparse square matrix, stored in the order that GloVe trains on it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs, Records
from fastvec.corpus.spill import Spill
from fastvec.io.paths import FilePath
from fastvec.training.glove.fitting import PAIR, deal_pairs

# A pair names its rows within their groups in 16 bits.
LARGEST_GROUP = 1 << 16
# A tile's rows should stay in cache, and training it should outweigh handing it to a thread.
TILE_PAIRS = 1 << 17
MOST_GROUPS = 255


class Dealt(NamedTuple):
    pairs: Records
    tile_sizes: Longs
    on_diagonal: int


def group_count(words: int, expected_pairs: int, ranks: int = 1) -> int:
    wanted = max(min(math.isqrt(expected_pairs // TILE_PAIRS), MOST_GROUPS), -(-words // LARGEST_GROUP))
    # Odd for each rank, so that the rows of a group spread over all cache sets.
    return (-(-wanted // ranks) | 1) * ranks


class Tiles:
    """Word w belongs to group w % groups, and a tile holds the pairs between two groups.

    Tiles on one diagonal share no row, so threads can train them at once. A `mirrored` matrix is
    symmetric and stores one triangle. Past `memory` bytes, the pairs lie in a temporary file.
    """

    def __init__(self, groups: int, mirrored: bool, memory: int, temp_dir: FilePath | None) -> None:
        self.groups, self.mirrored, self.count = groups, mirrored, 0
        self._store = Spill(PAIR, temp_dir, memory)
        self._appended = [np.empty((0, 3), np.int64)]

    def empty_copy(self) -> "Tiles":
        return Tiles(self.groups, self.mirrored, self._store.memory, self._store.temp_dir)

    def deal(self, rows: Ids, columns: Ids, values: Floats) -> Dealt:
        """Sort some entries by tile. Any thread may call this."""
        return Dealt(*deal_pairs(rows, columns, values, self.groups), int(np.count_nonzero(rows == columns)))

    def append(self, dealt: Dealt) -> None:
        tiles = np.flatnonzero(dealt.tile_sizes)
        stops = self._store.length + np.cumsum(dealt.tile_sizes[tiles])
        self._appended.append(np.stack([tiles, stops - dealt.tile_sizes[tiles], stops], axis=1))
        self._store.append(dealt.pairs)
        self.count += len(dealt.pairs) + self.mirrored * (len(dealt.pairs) - dealt.on_diagonal)

    def append_tile(self, row_group: int, column_group: int, pairs: Records, counted: bool = True) -> None:
        start = self._store.length
        self._appended.append(np.array([[row_group * self.groups + column_group, start, start + len(pairs)]]))
        self._store.append(pairs)
        on_diagonal = np.count_nonzero(pairs["word"] == pairs["context"]) if row_group == column_group else 0
        self.count += counted * (len(pairs) + self.mirrored * (len(pairs) - int(on_diagonal)))

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Append within this, and read after it."""
        try:
            yield
        except BaseException:
            self._store.close()
            raise
        fragments = np.concatenate(self._appended)
        fragments = fragments[np.argsort(fragments[:, 0], kind="stable")]
        self._appended.clear()
        self._fragments = fragments[:, 1:]
        self._first_fragments = np.searchsorted(fragments[:, 0], np.arange(self.groups**2 + 1)).tolist()

    def stored(self, row_group: int, column_group: int) -> list[Records]:
        tile = row_group * self.groups + column_group
        fragments = self._fragments[self._first_fragments[tile] : self._first_fragments[tile + 1]]
        return [self._store.read(start, stop) for start, stop in fragments.tolist() if start < stop]

    def entries(self) -> Iterator[tuple[Ids, Ids, Floats]]:
        """The whole matrix, as rows, columns and values, a piece at a time."""
        for row_group, column_group in product(range(self.groups), repeat=2):
            for pairs in self.stored(row_group, column_group):
                rows = pairs["word"].astype(np.int32) * self.groups + row_group
                columns = pairs["context"].astype(np.int32) * self.groups + column_group
                yield rows, columns, pairs["count"]
                if self.mirrored:
                    off_diagonal = rows != columns
                    yield columns[off_diagonal], rows[off_diagonal], pairs["count"][off_diagonal]
