"""Hidden folders in which a file is written before it takes its place.

A writer holds a lock in its folder. The system frees the locks of a process that dies, so a draft whose
lock is free was abandoned, and can be removed.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

LOCK_NAME = "lock"
CONTENT_NAME = "draft"
#: How much of a file's name its draft folder repeats. File systems allow 255 bytes in all.
NAME_BYTES = 100
#: What `filelock` raises for a lock that is held, and on a file system that has no locks.
LOCK_ERRORS = (OSError, NotImplementedError)


def _prefix(target: Path) -> str:
    name = os.fsencode(target.name)[:NAME_BYTES].decode(errors="ignore")
    return f".{name}.partial-"


def _lock(folder: Path) -> AbstractContextManager[object]:
    import filelock  # Late, because it takes longer to import than small files take to load.

    return filelock.FileLock(folder / LOCK_NAME, timeout=0)


def _new_folder_name(target: Path) -> Path:
    return target.with_name(_prefix(target) + os.urandom(4).hex())


def _claim(folder: Path, cleanup: ExitStack) -> bool:
    """Make and lock a folder. This fails if another writer took it for abandoned before it was locked."""
    import filelock

    # First, so that no signal can fall between making the folder and arranging its removal.
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        (folder / CONTENT_NAME).mkdir()
        cleanup.enter_context(_lock(folder))
    except filelock.Timeout, FileNotFoundError, FileExistsError:
        return False
    except LOCK_ERRORS:
        if not (folder / CONTENT_NAME).exists():
            raise
        # The file system has no locks, so nobody removes drafts from it either.
    return (folder / CONTENT_NAME).exists()


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Give a path with the target's name, on its file system. Whatever is left there is removed after."""
    with ExitStack() as cleanup:
        folder = _new_folder_name(target)
        while not _claim(folder, cleanup):
            folder = _new_folder_name(target)
        yield folder / CONTENT_NAME / target.name


def remove_abandoned_drafts(target: Path) -> None:
    """Delete what killed processes left of their attempts to write `target`."""
    prefix = _prefix(target)
    try:
        names = [name for name in os.listdir(target.parent) if name.startswith(prefix)]
    except OSError:
        return
    for folder in map(target.with_name, names):
        with suppress(*LOCK_ERRORS):
            # In one step, so that a writer that is just starting finds its folder either whole or gone.
            # Windows refuses that while the lock is open, but there a live draft cannot be deleted.
            with _lock(folder), suppress(PermissionError):
                folder = folder.rename(_new_folder_name(target))
            shutil.rmtree(folder, ignore_errors=True)
