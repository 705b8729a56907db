"""gensim's readers of text files. Models and `Corpus` read them natively."""

import io
import os
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO, Any

from fastvec.core.arguments import whole_number
from fastvec.corpus.text_files import TextFiles
from fastvec.io.paths import FilePath


class _Encoded(io.RawIOBase):
    def __init__(self, text: IO[str]) -> None:
        self.text = text

    def read(self, size: int = -1) -> bytes:
        return self.text.read(size).encode("utf-8", "surrogatepass")


class OpenOrNamed(TextFiles):
    """A path, or an open file, which each pass reads from its start."""

    def __init__(self, source: Any, encoding: str = "utf-8", errors: str = "strict") -> None:
        self.source, is_open = source, hasattr(source, "read")
        super().__init__([] if is_open else source, encoding, errors)

    def opened(self) -> Iterator[tuple[FilePath, Any]]:
        if not hasattr(self.source, "read"):
            yield from super().opened()
            return
        self.source.seek(0)
        file = _Encoded(self.source) if isinstance(self.source.read(0), str) else self.source
        name = getattr(self.source, "name", "")
        yield os.fspath(name) if isinstance(name, str | os.PathLike) else "the file", nullcontext(file)


class LineSentence(OpenOrNamed):
    """A sentence on each line. Empty lines are skipped, long ones cut, and only `limit` read of each file."""

    def __init__(
        self,
        source: Any,
        max_sentence_length: int = 10000,
        limit: int | None = None,
        *,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        super().__init__(source, encoding, errors)
        self.max_sentence_length = whole_number("max_sentence_length", max_sentence_length, 1, 2**63 - 1)
        self.limit = None if limit is None else whole_number("limit", limit, 0, 2**63 - 1)


class PathLineSentences(LineSentence):
    """`LineSentence` over the files under a folder, in order of name."""

    @property
    def input_files(self) -> list[str]:
        return [os.fspath(path) for path in self.files()]


class Text8Corpus(LineSentence):
    """Words without sentences, cut into runs of `max_sentence_length`."""

    has_lines = False

    def __init__(self, fname: Any, max_sentence_length: int = 10000) -> None:
        super().__init__(fname, max_sentence_length)
