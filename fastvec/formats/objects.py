"""Tells the formats that hold whole objects apart by their first bytes, and reads them."""

import os
from typing import IO

from fastvec.formats import facebook, gensim_files, inert_pickle, native, own_pickles
from fastvec.formats.saved import DamagedFileError, Saved, damage_in
from fastvec.io.paths import FilePath
from fastvec.io.reading import stored_size

#: Enough to tell any format from the others.
HEAD_BYTES = 1 << 12


def check_mmap(mmap: object) -> None:
    """Refuse a mode of mapping that could change the file."""
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' (read-only) or 'c' (changes stay in memory), not {mmap!r}")


def _read_pickle(file: IO[bytes], name: str, mmap: str | None) -> Saved:
    with damage_in(name):
        content = inert_pickle.read(file, stored_size(name))
        if isinstance(content, inert_pickle.Record):
            if own_pickles.is_ours(content):
                return own_pickles.read(content)
            if gensim_files.is_gensims(content) and not content.name.startswith("fastvec."):
                return gensim_files.read(content, name, mmap)
    raise DamagedFileError(
        f"{name} is not a vector file: it is a pickle of {getattr(content, 'name', type(content).__name__)}, "
        "not of word2vec, fastText, doc2vec, vectors or phrases"
    )


def read_object(
    file: IO[bytes],
    head: bytes,
    path: FilePath,
    mmap: str | None,
    *,
    verify: bool = False,
    encoding: str = "utf-8",
    errors: str = "backslashreplace",
    whole_model: bool = True,
) -> Saved | None:
    """Read the object in a file, or return None, with nothing read, if it holds none.

    Parameters
    ----------
    file : binary file
        Open at its start.
    head : bytes
        Its first `HEAD_BYTES`, from `peek`.
    path : path
        Its name, for errors and to find gensim's side files.
    mmap, verify
        As for `native.read`.
    encoding, errors, whole_model
        As for `facebook.read`.
    """
    name = os.fspath(path)
    # Pickles come last, because their mark is only two bytes, which the others may begin with by chance.
    if facebook.is_model(head):
        return facebook.read(file, name, encoding, whole_model, errors)
    if native.has_mark(head):
        return native.read(file, name, mmap, verify)
    if inert_pickle.has_mark(head):
        return _read_pickle(file, name, mmap)
    return None
