"""Replacing files without risk."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from fastvec.io.paths import FilePath, is_remote
from fastvec.io.reading import open_bytes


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
