"""One call that opens any file of vectors, or any model."""

import os
from collections.abc import Hashable, Iterable
from numbers import Integral
from typing import IO, Any, overload

from fastvec.core.arguments import whole_number
from fastvec.corpus import Corpus
from fastvec.corpus.sources import files_behind
from fastvec.formats import stanford_vectors
from fastvec.formats.objects import HEAD_BYTES, check_mmap, read_object
from fastvec.formats.saveable import Saveable, restored
from fastvec.formats.saved import damage_in
from fastvec.formats.word2vec_reading import Word2VecReader
from fastvec.io.paths import FilePath, resolved
from fastvec.io.reading import peek, reading
from fastvec.vectors import KeyedVectors


def vectors_of(loaded: object, name: str) -> KeyedVectors:
    """Give a model's word vectors, or vectors themselves. `name` says in an error where they came from."""
    vectors = getattr(loaded, "wv", loaded)
    if not isinstance(vectors, KeyedVectors):
        raise ValueError(f"{name} holds {type(loaded).__name__}, which has no word vectors")
    return vectors


def _selected(vectors: KeyedVectors, limit: int | None, wanted: set[Hashable] | None) -> KeyedVectors:
    """Copy those of the first `limit` rows that a look-up of the `wanted` keys finds."""
    if wanted is None:
        return vectors.vectors_for_all(vectors.index_to_key[:limit], copy_vecattrs=True)
    # Only text goes through preprocessing. An integer that is no key must not be taken for a row.
    possible = (key for key in wanted if isinstance(key, str) or key in vectors.key_to_index)
    rows = {vectors.get_index(key, -1) for key in possible}
    row_count = len(vectors) if limit is None else limit
    keys = [vectors.index_to_key[row] for row in sorted(rows) if 0 <= row < row_count]
    return vectors.vectors_for_all(keys, copy_vecattrs=True)


def _read_stanford(
    file: IO[bytes], name: str, vocab: FilePath | None, encoding: str, errors: str
) -> KeyedVectors:
    vocab = stanford_vectors.vocabulary_beside(name) if vocab is None else vocab
    found = stanford_vectors.read(file, name, vocab, encoding, errors)
    vectors = KeyedVectors._from_rows(found.words, found.vectors)
    vectors.expandos["count"] = found.counts
    vectors._source_files = (os.path.abspath(resolved(vocab)),)
    return vectors


def _as_written(wanted: set[Hashable] | None) -> set[Hashable] | None:
    """Add the text of integer keys, since word2vec's formats hold nothing else."""
    if wanted is None:
        return None
    return wanted | {str(key) for key in wanted if isinstance(key, Integral)}


def _of_kind(loaded: Saveable, kind: type[Saveable] | None, name: str) -> Saveable:
    if kind is None:
        return loaded
    if issubclass(kind, KeyedVectors):
        loaded = vectors_of(loaded, name)
    if not isinstance(loaded, kind):
        raise ValueError(f"{name} holds {type(loaded).__name__}, not {kind.__name__}")
    return loaded


@overload
def load[Kind: Saveable](
    path: FilePath,
    *,
    kind: type[Kind],
    limit: int | None = None,
    keys: Iterable[Hashable] | None = None,
    mmap: str | None = None,
    verify: bool = False,
    member: str | None = None,
    vocab: FilePath | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Kind: ...


@overload
def load(
    path: FilePath,
    *,
    limit: int,
    keys: Iterable[Hashable] | None = None,
    mmap: str | None = None,
    verify: bool = False,
    member: str | None = None,
    vocab: FilePath | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> KeyedVectors: ...


@overload
def load(
    path: FilePath,
    *,
    keys: Iterable[Hashable],
    limit: int | None = None,
    mmap: str | None = None,
    verify: bool = False,
    member: str | None = None,
    vocab: FilePath | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> KeyedVectors: ...


@overload
def load(
    path: FilePath,
    *,
    kind: None = None,
    limit: int | None = None,
    keys: Iterable[Hashable] | None = None,
    mmap: str | None = None,
    verify: bool = False,
    member: str | None = None,
    vocab: FilePath | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Any: ...


def load(
    path: FilePath,
    *,
    kind: type[Saveable] | None = None,
    limit: int | None = None,
    keys: Iterable[Hashable] | None = None,
    mmap: str | None = None,
    verify: bool = False,
    member: str | None = None,
    vocab: FilePath | None = None,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Saveable:
    r"""Open a file of vectors or a saved model. The format is known by the content.

    The formats are word2vec's text and binary, fastText's .vec and .bin, GloVe's text and vectors.bin,
    whatever fastvec or gensim saved, and pickles of fastvec's models and vectors. Nothing in a pickle is
    run. A file may be compressed (.gz, .bz2, .xz, .zst) or in a .zip.

    Parameters
    ----------
    path : path
        A file, or a URL that smart_open can read.
    kind : type, optional
        The class that the result must have, such as `Word2Vec`. With `KeyedVectors`, a model's file gives
        its word vectors.
    limit : int, optional
        Keep only this many rows, from the start. They are usually the commonest words.
    keys : iterable, optional
        Keep only these keys, in the file's order. A word is looked up as the vectors would look it up,
        through their preprocessing. One that has no row is left out.
    mmap : {None, "r", "c"}
        Map the arrays of fastvec's and gensim's files instead of reading them: read-only, or with changes
        kept in memory.
    verify : bool
        With `mmap`, also check the arrays of fastvec's files against their checksums, which reads them
        once. Without `mmap`, or with `limit` or `keys`, they are always checked.
    member : str, optional
        The file to open, in a zip archive that has several.
    vocab : path, optional
        The words of GloVe's vectors.bin. By default, the vocab.txt beside it.
    encoding, errors : str
        How to decode keys, as for `bytes.decode`.

    Returns
    -------
    KeyedVectors or a model
        What the file holds. With `limit` or `keys`, always `KeyedVectors`.

    Raises
    ------
    ValueError
        If the file is damaged, is in no known format, or does not hold `kind`.
    OSError, EOFError
        If it cannot be read, or ends too soon.
    NotImplementedError
        If it is a fastText classifier.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import fastvec
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "vectors.txt")
    ...     _ = path.write_text("ant 1 0\nbee 0 1\ncow 1 1\n")
    ...     vectors = fastvec.load(path, keys=["cow", "ant"])
    >>> vectors.index_to_key
    ['ant', 'cow']
    """
    if isinstance(keys, str | bytes):
        raise TypeError(f"keys must be a collection of keys: write keys=[{keys!r}]")
    if kind is not None and not (isinstance(kind, type) and issubclass(kind, Saveable)):
        raise TypeError(f"kind must be a class that has save(), such as fastvec.Word2Vec, not {kind!r}")
    check_mmap(mmap)
    name = os.fspath(path)
    wanted = None if keys is None else set(keys)
    limit = None if limit is None else whole_number("limit", limit, 0)
    selects = limit is not None or wanted is not None
    if selects:
        if kind not in (None, KeyedVectors):
            raise TypeError("limit and keys always give KeyedVectors, so they go with no other kind")
        # Mapping leaves the other rows on disk. The user did not ask for it, so it must hide no damage.
        mmap = "r"
        verify = True

    loaded: Saveable
    with reading(path, member) as opened:
        head, file = peek(opened, HEAD_BYTES)
        if stanford_vectors.is_doubles(head):
            loaded = _read_stanford(file, name, vocab, encoding, errors)
        elif vocab is not None:
            raise ValueError(f"vocab= is only for the vectors.bin of Stanford's GloVe, which {name} is not")
        else:
            saved = read_object(
                file,
                head,
                name,
                mmap,
                verify=verify,
                encoding=encoding,
                errors=errors,
                whole_model=not selects,
            )
            if saved is None:
                reader = Word2VecReader(path, encoding, errors, limit=limit, wanted=_as_written(wanted))
                rows = reader.read(file)
                return _of_kind(KeyedVectors._from_rows(rows.keys, rows.vectors), kind, name)
            with damage_in(name):
                loaded = restored(saved, kind)
            if isinstance(loaded, Corpus):
                loaded._source_files = files_behind(path)
    if selects:
        return _selected(vectors_of(loaded, name), limit, wanted)
    return _of_kind(loaded, kind, name)
