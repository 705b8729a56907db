"""Checks on arguments, with errors that name them."""

import difflib
import importlib
import math
from collections.abc import Iterable
from itertools import islice
from numbers import Integral, Real
from typing import Any

LARGEST_INT32 = 2**31 - 1
# The built-in types first, since a check against the abstract ones is ten times slower.
INTEGERS, REALS = (int, Integral), (float, int, Real)
# Suggestions come from this many of the first words, so that they come at once.
SUGGESTED_WORDS = 200_000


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


def optional_module(name: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}, which comes with: pip install 'fastvec[{extra}]'") from error


def near_spellings(word: str, words: Iterable[Any]) -> str:
    """A sentence that offers words like `word`, after a space; or nothing."""
    letters = set(word.lower())
    folded: dict[str, str] = {}
    for other in islice(words, SUGGESTED_WORDS):
        if (
            isinstance(other, str)
            and abs(len(other) - len(word)) < 3
            and len(letters ^ set(other.lower())) < 4
        ):
            folded.setdefault(other.lower(), other)
    found = [repr(folded[match]) for match in difflib.get_close_matches(word.lower(), folded)]
    return f" Did you mean {' or '.join(found)}?" if found else ""


def printable(text: str) -> str:
    """Words from files may hold codes that a terminal would obey. Joiners are part of some spellings."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else ascii(char)[1:-1] for char in text
    )
