"""Text files as blocks of UTF-8 that end between words."""

import errno
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeGuard

import numpy as np

from fastvec.core.arrays import Longs
from fastvec.io.decoding import check_codec, chunks_of, undecodable, utf8_chunks
from fastvec.io.paths import FilePath, is_remote
from fastvec.io.reading import reading

BLOCK_BYTES = 1 << 19
LONGEST_WORD_BYTES = 1 << 26
# How much of a file's start is searched for the NUL bytes that no text has.
SNIFFED_BYTES = 1024
LINE_BREAK = re.compile(rb"\r\n?|\n")


@dataclass
class TextBlock:
    text: bytes
    path: FilePath
    # Where the block starts in its file, if no decoder has seen it yet.
    unchecked_at: int | None

    def check(self, new_words: bytes | bytearray) -> None:
        """Bad UTF-8 always makes a new word, so only new words need decoding."""
        if self.unchecked_at is None:
            return
        try:
            new_words.decode()
        except UnicodeDecodeError:
            try:
                self.text.decode()
            except UnicodeDecodeError as error:
                raise undecodable(self.path, self.unchecked_at, error) from None


def _between_words(chunks: Iterable[bytes], path: FilePath) -> Iterator[bytes]:
    """The same bytes, cut only after white space, and ending in a line break."""
    rest: list[bytes] = []
    line_ended = True
    for chunk in filter(None, chunks):
        line_ended = chunk.endswith((b"\n", b"\r"))
        cuts = (chunk.rfind(space) for space in b" \n\t")
        # A final CR may be half of a CRLF.
        cut = 1 + next((at for at in chain(cuts, [chunk.rfind(b"\r", 0, -1)]) if at >= 0), -1)
        if cut:
            yield b"".join([*rest, memoryview(chunk)[:cut]])
            rest.clear()
        rest.append(chunk[cut:])
        if sum(map(len, rest)) > LONGEST_WORD_BYTES:
            raise ValueError(
                f"{os.fspath(path)} has over {LONGEST_WORD_BYTES >> 20} MB without a space or a line break. "
                "A corpus file must have white space between its words."
            )
    if last := b"".join(rest) + (b"" if line_ended else b"\n"):
        yield last


def text_blocks(
    file: IO[bytes], path: FilePath, encoding: str, errors: str, start: int = 0
) -> Iterator[TextBlock]:
    chunks, offset = utf8_chunks(chunks_of(file, BLOCK_BYTES), path, encoding, errors)
    offset = None if offset is None else start + offset
    for number, text in enumerate(_between_words(chunks, path)):
        if number == start == 0 and errors == "strict":
            _refuse_binary(text, path)
        yield TextBlock(text, path, offset)
        offset = None if offset is None else offset + len(text)


def _first_lines(blocks: Iterable[TextBlock], count: int) -> Iterator[TextBlock]:
    for block in blocks if count else ():
        breaks = list(islice(LINE_BREAK.finditer(block.text), count))
        count -= len(breaks)
        yield block if count else replace(block, text=block.text[: breaks[-1].end()])
        if not count:
            return


def _one_line(blocks: Iterable[TextBlock], path: FilePath) -> Iterator[TextBlock]:
    yield from (replace(block, text=block.text.replace(b"\n", b" ").replace(b"\r", b" ")) for block in blocks)
    yield TextBlock(b"\n", path, None)


def _refuse_binary(start: bytes, path: FilePath) -> None:
    at = 0 if start.startswith(b"%PDF-") else start.find(b"\0", 0, SNIFFED_BYTES)
    if at >= 0:
        raise undecodable(path, 0, UnicodeDecodeError("plain", start, at, at + 1, "binary data"))


def _files_under(path: FilePath) -> list[FilePath]:
    if is_remote(path):
        return [path]
    path = Path(path).expanduser()
    if not path.exists():
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
    if not path.is_dir():
        return [path]
    visible = (child for child in sorted(path.iterdir()) if not child.name.startswith("."))
    return [file for child in visible for file in _files_under(child)]


class TextFiles:
    """Files with a sentence on each line and white space between words.

    A folder stands for the files under it, in order of name, hidden ones left out.
    """

    # For gensim's readers. With a longest sentence, empty lines are skipped too.
    max_sentence_length: int | None = None
    limit: int | None = None
    has_lines = True

    def __init__(
        self, paths: FilePath | Iterable[FilePath], encoding: str = "utf-8", errors: str = "strict"
    ) -> None:
        self.paths = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        for path in self.paths:
            if not isinstance(path, str | os.PathLike):
                raise TypeError(
                    f"corpus_file must be a path or a list of paths, but holds {type(path).__name__}. "
                    "Pass lists of tokens as sentences= (corpus_iterable= to build_vocab and train)."
                )
        check_codec(encoding, errors)
        self.encoding, self.errors = encoding, errors

    def files(self) -> list[FilePath]:
        return [file for path in self.paths for file in _files_under(path)]

    def local_files(self) -> tuple[str, ...]:
        """List the real paths of those files that are on this machine."""
        return tuple(os.path.realpath(path) for path in self.files() if os.path.isfile(path))

    def _open(self, path: FilePath) -> AbstractContextManager[IO[bytes]]:
        return reading(path)

    def opened(self) -> Iterator[tuple[FilePath, Any]]:
        return ((path, self._open(path)) for path in self.files())

    def file_blocks(self, path: FilePath, opening: Any) -> Iterator[TextBlock]:
        with opening as file:
            blocks = text_blocks(file, path, self.encoding, self.errors)
            blocks = blocks if self.limit is None else _first_lines(blocks, self.limit)
            yield from blocks if self.has_lines else _one_line(blocks, path)

    def blocks(self) -> Iterator[TextBlock]:
        for path, opening in self.opened():
            yield from self.file_blocks(path, opening)

    def cut(self, offsets: Longs) -> Longs:
        """The offsets of the sentences, from those of the lines."""
        if self.max_sentence_length is None:
            return offsets
        pieces = -(-np.diff(offsets) // self.max_sentence_length)
        if (pieces == 1).all():
            return offsets
        within = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        return np.append(np.repeat(offsets[:-1], pieces) + within * self.max_sentence_length, offsets[-1])

    def __iter__(self) -> Iterator[list[str]]:
        waiting: list[str] = []
        longest = self.max_sentence_length
        for block in self.blocks():
            block.check(block.text)
            *ended, rest = LINE_BREAK.split(block.text)
            for number, line in enumerate([*ended, rest]):
                waiting += line.decode("utf-8", "surrogatepass").split()
                whole = (
                    len(waiting)
                    if number < len(ended)
                    else len(waiting) - len(waiting) % (longest or sys.maxsize)
                )
                if longest:
                    yield from (waiting[start : start + longest] for start in range(0, whole, longest))
                elif number < len(ended):
                    yield waiting
                waiting = waiting[whole:]


def is_plain_text(source: Any) -> TypeGuard[TextFiles]:
    """Whether it is `TextFiles`, and not a user's subclass that yields something else."""
    return isinstance(source, TextFiles) and type(source).__iter__ is TextFiles.__iter__
