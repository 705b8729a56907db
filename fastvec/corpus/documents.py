"""Documents with tags."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.readers import OpenOrNamed, PathsOrFile
from fastvec.corpus.sources import Derived, Source
from fastvec.corpus.splitting import refuse_keyed
from fastvec.corpus.text_files import is_plain_text
from fastvec.formats.saveable import Fields
from fastvec.io.paths import FilePath


class TaggedDocument(NamedTuple):
    """A document for `Doc2Vec`.

    Attributes
    ----------
    words : list of str
        Its tokens.
    tags : list of str or int
        The tags whose vectors should learn from it. Often that is one, which names the document.
    """

    words: Sequence[Hashable]
    tags: Sequence[Hashable]


class TaggedLineDocument:
    """A file with a document on each line, which is tagged with its line number from 0.

    Parameters
    ----------
    source : path or open file
        What to read. Tokens are separated by white space.

    Examples
    --------
    >>> import io
    >>> list(TaggedLineDocument(io.StringIO("red fox")))
    [TaggedDocument(words=['red', 'fox'], tags=[0])]
    """

    def __init__(self, source: PathsOrFile) -> None:
        self.source = source

    def __iter__(self) -> Iterator[TaggedDocument]:
        return (TaggedDocument(words, [number]) for number, words in enumerate(OpenOrNamed(self.source)))


def is_line_numbered(source: object) -> bool:
    """Tell whether this is a `TaggedLineDocument`, and not a user's subclass that yields something else."""
    return getattr(type(source), "__iter__", None) is TaggedLineDocument.__iter__


def is_untagged(source: object) -> bool:
    """Tell whether `Documents` tags the sentences of a source with their numbers."""
    if isinstance(source, np.ndarray):
        return source.dtype.kind in "iu"
    return is_line_numbered(source) or is_plain_text(source) or isinstance(source, Corpus | Derived)


def _words_of(documents: Iterable[object], all_tags: list[list[Hashable]]) -> Iterator[Iterable[Hashable]]:
    """Yield each document's words, and add its tags to `all_tags`."""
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
        all_tags.append(list(document.tags))
        yield document.words


class Documents(Corpus, kind="Documents"):
    """A corpus, and a second one, `tags`, with the tags of each sentence.

    `source` yields objects with `words` and `tags`. Files, arrays and corpora have no tags, so each of their
    sentences is tagged with its number. `workers` and `temp_dir` are as for `Corpus`.
    """

    def __init__(
        self,
        source: Source | Iterable[TaggedDocument],
        *,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
    ) -> None:
        if isinstance(source, TaggedLineDocument) and is_line_numbered(source):
            source = OpenOrNamed(source.source)
        tags: list[list[Hashable]] | None = None
        if isinstance(source, Corpus):
            vars(self).update(vars(source))
        elif is_untagged(source):
            super().__init__(source, workers=workers, temp_dir=temp_dir)
        else:
            refuse_keyed(source)
            tags = []
            super().__init__(_words_of(source, tags), workers=workers, temp_dir=temp_dir)  # type: ignore[arg-type]
        tag_source = np.arange(len(self)).reshape(-1, 1) if tags is None else tags
        self.tags = Corpus(tag_source, workers=workers, temp_dir=temp_dir)

    def fingerprint(self) -> list[int]:
        """Compute checksums that tell these documents and tags from others."""
        return super().fingerprint() + self.tags.fingerprint()

    def _fields(self) -> Fields:
        return super()._fields() | {"tags": self.tags}

    def _restore(self, fields: Fields) -> None:
        super()._restore(fields)
        self.tags = fields["tags"]
        if not isinstance(self.tags, Corpus) or len(self.tags) != len(self):
            raise ValueError("its tags do not match its documents")
