"""The safetensors container, as a stream: the length of a JSON header, the header, and the tensors' bytes.

The safetensors library reads and writes only named files on disk, or a whole copy in memory. This also
serves compressed files, pipes and URLs, in no more memory than the arrays take.
"""

import json
from collections.abc import Mapping
from typing import IO, NamedTuple

import numpy as np

from fastvec.formats.raw_arrays import byte_count, write_array
from fastvec.io.reading import bytes_left

LENGTH_BYTES = 8
#: The format's own limit.
LONGEST_HEADER_BYTES = 100_000_000
METADATA = "__metadata__"
DTYPES: dict[str, np.dtype] = {
    "BOOL": np.dtype("?"),
    **{f"I{8 * size}": np.dtype(f"<i{size}") for size in (1, 2, 4, 8)},
    **{f"U{8 * size}": np.dtype(f"<u{size}") for size in (1, 2, 4, 8)},
    **{f"F{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


class Entry(NamedTuple):
    """What the header says of one tensor."""

    name: str
    dtype: np.dtype
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        """The number of bytes."""
        return byte_count(self.dtype, self.shape)


class Header:
    """The header, read from the start of a file."""

    def __init__(self, file: IO[bytes]) -> None:
        length = int.from_bytes(file.read(LENGTH_BYTES), "little")
        if length > LONGEST_HEADER_BYTES:
            raise ValueError(f"it is damaged: its header claims {length:,} bytes")
        try:
            self._tensors = json.loads(file.read(length))
        except ValueError:
            raise ValueError("it is damaged or cut short, within its header") from None
        self.metadata: dict[str, str] = self._tensors.pop(METADATA, None) or {}
        self._data_bytes = bytes_left(file)

    def entries(self) -> list[Entry]:
        """List the tensors in the order of their bytes, which must follow one another without a gap."""
        entries = []
        end = 0
        for name, described in sorted(self._tensors.items(), key=lambda item: item[1]["data_offsets"]):
            entry = Entry(name, DTYPES[described["dtype"]], tuple(described["shape"]))
            if described["data_offsets"] != [end, end + entry.size]:
                raise ValueError(f"it is damaged: its header puts {name} in the wrong place")
            entries.append(entry)
            end += entry.size
        if self._data_bytes not in (None, end):
            raise ValueError(
                f"it is damaged or cut short: its arrays take {self._data_bytes:,} bytes, not {end:,}"
            )
        return entries


def has_mark(head: bytes) -> bool:
    """Tell whether a file's first bytes are a length under 4 GB and the start of a JSON object."""
    return head[4 : LENGTH_BYTES + 1] == b"\0\0\0\0{"


def can_hold(dtype: np.dtype) -> bool:
    """Tell whether the format has this type of number."""
    return dtype.kind in "biuf" and dtype.newbyteorder("<") in DTYPE_NAMES


def entries_for(arrays: Mapping[str, np.ndarray]) -> list[Entry]:
    """Lay arrays out with the widest types first, which leaves each one aligned."""
    entries = [Entry(name, array.dtype.newbyteorder("<"), array.shape) for name, array in arrays.items()]
    return sorted(entries, key=lambda entry: -entry.dtype.itemsize)


def write(file: IO[bytes], arrays: Mapping[str, np.ndarray], metadata: Mapping[str, str]) -> None:
    """Write a whole file."""
    entries = entries_for(arrays)
    header: dict[str, object] = {METADATA: metadata}
    end = 0
    for entry in entries:
        offsets = [end, end + entry.size]
        header[entry.name] = {
            "dtype": DTYPE_NAMES[entry.dtype],
            "shape": entry.shape,
            "data_offsets": offsets,
        }
        end += entry.size
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % LENGTH_BYTES)
    if len(text) > LONGEST_HEADER_BYTES:
        raise ValueError(f"{len(entries):,} separate arrays are too many for one file")
    file.write(len(text).to_bytes(LENGTH_BYTES, "little") + text)
    for entry in entries:
        write_array(file, arrays[entry.name], entry.dtype)
