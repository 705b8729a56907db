"""Telling keys from lists of keys, and integer keys from row numbers."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TypeGuard, cast

import numpy as np

#: A key, or a vector that is given as it is.
type Item = Hashable | np.ndarray
#: One item, or several. Among several, an item may be paired with a weight.
type Query = Item | Iterable[Item | tuple[Item, float]]
type KeyIndex = Mapping[Hashable, int]


def is_one_key(value: object, key_to_index: KeyIndex) -> TypeGuard[Hashable]:
    """Tell whether `value` is one key. A tuple is several keys, unless it is a key itself."""
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        return True
    try:
        return isinstance(value, (tuple, frozenset)) and value in key_to_index
    except TypeError:  # It holds something that cannot be hashed, such as a vector.
        return False


def items_of(query: Query, key_to_index: KeyIndex) -> list[Item]:
    """List the keys and vectors of a query, which may be one of them, several, or None."""
    if query is None:
        return []
    is_one_vector = isinstance(query, np.ndarray) and query.ndim == 1 and query.dtype.kind == "f"
    if is_one_vector or is_one_key(query, key_to_index):
        return [cast(Item, query)]
    return list(cast(Iterable[Item], query))


def weighted_items(query: Query, weight: float, key_to_index: KeyIndex) -> list[tuple[Item, float]]:
    """Pair each item of a query with its own weight, or else with `weight`."""
    pairs = []
    for item in items_of(query, key_to_index):
        if isinstance(item, (tuple, list)) and _is_weighted(item) and not is_one_key(item, key_to_index):
            pairs.append((item[0], item[1]))
        else:
            pairs.append((item, weight))
    return pairs


def _is_weighted(pair: Sequence[object]) -> bool:
    return len(pair) == 2 and isinstance(pair[1], Real)


class KeyKinds:
    """Knows whether any key is an integer, and whether all are numerals. It looks at each key only once."""

    def __init__(self) -> None:
        self._keys: list[Hashable] = []
        self._seen = 0
        self.any_integer = False
        self.all_numerals = True

    def update(self, keys: list[Hashable]) -> None:
        """Catch up with a list of keys that has grown, or start on another list."""
        if keys is not self._keys or len(keys) < self._seen:
            self._seen = 0
            self.any_integer = False
            self.all_numerals = True
            self._keys = keys
        new_keys = keys[self._seen :]
        if new_keys:
            self.any_integer |= any(issubclass(kind, Integral) for kind in set(map(type, new_keys)))
            self.all_numerals &= all(isinstance(key, str) and key.isdecimal() for key in new_keys)
            self._seen += len(new_keys)


def row_numbered(number: int, keys: list[Hashable], key_to_index: KeyIndex, kinds: KeyKinds) -> int | None:
    """Take an integer that is no key for a row number, where that cannot be a mistake.

    Integer keys become numerals in a text file, so after loading one, 138 may well mean the key "138".
    """
    kinds.update(keys)
    if kinds.any_integer or not 0 <= number < len(keys):
        return None
    row_of_numeral = key_to_index.get(str(number))
    if row_of_numeral != number and (row_of_numeral is not None or kinds.all_numerals):
        raise KeyError(
            f"{number} could mean the key '{number}' or row {number}, whose key is {keys[number]!r}. "
            f"Write '{number}' for the key, or vectors.index_to_key[{number}] for the row."
        )
    return number
