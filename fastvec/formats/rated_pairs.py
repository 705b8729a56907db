"""Tables of word pairs with ratings, in the layouts that their authors published.

    WordSim-353     Word 1, Word 2, Human (mean), and perhaps a column for each judge
    SimLex-999      word1, word2, POS, SimLex999, and six more
    SimVerb-3500    no header: two words, V, the rating, a relation
    Rare Words      no header: two words, the mean, and the single ratings
    MEN             no header: two words, perhaps as "sun-n", and the rating, between spaces
    SCWS            no header: an id, each word with its part of speech, two contexts, the mean, ...

So the words are the first two columns of text that are no labels, and the rating is the column that the
header names as such, or else the first column of numbers after the words.
"""

import csv
import math
import os
import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import NamedTuple

from fastvec.io.paths import FilePath

USUAL_DELIMITERS = ("\t", ";", ",", " ")
#: Two words and a rating.
PAIR_COLUMNS = 3
#: How many lines are enough to tell the delimiter.
SAMPLE_LINES = 200
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE | re.ASCII)
MISSING = re.compile(r"|nan|inf|n/?a|#n/a|null|none|[-?]", re.IGNORECASE)
#: A number among other text, or a spreadsheet's error such as #DIV/0!.
SPOILT_NUMBER = re.compile(r"\d|^#.")
LABEL = re.compile(r"[a-z]|nouns?|verbs?|adj(ectives?)?|adv(erbs?)?", re.IGNORECASE | re.ASCII)
PART_OF_SPEECH_ENDING = re.compile(r"-[nvj]$")
# Column names.
WORD_NAME = re.compile(r"(word|w|term|verb|lemma|concept|token)[ _]?[12ab]", re.IGNORECASE)
RATING_NAME = re.compile(r"mean|average|avg|sim|rel|score|rating|gold|human", re.IGNORECASE)
JUDGE_NAME = re.compile(r"((annotator|judge|rater|rating|score|subject|r)[ _]?)?\d{1,2}", re.IGNORECASE)
#: Published means are rounded, to one decimal at worst.
ROUNDING = 0.051
EXPECTED_FORM = "two words and a number"


class Line(NamedTuple):
    """A line of a file, and its number there."""

    number: int
    text: str


class RatedPair(NamedTuple):
    """Two words, and how alike people found them."""

    first: str
    second: str
    rating: float


class _Row(NamedTuple):
    line: Line
    cells: list[str]

    def cell(self, column: int) -> str:
        """Give a cell's text. Rows may differ in length."""
        return self.cells[column] if column < len(self.cells) else ""


def malformed(path: FilePath, line: Line, form: str) -> ValueError:
    """Make the error for a line that is not of the `form`, such as "four words"."""
    return ValueError(
        f"line {line.number} of {os.fspath(path)} is not {form}: {line.text[:60]!r}. "
        "Correct it, or begin it with # to leave it out."
    )


def split_fields(text: str, delimiter: str) -> list[str]:
    """Split a row of a table. Quotes are a spreadsheet's if they pair up, and otherwise part of a word."""
    if delimiter == " ":
        text = text.replace("\t", " ")
    cells = text.split(delimiter)
    if '"' in text and len(delimiter) == 1:
        with suppress(csv.Error):
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True, strict=True))
    cells = [cell.strip() for cell in cells]
    return [cell for cell in cells if cell] if delimiter == " " else cells


def _number(cell: str) -> float | None:
    if not NUMBER.fullmatch(cell):
        return None
    value = float(cell.replace(",", "."))
    return value if math.isfinite(value) else None


def _could_be_rated(cells: list[str]) -> bool:
    return len(cells) >= PAIR_COLUMNS and any(map(NUMBER.fullmatch, cells))


def _rated_count(lines: Sequence[Line], delimiter: str) -> int:
    return sum(_could_be_rated(split_fields(line.text, delimiter)) for line in lines[:SAMPLE_LINES])


def has_ratings(lines: Sequence[Line]) -> bool:
    """Tell whether at least half of the lines could be rated pairs."""
    most_rated = max(_rated_count(lines, delimiter) for delimiter in USUAL_DELIMITERS)
    return 2 * most_rated >= len(lines[:SAMPLE_LINES])


def _rows(lines: Sequence[Line], preferred: str) -> list[_Row]:
    """Split the lines at the first delimiter that fits about as many of them as any other does."""
    counts = {delimiter: _rated_count(lines, delimiter) for delimiter in (preferred, *USUAL_DELIMITERS)}
    fitting = [delimiter for delimiter, count in counts.items() if 2 * count > max(counts.values())]
    delimiter = fitting[0] if fitting else preferred
    rows = [_Row(line, split_fields(line.text, delimiter)) for line in lines]
    filled = [_Row(row.line, [cell for cell in row.cells if cell]) for row in rows]
    # With nothing but the pair in any row, empty cells only align it.
    return filled if all(len(row.cells) <= PAIR_COLUMNS for row in filled) else rows


def _is_header(cells: list[str]) -> bool:
    """A header names the words and the rating. Only after those may it number the judges."""
    names = [cell for cell in cells if cell]
    if len(names) < PAIR_COLUMNS or any(MISSING.fullmatch(name) for name in names):
        return False
    if names[0].lower() == "word" and names[1] == "1":  # "Word 1 Word 2 ...", split at its spaces.
        return True
    has_known_name = any(WORD_NAME.fullmatch(name) or RATING_NAME.search(name) for name in names)
    if not has_known_name and SPOILT_NUMBER.search(names[-1]):
        return False
    numbers = [name for name in names if name[0].isdigit() or NUMBER.fullmatch(name)]
    counts_judges = numbers == [str(judge) for judge in range(1, len(numbers) + 1)] and len(numbers) > 1
    return not numbers or (counts_judges and any(map(WORD_NAME.fullmatch, names)))


def _header_and_body(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """Split off the header, if there is one, and any titles above it."""
    for index, row in enumerate(rows):
        if _is_header(row.cells):
            following = rows[index + 1 : index + 2]
            if not any(_is_header(next_row.cells) for next_row in following):
                # Files that were joined end to end repeat it.
                return row.cells, [later for later in rows[index + 1 :] if later.cells != row.cells]
        elif _could_be_rated(row.cells):
            break
    return [], rows


class _Table:
    """The body of a table, and what can be told of its columns."""

    def __init__(self, header: list[str], rows: list[_Row]) -> None:
        self.rows = rows
        sample = rows[:SAMPLE_LINES]
        width = max(len(row.cells) for row in sample)
        #: The columns' names, unless the header was split into more cells than the rows have.
        self.names = dict(enumerate(header)) if len(header) <= width else {}
        self.number_columns: list[int] = []
        self.text_columns: list[int] = []
        for column in range(width):
            cells = [row.cell(column) for row in sample if row.cell(column)]
            if 2 * len(cells) < len(sample) or self.names.get(column, "").lower() == "pos":
                continue
            numbers = sum(_number(cell) is not None for cell in cells)
            if 2 * numbers >= len(cells):
                self.number_columns.append(column)
            else:
                self.text_columns.append(column)
        self.columns = sorted(self.number_columns + self.text_columns)

    def _named(self, pattern: re.Pattern[str], columns: list[int]) -> list[int]:
        return [column for column in columns if pattern.fullmatch(self.names.get(column, ""))]

    def word_columns(self) -> list[int]:
        """Find the two columns of words. Empty if there are none."""
        named = self._named(WORD_NAME, self.columns)
        if len(named) == 2:
            return named
        unlabelled = [
            column
            for column in self.text_columns
            if not all(LABEL.fullmatch(row.cell(column)) for row in self.rows)
        ]
        last_number = max(self.number_columns, default=0)
        for candidates in unlabelled, self.text_columns:
            before_rating = [column for column in candidates if column < last_number]
            if len(before_rating) >= 2:
                return before_rating[:2]
        if len(self.text_columns) == 2:
            return self.text_columns  # The rating comes first.
        if self.text_columns and (self.names or len(self.columns) > PAIR_COLUMNS):
            return []
        return self.columns[:2]  # The keys are numbers, such as the ids of nodes.

    def _is_mean_of_others(self, column: int, columns: list[int]) -> bool:
        for row in self.rows[:SAMPLE_LINES]:
            numbers = {index: _number(cell) for index, cell in enumerate(row.cells) if index >= columns[0]}
            value = numbers.pop(column, None)
            others = [number for number in numbers.values() if number is not None]
            if value is None or not others or abs(value - sum(others) / len(others)) > ROUNDING:
                return False
        return True

    def rating_columns(self, word_columns: list[int]) -> list[int]:
        """Find the column of ratings, or the judges' columns if the table has no mean. Empty if unclear."""
        others = [column for column in self.number_columns if column not in word_columns]
        candidates = [column for column in others if column > word_columns[-1]] or others
        if len(candidates) <= 1:
            return candidates
        judges = self._named(JUDGE_NAME, candidates)
        for column in candidates:
            if column not in judges and RATING_NAME.search(self.names.get(column, "")):
                return [column]
        if len(judges) > 1 and judges[0] == candidates[0]:
            return judges
        if candidates[0] in self.names:
            return candidates[:1]
        for column in candidates[0], candidates[-1]:
            if self._is_mean_of_others(column, candidates):
                return [column]
        # Whole numbers may be one judge's, or the first half of a number with a decimal comma.
        has_fractions = any(not row.cell(candidates[0]).isdecimal() for row in self.rows)
        return candidates[:1] if has_fractions else []


def _without_endings(pairs: list[RatedPair], keys: Container[str]) -> list[RatedPair]:
    words = [word for pair in pairs for word in (pair.first, pair.second)]
    if not all(map(PART_OF_SPEECH_ENDING.search, words)) or any(word in keys for word in words):
        return pairs
    return [
        RatedPair(PART_OF_SPEECH_ENDING.sub("", first), PART_OF_SPEECH_ENDING.sub("", second), rating)
        for first, second, rating in pairs
    ]


def parse_pairs(
    lines: Sequence[Line], path: FilePath, delimiter: str, keys: Container[str]
) -> list[RatedPair]:
    """Read the lines of the file at `path`. The other parameters are those of `questions.read_pairs`."""
    header, rows = _header_and_body(_rows(lines, delimiter))
    if not any(_could_be_rated(row.cells) for row in rows):
        raise ValueError(f"{os.fspath(path)} has no line with {EXPECTED_FORM}")
    table = _Table(header, rows)
    word_columns = table.word_columns()
    if len(table.columns) < PAIR_COLUMNS or not table.number_columns or not word_columns:
        unrated = [row for row in rows if not _could_be_rated(row.cells)] or rows
        raise malformed(path, unrated[0].line, EXPECTED_FORM)
    rating_columns = table.rating_columns(word_columns)
    if not rating_columns:
        raise ValueError(
            f"{os.fspath(path)} has several columns of numbers, and it is unclear which is the rating: "
            f"{rows[0].line.text[:60]!r}. Add a first line that names them, with `score` for the rating."
        )
    # Where a table has nothing but the pair, one more cell means that a word or a number was split.
    is_bare = len(header) == PAIR_COLUMNS if header else len(table.columns) == PAIR_COLUMNS
    pairs = []
    for row in rows:
        first, second = (row.cell(column) for column in word_columns)
        numbers = (_number(row.cell(column)) for column in rating_columns)
        ratings = [number for number in numbers if number is not None]
        has_surplus = is_bare and sum(map(bool, row.cells)) > PAIR_COLUMNS
        if not first or not second or len(ratings) < len(rating_columns) or has_surplus:
            raise malformed(path, row.line, EXPECTED_FORM)
        pairs.append(RatedPair(first, second, sum(ratings) / len(ratings)))
    return _without_endings(pairs, keys)
