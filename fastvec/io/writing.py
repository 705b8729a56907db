"""Writing files without risk: refused early if they cannot succeed, and replaced only once they are whole."""

import errno
import os
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from fastvec.core.signals import unwinding_on_sigterm
from fastvec.io.drafts import draft_of, remove_abandoned_drafts
from fastvec.io.opening import check_libraries, open_bytes
from fastvec.io.paths import FilePath, descriptor_of, is_packed, is_remote, is_zipped, remote_scheme, resolved

READ_ONLY_SCHEMES = ("http", "https")
#: Vectors shrink to no less than this share of their size, even as text.
BEST_COMPRESSION = 0.25


def is_stream(path: FilePath) -> bool:
    """Tell whether writing goes straight to a URL, descriptor, pipe or device, with no file to replace."""
    name = resolved(path)
    if is_remote(name) or descriptor_of(name) is not None:
        return True
    return os.path.exists(name) and not os.path.isfile(name) and not os.path.isdir(name)


def _real_path(path: FilePath) -> Path:
    return Path(os.path.realpath(resolved(path)))


def _files_in(path: str) -> Iterator[str]:
    """Yield the path itself, and for a folder each file under it that is not hidden."""
    yield path
    visited = set()
    for folder, subfolders, names in os.walk(path, followlinks=True):
        real_folder = os.path.realpath(folder)
        if real_folder in visited:
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield from (os.path.join(folder, name) for name in names if not name.startswith("."))


def _is_same_file(one: str, other: str) -> bool:
    """Compare the files, not the names, which links and file systems that ignore case can vary."""
    return os.path.isfile(one) and os.path.isfile(other) and os.path.samefile(one, other)


def _check_not_input(path: FilePath, inputs: Iterable[FilePath | None]) -> None:
    output = resolved(path)
    if not is_remote(output) and not os.path.isfile(output):
        return
    for given in inputs:
        if given is None:
            continue
        for name in _files_in(resolved(given)):
            if name == output or _is_same_file(name, output):
                raise ValueError(
                    f"cannot write {os.fspath(path)}: that would overwrite the input {name}. "
                    "Choose another name for the output."
                )


def _check_stream(path: FilePath) -> None:
    if remote_scheme(path) in READ_ONLY_SCHEMES:
        raise ValueError(f"cannot write {os.fspath(path)}: such a URL can only be read")
    descriptor = descriptor_of(path)
    if descriptor is not None:
        with _naming(path):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                os.write(descriptor, b"")  # Fails if it is open only for reading.


def _check_file(path: FilePath) -> None:
    target = _real_path(path)
    if target.is_dir() or resolved(path).endswith(os.sep):
        raise IsADirectoryError(f"cannot write {os.fspath(path)}: it is a folder")
    if not target.parent.is_dir():
        raise FileNotFoundError(f"cannot write {os.fspath(path)}: the folder {target.parent} does not exist")
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(f"cannot write {os.fspath(path)}: permission denied")
    try:
        with suppress(FileNotFoundError):
            target.stat()  # Fails for a name that the file system cannot hold.
        tempfile.TemporaryFile(dir=target.parent).close()  # Permissions alone do not tell, for root least.
    except OSError as error:
        raise type(error)(f"cannot write {os.fspath(path)}: {str(error.strerror).lower()}") from None


def _check_room(path: FilePath, size: int) -> None:
    """The old file stays until the new one is whole, so its space does not count as free."""
    target = _real_path(path)
    needed = int(size * BEST_COMPRESSION) if is_packed(path) else size
    disk = shutil.disk_usage(target.parent)
    if disk.total == 0 or needed <= disk.free:  # Some network file systems report no sizes.
        return
    remove_abandoned_drafts(target)
    free = shutil.disk_usage(target.parent).free
    if needed > free:
        cause = f"No space left: it needs {needed / 1e6:,.1f} MB, and {free / 1e6:,.1f} MB are free"
        raise OSError(errno.ENOSPC, cause, os.fspath(path))


def check_writable(path: FilePath, inputs: Iterable[FilePath | None] = (), size: int = 0) -> None:
    """Refuse, before long work, a path that `replacing` could not or should not write.

    Parameters
    ----------
    path : path
        The output.
    inputs : iterable of paths
        The files and folders that the work reads. The output may be none of those files, under any name.
        A new file in one of the folders is allowed. Entries that are None are skipped.
    size : int
        How many bytes will be written, before any compression.

    Raises
    ------
    ValueError
        If the output is an input, or a URL that cannot be written.
    ImportError
        If its compression or its URL needs a library that is not installed.
    OSError
        If its folder is missing, closed to this user, or too full.
    """
    _check_not_input(path, inputs)
    if is_stream(path):
        _check_stream(path)
    else:
        _check_file(path)
        _check_room(path, size)
    check_libraries(path)


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None] = ()) -> None:
    """Apply `check_writable` to each output that is not None, and refuse two that are one file."""
    inputs = list(inputs)
    seen: dict[str, FilePath] = {}
    for path in outputs:
        if path is None:
            continue
        check_writable(path, inputs)
        if is_stream(path) and not is_remote(path):
            continue  # A pipe or a terminal takes one output after the other.
        place = resolved(path) if is_remote(path) else str(_real_path(path))
        if place in seen:
            raise ValueError(
                f"{os.fspath(seen[place])} and {os.fspath(path)} are the same file, so one output would "
                "overwrite the other. Give each its own name."
            )
        seen[place] = path


def remove_drafts(path: FilePath) -> None:
    """Delete what processes that were killed within `replacing` left. Live ones keep their drafts."""
    remove_abandoned_drafts(_real_path(path))


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """Make the system's errors name the user's file, where they name none or only its draft."""
    try:
        yield
    except OSError as error:
        if error.errno is None or not (error.filename is None or ".partial-" in str(error.filename)):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


@contextmanager
def _writing(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a file for writing, packed as its name says. A zip archive gets one member."""
    with open_bytes(path, "wb") as file:
        if not is_zipped(path):
            yield file
            return
        member_name = Path(path).stem.lstrip(".") or "data"  # Readers pass over hidden members.
        with (
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
            archive.open(member_name, "w", force_zip64=True) as member,
        ):
            yield member


@contextmanager
def replacing(path: FilePath, inputs: Iterable[FilePath | None] = (), size: int = 0) -> Iterator[IO[bytes]]:
    """Write a draft beside `path`, and rename it at the end, so that any failure leaves the old file whole.

    An error, Ctrl-C or SIGTERM removes the draft. One that a killed process left is removed by the next
    write to the same path. The parameters and the errors are those of `check_writable`.
    """
    check_writable(path, inputs, size)
    if is_stream(path):
        with _naming(path), _writing(path) as file:
            yield file
        return
    target = _real_path(path)
    remove_abandoned_drafts(target)
    with unwinding_on_sigterm(), _naming(path), draft_of(target) as draft:
        # The name that the user gave decides the compression, even if it is a link to another.
        draft = draft.with_name(Path(resolved(path)).name)
        with _writing(draft) as file:
            yield file
        with open(draft, "rb+") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
