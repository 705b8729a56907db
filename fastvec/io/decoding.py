"""Text files in a named encoding, or in the one that their byte order mark names, as UTF-8."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

from fastvec.io.paths import FilePath
from fastvec.io.reading import reading

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
#: How many bytes an error shows on each side of a bad one.
CONTEXT_BYTES = 20


class Utf8Stream(NamedTuple):
    """A file's text as UTF-8."""

    chunks: Iterator[bytes]
    #: Where the chunks start in the file, if they are its own bytes, still unchecked. Otherwise None.
    offset: int | None


def check_codec(encoding: str, errors: str) -> None:
    """Raise ValueError for an encoding or an error handler that Python does not know."""
    try:
        "".encode(encoding)
        codecs.lookup_error(errors)
    except LookupError as error:
        raise ValueError(str(error)) from None


def is_utf8(encoding: str) -> bool:
    """Tell whether this is one of the names of UTF-8."""
    return codecs.lookup(encoding).name == "utf-8"


def undecodable(path: FilePath, offset: int, error: UnicodeDecodeError) -> ValueError:
    """Make the error for bad bytes, where `offset` is the place of `error.object` in the file."""
    nearby = bytes(error.object[max(error.start - CONTEXT_BYTES, 0) : error.end + CONTEXT_BYTES])
    return ValueError(
        f"{os.fspath(path)} is not {error.encoding} text at byte {offset + error.start:,}, near {nearby!r}. "
        'If it is text, name its encoding, such as encoding="cp1252" (--encoding cp1252), '
        'or pass errors="replace" (--errors replace) to read past bad bytes.'
    )


def _transcoded(chunks: Iterable[bytes], path: FilePath, encoding: str, errors: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    bytes_read = 0
    for chunk in chain(chunks, [b""]):
        bytes_read += len(chunk)
        try:
            yield decoder.decode(chunk, final=not chunk).encode("utf-8", "surrogatepass")
        except UnicodeDecodeError as error:
            error.encoding = encoding
            raise undecodable(path, bytes_read - len(error.object), error) from None


def utf8_chunks(chunks: Iterator[bytes], path: FilePath, encoding: str, errors: str) -> Utf8Stream:
    """Turn the chunks of the file at `path` into UTF-8, without a byte order mark.

    Strict UTF-8 passes through unchecked, because callers check only the words that they keep.
    """
    head = next(chunks, b"")
    encoding = codecs.lookup(encoding).name
    if encoding == "utf-8" and head.startswith(UTF16_MARKS):
        encoding = "utf-16"
    offset = len(codecs.BOM_UTF8) if encoding == "utf-8" and head.startswith(codecs.BOM_UTF8) else 0
    rest = filter(None, chain([head[offset:]], chunks))
    if encoding == "utf-8" and errors == "strict":
        return Utf8Stream(rest, offset)
    return Utf8Stream(_transcoded(rest, path, encoding, errors), None)


def chunks_of(file: IO[bytes], size: int) -> Iterator[bytes]:
    """Read the rest of a file, `size` bytes at a time."""
    return iter(lambda: file.read(size), b"")


def read_text(path: FilePath, encoding: str = "utf-8", errors: str = "strict") -> str:
    """Read a whole file, with LF for every line break."""
    check_codec(encoding, errors)
    with reading(path) as file:
        chunks, offset = utf8_chunks(iter([file.read()]), path, encoding, errors)
    try:
        return re.sub("\r\n?", "\n", b"".join(chunks).decode("utf-8", "surrogatepass"))
    except UnicodeDecodeError as error:
        raise undecodable(path, offset or 0, error) from None


def read_words(path: FilePath, encoding: str = "utf-8") -> list[str]:
    """Read a list that has a word on each line."""
    lines = (line.strip(" \t") for line in read_text(path, encoding).split("\n"))
    return [line for line in lines if line]
