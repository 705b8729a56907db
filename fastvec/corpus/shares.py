"""One process's share of an input that several processes are all given."""

import io
import os
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.sources import Derived, Selected
from fastvec.corpus.text_files import TextBlock, TextFiles, is_plain_text, text_blocks
from fastvec.io.decoding import UTF16_MARKS, is_utf8
from fastvec.io.paths import FilePath, is_compressed, is_remote, is_zipped
from fastvec.io.reading import reading

SEARCHED_BYTES = 1 << 20


def _border(file: IO[bytes], place: int) -> int:
    """The start of the next line, or in an endless line, of the next word."""
    file.seek(place)
    while place and (text := file.read(SEARCHED_BYTES)):
        for space in b"\n", b"\r", b" ", b"\t":
            if space in text:
                return place + text.index(space) + 1
        place += len(text)
    return place


class _Stretch(io.RawIOBase):
    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self.file, self.stop, self.start = file, _border(file, stop), _border(file, start)
        file.seek(self.start)

    def read(self, size: int = -1) -> bytes:
        return self.file.read(max(min(size, self.stop - self.file.tell()), 0))


class TextShare(TextFiles):
    """An equal part of the bytes of all the files, cut between lines.

    A file that cannot be entered in the middle goes whole to one process. If it is too large for that,
    each reads it all and keeps some of its blocks.
    """

    def __init__(self, whole: TextFiles, part: int, parts: int) -> None:
        super().__init__(whole.files(), whole.encoding, whole.errors)
        self.max_sentence_length, self.part, self.parts = whole.max_sentence_length, part, parts

    def _can_cut(self, path: FilePath) -> bool:
        if is_remote(path) or is_compressed(path) or is_zipped(path):
            return False
        with open(path, "rb") as file:
            return is_utf8(self.encoding) and file.read(2) not in UTF16_MARKS

    def blocks(self) -> Iterator[TextBlock]:
        for path in self.paths:
            if not is_remote(path) and not os.path.isfile(path):
                raise ValueError(f"{os.fspath(path)} is not a file that several ranks can read")
        sizes = [1 if is_remote(path) else os.path.getsize(path) for path in self.paths]
        total, end = sum(sizes), 0
        start, stop = total * self.part // self.parts, total * (self.part + 1) // self.parts
        for path, size in zip(self.paths, sizes, strict=True):
            begin, end = end, end + size
            large = size * self.parts > total
            if not large and (end <= start or stop <= begin):
                continue
            if self._can_cut(path):
                with open(path, "rb") as file:
                    stretch: Any = _Stretch(file, max(start - begin, 0), max(min(stop - begin, size), 0))
                    yield from text_blocks(stretch, path, self.encoding, self.errors, stretch.start)
            elif large or start <= begin + size // 2 < stop:
                with reading(path) as file:
                    blocks = text_blocks(file, path, self.encoding, self.errors)
                    kept = islice(blocks, self.part, None, self.parts)
                    yield from (
                        (replace(block, text=block.text + b"\n") for block in kept) if large else blocks
                    )


class _EveryNth:
    def __init__(self, source: Any, part: int, parts: int) -> None:
        self.source, self.part, self.parts = source, part, parts

    def __iter__(self) -> Iterator[Any]:
        return islice(self.source, self.part, None, self.parts)


class Share(Corpus):
    """One process's share, already read, which is therefore not divided again."""

    def __init__(self, source: Any, part: int, parts: int, **options: Any) -> None:
        super().__init__(share_of(source, part, parts), **options)


def share_of(source: Any, part: int, parts: int) -> Any:
    if parts == 1 or isinstance(source, Share):
        return source
    if isinstance(source, Corpus):
        return Selected(source, source.token_count * part // parts, source.token_count * (part + 1) // parts)
    if isinstance(source, Derived):
        share = copy(source)
        share.source = share_of(source.source, part, parts)
        return share
    if is_plain_text(source) and source.paths and source.limit is None and source.has_lines:
        return TextShare(source, part, parts)
    if isinstance(source, list | tuple | np.ndarray):
        return source[len(source) * part // parts : len(source) * (part + 1) // parts]
    share_of_iterable = _EveryNth(source, part, parts)
    return iter(share_of_iterable) if isinstance(source, Iterator) else share_of_iterable
