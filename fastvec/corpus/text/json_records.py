"""One field of each record, in JSON Lines or a JSON array."""

import json
import re
from collections.abc import Iterable, Iterator

from fastvec.corpus.text.columns import missing_column, places_of
from fastvec.corpus.tokens import is_missing

# Half of an emoji, as is left where a program has cut a text short. No encoding can write one.
LONE_SURROGATE = re.compile("[\ud800-\udfff]")
# Lets a text hold tabs and other control characters as they are.
DECODER = json.JSONDecoder(strict=False)


def _parsed(text: str, name: str, first_line: int) -> object:
    try:
        return DECODER.decode(text.lstrip("\ufeff"))
    except json.JSONDecodeError as error:
        raise ValueError(
            f"{name} is not JSON at line {first_line + error.lineno - 1:,}: {error.msg}"
        ) from None
    except (RecursionError, ValueError) as error:
        raise ValueError(f"{name} cannot be read at line {first_line:,}: {error}") from None


def _is_word(item: object) -> bool:
    return isinstance(item, str) and len(item.split()) == 1


def _text_in(record: object, column: str | None, unit: str, number: int, name: str) -> str:
    """Return the text of one record. The other arguments say where that is, for errors."""
    if not isinstance(record, dict):
        raise ValueError(f"{unit} {number:,} of {name} is not a JSON object")
    if column not in record:
        keys = list(record)
        places = places_of(column, keys)
        if len(places) != 1:
            raise missing_column(f"{unit} {number:,} of {name}", column, keys)
        column = keys[places[0]]

    value = record[column]
    if isinstance(value, list) and all(map(_is_word, value)):
        value = " ".join(value)
    if isinstance(value, str):
        return value if value.isascii() else LONE_SURROGATE.sub("\ufffd", value)
    if isinstance(value, list | dict):
        raise ValueError(f"{unit} {number:,} of {name} holds neither text nor single words under {column!r}")
    return "" if is_missing(value) else str(value)


def json_column(name: str, lines: Iterable[str], column: str | None, is_array: bool) -> Iterator[str]:
    """Yield the text under `column` in each record of the file `name`. A list of words is joined."""
    if is_array:
        records = _parsed("\n".join(lines), name, 1)
        assert isinstance(records, list)
        for number, record in enumerate(records, 1):
            yield _text_in(record, column, "record", number, name)
        return
    for number, line in enumerate(lines, 1):
        if line.strip():
            yield _text_in(_parsed(line, name, number), column, "line", number, name)
