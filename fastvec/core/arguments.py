"""Checks on arguments, with errors that name them."""

import math
from collections.abc import Iterable
from numbers import Integral, Real

LARGEST_INT32 = 2**31 - 1
LARGEST_INT64 = 2**63 - 1


def real_number(name: str, value: object, least: float = -math.inf, *, above: float = -math.inf) -> float:
    """Return the argument `name` as a float, if it is finite, at least `least` and greater than `above`."""
    # The built-in types come first, since a check against the abstract one is ten times slower.
    if not isinstance(value, (float, int, Real)):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {value!r}")
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    if number <= above:
        raise ValueError(f"{name} must be above {above}, not {value!r}")
    return number


def whole_number(name: str, value: object, least: int, most: int = LARGEST_INT32, hint: str = "") -> int:
    """Return the argument `name` as an int from `least` to `most`. `hint` ends the error for a low one."""
    if isinstance(value, (int, Integral)):
        number = int(value)
    else:
        real = real_number(name, value)
        if not real.is_integer():
            raise ValueError(f"{name} must be a whole number, not {value!r}")
        number = int(real)
    if number < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}{hint}")
    if number > most:
        raise ValueError(f"{name} must be at most {most:,}, not {value!r}")
    return number


def flag(name: str, value: object) -> int:
    """Return the argument `name` as 0 or 1."""
    if value not in (0, 1):
        raise ValueError(f"{name} must be 0 or 1, not {value!r}")
    return int(value == 1)


def list_of_words[Item](name: str, words: Iterable[Item]) -> list[Item]:
    """Return the argument `name` as a list. One string is refused, since it would be read as letters."""
    if isinstance(words, (str, bytes)):
        raise TypeError(f"{name} must be a list, not one string: write {words.split()[:5]}")
    return list(words)
