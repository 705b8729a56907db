"""Reads a pickle as data: nothing that it names is imported or called."""

import io
import math
import pickle
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec.formats.opcodes import check_opcodes

# All names are harmless here. A file with one of these is refused because it is an attack, not a model.
HOSTILE = re.compile(
    r"(os|posix|nt|subprocess|socket|shutil|runpy|importlib|pty|commands|ctypes|webbrowser)\..*"
    r"|(builtins|__builtin__)\.(eval|exec|execfile|compile|open|__import__)"
)
MOST_NAMES = 1000
DTYPE_CODE = re.compile(r"[biuf]\d|[USO]\d{1,6}")


class Record:
    """Stands for a call of the class or function `name`, and keeps what was passed."""

    name = ""
    arguments: tuple[Any, ...] = ()
    state: Any = None
    items: dict[Any, Any] | None = None

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        self.items = self.items or {}
        self.items[key] = value

    def append(self, item: Any) -> None:
        """No object of gensim's is a list of another type, so such items are dropped."""


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data), encoding="latin1")
        self.classes: dict[str, type] = {}

    def find_class(self, module: str, name: str) -> type:
        full = f"{module}.{name}"
        if HOSTILE.fullmatch(full) or len(self.classes) > MOST_NAMES:
            raise ValueError(f"its pickle names {full}, which no model needs. Nothing was run")
        if full not in self.classes:
            self.classes[full] = type("Record", (Record,), {"name": full})
        return self.classes[full]


def has_mark(head: bytes) -> bool:
    return re.match(rb"\x80[\x02-\x05]", head) is not None


def read(data: bytes) -> Any:
    try:
        check_opcodes(data)
        return _Unpickler(data).load()
    except EOFError:
        raise ValueError("its pickle is cut short") from None
    except pickle.UnpicklingError as error:
        raise ValueError(f"its pickle is damaged: {error}") from None


def last_name(value: Any) -> str:
    """The name, without its module, of a record or of a class or function."""
    return str(getattr(value, "name", "")).rpartition(".")[2]


def as_bytes(value: Any) -> bytes:
    if last_name(value) in ("encode", "bytes"):
        value = value.arguments[0] if value.arguments else b""
    if not isinstance(value, str | bytes | bytearray):
        raise TypeError(f"bytes are expected, not {type(value).__name__}")
    return value.encode("latin1") if isinstance(value, str) else bytes(value)


def _dtype(record: Record) -> np.dtype[Any]:
    if not DTYPE_CODE.fullmatch(record.arguments[0]):
        raise ValueError(f"it holds an array of type {record.arguments[0]}")
    code = "O" if record.arguments[0][0] == "O" else record.arguments[0]
    return np.dtype(code).newbyteorder(">" if record.state[1] == ">" else "=")


def _array(content: Any, dtype: np.dtype[Any], shape: tuple[int, ...], fortran: bool) -> NDArray[Any]:
    if dtype.hasobject:
        flat = np.fromiter(map(plain, list.__iter__(content)), object)
    else:
        flat = np.frombuffer(as_bytes(content), dtype).astype(dtype.newbyteorder("="))
    if len(flat) != math.prod(map(int, shape)):
        raise ValueError(f"an array of shape {shape} has {len(flat)} values")
    return flat.reshape(shape, order="F" if fortran else "C")


def plain(value: Any) -> Any:
    """A record of a NumPy array or scalar, of bytes, a set or a dict, as that. Anything else as it is."""
    if not isinstance(value, Record):
        return value
    if "made" not in vars(value):  # Once, however often the pickle refers to it.
        vars(value)["made"] = _made_from(value)
    return vars(value)["made"]


def _made_from(record: Record) -> Any:
    match last_name(record):
        case "_reconstruct":
            _, shape, dtype, fortran, content = record.state
            return _array(content, _dtype(dtype), shape, fortran)
        case "_frombuffer":
            content, dtype, shape, order = record.arguments[:4]
            return _array(content, _dtype(dtype), shape, order == "F")
        case "scalar":
            return _array(record.arguments[1], _dtype(record.arguments[0]), (), False).item()
        case "encode" | "bytes":
            return as_bytes(record)
        case "set" | "frozenset":
            return frozenset(map(plain, *record.arguments or [()]))
        case "defaultdict" | "OrderedDict":
            return record.items or {}
    return record
