"""How often words occur near each other."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arguments import flag, real_number, whole_number
from fastvec.core.arrays import Longs, checksum
from fastvec.core.limits import memory_budget, worker_count
from fastvec.corpus import Corpus
from fastvec.formats import stanford
from fastvec.io.paths import FilePath
from fastvec.io.writing import check_writable
from fastvec.training.glove.counter import Counting, count_pairs
from fastvec.training.glove.tiles import Tiles, group_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Entries = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

WINDOW = 15
# Imported entries are dealt into tiles in blocks. A block takes about a quarter of the budget.
BUDGET_PER_ENTRY = 256
LARGEST_BLOCK = 1 << 23


def _block_size(budget: int) -> int:
    return min(budget // BUDGET_PER_ENTRY, LARGEST_BLOCK)


class Cooccurrence:
    """A sparse matrix with a row and a column for each of `words`. Any number of models can train on it.

    `source` is a `Corpus` or whatever makes one. Words under `min_count`, and tokens that `sample`
    thins out, are removed first. Then each pair within `window` adds 1/distance, or 1 without
    `distance_weighting`, to the earlier word's row, and if `symmetric` to the later word's too.
    Past `memory`, the work and the result lie in temporary files under `temp_dir`.
    """

    words: list[Any]
    #: How often each of `words` occurs in the corpus.
    counts: Longs
    tiles: Tiles

    def __init__(
        self,
        source: Any,
        *,
        window: int = WINDOW,
        min_count: int = 5,
        symmetric: bool = True,
        distance_weighting: bool = True,
        sample: float = 0,
        seed: int = 1,
        memory: int | str | None = None,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
    ) -> None:
        settings = Counting(
            window=whole_number("window", window, 1),
            symmetric=bool(flag("symmetric", symmetric)),
            distance_weighting=bool(flag("distance_weighting", distance_weighting)),
            sample=real_number("sample", sample or 0, 0),
            seed=whole_number("seed", seed, 0, 2**63 - 1),
            memory=memory_budget(memory),
            workers=worker_count(workers),
            temp_dir=temp_dir,
        )
        real_number("min_count", min_count, 0)
        corpus = source if isinstance(source, Corpus) else Corpus(source, workers=workers, temp_dir=temp_dir)
        ids = corpus.word_counts.commonest(min_count)
        if not len(ids):
            raise RuntimeError(corpus.word_counts.why_none_reach(min_count))
        self.words, self.counts = corpus.word_counts.words_at(ids), corpus.counts[ids]
        self.tiles = count_pairs(corpus, self.words, self.counts, settings)

    @classmethod
    def _of(
        cls,
        words: list[Any],
        counts: Longs,
        blocks: Iterable[Entries],
        size: int,
        budget: int,
        temp_dir: FilePath | None,
    ) -> Self:
        self = cls.__new__(cls)
        self.words, self.counts = words, counts
        self.tiles = Tiles(group_count(len(words), 2 * size), False, budget // 2, temp_dir)
        with self.tiles.filling():
            for rows, columns, values in blocks:
                values = values.astype(np.float32)
                kept = values > 0
                rows, columns = rows[kept].astype(np.int32), columns[kept].astype(np.int32)
                self.tiles.append(self.tiles.deal(rows, columns, values[kept]))
        return self

    @classmethod
    def from_scipy(
        cls,
        matrix: Any,
        words: Iterable[Any] | None = None,
        counts: ArrayLike | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: FilePath | None = None,
    ) -> Self:
        """Take a square matrix, sparse or dense. Without `words`, the keys are 0, 1, 2 and so on."""
        from scipy.sparse import csr_array

        sparse, budget = csr_array(matrix), memory_budget(memory)
        size = sparse.shape[0]
        keys = list(
            range(size) if words is None else words.tolist() if isinstance(words, np.ndarray) else words
        )
        if sparse.shape != (size, size) or not len(keys) == len(set(keys)) == size:
            raise ValueError(
                f"the matrix must have a row and a column for each distinct word, but has shape "
                f"{sparse.shape} for {len(set(keys))} distinct words among {len(keys)}"
            )
        totals = np.ones(size, np.int64) if counts is None else np.array(counts, np.int64)
        if totals.shape != (size,):
            raise ValueError(f"counts must have shape ({size},), not {totals.shape}")
        sparse.check_format()
        if not sparse.has_canonical_format:
            sparse = sparse.copy()
            sparse.sum_duplicates()

        def blocks() -> Iterator[Entries]:
            for start in range(0, sparse.nnz, _block_size(budget)):
                places = np.arange(start, min(start + _block_size(budget), sparse.nnz))
                rows = np.searchsorted(sparse.indptr, places, "right") - 1
                columns, values = sparse.indices[places], sparse.data[places]
                if (bad := stanford.first_bad_count(values)) is not None:
                    raise ValueError(
                        f"the matrix holds {values[bad]} at ({rows[bad]}, {columns[bad]}); "
                        "co-occurrence counts must be finite and not negative"
                    )
                yield rows, columns, values

        return cls._of(keys, totals, blocks(), sparse.nnz, budget, temp_dir)

    @classmethod
    def load_stanford(
        cls,
        vocab_file: FilePath,
        cooccurrence_file: FilePath,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
        memory: int | str | None = None,
        temp_dir: FilePath | None = None,
    ) -> Self:
        """Read the vocab.txt and cooccurrence.bin of Stanford's tools, shuffled or not."""
        budget = memory_budget(memory)
        words, counts = stanford.read_vocabulary(vocab_file, encoding, errors)
        blocks = stanford.read_records(cooccurrence_file, len(words), _block_size(budget))
        expected = int(np.minimum(counts * float(WINDOW), len(words) / 2).sum())
        return cls._of(words, counts, blocks, expected, budget, temp_dir)

    def save_stanford(self, vocab_file: FilePath, cooccurrence_file: FilePath) -> None:
        """Write the two files that Stanford's `shuffle` and `glove` read."""
        check_writable(vocab_file)
        check_writable(cooccurrence_file)
        stanford.write(vocab_file, cooccurrence_file, self.words, self.counts, self.tiles.entries())

    def to_scipy(self) -> "csr_array[np.float32]":
        """The whole matrix, in memory."""
        from scipy.sparse import csr_array

        rows, columns = np.empty((2, self.nnz), np.int32)
        values, stop = np.empty(self.nnz, np.float32), 0
        for entries in self.tiles.entries():
            part = slice(stop, stop := stop + len(entries[0]))
            rows[part], columns[part], values[part] = entries
        return csr_array((values, (rows, columns)), shape=(len(self.words), len(self.words)))

    def fingerprint(self) -> list[int]:
        """Numbers that tell this matrix from others."""
        return [self.nnz, sum(checksum(values) for _, _, values in self.tiles.entries())]

    @property
    def nnz(self) -> int:
        """The number of cells that are not zero."""
        return self.tiles.count

    def __repr__(self) -> str:
        return f"<Cooccurrence of {len(self.words):,} words, {self.nnz:,} pairs>"
