"""fastText's table of n-grams, which has a vector for each bucket, in the two forms that it is kept in.

A vocabulary touches few of the buckets, and training changes no others. So a `CompactTable` has rows only
for those, and computes the starting values of any other bucket from a seed. A `FullTable` has a row for
every bucket, as other programs' files do, and as users get it from `vectors_ngrams`. Both forms of one table
give every bucket the same values, to the last bit.
"""

from collections.abc import Callable, Iterator

import numpy as np

from fastvec.core.arguments import LARGEST_INT64, whole_number
from fastvec.core.arrays import ROWS_AT_ONCE, Floats, Ids, SpareRows, aligned_array, readable
from fastvec.core.limits import available_memory
from fastvec.core.threads import share_out
from fastvec.formats.saveable import Fields
from fastvec.vectors.buckets import BucketIndex, fill_starting_rows, mean_of_buckets
from fastvec.vectors.ngram_lists import checked_buckets

#: The numbers of buckets and of dimensions.
type Shape = tuple[int, int]
#: `readable` or `trainable`.
type Preparer = Callable[..., Floats]

# Smaller tables are not worth asking the system about.
SURELY_FITS_BYTES = 1 << 26


def _check_room(rows: int, size: int, what: str, advice: str) -> None:
    needed = 4 * rows * size
    if needed >= SURELY_FITS_BYTES and needed > (room := available_memory()):
        raise MemoryError(
            f"{what} need {needed / 1e9:,.1f} GB, and this job's limits leave {room / 1e9:,.1f} GB. {advice}"
        )


def _fill_on_threads(seed: int, buckets: Ids, out: Floats) -> None:
    def fill(start: int) -> None:
        part = slice(start, start + ROWS_AT_ONCE)
        fill_starting_rows(seed, buckets[part], out[part])

    share_out(fill, range(0, len(buckets), ROWS_AT_ONCE))


class CompactTable:
    """Row r of `matrix` holds the bucket `index.buckets[r]`. Every other bucket has its starting values.

    Rows are in the order in which the keys first name them. So those of the commonest words lie together,
    and so do those that only one word has.

    Training changes the values, but never which buckets have rows. More rows make a new table.
    """

    def __init__(self, shape: Shape, seed: int, index: BucketIndex, matrix: Floats) -> None:
        self.shape = shape
        self.seed = seed
        self.index = index
        self.matrix = matrix
        self._spare = SpareRows()
        # The engine is set up anew whenever it gets another array, so these two are kept.
        self._looked_up: tuple[Ids, Ids] | None = None
        self._locks: Floats = np.zeros(0, np.float32)

    @staticmethod
    def untouched(shape: Shape, seed: int) -> CompactTable:
        """Make a table in which every bucket has its starting values."""
        return CompactTable(shape, seed, BucketIndex(np.zeros(0, np.int32)), aligned_array((0, shape[1])))

    def is_unset(self) -> bool:
        """Tell whether the table still waits for the first vocabulary."""
        return False

    def _check_shape(self, shape: Shape) -> None:
        if shape != self.shape:
            raise ValueError(f"vectors_ngrams must have shape {shape}, not {self.shape}")

    def checked_matrix(self, shape: Shape, prepare: Preparer) -> Floats:
        """Check that the table has `shape`. Returns its matrix, or a copy if a kernel cannot use that."""
        self._check_shape(shape)
        return prepare("ngram_rows", self.matrix, (len(self.index.buckets), shape[1]))

    def knows_rows_of(self, buckets: Ids) -> bool:
        """Tell whether `with_rows_for` has nothing to do for this very array."""
        return self._looked_up is not None and self._looked_up[0] is buckets

    def with_rows_for(self, buckets: Ids) -> tuple[CompactTable, Ids]:
        """Return a table of the same values in which these buckets have rows, and the row of each."""
        if self._looked_up is not None and self._looked_up[0] is buckets:
            return self, self._looked_up[1]
        table = self
        rows = self.index.rows_of(buckets)
        if rows.min(initial=0) < 0:
            table = self._followed_by(buckets[rows < 0])
            rows = table.index.rows_of(buckets)
        table._looked_up = buckets, rows
        return table, rows

    def _followed_by(self, new_buckets: Ids) -> CompactTable:
        index = BucketIndex(np.concatenate([self.index.buckets, new_buckets]))
        first, length = len(self.matrix), len(index.buckets)
        advice = "Lower vector_size or bucket, or raise min_count."
        _check_room(length - first, self.shape[1], "the n-grams", advice)
        matrix = self._spare.extended("matrix", self.matrix, length)
        _fill_on_threads(self.seed, index.buckets[first:], matrix[first:])
        table = CompactTable(self.shape, self.seed, index, matrix)
        table._spare = self._spare
        return table

    def locks_of_rows(self, locks: Floats) -> Floats:
        """Turn a lock factor for each bucket, or one for all, into those of the matrix's rows."""
        if len(locks) == 1:
            return locks
        by_row = locks[self.index.buckets]
        if not np.array_equal(by_row, self._locks):
            self._locks = by_row
        return self._locks

    def mean_of(self, buckets: Ids, shape: Shape) -> Floats:
        """Average the vectors of one or more buckets, in a table that must have `shape`."""
        self._check_shape(shape)
        return mean_of_buckets(buckets, self.matrix, self.index, self.seed)

    def _buckets_from(self, start: int) -> Ids:
        return np.arange(start, min(start + ROWS_AT_ONCE, self.shape[0]), dtype=np.int32)

    def _write_values(self, buckets: Ids, out: Floats) -> None:
        fill_starting_rows(self.seed, buckets, out)
        rows = self.index.rows_of(buckets)
        out[rows >= 0] = self.matrix[rows[rows >= 0]]

    def pieces(self) -> Iterator[Floats]:
        """Yield the vectors of all buckets in order, a few at a time."""
        for start in range(0, self.shape[0], ROWS_AT_ONCE):
            buckets = self._buckets_from(start)
            piece = aligned_array((len(buckets), self.shape[1]))
            self._write_values(buckets, piece)
            yield piece

    def in_full(self) -> FullTable:
        """Give every bucket a row."""
        _check_room(*self.shape, "all the rows of vectors_ngrams", "Train with a lower bucket.")
        matrix = aligned_array(self.shape)

        def write(start: int) -> None:
            self._write_values(self._buckets_from(start), matrix[start : start + ROWS_AT_ONCE])

        share_out(write, range(0, len(matrix), ROWS_AT_ONCE))
        return FullTable(matrix, self.seed)

    def fields(self) -> Fields:
        """Describe the table as fields of a file."""
        return {"ngram_buckets": self.index.buckets, "ngram_rows": self.matrix, "ngram_seed": self.seed}


class FullTable:
    """Row b of `matrix` holds the bucket b. Users may edit the matrix, or put anything in its place.

    `seed` is that of the compact table that this one came from, if it came from one.
    """

    def __init__(self, matrix: Floats, seed: int | None = None) -> None:
        self.matrix = matrix
        self.seed = seed

    def is_unset(self) -> bool:
        """Tell whether the table still waits for the first vocabulary."""
        return not len(self.matrix)

    def checked_matrix(self, shape: Shape, prepare: Preparer) -> Floats:
        """Check that the table has `shape`. Returns its matrix, or a copy if a kernel cannot use that."""
        return prepare("vectors_ngrams", self.matrix, shape)

    def knows_rows_of(self, buckets: Ids) -> bool:
        """Tell whether `with_rows_for` has nothing to do, which is always so."""
        return True

    def with_rows_for(self, buckets: Ids) -> tuple[FullTable, Ids]:
        """Return this table, and the row of each bucket."""
        return self, buckets

    def locks_of_rows(self, locks: Floats) -> Floats:
        """Return the lock factors as they are, since rows and buckets are the same."""
        return locks

    def mean_of(self, buckets: Ids, shape: Shape) -> Floats:
        """Average the vectors of one or more buckets, in a table that must have `shape`."""
        return mean_of_buckets(buckets, self.checked_matrix(shape, readable))

    def pieces(self) -> Iterator[Floats]:
        """Yield the vectors of all buckets in order."""
        yield self.matrix

    def in_full(self) -> FullTable:
        """Return this table."""
        return self

    def fields(self) -> Fields:
        """Describe the table as fields of a file."""
        return {"vectors_ngrams": self.matrix}

    def compacted(self, shape: Shape, touched: Ids) -> NgramTable:
        """Copy the `touched` buckets, and all others that have left their starting values.

        Returns this table itself if it has no seed, or if edits have left little to save.
        """
        matrix = self.matrix
        is_plain = isinstance(matrix, np.ndarray) and matrix.dtype == np.float32 and matrix.shape == shape
        if self.seed is None or not is_plain:
            return self
        is_edited = _differs_from_start(matrix, self.seed)
        is_edited[touched] = False
        edited = np.flatnonzero(is_edited).astype(np.int32)
        index = BucketIndex(np.concatenate([touched, edited]))
        if len(edited) and 2 * len(index.buckets) > len(matrix):
            return self
        return CompactTable(shape, self.seed, index, matrix[index.buckets])


type NgramTable = CompactTable | FullTable


def _differs_from_start(matrix: Floats, seed: int) -> np.ndarray:
    differs = np.empty(len(matrix), bool)

    def compare(start: int) -> None:
        rows = matrix[start : start + ROWS_AT_ONCE]
        starting_rows = aligned_array(rows.shape)
        fill_starting_rows(seed, np.arange(start, start + len(rows), dtype=np.int32), starting_rows)
        differs[start : start + len(rows)] = (rows != starting_rows).any(axis=1)

    share_out(compare, range(0, len(matrix), ROWS_AT_ONCE))
    return differs


def restored_table(fields: Fields, shape: Shape) -> NgramTable:
    """Take a table out of a file's fields, and check it."""
    if "vectors_ngrams" in fields:
        return FullTable(fields.pop("vectors_ngrams"))
    seed = whole_number("ngram_seed", fields.pop("ngram_seed"), 0, LARGEST_INT64)
    buckets = checked_buckets("ngram_buckets", fields.pop("ngram_buckets"), shape[0])
    index = BucketIndex(buckets)
    if len(index.buckets) < len(buckets):
        raise ValueError("ngram_buckets lists a bucket twice")
    matrix = readable("ngram_rows", fields.pop("ngram_rows"), (len(buckets), shape[1]))
    return CompactTable(shape, seed, index, matrix)
