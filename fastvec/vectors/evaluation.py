"""Scoring vectors on analogies and on word pairs."""

import logging
import os
import unicodedata
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypedDict

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Longs
from fastvec.corpus.text import Preprocessing
from fastvec.formats.questions import has_analogies, read_analogies, read_pairs
from fastvec.io.paths import FilePath
from fastvec.vectors.nearest import QUERIES_AT_ONCE, cosmul, search

logger = logging.getLogger(__name__)

#: The words a, b, c and d of "a is to b as c is to d".
type Question = tuple[str, ...]
#: A correlation and its p-value, as SciPy gives them.
type Correlation = tuple[float, float]

# Enough to get past a question's own words and their spellings in other cases.
CANDIDATES = 8
WHOLE = slice(None)


class Score(NamedTuple):
    """The result on one evaluation set.

    Attributes
    ----------
    set : str
        The file's name.
    measure : str
        "accuracy" for analogies, or "spearman" for word pairs.
    score : float
        The value of that measure, at most 1.
    coverage : float
        The share of the set whose words have vectors.
    """

    set: str
    measure: str
    score: float
    coverage: float


class Section(TypedDict):
    """The name of a section of analogies, and its questions by outcome."""

    section: str
    correct: list[Question]
    incorrect: list[Question]


def _composed(word: str) -> str:
    # An accent may be typed as part of its letter or after it.
    return unicodedata.normalize("NFC", word)


class Lexicon:
    """The vectors under test, and the row that each word of an evaluation set means.

    A word is tried as written, then as the model's preprocessing spells it, then in any case.
    """

    def __init__(
        self,
        keys: Sequence[Hashable],
        vectors: np.ndarray,
        preprocessing: Preprocessing | None,
        case_insensitive: bool,
    ) -> None:
        self.vectors = vectors
        self.case_insensitive = case_insensitive
        self._preprocessing = preprocessing
        self._spellings = [_composed(str(key)) for key in keys]
        self.exact_rows = {spelling: row for row, spelling in enumerate(self._spellings)}
        self._caseless_rows: dict[str, int] = {}
        if case_insensitive:
            for row, spelling in enumerate(self._spellings):
                self._caseless_rows.setdefault(spelling.lower(), row)

    def row_of(self, word: str) -> int:
        """Find a word's row, or -1."""
        word = _composed(word)
        if word in self.exact_rows:
            return self.exact_rows[word]
        if self._preprocessing is not None:
            key = self._preprocessing.key_for(word)
            if key in self.exact_rows:
                return self.exact_rows[key]
        return self._caseless_rows.get(word.lower(), -1)

    def word_at(self, row: int) -> str:
        """Spell a row's key so that two rows which count as one word are equal."""
        return self._spellings[row].lower() if self.case_insensitive else self._spellings[row]


def _candidates(vectors: np.ndarray, questions: Longs, multiply: bool) -> list[list[int]]:
    """Find the best rows for each a : b :: c : ?, given as three rows."""

    def multiplied(cosines: Floats) -> Floats:
        a, b, c = cosines.reshape(3, -1, cosines.shape[1])
        return cosmul([b, c], [a])

    candidates: list[list[int]] = []
    for start in range(0, len(questions), QUERIES_AT_ONCE):
        a, b, c = unit_rows(vectors[questions[start : start + QUERIES_AT_ONCE].T])
        if multiply:
            rankings = search(vectors, np.concatenate([a, b, c]), CANDIDATES, multiplied)
        else:
            rankings = search(vectors, b + c - a, CANDIDATES)
        candidates += ([row for row, _ in ranking] for ranking in rankings)
    return candidates


def _can_be_asked(question: Question, rows: list[int]) -> bool:
    """Stemming may merge the answer with a word of the question, and those are never given as answers."""
    if min(rows) < 0:
        return False
    return rows[3] not in rows[:3] or question[3].lower() in map(str.lower, question[:3])


def _outcomes(lexicon: Lexicon, questions: list[Question], multiply: bool) -> dict[Question, bool]:
    """Tell for each question that can be asked whether the vectors answer it rightly."""
    row_of = {word: lexicon.row_of(word) for word in set().union(*questions)}
    rows_of = {question: [row_of[word] for word in question] for question in questions}
    asked = {question: rows for question, rows in rows_of.items() if _can_be_asked(question, rows)}
    given_rows = np.array([rows[:3] for rows in asked.values()], np.int64)
    all_candidates = _candidates(lexicon.vectors, given_rows, multiply)
    outcomes = {}
    for (question, rows), candidates in zip(asked.items(), all_candidates, strict=True):
        *given, expected = map(lexicon.word_at, rows)
        answers = (word for word in map(lexicon.word_at, candidates) if word not in given)
        outcomes[question] = next(answers, None) == expected
    return outcomes


def score_analogies(
    lexicon: Lexicon,
    path: FilePath,
    encoding: str,
    multiply: bool = False,
    unknown_are_wrong: bool = False,
    part: slice = WHOLE,
) -> tuple[float, list[Section]]:
    """Return the accuracy on a file of analogies, and each section's outcomes, the last being the total."""
    sections = [(name, list(map(tuple, found[part]))) for name, found in read_analogies(path, encoding)]
    questions = [question for _, found in sections for question in found]
    outcomes = _outcomes(lexicon, questions, multiply)
    # gensim reports the questions in capitals.
    shown = str.upper if lexicon.case_insensitive else str
    results = []
    for name, found in sections:
        result = Section(section=name, correct=[], incorrect=[])
        for question in found:
            if outcomes.get(question):
                result["correct"].append(tuple(map(shown, question)))
            elif question in outcomes or unknown_are_wrong:
                result["incorrect"].append(tuple(map(shown, question)))
        results.append(result)
    correct = [question for result in results for question in result["correct"]]
    incorrect = [question for result in results for question in result["incorrect"]]
    results.append(Section(section="Total accuracy", correct=correct, incorrect=incorrect))
    logger.info("%s: %d right and %d wrong of %d", path, len(correct), len(incorrect), len(questions))
    return len(correct) / max(len(correct) + len(incorrect), 1), results


def score_pairs(
    lexicon: Lexicon,
    path: FilePath,
    encoding: str,
    delimiter: str = "\t",
    unknown_are_zero: bool = False,
    part: slice = WHOLE,
) -> tuple[Correlation, Correlation, float]:
    """Return Pearson's and Spearman's correlation with the ratings, and the percentage of unknown pairs."""
    from scipy import stats

    pairs = read_pairs(path, delimiter, encoding, lexicon.exact_rows)[part]
    rows = np.array([[lexicon.row_of(one), lexicon.row_of(other)] for one, other, _ in pairs]).reshape(-1, 2)
    known = (rows >= 0).all(axis=1)
    if known.sum() < 2:
        raise ValueError(f"only {known.sum()} of the {len(pairs):,} pairs in {os.fspath(path)} have vectors")
    firsts, seconds = unit_rows(lexicon.vectors[rows[known].T])
    cosines = np.zeros(len(pairs))
    cosines[known] = np.einsum("ij,ij->i", firsts, seconds)
    used = known | unknown_are_zero
    ratings = np.array([rating for _, _, rating in pairs])
    pearson = stats.pearsonr(ratings[used], cosines[used])
    spearman = stats.spearmanr(ratings[used], cosines[used])
    logger.info("%s: Pearson %.4f, Spearman %.4f on %d pairs", path, pearson[0], spearman[0], used.sum())
    return pearson, spearman, 100 * float(np.mean(~known))


def score_set(lexicon: Lexicon, path: FilePath, encoding: str, part: slice = WHOLE) -> Score:
    """Give one figure for a file of either kind."""
    name = os.path.basename(path)
    if not has_analogies(path, encoding):
        _, (spearman, _), percent_unknown = score_pairs(lexicon, path, encoding, part=part)
        return Score(name, "spearman", float(spearman), 1 - percent_unknown / 100)
    accuracy, sections = score_analogies(lexicon, path, encoding, part=part)
    asked = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
    total = sum(len(questions[part]) for _, questions in read_analogies(path, encoding))
    if not asked:
        raise ValueError(
            f"none of the {total:,} questions in {os.fspath(path)} has vectors for all its words"
        )
    return Score(name, "accuracy", accuracy, asked / total)
