"""Finds a table's column by its name."""

MOST_NAMES_LISTED = 30
LONGEST_NAME_LISTED = 40


def places_of(column: str | None, names: list[str]) -> list[int]:
    """Find the columns with exactly this name, or else those that differ only in case and outer spaces."""
    if column is None:
        return []
    exact = [place for place, name in enumerate(names) if name == column]
    loose = column.strip().casefold()
    return exact or [place for place, name in enumerate(names) if name.strip().casefold() == loose]


def missing_column(where: str, column: str | None, names: list[str]) -> ValueError:
    """Make the error for a column that was not named, or that is not among `names`."""
    listed = ", ".join(repr(name[:LONGEST_NAME_LISTED]) for name in names[:MOST_NAMES_LISTED])
    if column is None:
        return ValueError(f"{where} is a table: name its text with column= (--column). It has {listed}")
    return ValueError(f"{where} has no column {column!r}. It has {listed}")
