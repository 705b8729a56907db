"""Evaluation sets: files of analogy questions, and of word pairs that people rated."""

import os
import re
from collections.abc import Container
from typing import NamedTuple

from fastvec.formats.rated_pairs import Line, RatedPair, has_ratings, malformed, parse_pairs, split_fields
from fastvec.io.decoding import read_text
from fastvec.io.paths import FilePath, resolved

#: A, B and C of "A is to B as C is to ?", and the answer.
QUESTION_WORDS = 4
#: How Microsoft's set names a relation, such as JJ_JJR for an adjective and its comparative.
RELATION_TAG = re.compile(r"(?:JJ|NN|VB)[A-Z]*_(?:JJ|NN|VB)[A-Z]*")
COLUMN_NAME = re.compile(r"word[ _]?[1a]", re.IGNORECASE)
QUESTIONS_SUFFIX = ".questions"
ANSWERS_SUFFIX = ".answers"


class Section(NamedTuple):
    """Analogy questions of one kind, each of four words."""

    name: str
    questions: list[list[str]]


def _lines(path: FilePath, encoding: str) -> list[Line]:
    """Read the lines that are neither comments nor empty, as a spreadsheet's may be between delimiters."""
    texts = read_text(path, encoding).split("\n")
    lines = [Line(number, text) for number, text in enumerate(texts, 1) if text.strip(" \t,;\xa0")]
    return [line for line in lines if not line.text.lstrip().startswith("#")]


def _section_name(text: str) -> str | None:
    """Give the name on a line such as ": capitals". A question may begin with a word such as ":)"."""
    words = text.split()
    if words[0] == ":" or (words[0].startswith(":") and len(words) == 1):
        return text.strip()[1:].strip(" \t,;")
    return None


def _question_words(text: str) -> list[str]:
    """Split at white space, or else as a table's row, whose cells may hold spaces."""
    words = text.split()
    if len(words) == QUESTION_WORDS and not any(word.endswith((",", ";")) for word in words):
        return words
    for delimiter in "\t,;":
        cells = [cell for cell in split_fields(text, delimiter) if cell]
        if len(cells) == QUESTION_WORDS:
            return cells
    return words


def _answers_beside(path: FilePath) -> str | None:
    """Microsoft's set has three words a line in NAME.questions, and the rest in NAME.answers."""
    name = resolved(path)
    answers = name.removesuffix(QUESTIONS_SUFFIX) + ANSWERS_SUFFIX
    return answers if name.endswith(QUESTIONS_SUFFIX) and os.path.isfile(answers) else None


def _analogy_lines(path: FilePath, encoding: str) -> list[Line]:
    lines = _lines(path, encoding)
    answers_path = _answers_beside(path)
    if answers_path is None:
        return lines
    answers = _lines(answers_path, encoding)
    if len(answers) != len(lines):
        raise ValueError(
            f"{os.fspath(path)} has {len(lines):,} questions, but {answers_path} has {len(answers):,}"
        )
    return [
        Line(line.number, f"{line.text} {answer.text}") for line, answer in zip(lines, answers, strict=True)
    ]


def _tagged_question(words: list[str]) -> Section | None:
    """Read four words with a relation's tag anywhere among them, as a section of one question."""
    tags = [word for word in words if RELATION_TAG.fullmatch(word)]
    if len(words) != QUESTION_WORDS + 1 or len(tags) != 1:
        return None
    return Section(tags[0], [[word for word in words if word != tags[0]]])


def has_analogies(path: FilePath, encoding: str) -> bool:
    """Tell a file of analogy questions from one of rated pairs."""
    if os.fspath(path).endswith(QUESTIONS_SUFFIX):
        return True
    lines = _lines(path, encoding)
    sections = [line for line in lines if _section_name(line.text) is not None]
    if any(not has_ratings([line]) for line in sections):
        return True
    if has_ratings(lines):
        return False
    questions = (_question_words(line.text) for line in lines)
    return any(len(words) == QUESTION_WORDS or _tagged_question(words) for words in questions)


def read_analogies(path: FilePath, encoding: str) -> list[Section]:
    """Read questions of four words. A line such as ": capitals" begins a section, and none is required.

    Raises
    ------
    ValueError
        If there is no question, or a line is neither a question, a section's name nor a comment.
    """
    sections: list[Section] = []
    by_tag: dict[str, Section] = {}
    lines = _analogy_lines(path, encoding)
    if lines and COLUMN_NAME.match(lines[0].text):
        del lines[0]
    for line in lines:
        name = _section_name(line.text)
        if name is not None:
            sections.append(Section(name, []))
            continue
        words = _question_words(line.text)
        tagged = _tagged_question(words) if len(words) > QUESTION_WORDS else None
        if tagged is not None:
            by_tag.setdefault(tagged.name, Section(tagged.name, [])).questions.extend(tagged.questions)
        elif len(words) == QUESTION_WORDS:
            if not sections:
                sections.append(Section("", []))
            sections[-1].questions.append(words)
        elif os.fspath(path).endswith(QUESTIONS_SUFFIX):
            raise malformed(
                path, line, f"four words, even with the {ANSWERS_SUFFIX} file that belongs beside it"
            )
        else:
            raise malformed(path, line, "four words")
    sections += by_tag.values()
    if not any(section.questions for section in sections):
        raise ValueError(f"{os.fspath(path)} has no line with four words")
    return sections


def read_pairs(path: FilePath, delimiter: str, encoding: str, keys: Container[str] = ()) -> list[RatedPair]:
    """Read pairs of words with their ratings, from a table that may have a header and further columns.

    Parameters
    ----------
    path : path
        The file.
    delimiter : str
        What separates the columns. If it does not fit the file, the other usual ones are tried.
    encoding : str
        The file's encoding.
    keys : container of str
        The keys of the vectors to be scored. Where every word ends in a part of speech, as in "sun-n",
        those endings are removed, unless the keys have them too.

    Raises
    ------
    ValueError
        If there is no pair, or a line is neither a pair, a header nor a comment.
    """
    return parse_pairs(_lines(path, encoding), path, delimiter, keys)
