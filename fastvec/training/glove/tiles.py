"""A sparse square matrix, stored in the order in which GloVe trains on it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats, Ids, Longs, Records
from fastvec.corpus.spill import Spill
from fastvec.io.paths import FilePath
from fastvec.training.glove.fitting import PAIR, sort_by_tile

# A pair names its rows within their groups in 16 bits.
LARGEST_GROUP = 1 << 16
# A tile's rows should stay in cache, and training it should outweigh handing it to a thread.
TILE_PAIRS = 1 << 17
MOST_GROUPS = 255


class Entries(NamedTuple):
    """Some cells of a matrix."""

    rows: Ids
    columns: Ids
    values: Floats


class SortedPairs(NamedTuple):
    """Some cells of a matrix, tile by tile."""

    pairs: Records
    tile_sizes: Longs
    on_diagonal: int


def group_count(words: int, expected_pairs: int, ranks: int = 1) -> int:
    """The number of groups that gives tiles of a good size, and equally many to each rank."""
    for_tile_size = min(math.isqrt(expected_pairs // TILE_PAIRS), MOST_GROUPS)
    fewest = math.ceil(words / LARGEST_GROUP)
    per_rank = math.ceil(max(for_tile_size, fewest) / ranks)
    # Odd, so that the rows of a group spread over all cache sets.
    return (per_rank | 1) * ranks


class Tiles:
    """Word w belongs to group w % groups, and a tile holds the pairs between two groups.

    Tiles on one diagonal share no row, so threads can train them at once. A tile is stored in fragments,
    one for each `append` that had pairs for it.

    Parameters
    ----------
    words
        The number of rows, and of columns.
    groups
        From `group_count`.
    mirrored
        Whether the matrix is symmetric, and only one triangle is stored.
    memory, temp_dir
        Past so many bytes, the pairs lie in a temporary file in that folder.

    Attributes
    ----------
    count
        The number of cells that are not zero, mirror images included.
    """

    def __init__(
        self, words: int, groups: int, mirrored: bool, memory: int, temp_dir: FilePath | None
    ) -> None:
        self.words = words
        self.groups = groups
        self.mirrored = mirrored
        self.count = 0
        self._memory = memory
        self._temp_dir = temp_dir
        self._store = Spill(PAIR, temp_dir, memory)
        # While filling: the tile of each fragment, and where in the store it starts and stops.
        self._appended_tiles = [np.empty(0, np.int64)]
        self._appended_bounds = [np.empty((0, 2), np.int64)]

    def empty_copy(self) -> Tiles:
        """A matrix with the same layout and no pairs."""
        return Tiles(self.words, self.groups, self.mirrored, self._memory, self._temp_dir)

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Append within this, and read after it."""
        try:
            yield
        except BaseException:
            self._store.close()
            raise
        tiles = np.concatenate(self._appended_tiles)
        order = np.argsort(tiles, kind="stable")
        self._bounds = np.concatenate(self._appended_bounds)[order]
        self._first_fragments = np.searchsorted(tiles[order], np.arange(self.groups**2 + 1)).tolist()
        self._appended_tiles.clear()
        self._appended_bounds.clear()

    def sort(self, entries: Entries) -> SortedPairs:
        """Make some entries ready for `append`. Any thread may call this."""
        pairs, tile_sizes = sort_by_tile(entries.rows, entries.columns, entries.values, self.groups)
        on_diagonal = int(np.count_nonzero(entries.rows == entries.columns))
        return SortedPairs(pairs, tile_sizes, on_diagonal)

    def append(self, batch: SortedPairs) -> None:
        """Add pairs to any of the tiles."""
        tiles = np.flatnonzero(batch.tile_sizes)
        self._store_fragments(batch.pairs, tiles, batch.tile_sizes[tiles])
        self._count_cells(len(batch.pairs), batch.on_diagonal)

    def append_tile(self, row_group: int, column_group: int, pairs: Records, counted: bool = True) -> None:
        """Add pairs to one tile. A copy of another rank's pairs is not `counted`."""
        tile = row_group * self.groups + column_group
        self._store_fragments(pairs, np.array([tile]), np.array([len(pairs)]))
        on_diagonal = 0
        if row_group == column_group:
            on_diagonal = int(np.count_nonzero(pairs["word"] == pairs["context"]))
        if counted:
            self._count_cells(len(pairs), on_diagonal)

    def _store_fragments(self, pairs: Records, tiles: Longs, sizes: Longs) -> None:
        stops = self._store.length + np.cumsum(sizes)
        self._appended_tiles.append(tiles)
        self._appended_bounds.append(np.stack([stops - sizes, stops], axis=1))
        self._store.append(pairs)

    def _count_cells(self, pairs: int, on_diagonal: int) -> None:
        self.count += pairs
        if self.mirrored:
            self.count += pairs - on_diagonal

    def stored(self, row_group: int, column_group: int) -> list[Records]:
        """The fragments of a tile, without the pairs that only mirroring gives it."""
        tile = row_group * self.groups + column_group
        bounds = self._bounds[self._first_fragments[tile] : self._first_fragments[tile + 1]]
        return [self._store.read(start, stop) for start, stop in bounds.tolist() if start < stop]

    def entries(self) -> Iterator[Entries]:
        """The whole matrix, a piece at a time."""
        for row_group, column_group in product(range(self.groups), repeat=2):
            for pairs in self.stored(row_group, column_group):
                rows = pairs["word"].astype(np.int32) * self.groups + row_group
                columns = pairs["context"].astype(np.int32) * self.groups + column_group
                yield Entries(rows, columns, pairs["count"])
                if self.mirrored:
                    off_diagonal = rows != columns
                    yield Entries(columns[off_diagonal], rows[off_diagonal], pairs["count"][off_diagonal])
