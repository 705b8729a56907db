"""The lines of text files, and one column of CSV or JSON Lines."""

import csv
import json
import os
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from fastvec.core.arguments import LARGEST_INT32
from fastvec.corpus.text_files import TextBlock, TextFiles
from fastvec.io.paths import FilePath, plain_suffix

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
DELIMITERS = ",;\t|"
# In a table of one column, commas are text.
NO_DELIMITER = "\x1f"
# Titles and notes may stand above the header.
LINES_ABOVE_HEADER = 20


def lines_of(blocks: Iterator[TextBlock]) -> Iterator[str]:
    """Without their line breaks."""
    waiting: list[str] = []
    for block in blocks:
        block.check(block.text)
        text = block.text.decode("utf-8", "surrogatepass")
        *ended, rest = (text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text).split("\n")
        if ended:
            ended[0], waiting = "".join([*waiting, ended[0]]), []
            yield from ended
        waiting.append(rest)


def each_file(files: TextFiles) -> Iterator[tuple[FilePath, Iterator[str]]]:
    return ((path, lines_of(files.file_blocks(path, opening))) for path, opening in files.opened())


def _places(names: list[Any], column: str | None) -> list[int]:
    exact = [place for place, name in enumerate(names) if name == column]
    loose = None if column is None else column.strip().casefold()
    return exact or [place for place, name in enumerate(names) if name.strip().casefold() == loose]


def _no_column(where: str, column: str | None, names: list[str]) -> ValueError:
    listed = ", ".join(repr(name[:40]) for name in names[:30])
    if column is None:
        return ValueError(f"{where} is a table: name its text with column= (--column). It has {listed}")
    return ValueError(f"{where} has no column {column!r}. It has {listed}")


def _json_texts(name: str, lines: Iterator[str], column: str | None, is_array: bool) -> Iterator[str]:
    def parsed(text: str, number: int) -> Any:
        try:
            return json.loads(text.lstrip("\ufeff"), strict=False)
        except json.JSONDecodeError as error:
            raise ValueError(
                f"{name} is not JSON at line {number + error.lineno - 1:,}: {error.msg}"
            ) from None
        except RecursionError:
            raise ValueError(f"{name} is nested too deeply at line {number:,}") from None

    unit, numbered = "record" if is_array else "line", enumerate(lines, 1)
    records = (
        enumerate(parsed("\n".join(lines), 1), 1)
        if is_array
        else ((number, parsed(line, number)) for number, line in numbered if line.strip())
    )
    for number, record in records:
        if not isinstance(record, dict):
            raise ValueError(f"{unit} {number:,} of {name} is not a JSON object")
        places = [] if column in record else _places(list(record), column)
        if column not in record and len(places) != 1:
            raise _no_column(f"{unit} {number:,} of {name}", column, list(record))
        value = record[column] if column in record else list(record.values())[places[0]]
        if isinstance(value, list) and all(
            isinstance(item, str) and len(item.split()) == 1 for item in value
        ):
            value = " ".join(value)
        if isinstance(value, list | dict):
            raise ValueError(
                f"{unit} {number:,} of {name} holds neither text nor single words under {column!r}"
            )
        yield "" if value is None else str(value)


def _csv_texts(name: str, lines: Iterator[str], column: str | None) -> Iterator[str]:
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_INT32))
    top = list(islice(lines, LINES_ABOVE_HEADER))
    headers = [
        (number, delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
        for number, line in enumerate(top)
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True)
        if line.strip()
    ]
    found = next((header for header in headers if _places(header[2], column)), None)
    if found is None:
        raise _no_column(name, column, headers[0][2] if headers else [])
    above, delimiter, names = found
    place, *others = _places(names, column)
    if others:
        raise ValueError(f"{name} has {1 + len(others)} columns named {column!r}: rename all but one")
    rest = (line.rstrip(" ") + "\n" for line in chain(top[above + 1 :], lines))
    delimiter, start = delimiter if len(names) > 1 else NO_DELIMITER, above + 2
    rows = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            if any(map(str.strip, row[len(names) :])):
                raise csv.Error(f"it has {len(row)} fields, and the header {len(names)}")
            if any(map(str.strip, row)) and row != names:
                yield row[place] if place < len(row) else ""
            start = rows.line_num + above + 2
    except csv.Error as error:
        raise ValueError(
            f"line {start:,} of {name} cannot be read: {error}. Text that holds a separator or a quote "
            "must stand in quotes, with its own quotes doubled."
        ) from None


def is_table(path: FilePath) -> bool:
    return plain_suffix(path) in TABLE_SUFFIXES


def column_of(files: TextFiles, column: str | None) -> Iterator[str]:
    """The text of each row. Without a `column`, the error lists those that there are."""
    for path, lines in each_file(files):
        top = list(islice(lines, LINES_ABOVE_HEADER))
        start, lines, name = "".join(top).lstrip()[:1], chain(top, lines), os.fspath(path)
        if start in ("{", "[") and plain_suffix(path) not in (".csv", ".tsv"):
            yield from _json_texts(name, lines, column, is_array=start == "[")
        elif start:
            yield from _csv_texts(name, lines, column)
