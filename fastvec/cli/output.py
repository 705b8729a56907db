"""Tables and JSON."""

import argparse
import json
import math
from collections.abc import Sequence
from typing import Any

from fastvec.core.messages import printable


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _for_json(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def print_json(value: Any) -> None:
    print(json.dumps(_for_json(value), indent=2, default=str))


def _cell(value: Any, decimals: int) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals}f}"
    return "" if value is None else printable(str(value))


def print_rows(rows: Sequence[dict[str, Any]], as_json: bool, **decimals: int) -> None:
    """Rows with the same names. In a table, numbers stand to the right, by default with 4 `decimals`."""
    if as_json:
        return print_json(list(rows))
    columns = []
    for name in rows[0] if rows else ():
        if all(row[name] is None for row in rows):
            continue
        cells = [name, *(_cell(row[name], decimals.get(name, 4)) for row in rows)]
        align = str.rjust if any(isinstance(row[name], int | float) for row in rows) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    for line in zip(*columns, strict=True):
        print("  ".join(line).rstrip())
    return None
