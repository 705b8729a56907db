"""Opening files that may be compressed or remote."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from fastvec.io.paths import FilePath, is_compressed, is_remote, is_zipped


def open_bytes(path: FilePath, mode: str = "rb") -> IO[bytes]:
    if not is_remote(path) and not is_compressed(path):
        return open(os.path.expanduser(path), mode)
    import smart_open  # Late, because it takes longer to import than small files take to read.

    file: IO[bytes] = smart_open.open(os.fspath(path), mode)
    return file


def is_plain_file(file: IO[bytes]) -> bool:
    """Whether it is a file on disk, with no compression in between."""
    raw = getattr(file, "raw", None)
    return (
        isinstance(raw, io.FileIO)
        and isinstance(raw.name, str)
        and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)
    )


def bytes_left(file: IO[bytes]) -> int | None:
    return os.fstat(file.fileno()).st_size - file.tell() if is_plain_file(file) else None


def _open_member(archive: zipfile.ZipFile, path: FilePath, member: str | None) -> IO[bytes]:
    names = [name for name in archive.namelist() if name[-1:] != "/" and not Path(name).name.startswith(".")]
    if member not in names and (member is not None or len(names) != 1):
        raise ValueError(
            f"{os.fspath(path)} holds {len(names)} files: {', '.join(names[:20])}. Unpack it, or for vectors "
            "pick one with fastvec.load(path, member=NAME) (--member NAME)."
        )
    return archive.open(member or names[0])


@contextmanager
def reading(path: FilePath, member: str | None = None) -> Iterator[IO[bytes]]:
    """`open_bytes`, or a file in a zip archive. Adds the file's name to the errors of decompressors."""
    zipped = member is not None or is_zipped(path)
    with open_bytes(path) as file, ExitStack() as inner:
        try:
            if zipped:
                yield inner.enter_context(
                    _open_member(inner.enter_context(zipfile.ZipFile(file)), path, member)
                )
            else:
                yield file
        except Exception as error:
            packed = zipped or is_compressed(path)
            if not packed or isinstance(error, ValueError | TypeError | MemoryError | FileNotFoundError):
                raise
            kind = EOFError if isinstance(error, EOFError) else OSError
            raise kind(f"{os.fspath(path)} cannot be read to its end: {error}") from error
