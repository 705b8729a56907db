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


@contextmanager
def draft_of(target: Path) -> Iterator[Path]:
    """Give a path with the target's name, on its file system. Whatever is left there is removed after."""
    folder = target.with_name(_prefix(target) + os.urandom(4).hex())
    with ExitStack() as cleanup:
        # First, so that no signal can fall between making the folder and arranging its removal.
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir(mode=0o700)
        with suppress(*LOCK_ERRORS):  # Where there are no locks, nobody removes drafts either.
            cleanup.enter_context(_lock(folder))
        (folder / "draft").mkdir()
        yield folder / "draft" / target.name


def remove_abandoned_drafts(target: Path) -> None:
    """Delete what killed processes left of their attempts to write `target`."""
    prefix = _prefix(target)
    try:
        names = [name for name in os.listdir(target.parent) if name.startswith(prefix)]
    except OSError:
        return
    for name in names:
        folder = target.with_name(name)
        with suppress(*LOCK_ERRORS):
            # A writer takes its lock before it adds anything else, so until then it may be just starting.
            if set(os.listdir(folder)) - {LOCK_NAME}:
                with _lock(folder):
                    pass
                shutil.rmtree(folder, ignore_errors=True)
