"""fastvec's own files: safetensors, with a JSON document among the tensors. See docs/file-format.md."""

import json
import os
from pathlib import PurePath
from typing import IO, Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from fastvec.core.arrays import checksum
from fastvec.formats.saved import DamagedFileError, Saved, damage_in, read_array
from fastvec.io.paths import FilePath
from fastvec.io.reading import is_plain_file

VERSION = 1
DOCUMENT = "document"
DTYPES = {
    "BOOL": "?",
    **{f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iuf" for size in (1, 2, 4, 8)},
}
PLAIN_TYPES = {str, int, float, bool, type(None)}


def has_mark(head: bytes) -> bool:
    return head[8:9] == b"{" and head[4:8] == bytes(4)


def _encoded(value: Any, name: str, tensors: dict[str, NDArray[Any]]) -> Any:
    """`value` as JSON. Its arrays go to `tensors`, named after their place."""

    def each(items: Any) -> list[Any]:
        if set(map(type, items)) <= PLAIN_TYPES:
            return list(items)
        return [_encoded(item, f"{name}.{place}", tensors) for place, item in enumerate(items)]

    match value:
        case np.generic():
            return _encoded(value.item(), name, tensors)
        case None | str() | int() | float():
            return value
        case bytes():
            return {"bytes": value.hex()}
        case PurePath():
            return str(value)
        case Saved(kind, fields):
            prefix = f"{name}." if name else ""
            return {
                "object": [
                    kind,
                    [[key, _encoded(item, prefix + key, tensors)] for key, item in fields.items()],
                ]
            }
        case list():
            return each(value)
        case tuple() | frozenset() | set():
            return {"tuple" if isinstance(value, tuple) else "set": each(value)}
        case dict():
            values = [_encoded(item, f"{name}.{key}", tensors) for key, item in value.items()]
            return {"dict": [each(value), values]}
        case np.ndarray() if value.dtype.kind in "biuf":
            while name in tensors or name == DOCUMENT:
                name += "_"
            tensors[name] = np.require(value, value.dtype.newbyteorder("<"), "C")
            return {"tensor": [name, checksum(tensors[name])]}
        case np.ndarray() if value.ndim == 1:
            return {"objects": each(value.tolist())}
    raise TypeError(f"{name} cannot be saved: it is a {type(value).__name__}, and a file holds only data")


def write(file: IO[bytes], saved: Saved, by_name: bool) -> None:
    """`by_name` allows writing to the file's path, which needs no copy of the arrays."""
    tensors: dict[str, NDArray[Any]] = {}
    text = json.dumps(_encoded(saved, "", tensors), ensure_ascii=False, separators=(",", ":"))
    tensors[DOCUMENT] = np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)
    metadata = {"format": "fastvec", "version": str(VERSION), "crc32": str(checksum(tensors[DOCUMENT]))}
    if not by_name or not is_plain_file(file):
        file.write(safetensors.numpy.save(tensors, metadata))
        return
    mode = os.fstat(file.fileno()).st_mode
    try:
        safetensors.numpy.save_file(tensors, file.name, metadata)
    except safetensors.SafetensorError as error:
        raise OSError(f"saving failed, and nothing was replaced: {error}") from error
    os.chmod(file.name, mode)


class _Reader:
    def __init__(self, file: IO[bytes], mmap: str | None, verify: bool) -> None:
        self.file, self.mmap, self.verify = file, mmap, verify
        with safetensors.safe_open(file.name, "numpy") as checked:
            self.metadata = checked.metadata() or {}
        file.seek(0)
        self.start = 8 + int.from_bytes(file.read(8), "little")
        self.header = json.loads(file.read(self.start - 8))

    def tensor(self, name: str, expected: int, mmap: str | None) -> NDArray[Any]:
        entry = self.header.pop(name)  # Each is used once, so memory is bounded by the file's size.
        dtype, shape, start = (
            DTYPES[entry["dtype"]],
            tuple(entry["shape"]),
            self.start + entry["data_offsets"][0],
        )
        if mmap and all(shape):
            array = np.asarray(np.memmap(self.file, dtype, mmap, start, shape))  # type: ignore[call-overload]
        else:
            self.file.seek(start)
            array = read_array(self.file, dtype, shape)
        if (self.verify or not mmap) and checksum(array) != expected:
            raise ValueError(f"it is damaged: the checksum of {name} is wrong")
        return array

    def decoded(self, tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        match tag:
            case "bytes":
                return bytes.fromhex(value)
            case "object":
                return Saved(value[0], dict(value[1]))
            case "tuple":
                return tuple(value)
            case "set":
                return frozenset(value)
            case "dict":
                return dict(zip(*value, strict=True))
            case "tensor":
                return self.tensor(value[0], value[1], self.mmap)
            case "objects":
                return np.fromiter(value, object, len(value))
        raise ValueError(f"it holds a value of the unknown type {tag!r}")


def read(file: IO[bytes], path: FilePath, mmap: str | None, verify: bool = False) -> Saved:
    """`file` is a plain file with the content of `path`. Mapped arrays are read to `verify` them."""
    with damage_in(os.fspath(path)):
        try:
            reader = _Reader(file, mmap, verify)
        except safetensors.SafetensorError as error:
            raise ValueError(f"it is damaged or cut short ({error})") from None
        if reader.metadata.get("format") != "fastvec":
            raise DamagedFileError(
                f"{os.fspath(path)} is not a vector file: it holds another program's tensors"
            )
        if (version := int(reader.metadata["version"])) != VERSION:
            raise ValueError(
                f"it has format version {version}, and this release reads {VERSION}. Upgrade fastvec"
            )
        text = reader.tensor(DOCUMENT, int(reader.metadata["crc32"]), None).tobytes()
        return Saved(*json.loads(text.decode("utf-8", "surrogatepass"), object_hook=reader.decoded))
