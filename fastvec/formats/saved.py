"""What every format that holds whole objects is read into, and how it reports damage."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

#: An object's attributes by name. Each class knows, and checks, the types of its own.
type Fields = dict[str, Any]

#: What code raises on meeting a structure other than the one that it expects.
STRUCTURE_ERRORS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class Saved(NamedTuple):
    """An object as plain data: its kind, such as "Word2Vec", and its fields."""

    kind: str
    fields: Fields


class DamagedFileError(ValueError):
    """A file does not hold what its format promises. The message names the file."""


def cause_of(error: Exception) -> str:
    """Describe one of `STRUCTURE_ERRORS`, as the end of a sentence about the object."""
    return f"it lacks {error}" if isinstance(error, KeyError) else str(error)


@contextmanager
def damage_in(name: str) -> Iterator[None]:
    """Report any fault of structure as damage to the file `name`, since each means the same to the user."""
    try:
        yield
    except DamagedFileError:
        raise
    except STRUCTURE_ERRORS as error:
        raise DamagedFileError(f"{name} cannot be loaded: {cause_of(error)}") from error
