"""Keys, their vectors and their attributes."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec.arrays import grown, unit_rows
from fastvec.checks import whole_number


class VectorStore:
    """`vectors`, `index_to_key` and `key_to_index` are plain objects that callers may edit or replace."""

    def __init__(
        self, vector_size: int, count: int = 0, dtype: DTypeLike = np.float32, mapfile_path: None = None
    ) -> None:
        self.vector_size = whole_number("vector_size", vector_size, 0)
        self.vectors: NDArray[Any] = np.zeros((count, self.vector_size), dtype)
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        #: Attributes by name, each an array with an entry for every key.
        self.expandos: dict[str, NDArray[Any]] = {}
        #: A factor on training's changes: one for all rows, or one for each.
        self.vectors_lockf = np.ones(1, np.float32)

    def set_keys(self, keys: list[Any], keep: int) -> None:
        """Take a new vocabulary that begins with the first `keep` old keys. The other rows are zeros."""
        self.vectors = grown(self.vectors[:keep] if keep else None, len(keys), self.vector_size)
        self._index(keys)
        self.expandos = self.expandos if keep else {}
        if not keep:
            self.vectors_lockf = np.ones(1, np.float32)
        self._fit_attributes()

    def _index(self, keys: list[Any]) -> None:
        self.index_to_key, self.key_to_index = keys, dict(zip(keys, range(len(keys)), strict=True))

    def _fit_attributes(self) -> None:
        for name, values in self.expandos.items():
            self.expandos[name] = self._extended(name, values, len(self))
        if len(self.vectors_lockf) > 1:
            new_rows = np.ones(max(len(self) - len(self.vectors_lockf), 0), np.float32)
            self.vectors_lockf = np.concatenate([self.vectors_lockf, new_rows])

    def _extended(self, name: str | None, array: NDArray[Any], length: int) -> NDArray[Any]:
        """`array` followed by zeros. Spare room makes adding keys one at a time take linear time."""
        if length <= len(array):
            return array if length == len(array) else array[:length]
        rooms = self.__dict__.setdefault("_rooms", {})
        view, room = rooms.get(name, (None, None))
        if view is not array or len(room) < length:
            room = np.zeros((max(length, len(array) * 9 // 8), *array.shape[1:]), array.dtype)
            room[: len(array)] = array
        view = room[:length]
        rooms[name] = view, room
        return np.asarray(view)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in ("_rooms", "_key_kinds")}

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def __getitem__(self, key_or_keys: Any) -> NDArray[Any]:
        """One key's vector, or a matrix for several."""
        if self._is_one_key(key_or_keys):
            return self.get_vector(key_or_keys)
        rows = [self.get_vector(key) for key in key_or_keys]
        return np.array(rows, self.vectors.dtype).reshape(len(rows), self.vector_size)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def _is_one_key(self, value: Any) -> bool:
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            return True
        return isinstance(value, tuple | frozenset) and _is_hashable(value) and value in self.key_to_index

    def _has_integer_keys(self) -> bool:
        keys, size, answer = self.__dict__.get("_key_kinds", (None, 0, False))
        if keys is not self.key_to_index or size != len(keys):
            answer = any(issubclass(kind, Integral) for kind in set(map(type, self.key_to_index)))
            self.__dict__["_key_kinds"] = self.key_to_index, len(self.key_to_index), answer
        return bool(answer)

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The key's row. Where no key is an integer, an integer stands for that row."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, Integral) and 0 <= int(key) < len(self) and not self._has_integer_keys():
            return int(key)
        if default is None:
            raise KeyError(f"Key {key!r} not present")
        return default

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> NDArray[Any]:
        """The key's vector, read-only; of length 1 with `norm`."""
        vector: NDArray[Any] = self.vectors[self.get_index(key)]
        vector = unit_rows(vector) if norm else vector
        vector.flags.writeable = False
        return vector

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        row = self.get_index(key)
        self.allocate_vecattrs([attr], [type(val)])
        values = self.expandos[attr]
        kind = np.result_type(values, np.asarray(val)) if _is_number(val) else np.dtype(object)
        if kind != values.dtype or not values.flags.writeable:
            values = self.expandos[attr] = values.astype(kind)
        values[row] = val

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None
    ) -> None:
        """Make sure that these attributes, and all that exist, have an entry for every key."""
        for name, kind in zip(attrs or (), types or (), strict=True):
            if name not in self.expandos:
                self.expandos[name] = np.zeros(0, kind if np.dtype(kind).kind in "biuf" else object)
        for name, values in self.expandos.items():
            self.expandos[name] = self._extended(name, values, len(self))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.bool_)


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
