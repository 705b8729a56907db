"""fastvec's own files: safetensors, with a JSON document among the tensors, and a checksum for each."""

import os
from collections.abc import Iterable
from typing import IO, NamedTuple

import numpy as np

from fastvec.formats import document, tensors
from fastvec.formats.checksums import array_checksum, file_checksum
from fastvec.formats.document import DOCUMENT
from fastvec.formats.raw_arrays import map_array, read_array
from fastvec.formats.saved import DamagedFileError, Saved, damage_in
from fastvec.formats.tensors import has_mark
from fastvec.io.paths import FilePath
from fastvec.io.reading import is_plain_file
from fastvec.io.writing import replacing

__all__ = ["VERSION", "has_mark", "read", "save", "write"]

#: That of the files that are written. All earlier ones open too.
VERSION = 2


def _layout_checksum(entries: list[tensors.Entry]) -> int:
    """Cover the types and shapes, since a wrong one can leave a tensor's bytes as they were."""
    text = "".join(f"{tensors.DTYPE_NAMES[entry.dtype]}{list(entry.shape)}" for entry in entries)
    return array_checksum(np.frombuffer(text.encode(), np.uint8))


def _write_tensors(file: IO[bytes], arrays: dict[str, np.ndarray]) -> None:
    metadata = {
        "format": "fastvec",
        "version": str(VERSION),
        "crc32": str(array_checksum(arrays[DOCUMENT])),
        "layout_crc32": str(_layout_checksum(tensors.entries_for(arrays))),
    }
    tensors.write(file, arrays, metadata)


def write(file: IO[bytes], saved: Saved) -> None:
    """Write an object to an open file, with no copy of its arrays."""
    _write_tensors(file, document.encode(saved))


def save(path: FilePath, saved: Saved, inputs: Iterable[FilePath] = ()) -> None:
    """Write an object in place of the file at `path`, unless that is one of `inputs` or there is no room."""
    arrays = document.encode(saved)
    with replacing(path, inputs, size=sum(array.nbytes for array in arrays.values())) as file:
        _write_tensors(file, arrays)


def _check_origin(metadata: dict[str, str], name: str) -> None:
    if metadata.get("format") != "fastvec":
        raise DamagedFileError(f"{name} is not a vector file: it holds another program's tensors")
    version = int(metadata["version"])
    if not 1 <= version <= VERSION:
        raise ValueError(
            f"it has format version {version}, and this release reads 1 to {VERSION}. Upgrade fastvec"
        )


def _check(part: str, found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"it is damaged: the checksum of {part} is wrong")


class _Tensor(NamedTuple):
    array: np.ndarray
    #: That of the bytes in the file, or None if they are not to be checked.
    checksum: int | None


def _read_tensors(file: IO[bytes], entries: list[tensors.Entry], name: str) -> dict[str, _Tensor]:
    found = {}
    for entry in entries:
        array = read_array(file, entry.dtype, entry.shape, name)
        found[entry.name] = _Tensor(array, array_checksum(array))
    if file.read(1):
        raise ValueError("it is damaged: more bytes follow its last array")
    return found


def _map_tensors(
    file: IO[bytes], entries: list[tensors.Entry], name: str, mode: str, verify: bool
) -> dict[str, _Tensor]:
    """Map all tensors at once, since each mapping keeps a file descriptor open."""
    data_start = file.tell()
    data = map_array(file, np.uint8, (sum(entry.size for entry in entries),), name, mode)
    found = {}
    start = 0
    for entry in entries:
        array = data[start : start + entry.size].view(entry.dtype).reshape(entry.shape)
        checksum = None
        if verify or entry.name == DOCUMENT:
            checksum = file_checksum(file, data_start + start, entry.size)
        found[entry.name] = _Tensor(array, checksum)
        start += entry.size
    return found


def read(file: IO[bytes], path: FilePath, mmap: str | None, verify: bool = False) -> Saved:
    """Read the object in a file.

    Parameters
    ----------
    file : binary file
        Open at its first byte. A plain file may be at any place, and is read from its start.
    path : path
        The file's name, for errors.
    mmap : {None, "r", "c"}
        How to map the arrays. Only a plain file can be mapped, so those of any other are read.
    verify : bool
        Whether to check mapped arrays too. Those that are read are always checked.
    """
    name = os.fspath(path)
    if is_plain_file(file):
        file.seek(0)
    with damage_in(name):
        header = tensors.Header(file)
        _check_origin(header.metadata, name)
        entries = header.entries()
        if "layout_crc32" in header.metadata:
            _check("its header", _layout_checksum(entries), int(header.metadata["layout_crc32"]))
        if mmap and is_plain_file(file):
            found = _map_tensors(file, entries, name, mmap, verify)
        else:
            found = _read_tensors(file, entries, name)

        def take_tensor(tensor_name: str, expected: int) -> np.ndarray:
            tensor = found.pop(tensor_name)  # Each is used once, so memory is bounded by the file's size.
            if tensor.checksum is not None:
                _check(tensor_name, tensor.checksum, expected)
            return tensor.array

        return document.decode(take_tensor(DOCUMENT, int(header.metadata["crc32"])), take_tensor)
