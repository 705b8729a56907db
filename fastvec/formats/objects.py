"""Tells the formats that hold whole objects apart by their first bytes."""

import os
import shutil
import tempfile
from typing import IO

from fastvec.formats import facebook, gensim_files, inert_pickle, native
from fastvec.formats.saved import Saved
from fastvec.io.paths import FilePath
from fastvec.io.reading import is_plain_file

HEAD_BYTES = 16


def read_object(
    file: IO[bytes],
    head: bytes,
    path: FilePath,
    mmap: str | None,
    encoding: str = "utf-8",
    verify: bool = False,
) -> Saved | None:
    """The object in a file whose `head` was read, or None, with nothing more read, if it holds none."""
    if mmap not in (None, "r", "c"):
        raise ValueError(f"mmap must be None, 'r' (read-only) or 'c' (changes stay in memory), not {mmap!r}")
    if native.has_mark(head):
        if is_plain_file(file):
            return native.read(file, path, mmap, verify)
        with tempfile.TemporaryDirectory() as folder, open(f"{folder}/unpacked", "w+b") as copy:
            copy.write(head)
            shutil.copyfileobj(file, copy)
            copy.flush()
            return native.read(copy, path, None)
    if inert_pickle.has_mark(head):
        return gensim_files.read(head + file.read(), path, mmap)
    if head.startswith(facebook.MARK):
        return facebook.read(file, head, os.fspath(path), encoding)
    return None
