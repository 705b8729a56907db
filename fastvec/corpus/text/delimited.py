"""One column of CSV or TSV, with a text for each row."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from fastvec.core.arguments import LARGEST_INT32
from fastvec.corpus.text.columns import missing_column, places_of

DELIMITERS = ",;\t|"
# In a table of one column, commas are text.
NO_DELIMITER = "\x1f"
# Titles and notes may stand above the header.
LINES_ABOVE_HEADER = 20


class _Header(NamedTuple):
    line_number: int
    delimiter: str
    names: list[str]


class _Row(NamedTuple):
    line_number: int
    #: Empty for an empty line.
    fields: list[str]


def _unreadable(name: str, line_number: int, cause: object) -> ValueError:
    return ValueError(
        f"line {line_number:,} of {name} cannot be read: {cause}. Text that holds a separator or a quote "
        "must stand in quotes, with its own quotes doubled."
    )


def _find_header(name: str, top: list[str], column: str | None, usual_delimiter: str) -> _Header:
    """Find the first line, and the delimiter, under which a field has the column's name."""
    first_names = None
    for line_number, line in enumerate(top, 1):
        if not line.strip():
            continue
        for delimiter in sorted(usual_delimiter + DELIMITERS, key=line.count, reverse=True):
            names = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if places_of(column, names):
                return _Header(line_number, delimiter, names)
            first_names = first_names or names
    raise missing_column(name, column, first_names or [])


def _quoted_rows(lines: Iterable[str], delimiter: str) -> csv.Reader:  # type: ignore[name-defined]
    ended_lines = (line.rstrip(" ") + "\n" for line in lines)
    return csv.reader(ended_lines, delimiter=delimiter, skipinitialspace=True, strict=True)


def _csv_rows(name: str, lines: Iterable[str], header: _Header) -> Iterator[_Row]:
    rows = _quoted_rows(lines, header.delimiter if len(header.names) > 1 else NO_DELIMITER)
    line_number = header.line_number + 1
    try:
        for fields in rows:
            yield _Row(line_number, fields)
            line_number = header.line_number + 1 + rows.line_num
    except csv.Error as error:
        raise _unreadable(name, line_number, error) from None


class _TabSeparated:
    """The rows of TSV, which some programs write with CSV's quotes and most without any.

    Quotes are honoured where they are well formed, unless that would join lines which are whole rows.
    """

    def __init__(self, lines: Iterator[str], header: _Header) -> None:
        self._lines = lines
        self._header = header
        #: Lines that were looked at for the end of a quoted field, and did not belong to one.
        self._put_back: deque[str] = deque()

    def _next_line(self) -> str | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _is_whole_row(self, line: str) -> bool:
        return line.count("\t") + 1 >= len(self._header.names)

    def _continuation(self, first_line: str, taken: list[str]) -> Iterator[str]:
        """Yield the lines that may continue a quoted field, and note each in `taken`."""
        has_whole_row = self._is_whole_row(first_line)
        for line in iter(self._next_line, None):
            taken.append(line)
            if self._is_whole_row(line):
                if has_whole_row:
                    return
                has_whole_row = True
            yield line

    def _with_quotes(self, line: str, taken: list[str]) -> list[str] | None:
        """Read a row as CSV would, or return None if that gives none which fits the header."""
        try:
            fields: list[str] = next(_quoted_rows(chain([line], self._continuation(line, taken)), "\t"))
        except csv.Error:
            return None
        if len(fields) < len(self._header.names) and self._is_whole_row(line):
            return None
        return fields

    def __iter__(self) -> Iterator[_Row]:
        line_number = self._header.line_number
        for line in iter(self._next_line, None):
            line_number += 1
            if '"' in line:
                taken: list[str] = []
                fields = self._with_quotes(line, taken)
                if fields is not None:
                    yield _Row(line_number, fields)
                    line_number += len(taken)
                    continue
                self._put_back.extendleft(reversed(taken))
            yield _Row(
                line_number, [field.strip(" ") for field in line.split("\t")] if line.strip(" ") else []
            )


def delimited_column(
    name: str, lines: Iterator[str], column: str | None, usual_delimiter: str
) -> Iterator[str]:
    """Yield the text under `column` in each row of the file `name`, so that row n is text n.

    `usual_delimiter` is assumed where the header has only one name.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_INT32))
    top = list(islice(lines, LINES_ABOVE_HEADER))
    header = _find_header(name, top, column, usual_delimiter)
    place, *other_places = places_of(column, header.names)
    if other_places:
        raise ValueError(f"{name} has {1 + len(other_places)} columns named {column!r}: rename all but one")

    body = chain(top[header.line_number :], lines)
    rows = _TabSeparated(body, header) if header.delimiter == "\t" else _csv_rows(name, body, header)
    width = len(header.names)
    empty_lines = 0
    for line_number, fields in rows:
        if not fields:
            empty_lines += 1
            continue
        # An empty line is a row only in a table of one column, and not at its end.
        if width == 1:
            yield from [""] * empty_lines
        empty_lines = 0
        if len(fields) > width and any(map(str.strip, fields[width:])):
            raise _unreadable(name, line_number, f"it has {len(fields)} fields, and the header {width}")
        yield fields[place] if place < len(fields) else ""
