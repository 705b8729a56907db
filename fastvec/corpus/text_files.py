"""Text files with a sentence on each line."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple, TypeGuard

import numpy as np

from fastvec.core.arrays import Longs
from fastvec.corpus.folders import ChangeGuard, list_files
from fastvec.corpus.text_blocks import (
    Readable,
    TextBlock,
    Unfinished,
    as_one_line,
    first_lines,
    lines_of,
    text_blocks,
    whole_texts,
)
from fastvec.io.decoding import check_codec
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading

BLOCK_BYTES = 1 << 19


class FileBlocks(NamedTuple):
    """One file, which is opened when its blocks are first asked for."""

    path: FilePath
    blocks: Iterator[TextBlock]


class TextFiles:
    """Files with a sentence on each line and white space between words.

    Iterating gives each line as a list of tokens. A `Corpus` or a model reads the files much faster
    than that, without a Python string for each token.

    Parameters
    ----------
    paths : path or iterable of paths
        Files, folders or URLs. Compressed files are unpacked. A folder stands for the files under it,
        in order of name, without hidden ones. A file that links lead to is read once.
    encoding, errors : str
        How bytes become text, as in `open`. A byte order mark is honoured.

    Attributes
    ----------
    paths : list of paths
        The paths as they were given.

    Raises
    ------
    TypeError
        If `paths` holds anything but paths.
    ValueError
        If the encoding is unknown; and on reading, if a file is not text in that encoding.
    OSError
        On reading, if a file is missing or changes meanwhile.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = pathlib.Path(folder, "a.txt").write_text("red fox")
    ...     _ = pathlib.Path(folder, "b.txt").write_text("old hen")
    ...     list(TextFiles(folder))
    [['red', 'fox'], ['old', 'hen']]
    """

    # gensim's readers set these three.
    #: Longer lines are cut into sentences of this length, and then empty lines are skipped too.
    max_sentence_length: int | None = None
    #: How many lines of each file are read.
    limit: int | None = None
    #: Whether line breaks end sentences.
    has_lines = True

    def __init__(
        self, paths: FilePath | Iterable[FilePath], encoding: str = "utf-8", errors: str = "strict"
    ) -> None:
        is_several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
        self.paths: list[FilePath] = list(paths) if is_several else [paths]  # type: ignore[arg-type, list-item]
        for path in self.paths:
            if not isinstance(path, str | os.PathLike):
                raise TypeError(
                    f"corpus_file must be a path or a list of paths, but holds {type(path).__name__}. "
                    "Pass lists of tokens as sentences= (corpus_iterable= to build_vocab and train)."
                )
        check_codec(encoding, errors)
        self.encoding = encoding
        self.errors = errors

    def files(self) -> list[FilePath]:
        """List the files that would be read, in order.

        Returns
        -------
        list of paths
            The paths, with each folder replaced by the files under it.

        Raises
        ------
        FileNotFoundError
            If a local path leads nowhere.
        """
        return list_files(self.paths)

    def local_files(self) -> tuple[str, ...]:
        """List those of the files that are on this machine, which no output should replace.

        Returns
        -------
        tuple of str
            Their absolute paths.

        Raises
        ------
        FileNotFoundError
            If a local path leads nowhere.
        """
        return tuple(os.path.abspath(path) for path in self.files() if os.path.isfile(path))

    def _open(self, path: FilePath) -> AbstractContextManager[Readable]:
        return reading(path)

    def _read(self, file: Readable, path: FilePath, start: int = 0) -> Iterator[TextBlock]:
        """Read an open file, which stands at its byte number `start`."""
        chunks = iter(partial(file.read, BLOCK_BYTES), b"")
        blocks = text_blocks(chunks, path, self.encoding, self.errors, start)
        if self.limit is not None:
            blocks = first_lines(blocks, self.limit)
        return blocks if self.has_lines else as_one_line(blocks, path)

    def _blocks_of(self, path: FilePath, guard: ChangeGuard) -> Iterator[TextBlock]:
        with self._open(path) as file:
            yield from self._read(file, path)
        guard.check(path)

    def _each_file(self) -> Iterator[FileBlocks]:
        paths = self.files()
        guard = ChangeGuard(paths)
        return (FileBlocks(path, self._blocks_of(path, guard)) for path in paths)

    def _blocks(self) -> Iterator[TextBlock]:
        for file in self._each_file():
            yield from file.blocks

    def _sentence_offsets(self, line_offsets: Longs) -> Longs:
        """Apply `max_sentence_length` to lines that have been encoded."""
        longest = self.max_sentence_length
        if longest is None:
            return line_offsets
        sentences_per_line = (np.diff(line_offsets) - 1) // longest + 1
        if (sentences_per_line == 1).all():
            return line_offsets
        first_of_line = np.cumsum(sentences_per_line) - sentences_per_line
        place_in_line = np.arange(sentences_per_line.sum()) - np.repeat(first_of_line, sentences_per_line)
        starts = np.repeat(line_offsets[:-1], sentences_per_line) + place_in_line * longest
        return np.append(starts, line_offsets[-1])

    def __iter__(self) -> Iterator[list[str]]:
        lines = lines_of(self._blocks())
        if self.max_sentence_length is None:
            return map(str.split, whole_texts(lines))
        return _cut_lines(lines, self.max_sentence_length)


def _cut_lines(lines: Iterable[str], longest: int) -> Iterator[list[str]]:
    """Split lines into sentences of at most `longest` tokens, without holding a long line whole."""
    tokens: list[str] = []
    for line in lines:
        tokens += line.split()
        ready = len(tokens)
        if isinstance(line, Unfinished):
            ready -= ready % longest
        for start in range(0, ready, longest):
            yield tokens[start : start + longest]
        del tokens[:ready]


def is_plain_text(source: object) -> TypeGuard[TextFiles]:
    """Tell whether this is `TextFiles`, and not a user's subclass that yields something else."""
    return isinstance(source, TextFiles) and type(source).__iter__ is TextFiles.__iter__
