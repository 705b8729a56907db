"""Opening a path as bytes, whether it is local, remote, compressed or an open descriptor."""

import io
import os
import sys
from typing import IO

from fastvec.io.paths import (
    FilePath,
    descriptor_of,
    is_compressed,
    is_remote,
    is_zipped,
    remote_scheme,
    resolved,
)


def open_bytes(path: FilePath, mode: str = "rb") -> IO[bytes]:
    """Open a file in the mode "rb", "wb" or "ab", through the compression that its name calls for.

    A path such as /dev/stdout is written through the descriptor that it stands for. Opening it anew would
    empty a file that the shell opened with `>>`.
    """
    name = resolved(path)
    if mode == "ab" and is_zipped(name):
        raise ValueError(f"cannot append to {name}: it is a zip archive")
    target: str | int = name
    descriptor = None if mode == "rb" else descriptor_of(name)
    if descriptor is not None:
        _flush_printed_text()
        target = descriptor
    if not is_remote(name) and not is_compressed(name):
        return open(target, mode, closefd=descriptor is None)
    import smart_open  # Late, because it takes longer to import than small files take to read.

    check_libraries(name)
    compression = _last_suffix(name) if is_compressed(name) else "infer_from_extension"
    file: IO[bytes] = smart_open.open(target, mode, compression=compression)
    return file


def _flush_printed_text() -> None:
    for stream in sys.stdout, sys.stderr:
        if stream is not None and not getattr(stream, "closed", False):
            stream.flush()


def _last_suffix(path: FilePath) -> str:
    return "." + os.fspath(path).rpartition(".")[2].lower()


def check_libraries(path: FilePath) -> None:
    """Refuse a path whose compression or URL scheme needs a library that is not installed."""
    scheme = remote_scheme(path)
    if scheme is None and not is_compressed(path):
        return
    from smart_open import compression, transport

    try:
        if scheme is not None:
            transport.get_transport(scheme)
        if is_compressed(path):
            if _last_suffix(path) not in compression.get_supported_extensions():
                raise ImportError("a later smart_open")
            compression.compression_wrapper(io.BytesIO(), "rb", _last_suffix(path)).close()
    except NotImplementedError:
        raise ValueError(f"cannot open {os.fspath(path)}: {scheme}:// is not a known kind of URL") from None
    except ImportError as error:
        cause = " ".join(str(error).split())
        raise ImportError(f"{os.fspath(path)} needs a library that is not installed: {cause}") from error
