"""One column of a table, whether that is delimited text or JSON."""

import os
from collections.abc import Iterator
from itertools import chain, islice

from fastvec.corpus.text.delimited import LINES_ABOVE_HEADER, delimited_column
from fastvec.corpus.text.json_records import json_column
from fastvec.corpus.text_blocks import lines_of, whole_texts
from fastvec.corpus.text_files import FileBlocks, TextFiles
from fastvec.io.paths import FilePath, plain_suffix

DELIMITED_SUFFIXES = (".csv", ".tsv")
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


def is_table(path: FilePath) -> bool:
    """Tell by its name whether a file is a table."""
    return plain_suffix(path) in DELIMITED_SUFFIXES + JSON_SUFFIXES


def column_in(file: FileBlocks, column: str | None) -> Iterator[str]:
    """Yield the text of each row of one file. Without a `column`, the error lists those that there are."""
    lines = whole_texts(lines_of(file.blocks))
    top = list(islice(lines, LINES_ABOVE_HEADER))
    lines = chain(top, lines)
    first_character = next((line.lstrip()[0] for line in top if line.strip()), "")
    name = os.fspath(file.path)
    suffix = plain_suffix(file.path)
    looks_like_json = first_character in ("{", "[") and suffix not in DELIMITED_SUFFIXES
    if looks_like_json or suffix in JSON_SUFFIXES:
        yield from json_column(name, lines, column, is_array=first_character == "[")
    elif first_character or len(top) == LINES_ABOVE_HEADER:
        yield from delimited_column(name, lines, column, "\t" if suffix == ".tsv" else ",")


def column_of(files: TextFiles, column: str | None) -> Iterator[str]:
    """Yield the text of each row of each file."""
    for file in files._each_file():
        yield from column_in(file, column)
