"""Documents with tags."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.readers import OpenOrNamed
from fastvec.corpus.sources import Derived
from fastvec.corpus.text_files import is_plain_text


class TaggedDocument(NamedTuple):
    """A list of tokens, and a list of the tags whose vectors should learn from it."""

    words: Any
    tags: Any


class TaggedLineDocument:
    """A file with a document on each line, tagged with its line number from 0."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        return (TaggedDocument(words, [number]) for number, words in enumerate(OpenOrNamed(self.source)))


def is_line_numbered(source: Any) -> bool:
    """Whether it is a `TaggedLineDocument`, and not a user's subclass that yields something else."""
    return getattr(type(source), "__iter__", None) is TaggedLineDocument.__iter__


def _words_of(documents: Iterable[Any], tags: list[Any]) -> Iterator[Any]:
    for document in documents:
        if not hasattr(document, "words") or not hasattr(document, "tags"):
            raise TypeError(
                f"each document must have words and tags, not be a {type(document).__name__}. Write "
                "[TaggedDocument(words, [i]) for i, words in enumerate(texts)], or pass Corpus(texts)."
            )
        if isinstance(document.tags, str | bytes) or not isinstance(document.tags, Iterable):
            raise TypeError(
                f"a document's tags must be a list: write TaggedDocument(words, [{document.tags!r}])"
            )
        tags.append(list(document.tags))
        yield document.words


class Documents(Corpus, kind="Documents"):
    """A corpus, and another, `tags`, with the tags of each sentence. Untagged input is tagged by number."""

    def __init__(self, source: Any, **options: Any) -> None:
        if is_line_numbered(source):
            source = OpenOrNamed(source.source)
        tags: Any = None
        if isinstance(source, Corpus):
            vars(self).update(vars(source))
        elif (
            is_plain_text(source)
            or isinstance(source, Derived)
            or (isinstance(source, np.ndarray) and source.dtype.kind in "iu")
        ):
            super().__init__(source, **options)
        else:
            super().__init__(_words_of(iter(source), tags := []), **options)
        self.tags = Corpus(np.arange(len(self))[:, None] if tags is None else tags, **options)

    def fingerprint(self) -> list[int]:
        return super().fingerprint() + self.tags.fingerprint()

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"tags": self.tags}

    def _restore(self, fields: dict[str, Any]) -> None:
        super()._restore(fields)
        self.tags = fields["tags"]
        if not isinstance(self.tags, Corpus) or len(self.tags) != len(self):
            raise ValueError("its tags do not match its documents")
