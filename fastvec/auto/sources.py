"""Turning whatever a user has into a corpus: files, texts, tables, tokens or documents."""

import os
from collections.abc import Callable, Iterable, Mapping, Sized
from itertools import chain, islice
from typing import cast

from fastvec.core.display import note
from fastvec.corpus import Corpus, TextFiles
from fastvec.corpus.documents import Documents, TaggedDocument, is_line_numbered
from fastvec.corpus.inputs import checked_sentences
from fastvec.corpus.opening import open_corpus
from fastvec.corpus.sources import Derived
from fastvec.corpus.splitting import is_frame
from fastvec.corpus.text import Prose
from fastvec.corpus.text.texts import as_files_or_texts, single_column
from fastvec.io.paths import FilePath, is_remote, plain_suffix, resolved
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.glove.cooccurrence import Cooccurrence

#: The arguments of a model that reading needs too.
SHARED_ARGUMENTS = ("workers", "temp_dir", "encoding", "errors")
TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".jsonl")


class Input:
    """A user's input, and what its first item shows it to be.

    Attributes
    ----------
    kind : {"files", "texts", "tokens", "documents", "matrix"}
    """

    def __init__(self, source: object) -> None:
        self.source = source
        self.kind = self._find_kind()

    def _find_kind(self) -> str:
        source = self.source
        if isinstance(source, str | os.PathLike):
            as_files_or_texts(source, "utf-8", "strict")  # Refuses a text that stands where a path belongs.
            return "files"
        if isinstance(source, Cooccurrence) or hasattr(source, "tocsr"):
            return "matrix"
        if isinstance(source, Documents) or is_line_numbered(source):
            return "documents"
        if isinstance(source, Corpus | Derived | TextFiles | Mapping):
            return "tokens"
        if is_frame(source):
            return "texts"
        first = self._first_item()
        if _names_a_file(first):
            return "files"
        if isinstance(first, str):
            return "texts"
        return "documents" if hasattr(first, "words") and hasattr(first, "tags") else "tokens"

    def _first_item(self) -> object:
        """Look at the first item, and keep it. Only a collection is sure to start afresh when read again."""
        if not isinstance(self.source, Iterable):
            raise TypeError(f"cannot train on {type(self.source).__name__}: pass paths, texts or token lists")
        items = iter(self.source)
        head = list(islice(items, 1))
        if not isinstance(self.source, Sized):
            self.source = chain(head, items)
        return head[0] if head else None

    def read(
        self,
        options: Mapping[str, object],
        settings: Mapping[str, object],
        documents: bool,
        cluster: Cluster,
        quiet: bool,
    ) -> Corpus:
        """Read it once, with the reading `options` and those of a model's `settings` that apply."""
        shared = {name: settings[name] for name in SHARED_ARGUMENTS if name in settings}
        if self.kind == "files":
            open_files: Callable[..., Corpus] = open_corpus
            notify = (lambda message: None) if quiet else note
            return open_files(
                self.source, documents=documents, cluster=cluster, notify=notify, **options, **shared
            )
        if self.kind == "texts":
            return self._read_texts(dict(options), shared, documents)

        if asked := [name for name in options if name != "tokens"]:
            raise ValueError(
                f"{asked[0]}= is for files and texts, but this input is already split into tokens"
            )
        if isinstance(self.source, Corpus):
            return self.source
        if self.kind == "documents" and documents:
            return _encoded(Documents, self.source, shared)
        if self.kind == "documents":
            tagged = cast(Iterable[TaggedDocument], self.source)
            return _encoded(Corpus, (document.words for document in tagged), shared)
        return _encoded(Corpus, checked_sentences(self.source), shared)

    def _read_texts(
        self, options: dict[str, object], shared: Mapping[str, object], documents: bool
    ) -> Corpus:
        if options.pop("tokens", False):
            texts = single_column(self.source, cast(str | None, options.pop("column", None)))
            if options:
                raise ValueError(f"{next(iter(options))}= is for prose, and does not go with tokens=True")
            return _encoded(Corpus, map(str.split, cast(Iterable[str], texts)), shared)
        options.pop("prose", None)
        options["sentences"] = not (options.pop("lines", False) or documents)
        options["language"] = options.get("language") or "en"
        read_prose: Callable[..., Corpus] = Prose
        return read_prose(self.source, **options, **shared)


def _names_a_file(item: object) -> bool:
    if isinstance(item, os.PathLike):
        return True
    if not isinstance(item, str) or "\n" in item or not item:
        return False
    if plain_suffix(item) in TEXT_SUFFIXES and " " not in item:
        return True  # Even if it is missing, which reading will then say.
    # A text may happen to be a word that names a folder, such as "data", but hardly a file's name.
    looks_like_path = bool(os.path.splitext(item)[1]) or os.sep in item
    return looks_like_path and (os.path.exists(resolved(item)) or (is_remote(item) and " " not in item))


def _encoded(kind: Callable[..., Corpus], source: object, shared: Mapping[str, object]) -> Corpus:
    return kind(source, workers=shared.get("workers"), temp_dir=cast(FilePath | None, shared.get("temp_dir")))
