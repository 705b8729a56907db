"""How often words occur near each other."""

from collections.abc import Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastvec.core.arguments import flag, list_of_words, real_number, whole_number
from fastvec.core.arrays import Ids, Longs, checksum
from fastvec.core.limits import memory_budget, worker_count
from fastvec.corpus import Corpus
from fastvec.corpus.sources import Source
from fastvec.formats import stanford
from fastvec.io.paths import FilePath, resolved
from fastvec.training.glove.counter import Counting, count_pairs
from fastvec.training.glove.tiles import Entries, Tiles, group_count

if TYPE_CHECKING:
    from scipy.sparse import csr_array, sparray, spmatrix

    from fastvec.corpus.text.preprocessing import Preprocessing

WINDOW = 15
LARGEST_SEED = 2**63 - 1
# Imported entries are sorted into tiles in batches, each of which takes about a quarter of the budget.
BUDGET_PER_ENTRY = 256
LARGEST_BATCH = 1 << 23


def _batch_size(budget: int) -> int:
    return min(budget // BUDGET_PER_ENTRY, LARGEST_BATCH)


def _positive_entries(rows: Ids, columns: Ids, values: NDArray[np.float64]) -> Entries:
    singles = values.astype(np.float32)
    positive = singles > 0
    return Entries(rows[positive], columns[positive], singles[positive])


def _entries_of(matrix: "csr_array[np.float64]", batch_size: int) -> Iterator[Entries]:
    for start in range(0, matrix.nnz, batch_size):
        stop = min(start + batch_size, matrix.nnz)
        rows = np.searchsorted(matrix.indptr, np.arange(start, stop), "right") - 1
        columns = matrix.indices[start:stop]
        values = matrix.data[start:stop]
        if (bad := stanford.first_bad_count(values)) is not None:
            raise ValueError(
                f"the matrix holds {values[bad]} at ({rows[bad]}, {columns[bad]}); "
                "co-occurrence counts must be finite and not negative"
            )
        yield _positive_entries(rows.astype(np.int32), columns.astype(np.int32), values)


def _canonical(matrix: "sparray | spmatrix | ArrayLike") -> "csr_array[np.float64]":
    """The matrix with one entry for each cell, and with every index checked."""
    from scipy.sparse import csr_array

    sparse: csr_array[np.float64] = csr_array(matrix)  # type: ignore[arg-type]
    if sparse.dtype.kind not in "biuf":
        raise TypeError(f"the matrix must hold real numbers, not {sparse.dtype}")
    sparse.check_format()
    if not sparse.has_canonical_format:
        sparse = sparse.copy()
        sparse.sum_duplicates()
    return sparse


def _listed(words: Iterable[Hashable]) -> list[Hashable]:
    return list_of_words("words", words.tolist() if isinstance(words, np.ndarray) else words)


def _checked_counts(counts: ArrayLike, size: int) -> Longs:
    given = np.asarray(counts, np.float64)
    if given.shape != (size,):
        raise ValueError(f"counts must have shape ({size},), not {given.shape}")
    if not ((given >= 0) & (given < 2.0**63)).all():
        raise ValueError("counts must be finite and not negative")
    return np.array(counts, np.int64)


class Cooccurrence:
    """A sparse matrix of how often words occur near each other, on which any number of GloVe models train.

    Words under `min_count`, and tokens that `sample` drops, are removed first, and the gaps are closed.
    Then each pair of words within `window` adds its weight to the earlier word's row.

    Threads and forked processes can share one, and it can be pickled.

    Parameters
    ----------
    source : Corpus, path or iterable of lists of tokens
        The text: a `Corpus`, or whatever makes one.
    window : int, default=15
        The largest distance between the words of a pair.
    min_count : int, default=5
        Words that occur less often are left out.
    symmetric : bool, default=True
        Whether a pair counts for the later word's row too.
    distance_weighting : bool, default=True
        Whether a pair weighs 1 / distance, and not 1.
    sample : float, default=0
        Subsamples frequent words, as in `Word2Vec`. With 0, all tokens are kept.
    seed : int, default=1
        The seed of that subsampling.
    memory : int or str, optional
        A budget in bytes, or a text such as "2GB". Past it, the work and the result lie in temporary
        files. The default is a quarter of the memory that the process may use.
    workers : int, optional
        The most threads, by default all usable cores. Beyond two, each needs about 35 MB of the budget.
        The result does not depend on `workers` or on `memory`.
    temp_dir : path, optional
        The folder of the temporary files.

    Attributes
    ----------
    words : list
        The word of each row, which is also that of the same column.
    counts : ndarray of shape (len(words),)
        How often each word occurs in the corpus.
    preprocessing : Preprocessing or None
        What made the words from raw text, if the source was `Prose`.
    tiles : Tiles
        The cells, in the layout that training reads. Use `to_scipy` to look at them.

    Raises
    ------
    ValueError
        If a setting is out of range.
    RuntimeError
        If no word reaches `min_count`.

    Examples
    --------
    >>> from fastvec import Cooccurrence
    >>> matrix = Cooccurrence([["red", "fox", "red"]], min_count=1)
    >>> matrix.words
    ['red', 'fox']
    >>> matrix.to_scipy().toarray().tolist()
    [[1.0, 2.0], [2.0, 0.0]]
    """

    words: list[Hashable]
    counts: Longs
    preprocessing: "Preprocessing | None" = None
    tiles: Tiles
    #: The files that it was made from, which no output may replace.
    _source_files: tuple[str, ...] = ()

    def __init__(
        self,
        source: Source,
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
            seed=whole_number("seed", seed, 0, LARGEST_SEED),
            memory=memory_budget(memory),
            workers=worker_count(workers),
            temp_dir=temp_dir,
        )
        real_number("min_count", min_count, 0)
        corpus = source if isinstance(source, Corpus) else Corpus(source, workers=workers, temp_dir=temp_dir)
        ids = corpus.word_counts.commonest(min_count)
        if not len(ids):
            raise RuntimeError(corpus.word_counts.why_none_reach(min_count))
        self.words = corpus.word_counts.words_at(ids)
        self.counts = corpus.counts[ids]
        self.preprocessing = corpus.preprocessing
        self._source_files = corpus._source_files
        self.tiles = count_pairs(corpus, self.words, self.counts, settings)

    @classmethod
    def _from_entries(
        cls,
        words: Iterable[Hashable],
        counts: Longs,
        batches: Iterable[Entries],
        expected_pairs: int,
        budget: int,
        temp_dir: FilePath | None,
    ) -> Self:
        self = cls.__new__(cls)
        self.words = list(words)
        self.counts = counts
        # Tiles are tuned to the counter's estimates, which are about twice the true number.
        groups = group_count(len(self.words), 2 * expected_pairs)
        self.tiles = Tiles(len(self.words), groups, mirrored=False, memory=budget // 2, temp_dir=temp_dir)
        with self.tiles.filling():
            for entries in batches:
                self.tiles.append(self.tiles.sort(entries))
        return self

    @classmethod
    def from_scipy(
        cls,
        matrix: "sparray | spmatrix | ArrayLike",
        words: Iterable[Hashable] | None = None,
        counts: ArrayLike | None = None,
        *,
        memory: int | str | None = None,
        temp_dir: FilePath | None = None,
    ) -> Self:
        """Take over a matrix of your own.

        Parameters
        ----------
        matrix : sparse or dense array of shape (n, n)
            The co-occurrence counts, which need not be whole numbers.
        words : list of length n, optional
            The word of each row. By default they are the integers from 0 up.
        counts : array of shape (n,), optional
            How often each word occurs, by default once.
        memory, temp_dir
            As in the constructor.

        Returns
        -------
        Cooccurrence
            A copy of the cells that are not zero.

        Raises
        ------
        ValueError
            If the shapes do not agree, a word is repeated, or a count is negative or not finite.
        TypeError
            If `words` is one string, or the matrix does not hold real numbers.

        Examples
        --------
        >>> from fastvec import Cooccurrence
        >>> Cooccurrence.from_scipy([[0, 3], [3, 1]], ["tea", "milk"])
        <Cooccurrence of 2 words, 3 pairs>
        """
        budget = memory_budget(memory)
        sparse = _canonical(matrix)
        size = sparse.shape[0]
        keys = _listed(range(size) if words is None else words)
        if sparse.shape != (size, size) or not len(keys) == len(set(keys)) == size:
            raise ValueError(
                f"the matrix must have a row and a column for each distinct word, but has shape "
                f"{sparse.shape} for {len(set(keys))} distinct words among {len(keys)}"
            )
        totals = np.ones(size, np.int64) if counts is None else _checked_counts(counts, size)
        batches = _entries_of(sparse, _batch_size(budget))
        return cls._from_entries(keys, totals, batches, sparse.nnz, budget, temp_dir)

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
        """Read the files that Stanford's `vocab_count` and `cooccur` write.

        Parameters
        ----------
        vocab_file : path
            Their vocab.txt, with a word and its count on each line.
        cooccurrence_file : path
            Their cooccurrence.bin, shuffled or not.
        encoding, errors : str
            For the words, as in `open`.
        memory, temp_dir
            As in the constructor.

        Returns
        -------
        Cooccurrence
            The matrix, which no longer needs the files.

        Raises
        ------
        ValueError
            If a line or a record is damaged, or the two files do not belong together.
        EOFError
            If the last record is cut short.
        """
        budget = memory_budget(memory)
        words, counts = stanford.read_vocabulary(vocab_file, encoding, errors)
        records = stanford.read_records(cooccurrence_file, len(words), _batch_size(budget))
        batches = (_positive_entries(rows, columns, values) for rows, columns, values in records)
        expected_pairs = int(np.minimum(counts * float(WINDOW), len(words) / 2).sum())
        self = cls._from_entries(words, counts, batches, expected_pairs, budget, temp_dir)
        self._source_files = (resolved(vocab_file), resolved(cooccurrence_file))
        return self

    def save_stanford(self, vocab_file: FilePath, cooccurrence_file: FilePath) -> None:
        """Write the two files that Stanford's `shuffle` and `glove` read.

        Parameters
        ----------
        vocab_file : path
            For the words and their counts.
        cooccurrence_file : path
            For the cells, at 16 bytes each.

        Raises
        ------
        ValueError
            If the two are one file, or either is a file that the matrix was made from.
        OSError
            If either cannot be written. Then neither is replaced.
        """
        entries = self.tiles.entries()
        stanford.write(vocab_file, cooccurrence_file, self.words, self.counts, entries, self._source_files)

    def to_scipy(self) -> "csr_array[np.float32]":
        """Copy the whole matrix into memory.

        Returns
        -------
        scipy.sparse.csr_array of shape (len(words), len(words))
            The cells, as float32.
        """
        from scipy.sparse import csr_array

        rows = np.empty(self.nnz, np.int32)
        columns = np.empty(self.nnz, np.int32)
        values = np.empty(self.nnz, np.float32)
        start = 0
        for entries in self.tiles.entries():
            stop = start + len(entries.values)
            rows[start:stop] = entries.rows
            columns[start:stop] = entries.columns
            values[start:stop] = entries.values
            start = stop
        return csr_array((values, (rows, columns)), shape=(len(self.words), len(self.words)))

    def fingerprint(self) -> list[int]:
        """Compute checksums, by which a checkpoint tells this matrix from others.

        Returns
        -------
        list of int
            The number of cells, and a checksum of their values.
        """
        return [self.nnz, sum(checksum(entries.values) for entries in self.tiles.entries())]

    @property
    def nnz(self) -> int:
        """The number of cells that are not zero."""
        return self.tiles.count

    def __repr__(self) -> str:
        return f"<Cooccurrence of {len(self.words):,} words, {self.nnz:,} pairs>"
