"""Checks on arguments, with errors that name them."""

import math
from numbers import Integral, Real
from typing import Any

LARGEST_INT32 = 2**31 - 1
# The built-in types first, since a check against the abstract ones is ten times slower.
INTEGERS, REALS = (int, Integral), (float, int, Real)


def real_number(name: str, value: Any, least: float = -math.inf, *, above: float = -math.inf) -> float:
    if not isinstance(value, REALS):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {value!r}")
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    if number <= above:
        raise ValueError(f"{name} must be above {above}, not {value!r}")
    return number


def whole_number(name: str, value: Any, least: int, most: int = LARGEST_INT32, hint: str = "") -> int:
    if not isinstance(value, INTEGERS) and not real_number(name, value).is_integer():
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}{hint}")
    if value > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value!r}")
    return int(value)


def flag(name: str, value: Any) -> int:
    if value not in (0, 1):
        raise ValueError(f"{name} must be 0 or 1, not {value!r}")
    return int(value)
