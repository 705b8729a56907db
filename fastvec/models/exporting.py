"""Writing a model, vectors or a corpus in the format that a file's name asks for."""

import os
import secrets
from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy as np

from fastvec.corpus import Corpus
from fastvec.formats.saveable import Saveable, as_saved
from fastvec.formats.saved import Saved
from fastvec.formats.word2vec import key_names
from fastvec.io.paths import FilePath, plain_suffix
from fastvec.io.writing import check_writable
from fastvec.models.base import Model
from fastvec.models.doc2vec import Doc2Vec
from fastvec.models.fasttext import FastText, save_facebook_model
from fastvec.vectors import KeyedVectors

FORMATS = ("fastvec", "text", "binary", "glove", "fasttext")
TEXT_SUFFIXES = (".txt", ".vec")
#: Names that promise a format which fastvec does not write. Other programs would fail on such a file.
FOREIGN_SUFFIXES = frozenset([
    ".ftz", ".fifu", ".magnitude", ".ann", ".annoy", ".faiss",  # Other vector libraries.
    ".npy", ".npz", ".mat", ".h5", ".hdf5", ".zarr", ".rds",  # Arrays.
    ".pt", ".pth", ".onnx", ".gguf", ".keras", ".pb", ".tflite", ".pkl", ".pickle", ".joblib",  # Models.
    ".csv", ".tsv", ".parquet", ".pq", ".arrow", ".feather", ".orc", ".avro", ".xls", ".xlsx",  # Tables.
    ".json", ".jsonl", ".ndjson", ".xml", ".yaml", ".yml", ".msgpack", ".db", ".sqlite", ".sqlite3",
    ".html", ".pdf", ".png", ".svg", ".jpg", ".jpeg",
    ".tar", ".tgz", ".7z", ".rar", ".br", ".lzma", ".gzip", ".zstd",  # Archives.
])  # fmt: skip
TAG_PREFIX = "*dt_"
#: A trained value as text, such as "-0.1234567 ", takes at least this on average.
TEXT_BYTES_PER_VALUE = 10
BINARY_BYTES_PER_VALUE = 4
#: What can go wrong in a save, as opposed to what interrupts it.
SAVE_ERRORS = (OSError, ValueError, TypeError, ImportError, MemoryError)


def refuse_foreign_suffix(path: FilePath) -> None:
    """Raise ValueError if the name promises a well-known format that fastvec does not write."""
    suffix = plain_suffix(path)
    if suffix in FOREIGN_SUFFIXES:
        raise ValueError(
            f"cannot write {os.fspath(path)}: fastvec does not write {suffix} files. "
            "End the name in .fastvec for its own format, in .txt for text, or for vectors in .bin."
        )


def _formats_for(kind: type) -> tuple[str, ...]:
    if issubclass(kind, FastText):
        return FORMATS
    if issubclass(kind, Model | KeyedVectors):
        return ("fastvec", "text", "binary", "glove")
    if issubclass(kind, Corpus):
        return ("fastvec", "text")
    return ("fastvec",)


def _format_by_suffix(path: FilePath, possible: tuple[str, ...]) -> str:
    refuse_foreign_suffix(path)
    suffix = plain_suffix(path)
    if suffix in TEXT_SUFFIXES:
        return "text"
    if suffix == ".bin" and "fasttext" in possible:
        return "fasttext"
    if suffix == ".bin" and "binary" in possible:
        return "binary"
    return "fastvec"


def choose_format(kind: type, path: FilePath, format: str | None = None) -> str:
    """Say in which format `save` writes an object of the class `kind`, or raise ValueError if it cannot."""
    if not issubclass(kind, Saveable):
        raise TypeError(f"only fastvec's own models, vectors and corpora can be saved, not {kind.__name__}")
    possible = _formats_for(kind)
    if format is None:
        format = _format_by_suffix(path, possible)
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format not in possible:
        raise ValueError(
            f"cannot write {os.fspath(path)}: the format {format!r} cannot hold {kind.__name__}. "
            f"The formats that can are {', '.join(possible)}."
        )
    return format


def _has_trained_words(model: Doc2Vec) -> bool:
    return bool(model.dm or model.dbow_words)


def _exported_keys(thing: Model | KeyedVectors) -> list[Hashable]:
    """List the keys of `_exported_vectors`, which needs no training."""
    if isinstance(thing, KeyedVectors):
        return thing.index_to_key
    if not isinstance(thing, Doc2Vec):
        return thing.wv.index_to_key
    words = thing.wv.index_to_key if _has_trained_words(thing) else []
    return [*words, *(f"{TAG_PREFIX}{tag}" for tag in thing.dv.index_to_key)]


def _exported_vectors(thing: Model | KeyedVectors) -> KeyedVectors:
    if isinstance(thing, Doc2Vec):
        return thing.words_and_tags(doctag_vec=True, word_vec=_has_trained_words(thing), prefix=TAG_PREFIX)
    return thing if isinstance(thing, KeyedVectors) else thing.wv


def _array_bytes(value: object) -> int:
    if isinstance(value, Saved):
        return sum(map(_array_bytes, value.fields.values()))
    return value.nbytes if isinstance(value, np.ndarray) else 0


def _least_size(thing: Saveable, format: str) -> int:
    """Estimate the file's bytes, erring low so that a save that would succeed is not refused."""
    if format == "fasttext" and isinstance(thing, FastText):
        rows = 2 * len(thing.wv) + thing.wv.bucket  # Each word has an input row and an output row.
        return rows * thing.vector_size * BINARY_BYTES_PER_VALUE
    if format != "fastvec" and isinstance(thing, Model | KeyedVectors):
        values = len(_exported_keys(thing)) * thing.vector_size
        return values * (BINARY_BYTES_PER_VALUE if format == "binary" else TEXT_BYTES_PER_VALUE)
    return _array_bytes(as_saved(thing))


def _check_keys(thing: Model | KeyedVectors, format: str) -> None:
    keys = _exported_keys(thing)
    if format == "fasttext":
        for key in keys:
            if not isinstance(key, str) or "\0" in key:
                raise ValueError(f"the key {key!r} cannot be saved in fastText's format")
    elif format != "fastvec":
        key_names(keys, spaces=format != "binary")


def check_save(thing: Saveable, path: FilePath, format: str | None = None) -> None:
    """Raise now the errors that `save` would raise after the work.

    Call it once a model has its vocabulary, such as in a callback's `on_train_begin`. It finds a missing
    folder or codec, a model or a key that the format cannot hold, and a disk that is too full.

    Parameters
    ----------
    thing : model, KeyedVectors, Corpus or anything else that has `save`
        What will be written. It need not be trained yet.
    path : path
        Where it will be written.
    format : str, optional
        As for `save`.

    Raises
    ------
    ValueError, TypeError, ImportError, OSError
        As `save` does.
    """
    format = choose_format(type(thing), path, format)
    if isinstance(thing, Model | KeyedVectors):
        _check_keys(thing, format)
    check_writable(path, thing._source_files, _least_size(thing, format))


def save(thing: Saveable, path: FilePath, format: str | None = None, *, rare_counts: bool = False) -> None:
    """Write a model, vectors or a corpus in the format that the file's name asks for.

    An old file is replaced only once the new one is whole.

    Parameters
    ----------
    thing : model, KeyedVectors, Corpus or anything else that has `save`
        What to write.
    path : path
        Where to write it. A further .gz, .bz2, .xz, .zst or .zip compresses it.
    format : {"fastvec", "text", "binary", "glove", "fasttext"}, optional
        "fastvec" holds the whole object. "text" and "binary" are word2vec's formats, and "glove" is that
        text without its header; they hold only the vectors, a Doc2Vec's tags included. "fasttext" is
        fastText's .bin. For a corpus, "text" is a sentence on each line. By default .txt and .vec give
        "text", .bin gives "binary" or for a FastText model "fasttext", and other names give "fastvec".
    rare_counts : bool
        For a model in fastvec's format, also store the counts of the words that it left out, as the
        model's own `save` does.

    Raises
    ------
    ValueError
        If the name is that of another well-known format, such as .npy, and no `format` is given; if the
        format cannot hold the object or one of its keys; if the vectors are untrained; or if the file is
        one that `thing` was read from.
    TypeError
        If `thing` is not an object of fastvec's.
    ImportError
        If the compression needs a library that is not installed.
    OSError
        If the file cannot be written.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import fastvec
    >>> vectors = fastvec.KeyedVectors(2)
    >>> vectors.add_vectors(["cat", "dog"], [[0.5, 0.25], [0.125, 0.75]])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "pets.txt")
    ...     fastvec.save(vectors, path)
    ...     path.read_text().splitlines()
    ['2 2', 'cat 0.5 0.25', 'dog 0.125 0.75']
    """
    format = choose_format(type(thing), path, format)
    check_writable(path, thing._source_files)
    if rare_counts:
        if format != "fastvec" or not isinstance(thing, Model):
            raise ValueError("only a whole model in fastvec's format can hold the counts of rare words")
        thing.save(path, rare_counts=True)
    elif format == "fastvec":
        thing.save(path)
    elif isinstance(thing, Corpus):
        thing.save_text(path)
    elif format == "fasttext" and isinstance(thing, FastText):
        save_facebook_model(thing, path)
    elif isinstance(thing, Model | KeyedVectors):
        vectors = _exported_vectors(thing)
        vectors.save_word2vec_format(path, binary=format == "binary", write_header=format != "glove")


def save_or_rescue(
    thing: Saveable, path: FilePath, format: str, spare_folders: Iterable[FilePath], rare_counts: bool = False
) -> None:
    """Save the result of long work. If that fails, keep it in a spare folder and raise OSError.

    The error names both files. The copy is in fastvec's format, which holds anything, or where that is too
    large for every folder, in `format`.
    """
    try:
        save(thing, path, format, rare_counts=rare_counts)
    except BrokenPipeError:
        raise  # The reader has all that it wanted.
    except SAVE_ERRORS as error:
        failure = f"{os.fspath(path)} was not written: {str(error).rstrip('.') or type(error).__name__}."
        copy = _rescue(thing, format, list(spare_folders), rare_counts)
        if copy is None:
            raise OSError(f"{failure} No other folder could take the result either.") from error
        raise OSError(f"{failure} The result is kept in {copy}") from error


def _rescue(thing: Saveable, wanted_format: str, folders: list[FilePath], rare_counts: bool) -> Path | None:
    for format in dict.fromkeys(["fastvec", wanted_format]):
        for folder in folders:
            copy = Path(folder, f"rescued-{secrets.token_hex(4)}.{format}").absolute()
            try:
                save(thing, copy, format, rare_counts=rare_counts)
            except SAVE_ERRORS:
                continue
            return copy
    return None
