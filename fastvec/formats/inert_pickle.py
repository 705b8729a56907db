"""Reads a pickle as data: nothing that it names is imported or called."""

import io
import math
import pickle
import re
from collections.abc import Hashable
from typing import IO, Any, ClassVar, Self

import numpy as np

from fastvec.formats.opcodes import check_opcodes
from fastvec.io.reading import bytes_left

MARK = re.compile(rb"\x80[\x02-\x05]")
# All names are harmless here. A file with one of these is refused because it is an attack, not a model.
HOSTILE = re.compile(
    r"(os|posix|nt|subprocess|socket|shutil|runpy|importlib|pty|commands|ctypes|webbrowser)\..*"
    r"|(builtins|__builtin__)\.(eval|exec|execfile|compile|open|__import__)"
)
MOST_NAMES = 1000
DTYPE_CODE = re.compile(r"[biuf]\d|[USO]\d{1,6}")
BYTES_MAKERS = ("encode", "bytes", "bytearray")
FIRST_READ_BYTES = 1 << 16

# Models shrink to about half when compressed, and lists of numbered keys to a twentieth. A pickle that
# unpacks to far more than that is a bomb. Small ones are let through, since they can do no harm.
FREE_BYTES = 1 << 27
BYTES_PER_STORED_BYTE = 64
FREE_OPCODES = 1 << 22
OPCODES_PER_STORED_BYTE = 32
BOMB = "its pickle unpacks to far more than any model of its size does. If you trust it, unpack it first"


class Record:
    """Stands for a call of a class or function, and keeps what was passed.

    Attributes
    ----------
    name : str
        What the pickle would have called, with its module.
    arguments : tuple
        The arguments of the call.
    state : object
        What would have gone to `__setstate__`: for an ordinary object, its attributes.
    items : dict or None
        What would have been assigned by key.
    """

    name: ClassVar[str] = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: dict[object, object] | None = None

    def __new__(cls, *arguments: object, **keywords: object) -> Self:
        """Keep the arguments here, since `pickle` does not always go on to `__init__`."""
        record = super().__new__(cls)
        if arguments:
            record.arguments = arguments
        return record

    def __setstate__(self, state: object) -> None:
        self.state = state

    def __setitem__(self, key: object, value: object) -> None:
        if self.items is None:
            self.items = {}
        self.items[key] = value

    def append(self, item: object) -> None:
        """Drop the items of a subclass of list. No model depends on one."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data), encoding="latin1")
        self.classes: dict[str, type] = {}

    def find_class(self, module: str, name: str) -> type:
        """Give a subclass of `Record` in place of whatever the pickle names."""
        full_name = f"{module}.{name}"
        if HOSTILE.fullmatch(full_name) or len(self.classes) > MOST_NAMES:
            raise ValueError(f"its pickle names {full_name}, which no model needs. Nothing was run")
        if full_name not in self.classes:
            self.classes[full_name] = type("Record", (Record,), {"name": full_name})
        return self.classes[full_name]


def has_mark(head: bytes) -> bool:
    """Tell whether a file begins as a pickle of protocol 2 to 5 does."""
    return MARK.match(head) is not None


def _read_checked(file: IO[bytes], stored_size: int | None) -> bytes:
    """Read ever more, checking all that has come so far, so that a bad file is refused near its start."""
    stored = math.inf if stored_size is None else stored_size
    data = file.read(FIRST_READ_BYTES)
    while True:
        try:
            opcode_count = check_opcodes(data)
            break
        except EOFError:
            allowed = FREE_BYTES + BYTES_PER_STORED_BYTE * stored - len(data)
        if allowed <= 0:
            raise ValueError(BOMB)
        known_length = len(data)
        data += file.read(bytes_left(file) or int(min(known_length, allowed)))
        if len(data) == known_length:
            raise ValueError("its pickle is cut short")
    if opcode_count > FREE_OPCODES + OPCODES_PER_STORED_BYTE * stored:
        raise ValueError(BOMB)
    file.read(1)  # A decompressor verifies its checksum only on reaching the end.
    return data


def read(file: IO[bytes], stored_size: int | None = None) -> object:
    """Read a pickle, with a `Record` in place of each object. `stored_size` is the file's size on disk."""
    data = _read_checked(file, stored_size)
    try:
        return _Unpickler(data).load()
    except (EOFError, pickle.UnpicklingError) as error:
        raise ValueError(f"its pickle is damaged: {error}") from None


def last_name(value: object) -> str:
    """Give the name, without its module, of a record or of a class or function. Other values have none."""
    return str(getattr(value, "name", "")).rpartition(".")[2]


def as_bytes(value: object) -> bytes:
    """Recover bytes, which Python 2 and protocol 2 both store as text."""
    while isinstance(value, Record) and last_name(value) in BYTES_MAKERS:
        value = value.arguments[0] if value.arguments else b""
    if isinstance(value, str):
        return value.encode("latin1")
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    raise TypeError(f"bytes are expected, not {type(value).__name__}")


def _dtype(record: Record) -> np.dtype:
    code = record.arguments[0]
    if not DTYPE_CODE.fullmatch(code):
        raise ValueError(f"it holds an array of type {code}")
    if code.startswith("O"):
        return np.dtype(object)
    is_big_endian = record.state[1] == ">"
    return np.dtype((">" if is_big_endian else "=") + str(code))


def _array(content: object, dtype: np.dtype, shape: tuple[int, ...], fortran_order: bool) -> np.ndarray:
    if not dtype.hasobject:
        values = np.frombuffer(as_bytes(content), dtype).astype(dtype.newbyteorder("="))
    elif isinstance(content, list):
        values = np.fromiter(map(plain, content), object)
    else:
        raise TypeError(f"an array's objects must be in a list, not in {type(content).__name__}")
    if len(values) != math.prod(map(int, shape)):
        raise ValueError(f"an array of shape {shape} has {len(values)} values")
    return values.reshape(shape, order="F" if fortran_order else "C")


def plain(value: object) -> Any:
    """Turn the record of a NumPy array or scalar, bytes, a set or a dict into that. Others stay as given."""
    if not isinstance(value, Record):
        return value
    if "made" not in vars(value):  # Once, however often the pickle refers to it.
        vars(value)["made"] = _made_from(value)
    return vars(value)["made"]


def _made_from(record: Record) -> object:
    match last_name(record):
        case "_reconstruct":
            _, shape, dtype, fortran_order, content = record.state
            return _array(content, _dtype(dtype), shape, fortran_order)
        case "_frombuffer":
            content, dtype, shape, order = record.arguments[:4]
            return _array(content, _dtype(dtype), shape, order == "F")
        case "scalar":
            dtype, content = record.arguments
            return _array(content, _dtype(dtype), (), False).item()
        case name if name in BYTES_MAKERS:
            return as_bytes(record)
        case "set" | "frozenset":
            members = record.arguments[0] if record.arguments else ()
            return frozenset(map(plain, members))
        case "defaultdict" | "OrderedDict":
            return record.items or {}
    return record


def plain_key(key: object) -> Hashable:
    """Recover a key, which may be a tuple of NumPy scalars. Raise ValueError for an object of any class."""
    key = plain(key)
    if isinstance(key, tuple):
        return tuple(map(plain_key, key))
    if isinstance(key, frozenset) and not any(isinstance(member, Record | tuple) for member in key):
        return key
    if isinstance(key, str | bytes | int | float | None):
        return key
    raise ValueError("its keys are objects of a class that only its author's program has")
