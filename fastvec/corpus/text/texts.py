"""The texts in an input of prose: files, a column of a table, or strings in memory."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

import numpy as np

from fastvec.corpus.signatures import refuse_markup, refuse_records
from fastvec.corpus.splitting import is_frame
from fastvec.corpus.text.columns import missing_column
from fastvec.corpus.text.paragraphs import paragraphs_of
from fastvec.corpus.text.records import column_in, is_table
from fastvec.corpus.text.sentences import sentences_of
from fastvec.corpus.text_blocks import lines_of
from fastvec.corpus.text_files import FileBlocks, TextFiles
from fastvec.io.paths import FilePath, resolved

type TextSource = FilePath | TextFiles | Iterable[str]

# A str with more words than this, which names no file, is taken for a text that was passed by mistake.
MOST_WORDS_IN_A_PATH = 8


def as_files_or_texts(source: TextSource, encoding: str, errors: str) -> TextFiles | Iterable[str]:
    """Turn a path into `TextFiles`, and refuse a text that was passed where a path belongs."""
    if isinstance(source, str):
        is_long = len(source.split(maxsplit=MOST_WORDS_IN_A_PATH)) > MOST_WORDS_IN_A_PATH
        if "\n" in source or (is_long and not os.path.exists(resolved(source))):
            raise TypeError("a str is taken for a path: to read text that is in memory, pass [text]")
    if isinstance(source, str | os.PathLike):
        return TextFiles(source, encoding, errors)
    return source


def single_column(source: object, column: str | None = None) -> Iterable[object]:
    """Return a table's `column`, or its only one. Anything that is no table is returned as it is."""
    if is_frame(source):
        names = list(getattr(source, "column_names", None) or source.columns)  # type: ignore[attr-defined]
        if column is None and len(names) == 1:
            column = names[0]
        if names.count(column) != 1:
            listed = [str(name) for name in names]
            if column is None:
                raise TypeError(f'pass one column of this table, as in frame["text"]. It has {listed}')
            raise missing_column("the table", column, listed)
        return np.asarray(source[column], "O")  # type: ignore[index]
    if column is not None:
        raise TypeError(f"column= is for files and tables. Pass the texts, such as data[{column!r}]")
    if isinstance(source, Mapping):
        raise TypeError(f"a {type(source).__name__} would be read as its keys: pass its .values()")
    if isinstance(source, np.ndarray) and source.shape[1:] == (1,):
        return np.asarray(source)[:, 0]
    if not isinstance(source, Iterable):
        raise TypeError(f"texts must be a path or an iterable of str, not {type(source).__name__}")
    return source


def _checked(texts: Iterable[object]) -> Iterator[str]:
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(
                f"text {number} is {type(text).__name__} ({repr(text)[:40]}), not str. For tokens use "
                "Corpus; for several files, TextFiles(paths); for a pandas column with gaps, fillna('')."
            )
        yield text


def _refuse_file_names(texts: object) -> None:
    """Refuse a list of paths, whose names would be read as the texts."""

    def names_a_file(text: object) -> bool:
        return isinstance(text, str) and bool(os.path.splitext(text)[1]) and os.path.isfile(text)

    if isinstance(texts, list | tuple) and texts and all(map(names_a_file, texts)):
        raise TypeError(f"these texts are the names of files, such as {texts[0]!r}: pass TextFiles(paths)")


def _paragraphs_in(texts: Iterable[str]) -> Iterator[str]:
    return chain.from_iterable(paragraphs_of(text.splitlines()) for text in texts)


def _file_texts(file: FileBlocks, column: str | None, unwrap: bool) -> Iterator[str]:
    if column is not None or is_table(file.path):
        rows = column_in(file, column)
        return _paragraphs_in(rows) if unwrap else rows
    lines = lines_of(file.blocks)
    first_line = next(lines, None)
    if first_line is None:
        return iter(())
    refuse_markup(first_line, file.path)
    refuse_records(first_line, file.path)
    lines = chain([first_line], lines)
    return paragraphs_of(lines) if unwrap else lines


def text_parts(
    source: TextFiles | Iterable[str], column: str | None, sentences: bool, language: str
) -> Iterator[str]:
    """Yield each sentence, or without `sentences` each line, row or text. A long line comes in parts."""
    texts: Iterator[str]
    if isinstance(source, TextFiles):
        texts = chain.from_iterable(_file_texts(file, column, sentences) for file in source._each_file())
    else:
        texts = _checked(single_column(source, column))
        if sentences:
            _refuse_file_names(source)
            texts = _paragraphs_in(texts)
    return sentences_of(texts, language) if sentences else texts
