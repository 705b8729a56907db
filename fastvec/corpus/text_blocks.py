"""One text file as blocks of UTF-8 that end between words, and those as lines."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Protocol

from fastvec.core.arrays import Text
from fastvec.corpus.signatures import refuse_binary, refuse_other_formats
from fastvec.io.decoding import undecodable, utf8_chunks
from fastvec.io.paths import FilePath

LONGEST_WORD_BYTES = 1 << 26
LINE_BREAK = re.compile(rb"\r\n?|\n")


class Readable(Protocol):
    """As much of a binary file as a corpus needs."""

    def read(self, size: int, /) -> bytes:
        """Return up to `size` bytes, and none at the end."""


@dataclass
class TextBlock:
    """A part of a file that ends with white space. The last one ends with a line break."""

    text: bytes
    path: FilePath
    #: Where the block starts in its file, if its UTF-8 is yet to be checked.
    unchecked_offset: int | None

    def decoded(self) -> str:
        """Return the text as a str, or raise ValueError with the place of bad bytes."""
        if self.unchecked_offset is None:
            return self.text.decode("utf-8", "surrogatepass")
        try:
            return self.text.decode()
        except UnicodeDecodeError as error:
            raise undecodable(self.path, self.unchecked_offset, error) from None

    def cut_at(self, place: int) -> tuple[TextBlock, TextBlock]:
        """Divide the block before this byte."""
        offset = None if self.unchecked_offset is None else self.unchecked_offset + place
        return replace(self, text=self.text[:place]), TextBlock(self.text[place:], self.path, offset)

    def check(self, new_words: Text) -> None:
        """Refuse bad UTF-8. That always makes a new word, so only the new words need decoding."""
        if self.unchecked_offset is not None:
            try:
                bytes(new_words).decode()
            except UnicodeDecodeError:
                self.decoded()


class Unfinished(str):
    """A part of a text that is too long to handle at once. The next string continues it."""

    __slots__ = ()


def _after_last_space(chunk: bytes) -> int:
    """Find a late place to cut between words, or return 0."""
    for space in (b" ", b"\n", b"\t"):
        place = chunk.rfind(space)
        if place >= 0:
            return place + 1
    # A final CR may be half of a CRLF.
    return chunk.rfind(b"\r", 0, -1) + 1


def _cut_between_words(chunks: Iterable[bytes], path: FilePath) -> Iterator[bytes]:
    """Yield the same bytes, cut only after white space, and ending in a line break."""
    waiting: list[bytes] = []
    line_ended = True
    for chunk in filter(None, chunks):
        line_ended = chunk.endswith((b"\n", b"\r"))
        cut = _after_last_space(chunk)
        if cut:
            yield b"".join([*waiting, memoryview(chunk)[:cut]])
            waiting.clear()
        waiting.append(chunk[cut:])
        if sum(map(len, waiting)) > LONGEST_WORD_BYTES:
            raise ValueError(
                f"{os.fspath(path)} has over {LONGEST_WORD_BYTES >> 20} MB without a space or a line break. "
                "A corpus file must have white space between its words."
            )
    if not line_ended:
        waiting.append(b"\n")
    if any(waiting):
        yield b"".join(waiting)


def text_blocks(
    chunks: Iterator[bytes], path: FilePath, encoding: str, errors: str, start: int = 0
) -> Iterator[TextBlock]:
    """Turn the bytes of a file, from its byte number `start` on, into blocks. `path` is for messages."""
    head = next(chunks, b"")
    if start == 0:
        refuse_other_formats(head, path)
    chunks, offset = utf8_chunks(chain([head], chunks), path, encoding, errors)
    if offset is not None:
        offset += start
    for number, text in enumerate(_cut_between_words(chunks, path)):
        if number == 0 and start == 0 and errors == "strict":
            refuse_binary(text, path)
        yield TextBlock(text, path, offset)
        if offset is not None:
            offset += len(text)


def first_lines(blocks: Iterable[TextBlock], count: int) -> Iterator[TextBlock]:
    """Stop after `count` lines."""
    if count == 0:
        return
    for block in blocks:
        breaks = list(islice(LINE_BREAK.finditer(block.text), count))
        count -= len(breaks)
        if count == 0:
            yield replace(block, text=block.text[: breaks[-1].end()])
            return
        yield block


def as_one_line(blocks: Iterable[TextBlock], path: FilePath) -> Iterator[TextBlock]:
    """Turn all line breaks into spaces, and add one at the end."""
    for block in blocks:
        yield replace(block, text=block.text.replace(b"\n", b" ").replace(b"\r", b" "))
    yield TextBlock(b"\n", path, None)


def lines_of(blocks: Iterable[TextBlock]) -> Iterator[str]:
    """Yield lines without their breaks. One that is longer than a block comes in `Unfinished` parts."""
    rest = ""
    for block in blocks:
        text = block.decoded()
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        lines = text.split("\n")
        lines[0] = rest + lines[0]
        rest = lines.pop()
        if lines:
            yield from lines
        elif len(rest) > len(text):
            yield Unfinished(rest)
            rest = ""


def whole_texts(parts: Iterable[str]) -> Iterator[str]:
    """Join each `Unfinished` part to what follows it."""
    waiting: list[str] = []
    for part in parts:
        if isinstance(part, Unfinished):
            waiting.append(part)
        elif waiting:
            yield "".join([*waiting, part])
            waiting.clear()
        else:
            yield part
