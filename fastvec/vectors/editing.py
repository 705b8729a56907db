"""Changes to the rows of `KeyedVectors`, each noted in a transaction that the caller commits.

The caller holds the vectors' turn throughout. Nothing here changes what a reader can see.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from fastvec.core.arrays import Longs, SpareRows, writable
from fastvec.core.transactions import Transaction


class KeyedRows(Protocol):
    """Keys, and arrays with a row for each."""

    index_to_key: list[Hashable]
    key_to_index: dict[Hashable, int]
    expandos: dict[str, np.ndarray]
    _spare: SpareRows
    #: The attributes that are matrices with a row for each key.
    _matrix_names: tuple[str, ...]
    #: The attributes that hold one lock factor for all keys, or one for each.
    _lock_names: tuple[str, ...]


class RowArrays(NamedTuple):
    """The arrays that the vectors will have once the transaction is committed, by name."""

    matrices: dict[str, np.ndarray]
    expandos: dict[str, np.ndarray]


def index_of(keys: Sequence[Hashable], first_row: int = 0) -> dict[Hashable, int]:
    """Map each key to its row."""
    return dict(zip(keys, range(first_row, first_row + len(keys)), strict=True))


def fit_arrays(transaction: Transaction, table: KeyedRows, length: int) -> RowArrays:
    """Give every array `length` rows. New ones are unlocked zeros, which may be filled before the commit."""
    spare = table._spare
    matrices = {name: spare.extended(name, getattr(table, name), length) for name in table._matrix_names}
    expandos = fitted_expandos(table, length)
    transaction.set(table, **matrices, expandos=expandos)
    for name in table._lock_names:
        locks = getattr(table, name)
        if len(locks) > 1:
            transaction.set(table, **{name: spare.extended(name, np.asarray(locks), length, fill=1)})
    return RowArrays(matrices, expandos)


def fitted_expandos(table: KeyedRows, length: int) -> dict[str, np.ndarray]:
    """Return the keys' attributes, each with `length` entries."""
    return {
        name: table._spare.extended(f"expandos.{name}", np.asarray(values), length)
        for name, values in table.expandos.items()
    }


def append_keys(transaction: Transaction, table: KeyedRows, keys: Sequence[Hashable]) -> RowArrays:
    """Add keys that are new, with rows as in `fit_arrays`."""
    first_row = len(table.index_to_key)
    arrays = fit_arrays(transaction, table, first_row + len(keys))
    transaction.call(table.index_to_key.extend, keys)
    transaction.call(table.key_to_index.update, index_of(keys, first_row))
    return arrays


def put_vectors(
    transaction: Transaction,
    table: KeyedRows,
    keys: Sequence[Hashable],
    vectors: np.ndarray,
    extras: Mapping[str, np.ndarray],
) -> None:
    """Set the vectors and attributes of distinct keys, old or new."""
    known = table.key_to_index
    new_keys = [key for key in keys if key not in known]
    new_rows = index_of(new_keys, len(table.index_to_key))
    rows = [known[key] if key in known else new_rows[key] for key in keys]
    arrays = append_keys(transaction, table, new_keys)
    matrix = writable(arrays.matrices["vectors"])
    transaction.call(matrix.__setitem__, rows, vectors)
    transaction.set(table, vectors=matrix)
    for name, values in extras.items():
        column = attribute_that_holds(values.dtype, arrays.expandos.get(name), len(matrix))
        transaction.call(column.__setitem__, rows, values)
        arrays.expandos[name] = column


def attribute_that_holds(dtype: np.dtype, column: np.ndarray | None, length: int) -> np.ndarray:
    """Return `column`, or else a new or a wider one, so that it takes values of `dtype` without loss."""
    if dtype.kind not in "biuf":
        dtype = np.dtype(object)
    if column is None:
        return np.zeros(length, dtype)
    if column.dtype != dtype:
        numeric = column.dtype.kind in "biuf"
        column = column.astype(np.promote_types(column.dtype, dtype) if numeric else object, copy=False)
    return writable(column)


def reorder(transaction: Transaction, table: KeyedRows, rows: Longs) -> list[Hashable]:
    """Put the keys, with all that belongs to them, in the order of `rows`. Returns their new list."""
    keys = [table.index_to_key[row] for row in rows.tolist()]
    expandos = {name: values[rows] for name, values in fitted_expandos(table, len(keys)).items()}
    transaction.set(table, index_to_key=keys, key_to_index=index_of(keys), expandos=expandos)
    per_row_locks = [name for name in table._lock_names if len(getattr(table, name)) > 1]
    for name in (*table._matrix_names, *per_row_locks):
        transaction.set(table, **{name: getattr(table, name)[rows]})
    return keys


def with_locks(locks: ArrayLike, length: int, rows: np.ndarray, factor: float) -> np.ndarray:
    """Return a lock factor for each of `length` rows: those of `locks`, but `factor` at `rows`."""
    result = np.array(np.broadcast_to(locks, length), np.float32)
    result[rows] = factor
    return result
