"""One process's share of an input that several processes are all given."""

import os
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import IO

import numpy as np

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.folders import ChangeGuard
from fastvec.corpus.sources import Derived, Selected, Source, files_behind
from fastvec.corpus.text_blocks import TextBlock
from fastvec.corpus.text_files import TextFiles, is_plain_text
from fastvec.io.decoding import UTF16_MARKS, is_utf8
from fastvec.io.paths import FilePath, is_packed, is_remote

SEARCHED_BYTES = 1 << 20


def _equal_part(total: int, part: int, parts: int) -> range:
    return range(total * part // parts, total * (part + 1) // parts)


def _next_border(file: IO[bytes], place: int) -> int:
    """Find the start of the next line, or in an endless line, of the next word."""
    if place == 0:
        return 0
    file.seek(place)
    for text in iter(lambda: file.read(SEARCHED_BYTES), b""):
        for space in (b"\n", b"\r", b" ", b"\t"):
            if space in text:
                return place + text.index(space) + 1
        place += len(text)
    return place


class _FilePart:
    """The bytes of a file from the first border after `start` to the first after `stop`."""

    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self._file = file
        self.start = _next_border(file, start)
        self.stop = _next_border(file, stop)
        file.seek(self.start)

    def read(self, size: int) -> bytes:
        """Return up to `size` of the part's bytes."""
        bytes_left = max(self.stop - self._file.tell(), 0)
        return self._file.read(min(size, bytes_left))


class TextShare(TextFiles):
    """Number `part` of `parts` equal parts of the bytes of some files, cut between lines.

    A file that cannot be entered in the middle, such as a compressed one, goes whole to one process.
    If it is too large for that, each reads it all and keeps some of its blocks.
    """

    def __init__(self, whole: TextFiles, part: int, parts: int) -> None:
        super().__init__(whole.files(), whole.encoding, whole.errors)
        self.max_sentence_length = whole.max_sentence_length
        self.part = part
        self.parts = parts

    def _can_seek_in(self, path: FilePath) -> bool:
        if is_remote(path) or is_packed(path):
            return False
        with open(path, "rb") as file:
            return is_utf8(self.encoding) and file.read(2) not in UTF16_MARKS

    def _blocks_between(self, path: FilePath, start: int, stop: int) -> Iterator[TextBlock]:
        with open(path, "rb") as file:
            part = _FilePart(file, start, stop)
            yield from self._read(part, path, part.start)

    def _blocks(self) -> Iterator[TextBlock]:
        refuse_pipes(self.paths)
        guard = ChangeGuard(self.paths)
        sizes = [1 if is_remote(path) else os.path.getsize(path) for path in self.paths]
        total = sum(sizes)
        own = _equal_part(total, self.part, self.parts)

        file_stop = 0
        for path, size in zip(self.paths, sizes, strict=True):
            file_start = file_stop
            file_stop += size
            exceeds_a_share = size * self.parts > total
            if not exceeds_a_share and (file_stop <= own.start or own.stop <= file_start):
                continue
            if self._can_seek_in(path):
                start = max(own.start - file_start, 0)
                stop = max(min(own.stop - file_start, size), 0)
                yield from self._blocks_between(path, start, stop)
                guard.check(path)
            elif exceeds_a_share:
                for block in islice(self._blocks_of(path, guard), self.part, None, self.parts):
                    yield replace(block, text=block.text + b"\n")
            elif file_start + size // 2 in own:
                yield from self._blocks_of(path, guard)


def is_pipe(path: FilePath) -> bool:
    """Tell whether a path that `TextFiles.files` lists can be read only once."""
    return not is_remote(path) and not os.path.isfile(path)


def refuse_pipes(paths: Iterable[FilePath]) -> None:
    """Raise ValueError for a pipe, whose text only one of several processes would get."""
    for path in filter(is_pipe, paths):
        raise ValueError(f"{os.fspath(path)} is not a file that several ranks can read")


class _EveryNth:
    """Every `parts`-th sentence of an iterable, from number `part` on."""

    def __init__(self, source: Source, part: int, parts: int) -> None:
        self.source = source
        self.part = part
        self.parts = parts
        self._source_files = files_behind(source)

    def __iter__(self) -> Iterator[list[str]]:
        return islice(self.source, self.part, None, self.parts)  # type: ignore[arg-type]


class Share(Corpus):
    """One process's share, already read, which is therefore not divided again."""

    _parts = 1

    def __init__(
        self,
        source: Source,
        part: int,
        parts: int,
        *,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
    ) -> None:
        super().__init__(share_of(source, part, parts), workers=workers, temp_dir=temp_dir)
        self._parts = parts

    @property
    def is_partial(self) -> bool:
        """Whether other processes have the rest."""
        return self._parts > 1


def share_of(source: Source, part: int, parts: int) -> Source:
    """Return an input that holds number `part`, from 0, of `parts` about equal parts of `source`."""
    if parts == 1 or isinstance(source, Share):
        return source
    if isinstance(source, Corpus):
        tokens = _equal_part(source.token_count, part, parts)
        return Selected(source, tokens.start, tokens.stop)
    if isinstance(source, Derived):
        share = copy(source)
        share.source = share_of(source.source, part, parts)
        return share
    if is_plain_text(source) and source.paths and source.limit is None and source.has_lines:
        return TextShare(source, part, parts)
    if isinstance(source, list | tuple | np.ndarray):
        sentences = _equal_part(len(source), part, parts)
        return source[sentences.start : sentences.stop]
    every_nth = _EveryNth(source, part, parts)
    return iter(every_nth) if isinstance(source, Iterator) else every_nth
