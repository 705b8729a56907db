"""Reading files that may be compressed, zipped or remote."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from fastvec.io.opening import open_bytes
from fastvec.io.paths import FilePath, is_packed, is_zipped, resolved

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

__all__ = ["bytes_left", "is_plain_file", "open_bytes", "peek", "put_back", "reading", "stored_size"]

MOST_MEMBERS_LISTED = 20
#: Errors of the code that reads a file, as against those of the library that unpacks it.
NOT_FROM_UNPACKING = (ValueError, TypeError, MemoryError, FileNotFoundError, NotImplementedError)


def is_plain_file(file: IO[bytes]) -> bool:
    """Tell whether this is a file on disk, with no compression in between."""
    raw = getattr(file, "raw", None)
    return (
        isinstance(raw, io.FileIO)
        and isinstance(raw.name, str)
        and stat.S_ISREG(os.fstat(raw.fileno()).st_mode)
    )


def bytes_left(file: IO[bytes]) -> int | None:
    """Count the bytes that remain to be read, or return None where only reading them would tell."""
    if not is_plain_file(file):
        return None
    return os.fstat(file.fileno()).st_size - file.tell()


def stored_size(path: FilePath) -> int | None:
    """Give the size on disk, before any unpacking, or None for what is no local file."""
    name = resolved(path)
    return os.path.getsize(name) if os.path.isfile(name) else None


class _Prefixed(io.RawIOBase):
    """Some bytes, and then the rest of a stream."""

    def __init__(self, head: bytes, rest: IO[bytes]) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        """Say yes, as `io.BufferedReader` requires."""
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        """Fill some of `buffer`, and return how many bytes that took."""
        view = memoryview(buffer)
        data = self._head.read(len(view)) or self._rest.read(len(view))
        view[: len(data)] = data
        return len(data)


def put_back(head: bytes, file: IO[bytes]) -> IO[bytes]:
    """Return a stream that starts over with `head`, which was just read from `file`."""
    if not head:
        return file
    if is_plain_file(file):
        file.seek(-len(head), os.SEEK_CUR)
        return file
    return io.BufferedReader(_Prefixed(head, file))


def peek(file: IO[bytes], size: int) -> tuple[bytes, IO[bytes]]:
    """Return the next `size` bytes, or all that are left, and a stream that still begins with them."""
    head = b""
    while len(head) < size:  # An unbuffered pipe gives only what has arrived.
        piece = file.read(size - len(head))
        if not piece:
            break
        head += piece
    return head, put_back(head, file)


def _open_member(archive: zipfile.ZipFile, path: FilePath, member: str | None) -> IO[bytes]:
    """Open the named file in an archive, or its only one. Hidden files, as macOS adds, do not count."""
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not Path(name).name.startswith(".")]
    if member is None and len(names) == 1:
        return archive.open(names[0])
    if member in names:
        return archive.open(member)
    raise ValueError(
        f"{os.fspath(path)} holds {len(names)} files: {', '.join(names[:MOST_MEMBERS_LISTED])}. "
        "Unpack it, or for vectors pick one with fastvec.load(path, member=NAME) (--member NAME)."
    )


@contextmanager
def reading(path: FilePath, member: str | None = None) -> Iterator[IO[bytes]]:
    """Open a file for its unpacked bytes, and add its name to the errors of decompressors.

    `member` names a file in a zip archive. An archive with only one file needs none.
    """
    zipped = member is not None or is_zipped(path)
    with open_bytes(path) as file, ExitStack() as opened:
        try:
            if zipped:
                archive = opened.enter_context(zipfile.ZipFile(file))
                yield opened.enter_context(_open_member(archive, path, member))
            else:
                yield file
        except NOT_FROM_UNPACKING:
            raise
        except Exception as error:  # Each decompressor has its own class of error.
            if not zipped and not is_packed(path):
                raise
            kind = EOFError if isinstance(error, EOFError) else OSError
            raise kind(f"{os.fspath(path)} cannot be read to its end: {error}") from error
