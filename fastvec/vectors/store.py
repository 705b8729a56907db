"""Keys, their vectors and their attributes."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.arrays import ROWS_AT_ONCE, Longs, grown

TEXTS, NUMBERS = (str, bytes), (int, float, np.number, np.bool_)


class _Renamed:
    """Not `__getattr__`, which would slow the access to every other attribute."""

    def __init__(self, successor: str) -> None:
        self.successor = successor

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type) -> NoReturn:
        raise AttributeError(
            f"{owner.__name__} has no attribute {self.name!r}: since gensim 4 it is {self.successor}"
        )


class VectorStore:
    """`vectors`, `index_to_key` and `key_to_index` are plain objects that callers may edit or replace."""

    #: What made the keys from raw text, if `Prose` did. A word that is no key is looked up through it.
    preprocessing: Any = None

    vocab = _Renamed("key_to_index, with get_vecattr(key, 'count') for counts")
    index2word, index2entity = _Renamed("index_to_key"), _Renamed("index_to_key")
    syn0, vectors_norm = _Renamed("vectors"), _Renamed("get_normed_vectors()")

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
        self.vectors_lockf = self._locks_for_all(self.vectors_lockf)

    def _locks_for_all(self, locks: NDArray[Any]) -> NDArray[Any]:
        missing = len(self) - len(locks)
        return (
            np.concatenate([locks, np.ones(missing, np.float32)]) if len(locks) > 1 and missing > 0 else locks
        )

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

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __contains__(self, key: Any) -> bool:
        return key in self.key_to_index or self.has_index_for(key)

    def __getitem__(self, key_or_keys: Any) -> NDArray[Any]:
        """One key's vector, or a matrix for several."""
        if isinstance(key_or_keys, str) or self._is_one_key(key_or_keys):
            return self.get_vector(key_or_keys)
        keys = list(key_or_keys)
        rows = self._known_rows(keys)
        if rows.min(initial=0) >= 0:
            return self.vectors[rows]
        matrix = np.empty((len(keys), self.vector_size), self.vectors.dtype)
        matrix[rows >= 0] = self.vectors[rows[rows >= 0]]
        for place in np.flatnonzero(rows < 0).tolist():
            matrix[place] = self.get_vector(keys[place])
        return matrix

    def __setitem__(self, keys: Any, weights: ArrayLike) -> None:
        self.add_vectors(keys if isinstance(keys, list) else [keys], weights, replace=True)

    def __repr__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def _is_one_key(self, value: Any) -> bool:
        if isinstance(value, TEXTS) or not isinstance(value, Iterable):
            return True
        return isinstance(value, tuple | frozenset) and _is_hashable(value) and value in self.key_to_index

    def _has_integer_keys(self) -> bool:
        keys, size, answer = self.__dict__.get("_key_kinds", (None, 0, False))
        if keys is not self.key_to_index or size != len(keys):
            answer = any(issubclass(kind, Integral) for kind in set(map(type, self.key_to_index)))
            self.__dict__["_key_kinds"] = self.key_to_index, len(self.key_to_index), answer
        return bool(answer)

    def _as_trained(self, word: Any) -> Any:
        return self.preprocessing.key_for(word) if self.preprocessing and isinstance(word, str) else word

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The key's row. Where no key is an integer, an integer stands for that row."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, str):
            if (
                self.preprocessing is not None
                and (row := self.key_to_index.get(self._as_trained(key))) is not None
            ):
                return row
        elif isinstance(key, Integral) and 0 <= int(key) < len(self) and not self._has_integer_keys():
            return int(key)
        if default is None:
            raise KeyError(f"Key {key!r} not present")
        return default

    def _known_rows(self, items: Iterable[Any]) -> Longs:
        """Each key's row; -1 for an unknown key and for a vector."""
        return np.array(
            [-1 if isinstance(item, np.ndarray) else self.get_index(item, -1) for item in items], np.int64
        )

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_vector(self, key: Any, norm: bool = False) -> NDArray[Any]:
        """The key's vector, read-only; of length 1 with `norm`."""
        vector: NDArray[Any] = self.vectors[self.get_index(key)]
        vector = unit_rows(vector) if norm else vector
        vector.setflags(False)  # type: ignore[call-arg]  # A keyword would double the time of a lookup.
        return vector

    def word_vec(self, key: Any, norm: bool = False) -> NDArray[Any]:
        return self.get_vector(key, norm)

    def get_normed_vectors(self) -> NDArray[Any]:
        return unit_rows(self.vectors)

    @property
    def norms(self) -> NDArray[Any]:
        """The rows' lengths as they are now. Nothing is cached, so setting this has no effect."""
        return np.asarray(np.linalg.norm(self.vectors, axis=1))

    @norms.setter
    def norms(self, ignored: Any) -> None:
        pass

    def fill_norms(self, force: bool = False) -> None:
        """Has no effect, since no norm is cached."""

    def init_sims(self, replace: bool = False) -> None:
        if replace:
            self.unit_normalize_all()

    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1, in place."""
        vectors = self._writable_vectors()
        for start in range(0, len(vectors), ROWS_AT_ONCE):
            vectors[start : start + ROWS_AT_ONCE] = unit_rows(vectors[start : start + ROWS_AT_ONCE])

    def _writable_vectors(self) -> NDArray[Any]:
        if not self.vectors.flags.writeable:
            self.vectors = self.vectors.copy()
        return self.vectors

    def _check_shapes(self) -> None:
        if self.vectors.shape != (len(self), self.vector_size) or self.vectors.dtype.kind not in "fiu":
            raise ValueError(
                f"there are {len(self):,} keys of size {self.vector_size}, but the vectors are "
                f"{self.vectors.dtype} of shape {self.vectors.shape}"
            )

    def add_vector(self, key: Any, vector: ArrayLike) -> int:
        """Set a key's vector, and return its row: the next that `count` set aside, or a new one."""
        rows, keys = self.key_to_index, self.index_to_key
        if (row := len(rows)) < len(keys) and keys[row] is None and key not in rows:
            self._writable_vectors()[row] = vector
            keys[row], rows[key] = key, row
            return row
        self.add_vectors([key], [vector], replace=True)
        return self.key_to_index[key]

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, ArrayLike] | None = None, replace: bool = False
    ) -> None:
        """Append keys with their vectors and attributes. Existing keys change only with `replace`."""
        keys = (
            [keys]
            if self._is_one_key(keys)
            else keys.tolist()
            if isinstance(keys, np.ndarray)
            else list(keys)
        )
        matrix = np.asarray(weights, self.vectors.dtype)
        matrix = matrix.reshape(1, -1) if len(keys) == 1 else matrix
        columns = {name: np.asarray(values) for name, values in (extras or {}).items()}
        if not keys and not matrix.size:
            return
        if matrix.shape != (len(keys), self.vector_size) or any(
            len(c) != len(keys) for c in columns.values()
        ):
            raise ValueError(
                f"{len(keys)} keys need vectors of shape ({len(keys)}, {self.vector_size}), "
                f"and as many of each extra; not {matrix.shape}"
            )
        places: dict[Any, int] = {}
        for place, key in enumerate(keys):
            if replace or (key not in self.key_to_index and key not in places):
                places[key] = place
        for key in places:
            if self.key_to_index.setdefault(key, len(self)) == len(self):
                self.index_to_key.append(key)
        self._fit_rows()
        rows, chosen = [self.key_to_index[key] for key in places], list(places.values())
        self._writable_vectors()[rows] = matrix[chosen]
        self.allocate_vecattrs(columns, [values.dtype for values in columns.values()])
        for name, values in columns.items():
            self.expandos[name] = np.require(self.expandos[name], requirements="W")
            self.expandos[name][rows] = values[chosen]

    def _fit_rows(self) -> None:
        self.vectors = self._extended(None, self.vectors, len(self))
        self._fit_attributes()

    def resize_vectors(self, seed: int = 0) -> None:
        """Give small random vectors to keys that were appended to `index_to_key` by hand."""
        old_rows = len(self.vectors)
        self._fit_rows()
        added = self.vectors[old_rows:]
        added[:] = np.random.default_rng(seed).uniform(-1, 1, added.shape) / self.vector_size

    def sort_by_descending_frequency(self) -> None:
        if len(self):
            self._reorder(np.argsort(self.expandos["count"], kind="stable")[::-1])

    def _reorder(self, rows: NDArray[Any]) -> None:
        self._index([self.index_to_key[row] for row in rows.tolist()])
        self.vectors = self.vectors[rows]
        self.expandos = {name: values[rows] for name, values in self.expandos.items()}
        if len(self.vectors_lockf) > 1:
            self.vectors_lockf = self.vectors_lockf[rows]

    def get_vecattr(self, key: Any, attr: str) -> Any:
        return self.expandos[attr][self.get_index(key)]

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        row, values = self.get_index(key), self.expandos.get(attr)
        if values is None or len(values) != len(self.index_to_key):
            self.allocate_vecattrs([attr], [type(val)])
            values = self.expandos[attr]
        kind = (
            np.promote_types(values.dtype, np.asarray(val).dtype)
            if isinstance(val, NUMBERS)
            else np.dtype(object)
        )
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


def _is_hashable(value: Any) -> bool:
    try:
        hash(value)
    except TypeError:
        return False
    return True
