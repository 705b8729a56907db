"""What a path means."""

import os
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".bz2", ".gz", ".lz4", ".xz", ".zst")


def is_remote(path: FilePath) -> bool:
    return "://" in os.fspath(path)


def is_compressed(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(COMPRESSED_SUFFIXES)


def is_zipped(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".zip")


def plain_suffix(path: FilePath) -> str:
    """The suffix under any compression: ".bin" for "vectors.bin.gz"."""
    return (Path(path).with_suffix("") if is_compressed(path) else Path(path)).suffix.lower()
