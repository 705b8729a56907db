"""What a path means: where it leads, and how the file there is packed."""

import os
import re
from pathlib import Path

type FilePath = str | os.PathLike[str]

COMPRESSED_SUFFIXES = (".bz2", ".gz", ".lz4", ".xz", ".zst")
#: What comes before the path in file:///x, file://localhost/x and file:/x.
FILE_URL_PREFIX = re.compile(r"file:(//localhost(?=/)|//|(?=/))", re.IGNORECASE)
URL_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://", re.IGNORECASE)
#: The folders in which the system lists this process's open files by number.
DESCRIPTOR_FOLDERS = ("/dev/fd", "/proc/self/fd", "/proc/thread-self/fd")
MOST_LINKS_FOLLOWED = 40


def resolved(path: FilePath) -> str:
    """Turn a leading `~` or `file://` into an ordinary path. Other paths and URLs stay as they are.

    Everything that opens, compares or looks for a user's file goes through this.
    """
    name = os.fsdecode(path)
    prefix = FILE_URL_PREFIX.match(name)
    if prefix:
        from urllib.request import url2pathname  # Late, because it brings in an HTTP client.

        name = url2pathname(name[prefix.end() :])
    return os.path.expanduser(name)


def remote_scheme(path: FilePath) -> str | None:
    """Return the scheme of a URL on another machine, such as "s3", or None for a local path."""
    found = URL_SCHEME.match(resolved(path))
    return found[1].lower() if found else None


def is_remote(path: FilePath) -> bool:
    """Tell whether the path is a URL on another machine."""
    return remote_scheme(path) is not None


def is_compressed(path: FilePath) -> bool:
    """Tell whether the name ends as a compressed stream's does, such as in .gz."""
    return os.fsdecode(path).lower().endswith(COMPRESSED_SUFFIXES)


def is_zipped(path: FilePath) -> bool:
    """Tell whether the name is that of a zip archive."""
    return os.fsdecode(path).lower().endswith(".zip")


def is_packed(path: FilePath) -> bool:
    """Tell whether the name is that of a compressed file or a zip archive."""
    return is_compressed(path) or is_zipped(path)


def plain_suffix(path: FilePath) -> str:
    """Return the suffix under any compression: ".bin" for "vectors.bin.gz" and "vectors.bin.zip"."""
    unpacked = Path(path).with_suffix("") if is_packed(path) else Path(path)
    return unpacked.suffix.lower()


def descriptor_of(path: FilePath) -> int | None:
    """Return the number of the open file that a path such as /dev/stdout stands for, or else None."""
    name = resolved(path)
    for _ in range(MOST_LINKS_FOLLOWED):
        folder, last = os.path.split(name)
        if last.isdecimal() and os.path.realpath(folder) in map(os.path.realpath, DESCRIPTOR_FOLDERS):
            return int(last)
        if not os.path.islink(name):
            break
        name = os.path.join(folder, os.readlink(name))
    return None
