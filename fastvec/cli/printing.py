"""Printing results, as tables or as JSON."""

import argparse
import json
import math
from collections.abc import Mapping, Sequence

import numpy as np

from fastvec.core.messages import printable

DEFAULT_DECIMALS = 4


def add_json_option(parser: argparse.ArgumentParser) -> None:
    """Add --json."""
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _as_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item) for item in value]
    if isinstance(value, np.generic):
        return _as_json(value.item())
    if isinstance(value, float) and not math.isfinite(value):
        return None  # JSON has no NaN or infinity.
    return value


def print_json(value: object) -> None:
    """Print lists and mappings of plain values as JSON."""
    print(json.dumps(_as_json(value), indent=2, default=str))


def _cell(value: object, decimals: int) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    if isinstance(value, list):
        return printable(", ".join(map(str, value)))
    return printable(str(value))


def _alignment(values: list[object]) -> str:
    return "right" if any(isinstance(value, int | float) for value in values) else "left"


def print_table(rows: Sequence[Mapping[str, object]], decimals: Mapping[str, int] | None = None) -> None:
    """Print rows that have the same names. A column with no value is left out.

    `decimals` has the places of those columns of floats that need other than four.
    """
    from tabulate import tabulate  # Late, so that other output does not wait for it.

    if not rows:
        return
    decimals = decimals or {}
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    columns = {name: values for name, values in columns.items() if any(value is not None for value in values)}
    cells = {
        name: [_cell(value, decimals.get(name, DEFAULT_DECIMALS)) for value in values]
        for name, values in columns.items()
    }
    alignments = [_alignment(values) for values in columns.values()]
    # Numbers are not parsed, so that words such as 007 and 1e5 stay as they are spelled.
    print(tabulate(cells, headers="keys", tablefmt="plain", disable_numparse=True, colalign=alignments))


def print_rows(
    rows: Sequence[Mapping[str, object]], as_json: bool, decimals: Mapping[str, int] | None = None
) -> None:
    """Print rows as JSON, or as `print_table` does."""
    if as_json:
        print_json(list(rows))
    else:
        print_table(rows, decimals)
