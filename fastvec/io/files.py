"""Opening files that may be compressed or remote, and replacing files without risk."""

import glob
import io
import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TypeAlias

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


def _drafts(target: Path) -> str:
    return str(target.with_name(f".{target.name[:100]}.partial-"))


def remove_drafts(path: FilePath) -> None:
    """Delete what a process that was killed within `replacing` left behind."""
    for folder in glob.glob(glob.escape(_drafts(Path(path).expanduser().resolve())) + "?" * 8):
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """Write beside `path` and rename at the end, so that a failure leaves the old file whole."""
    if _is_stream(path):
        with open_bytes(path, "wb") as file:
            yield file
        return
    check_writable(path)
    target = Path(path).expanduser().resolve()
    # A folder, since libraries that write the draft put temporary files of their own beside it.
    with tempfile.TemporaryDirectory(prefix=os.path.basename(_drafts(target)), dir=target.parent) as folder:
        draft = Path(folder, Path(path).name)
        with open_bytes(str(draft), "wb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        os.replace(draft, target)
