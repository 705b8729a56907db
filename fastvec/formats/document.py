"""An object as the JSON document of fastvec's format, with its arrays set apart.

None, booleans, numbers, strings and lists stand for themselves. Any other value becomes a JSON object
with one tag, such as {"tuple": [1, 2]}. Fields and the members of sets are sorted, so that equal objects
give the same bytes in every process.
"""

import json
from collections.abc import Callable, Collection
from pathlib import PurePath
from typing import Any

import numpy as np

from fastvec.formats import tensors
from fastvec.formats.checksums import array_checksum
from fastvec.formats.saved import Saved

#: The name of the tensor that holds the document.
DOCUMENT = "document"
PLAIN_TYPES = {str, int, float, bool, type(None)}
#: Well within what Python can read back, from however deep a call.
DEEPEST_NESTING = 50
LONGEST_TENSOR_NAME = 200


class _Encoder:
    """In each method, `place` says where the value is in the object, such as "wv.expandos.count"."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}

    def encode(self, value: object, place: str, depth: int) -> object:
        """Turn a value into what `json` can write."""
        if depth > DEEPEST_NESTING:
            field = place.partition(".")[0]
            raise ValueError(f"{field} cannot be saved: it nests values over {DEEPEST_NESTING} deep")
        match value:
            case None | str() | int() | float():
                return value
            case bytes():
                return {"bytes": value.hex()}
            case np.generic() if tensors.can_hold(value.dtype):
                return value.item()
            case PurePath():
                return str(value)
            case Saved():
                return self._object(value, place, depth)
            case list():
                return self._items(value, place, depth)
            case tuple():
                return {"tuple": self._items(value, place, depth)}
            case set() | frozenset():
                return {"set": sorted(self._items(value, place, depth), key=json.dumps)}
            case dict():
                return self._dict(value, place, depth)
            case np.ndarray() if tensors.can_hold(value.dtype) and not hasattr(value, "mask"):
                return self._tensor(np.asarray(value), place)
            case np.ndarray() if value.ndim == 1 and value.dtype.kind not in "mM":  # Times would be integers.
                return {"objects": self._items(value.tolist(), place, depth)}
        raise TypeError(
            f"{place} cannot be saved: it is a {type(value).__name__}, and a file holds only data"
        )

    def _items(self, items: Collection[object], place: str, depth: int) -> list[object]:
        if set(map(type, items)) <= PLAIN_TYPES:
            return list(items)
        return [self.encode(item, f"{place}.{index}", depth + 1) for index, item in enumerate(items)]

    def _object(self, saved: Saved, place: str, depth: int) -> object:
        prefix = f"{place}." if place else ""
        # By name, since the order of an object's attributes depends on how it came to be.
        names = sorted(saved.fields)
        fields = [[name, self.encode(saved.fields[name], prefix + name, depth + 1)] for name in names]
        return {"object": [saved.kind, fields]}

    def _dict(self, mapping: dict[object, object], place: str, depth: int) -> object:
        values = list(mapping.values())
        if not set(map(type, values)) <= PLAIN_TYPES:
            values = [self.encode(value, f"{place}.{key}", depth + 1) for key, value in mapping.items()]
        return {"dict": [self._items(mapping, place, depth), values]}

    def _tensor(self, array: np.ndarray, place: str) -> object:
        # The header is strict UTF-8, while a user's names may hold lone surrogates.
        name = place[:LONGEST_TENSOR_NAME].encode(errors="backslashreplace").decode()
        if name in self.arrays or name in (DOCUMENT, tensors.METADATA):
            name += f"_{len(self.arrays)}"
        while name in self.arrays:
            name += "_"
        self.arrays[name] = array
        return {"tensor": [name, array_checksum(array)]}


def encode(saved: Saved) -> dict[str, np.ndarray]:
    """Turn an object into tensors: its own arrays, uncopied, and the document that refers to them."""
    encoder = _Encoder()
    text = json.dumps(encoder.encode(saved, "", 0), ensure_ascii=False, separators=(",", ":"))
    return encoder.arrays | {DOCUMENT: np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)}


def decode(document: np.ndarray, take_tensor: Callable[[str, int], np.ndarray]) -> Saved:
    """Rebuild an object. `take_tensor` is given each tensor's name and checksum, and returns the array."""

    def untagged(tagged: dict[str, Any]) -> object:
        ((tag, value),) = tagged.items()
        match tag:
            case "bytes":
                return bytes.fromhex(value)
            case "object":
                kind, fields = value
                return Saved(kind, dict(fields))
            case "tuple":
                return tuple(value)
            case "set":
                return frozenset(value)
            case "dict":
                keys, values = value
                return dict(zip(keys, values, strict=True))
            case "tensor":
                name, checksum = value
                return take_tensor(name, checksum)
            case "objects":
                return np.fromiter(value, object, len(value))
        raise ValueError(f"it holds a value of the unknown type {tag!r}")

    text = str(document.data, "utf-8", "surrogatepass")
    # With `float`, each NaN is its own object again, so two keys that are NaN stay two.
    saved = json.loads(text, object_hook=untagged, parse_constant=float)
    if not isinstance(saved, Saved):
        raise ValueError("its document describes no object")
    return saved
