"""One call that opens any file of vectors, or any model."""

import os
from collections.abc import Iterable
from typing import Any

from fastvec.core.arguments import whole_number
from fastvec.formats.objects import HEAD_BYTES, read_object
from fastvec.formats.saveable import restored
from fastvec.formats.saved import damage_in
from fastvec.formats.word2vec_reading import Word2VecReader
from fastvec.io.paths import FilePath
from fastvec.io.reading import reading
from fastvec.vectors import KeyedVectors


def vectors_of(loaded: Any, name: str) -> KeyedVectors:
    vectors = getattr(loaded, "wv", loaded)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{name} holds {type(loaded).__name__}, which has no word vectors")
    return vectors


def load(
    path: FilePath,
    *,
    limit: int | None = None,
    keys: Iterable[Any] | None = None,
    mmap: str | None = None,
    member: str | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
    verify: bool = False,
) -> Any:
    """Open a file in any format that docs/vectors.md lists, known by its content.

    A file of vectors gives `KeyedVectors`, and a model gives that model, whose `wv` they are. With
    `limit` or `keys`, the result is `KeyedVectors` of only the first rows or those keys. `mmap` ("r"
    or "c") maps the arrays of fastvec's and gensim's own files. `member` picks a file in a zip archive.
    """
    if isinstance(keys, str | bytes):
        raise TypeError(f"keys must be a collection of keys: write keys=[{keys!r}]")
    wanted = None if keys is None else set(keys)
    limit = None if limit is None else whole_number("limit", limit, 0)
    whole = limit is None and wanted is None
    with reading(path, member) as file:
        head = file.read(HEAD_BYTES)
        saved = read_object(file, head, path, mmap if whole else "r", encoding, verify or not whole)
        if saved is None:
            reader = Word2VecReader(path, encoding, errors, limit=limit, wanted=wanted)
            return KeyedVectors._from_rows(*reader.read(file, head), os.fspath(path))
    with damage_in(os.fspath(path)):
        loaded = restored(saved)
    if whole:
        return loaded
    vectors = vectors_of(loaded, os.fspath(path))
    kept = [key for key in vectors.index_to_key[:limit] if wanted is None or key in wanted]
    return vectors.vectors_for_all(kept, copy_vecattrs=True)
