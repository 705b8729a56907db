"""Scoring vectors on analogies and on word pairs."""

import logging
import os
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Longs
from fastvec.formats.questions import has_analogies, read_analogies, read_pairs
from fastvec.io.paths import FilePath
from fastvec.vectors.nearest import QUERIES_AT_ONCE, search
from fastvec.vectors.queries import Queries, cosmul

logger = logging.getLogger(__name__)

# Enough to get past a question's own words and their spellings in other cases.
CANDIDATES = 8


class Score(NamedTuple):
    set: str
    measure: str
    score: float
    #: The share of the set whose words have vectors.
    coverage: float


def _folding(case_insensitive: bool) -> Callable[[str], str]:
    """An accent may be typed as part of its letter or after it."""
    compose = partial(unicodedata.normalize, "NFC")
    return (lambda word: compose(word).upper()) if case_insensitive else compose


class Evaluation(Queries):
    def _rows_by_spelling(self, restrict_vocab: int | None, case_insensitive: bool) -> dict[str, int]:
        """Of keys that differ only in case, the first stands for all."""
        spellings = map(str, self.index_to_key[:restrict_vocab][::-1])
        rows = range(len(self))[:restrict_vocab][::-1]
        return dict(zip(map(_folding(case_insensitive), spellings), rows, strict=True))

    def _answers(self, questions: Longs, restrict_vocab: int | None, multiply: bool) -> list[list[int]]:
        """The best rows for each a : b :: c : ?, given as three rows."""

        def multiplied(scores: Floats) -> Floats:
            a, b, c = scores.reshape(3, -1, scores.shape[1])
            return cosmul([b, c], [a])

        answers: list[list[int]] = []
        matrix = self.vectors[:restrict_vocab]
        for start in range(0, len(questions), QUERIES_AT_ONCE):
            a, b, c = unit_rows(self.vectors[questions[start : start + QUERIES_AT_ONCE].T])
            queries = np.concatenate([a, b, c]) if multiply else b + c - a
            found = search(matrix, queries, CANDIDATES, multiplied if multiply else None)
            answers += ([row for row, _ in ranking] for ranking in found)
        return answers

    def evaluate_word_analogies(
        self,
        analogies: FilePath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
        *,
        encoding: str = "utf-8",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's "correct" and "incorrect" questions, the last being the total.

        A question with a word beyond the first `restrict_vocab` is skipped, or wrong with `dummy4unknown`.
        """
        if similarity_function not in ("most_similar", "most_similar_cosmul"):
            raise ValueError(
                f"similarity_function must be most_similar or most_similar_cosmul, "
                f"not {similarity_function!r}"
            )
        rows, fold = (
            self._rows_by_spelling(restrict_vocab, case_insensitive),
            _folding(case_insensitive),
        )
        sections = [
            (name, [tuple(map(fold, words)) for words in found])
            for name, found in read_analogies(analogies, encoding)
        ]
        known = list(
            {words: 0 for _, found in sections for words in found if all(word in rows for word in words)}
        )
        asked = np.array([[rows[word] for word in words[:3]] for words in known], np.int64)
        right = {}
        for words, best in zip(
            known, self._answers(asked, restrict_vocab, similarity_function != "most_similar"), strict=True
        ):
            guesses = (fold(str(self.index_to_key[row])) for row in best)
            right[words] = next((guess for guess in guesses if guess not in words[:3]), None) == words[3]
        sections.append(("Total accuracy", [words for _, found in sections for words in found]))
        results: list[dict[str, Any]] = [
            {
                "section": name,
                "correct": [words for words in found if right.get(words)],
                "incorrect": [words for words in found if not right.get(words, not dummy4unknown)],
            }
            for name, found in sections
        ]
        correct, incorrect = len(results[-1]["correct"]), len(results[-1]["incorrect"])
        logger.info(
            "%s: %d right and %d wrong of %d questions", analogies, correct, incorrect, len(sections[-1][1])
        )
        return correct / max(correct + incorrect, 1), results

    def evaluate_word_pairs(
        self,
        pairs: FilePath,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's (correlation, p) with the ratings, and the percentage of unknown pairs."""
        from scipy import stats

        rows, fold = (
            self._rows_by_spelling(restrict_vocab, case_insensitive),
            _folding(case_insensitive),
        )
        rated = read_pairs(pairs, delimiter, encoding)
        found = np.array([[rows.get(fold(word), -1) for word in pair[:2]] for pair in rated])
        known = (found >= 0).all(axis=1)
        if known.sum() < 2:
            raise ValueError(
                f"only {known.sum()} of the {len(rated):,} pairs in {os.fspath(pairs)} have vectors"
            )
        cosines = np.zeros(len(rated))
        cosines[known] = np.einsum("ij,ij->i", *unit_rows(self.vectors[found[known].T]))
        used = known | dummy4unknown
        ratings = np.array([pair[2] for pair in rated])[used]
        pearson, spearman = stats.pearsonr(ratings, cosines[used]), stats.spearmanr(ratings, cosines[used])
        logger.info("%s: Pearson %.4f, Spearman %.4f on %d pairs", pairs, pearson[0], spearman[0], used.sum())
        return pearson, spearman, 100 * float(np.mean(~known))

    def evaluate(
        self,
        path: FilePath,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        encoding: str = "utf-8",
    ) -> Score:
        """One figure for a file of either kind."""
        options: dict[str, Any] = {
            "restrict_vocab": restrict_vocab,
            "case_insensitive": case_insensitive,
            "encoding": encoding,
        }
        name = os.path.basename(path)
        if not has_analogies(path, encoding):
            _, spearman, unknown = self.evaluate_word_pairs(path, **options)
            return Score(name, "spearman", float(spearman[0]), 1 - unknown / 100)
        accuracy, sections = self.evaluate_word_analogies(path, **options)
        asked = len(sections[-1]["correct"]) + len(sections[-1]["incorrect"])
        return Score(
            name, "accuracy", accuracy, asked / sum(len(found) for _, found in read_analogies(path, encoding))
        )
