"""Files of analogy questions, and of word pairs that people rated."""

import csv
import logging
import math
import os
from collections.abc import Iterator

from fastvec.io.decoding import read_text
from fastvec.io.paths import FilePath

logger = logging.getLogger(__name__)


def _lines(path: FilePath, encoding: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(read_text(path, encoding).split("\n"), 1)
    return ((number, line.strip()) for number, line in lines if line.strip(" \t,;") and line[0] != "#")


def _report(path: FilePath, skipped: list[tuple[int, str]], found: bool, form: str) -> None:
    if not found:
        raise ValueError(f"{os.fspath(path)} has no line with {form}")
    if skipped:
        number, line = skipped[0]
        logger.warning(
            "skipped %d lines of %s that are not %s, such as line %d: %r",
            len(skipped),
            path,
            form,
            number,
            line[:60],
        )


def has_analogies(path: FilePath, encoding: str) -> bool:
    return any(line.startswith(":") for _, line in _lines(path, encoding))


def read_analogies(path: FilePath, encoding: str) -> list[tuple[str, list[list[str]]]]:
    """Sections, which begin with `: name`, each with its questions of four words."""
    sections: list[tuple[str, list[list[str]]]] = []
    skipped = []
    for number, line in _lines(path, encoding):
        words = line.split()
        if words[0] == ":" or (line[0] == ":" and len(words) == 1):
            sections.append((line[1:].strip(), []))
        elif len(words) != 4:
            skipped.append((number, line))
        elif sections:
            sections[-1][1].append(words)
        else:
            sections.append(("", [words]))
    _report(path, skipped, any(questions for _, questions in sections), "four words")
    return sections


def _pair(line: str, delimiter: str) -> tuple[str, str, float] | None:
    try:
        fields = (
            next(csv.reader([line], delimiter=delimiter)) if len(delimiter) == 1 else line.split(delimiter)
        )
        one, other, rating = filter(None, map(str.strip, fields))
        return (one, other, value) if math.isfinite(value := float(rating.replace(",", "."))) else None
    except (ValueError, csv.Error):
        return None


def read_pairs(path: FilePath, delimiter: str, encoding: str) -> list[tuple[str, str, float]]:
    """Lines of two words and a number. Where `delimiter` gives none, the other usual ones are tried."""
    lines = list(_lines(path, encoding))
    tried = ([_pair(line, candidate) for _, line in lines] for candidate in (delimiter, *"\t;, "))
    pairs = next(filter(any, tried), [])
    skipped = [line for line, pair in zip(lines[1:], pairs[1:], strict=False) if not pair]  # After a heading.
    _report(path, skipped, bool(pairs), "just two words and a number")
    return [pair for pair in pairs if pair]
