"""Opening files that may be compressed or remote, and replacing files without risk."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".bz2", ".gz", ".lz4", ".xz", ".zst")


def is_remote(path: FilePath) -> bool:
    return "://" in os.fspath(path)


def is_compressed(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(COMPRESSED_SUFFIXES)


def plain_suffix(path: FilePath) -> str:
    """The suffix under any compression: ".bin" for "vectors.bin.gz"."""
    return (Path(path).with_suffix("") if is_compressed(path) else Path(path)).suffix.lower()


def open_bytes(path: FilePath, mode: str = "rb") -> IO[bytes]:
    if not is_remote(path) and not is_compressed(path):
        return open(os.path.expanduser(path), mode)
    import smart_open  # Late, because it takes longer to import than small files take to read.

    file: IO[bytes] = smart_open.open(os.fspath(path), mode)
    return file


@contextmanager
def reading(path: FilePath) -> Iterator[IO[bytes]]:
    """`open_bytes`, with the file's name added to the errors of decompressors, which lack it."""
    with open_bytes(path) as file:
        try:
            yield file
        except Exception as error:
            if not is_compressed(path) or isinstance(error, ValueError | TypeError | MemoryError):
                raise
            kind = EOFError if isinstance(error, EOFError) else OSError
            raise kind(f"{os.fspath(path)} cannot be read to its end: {error}") from error


def _is_stream(path: FilePath) -> bool:
    return is_remote(path) or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


def check_writable(path: FilePath) -> None:
    """Refuse, before long work, a path that `replacing` could not write."""
    if _is_stream(path):
        return
    target = Path(path).expanduser().resolve()
    if target.is_dir():
        raise IsADirectoryError(f"cannot write {os.fspath(path)}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)}: the folder {target.parent} does not exist")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise PermissionError(f"cannot write {os.fspath(path)}: permission denied")


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """Write beside `path` and rename at the end, so that a failure leaves the old file whole."""
    if _is_stream(path):
        with open_bytes(path, "wb") as file:
            yield file
        return
    check_writable(path)
    target = Path(path).expanduser().resolve()
    draft = target.with_name(f".{target.stem[:100]}.{os.urandom(4).hex()}.partial{Path(path).suffix}")
    try:
        with open_bytes(draft, "wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        os.replace(draft, target)
    finally:
        draft.unlink(missing_ok=True)
