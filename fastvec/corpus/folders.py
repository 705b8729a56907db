"""Which files a list of paths stands for, and whether they stay as they are."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from fastvec.io.paths import FilePath, is_remote, resolved


class _Entry(NamedTuple):
    """A file or a folder, by the path that led to it and by its path without links."""

    path: Path
    real_path: str


def _walk(folder: _Entry, visited: set[str], links: list[Path]) -> Iterator[_Entry]:
    """Yield the files under a folder that are not yet `visited`. Links are only noted in `links`."""
    with os.scandir(folder.path) as listing:
        children = sorted(listing, key=lambda child: child.name)
    for child in children:
        entry = _Entry(folder.path / child.name, os.path.join(folder.real_path, child.name))
        if child.name.startswith(".") or entry.real_path in visited:
            continue
        if child.is_symlink():
            links.append(entry.path)
            continue
        visited.add(entry.real_path)
        if child.is_dir():
            yield from _walk(entry, visited, links)
        else:
            yield entry


def _leads_in_a_circle(link: Path) -> bool:
    """Tell whether a link leads to itself, or to a folder that it lies in."""
    try:
        link.stat()
    except OSError as error:
        if error.errno == errno.ELOOP:
            return True
        raise
    return link.parent.resolve().is_relative_to(link.resolve())


def _files_under(top: Path) -> list[_Entry]:
    """List a file, or each file under a folder once, in order of name."""
    files: list[_Entry] = []
    visited: set[str] = set()
    # Links come last, so that a file which is also reached without one keeps its own name and place.
    waiting = [top]
    for path in waiting:
        entry = _Entry(path, os.path.realpath(path))
        if entry.real_path in visited or (path is not top and _leads_in_a_circle(path)):
            continue
        visited.add(entry.real_path)
        if stat.S_ISDIR(path.stat().st_mode):
            files += _walk(entry, visited, waiting)
        else:
            files.append(entry)
    return sorted(files, key=lambda file: file.path.parts)


def list_files(paths: Iterable[FilePath]) -> list[FilePath]:
    """Replace each folder by the files under it, leaving out hidden ones.

    A file that is reached under several names is listed once. A path that is simply repeated stays so.
    """
    files: list[FilePath] = []
    first_names: dict[str, tuple[Path, Path]] = {}
    for path in paths:
        if is_remote(path):
            files.append(path)
            continue
        top = Path(resolved(path))
        for file in _files_under(top):
            name = (top, file.path)
            if first_names.setdefault(file.real_path, name) == name:
                files.append(file.path)
    return files


def _stamp(path: FilePath) -> tuple[int, int] | None:
    """Return a local file's size and time of change; or None for a pipe, a URL or a missing file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


class ChangeGuard:
    """Notices when files are written to after it was made."""

    def __init__(self, paths: Iterable[FilePath]) -> None:
        self._stamps = {path: _stamp(path) for path in paths}

    def check(self, path: FilePath) -> None:
        """Raise OSError if the file has changed. One that was deleted can still be read to its end."""
        before = self._stamps.get(path)
        if before is not None and _stamp(path) not in (before, None):
            raise OSError(
                f"{os.fspath(path)} changed while it was being read. Wait until it is whole, or read a copy."
            )
