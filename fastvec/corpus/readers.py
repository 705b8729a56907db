"""gensim's readers of text files. Models and `Corpus` read them as fast as any `TextFiles`."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import IO, TypeGuard

from fastvec.core.arguments import LARGEST_INT64, whole_number
from fastvec.core.transactions import Turns
from fastvec.corpus.folders import ChangeGuard
from fastvec.corpus.text_blocks import Readable
from fastvec.corpus.text_files import FileBlocks, TextFiles
from fastvec.io.paths import FilePath, is_packed
from fastvec.io.reading import is_plain_file

type OpenFile = IO[str] | IO[bytes]
type PathsOrFile = FilePath | Iterable[FilePath] | OpenFile

_seeking = Turns()


def _is_open_file(source: object) -> TypeGuard[OpenFile]:
    return hasattr(source, "read")


def _path_of(file: OpenFile) -> str | None:
    """Return the path under which an open file can be opened again with the same content, if any."""
    binary = getattr(file, "buffer", file)
    if not is_plain_file(binary) or is_packed(file.name):  # type: ignore[arg-type]
        return None
    if os.path.exists(file.name) and os.path.samestat(os.stat(file.name), os.fstat(file.fileno())):
        return os.path.abspath(file.name)
    return None


class _OnePass:
    """Reads an open file from its start, at a position of its own, so that passes may overlap."""

    def __init__(self, file: OpenFile) -> None:
        self._file = file
        self._position = 0

    def read(self, size: int) -> bytes:
        """Return the next bytes; from a text file, its next characters as UTF-8."""
        with _seeking.lock:
            # Seeking in a compressed file may mean unpacking it again, so it is done only where needed.
            if self._position == 0 or self._file.tell() != self._position:
                self._file.seek(self._position)
            data = self._file.read(size)
            self._position = self._file.tell()
        return data.encode("utf-8", "surrogatepass") if isinstance(data, str) else data


class OpenOrNamed(TextFiles):
    """`TextFiles` that may also be one open file, which each pass reads from its start."""

    def __init__(self, source: PathsOrFile, encoding: str = "utf-8", errors: str = "strict") -> None:
        self.source = source
        if not _is_open_file(source):
            super().__init__(source, encoding, errors)  # type: ignore[arg-type]
            return
        # Forked processes share an open file's position, so a file on disk is opened anew for each pass.
        path = _path_of(source)
        if path is not None and isinstance(source, io.TextIOBase):
            encoding = source.encoding
            errors = source.errors or errors
        elif isinstance(source.read(0), str):
            path = None
            encoding = "utf-8"
        super().__init__([] if path is None else path, encoding, errors)

    def _open(self, path: FilePath) -> AbstractContextManager[Readable]:
        if _is_open_file(self.source) and not self.paths:
            return nullcontext(_OnePass(self.source))
        return super()._open(path)

    def _each_file(self) -> Iterator[FileBlocks]:
        if not _is_open_file(self.source):
            return super()._each_file()
        if self.paths:
            if not self.source.closed:
                self.source.flush()
            return super()._each_file()
        name = getattr(self.source, "name", None)
        path = name if isinstance(name, str | os.PathLike) else "the file"
        return iter([FileBlocks(path, self._blocks_of(path, ChangeGuard([path])))])


class LineSentence(OpenOrNamed):
    """A file with a sentence on each line and white space between words. Empty lines are skipped.

    Parameters
    ----------
    source : path or open file
        What to read. A compressed file is unpacked, and an open one is read from its start.
    max_sentence_length : int
        A longer line is cut into sentences of this many tokens.
    limit : int, optional
        Read only this many lines of each file.
    encoding, errors : str
        How bytes become text, as in `open`.

    Raises
    ------
    ValueError
        If a number is out of range; and on reading, if the file is not text in that encoding.
    OSError
        On reading, if the file is missing or changes meanwhile.

    Examples
    --------
    >>> import io
    >>> list(LineSentence(io.StringIO("the red fox ran"), max_sentence_length=3))
    [['the', 'red', 'fox'], ['ran']]
    """

    def __init__(
        self,
        source: PathsOrFile,
        max_sentence_length: int = 10000,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        super().__init__(source, encoding, errors)
        self.max_sentence_length = whole_number("max_sentence_length", max_sentence_length, 1, LARGEST_INT64)
        self.limit = None if limit is None else whole_number("limit", limit, 0, LARGEST_INT64)


class PathLineSentences(LineSentence):
    """`LineSentence` over the files under a folder, in order of name.

    Parameters
    ----------
    source : path
        A folder or a file.
    max_sentence_length, limit, encoding, errors
        As for `LineSentence`.
    """

    @property
    def input_files(self) -> list[str]:
        """The files that are read, in order."""
        return [os.fspath(path) for path in self.files()]


class Text8Corpus(LineSentence):
    """A file of words without sentences, such as text8, cut into runs of equal length.

    Parameters
    ----------
    fname : path or open file
        What to read. Its line breaks count as spaces.
    max_sentence_length : int
        The number of tokens in each run.
    """

    has_lines = False

    def __init__(self, fname: PathsOrFile, max_sentence_length: int = 10000) -> None:
        super().__init__(fname, max_sentence_length)
