"""Tells raw prose from tokens that someone has prepared."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from fastvec.corpus.encoded import Corpus

# This many of the commonest words are looked at, and as many again of the others.
WORDS_JUDGED = 50_000
# A word with punctuation on it, which no tokeniser would have left there.
UNSPLIT = re.compile(
    r"""
    [^\W\d_]{2} [,;:!?.\u0964] ["'”\u2019)\]]* $   # Letters, a mark, and perhaps closing quotes.
    | [\u0900-\u0963] [\u0964,] $                  # Devanagari, whose vowel signs are not letters.
    | [^\W\d_] [\u3001\u3002\uff0c]                # Chinese and Japanese, with no space after a mark.
    """,
    re.VERBOSE,
)
MARKS = {",", ".", ";", "!", "?", "\u0964", "\u3002", "\uff0c"}
# Shares of the tokens. In English prose about 0.12 are unsplit; abbreviations make up less than 0.005.
FEW_UNSPLIT = 0.01
MANY_UNSPLIT = 0.04
SOME_CAPITALS = 0.02


class Verdict(NamedTuple):
    """What a text is, and its commonest words with punctuation on them."""

    kind: Literal["prose", "tokens", "unclear"]
    examples: list[str]


def _sample_of_counts(corpus: Corpus) -> dict[str, int]:
    """Return words by falling count. Each rare one also stands for others that are left out."""
    ids = np.argsort(-corpus.counts, kind="stable")
    step = max(len(ids) // WORDS_JUDGED, 1)
    common = ids[:WORDS_JUDGED]
    rare = ids[WORDS_JUDGED::step]
    words = corpus.word_counts.words_at(np.append(common, rare))
    counts = np.append(corpus.counts[common], step * corpus.counts[rare])
    return dict(zip(words, counts.tolist(), strict=True))


def _is_unsplit(word: str) -> bool:
    is_plain = word[-1].isalnum() and word.isascii()
    return not is_plain and UNSPLIT.search(word) is not None


def judge(corpus: Corpus) -> Verdict:
    """Judge a text, given as a corpus that was split on white space."""
    counts = _sample_of_counts(corpus)
    total = max(sum(counts.values()), 1)

    def share(has_trait: Callable[[str], bool]) -> float:
        return sum(map(counts.__getitem__, filter(has_trait, counts))) / total

    unsplit_words = list(filter(_is_unsplit, counts))
    unsplit = sum(counts[word] for word in unsplit_words) / total
    lone_marks = share(MARKS.__contains__)
    if unsplit < FEW_UNSPLIT or (unsplit < MANY_UNSPLIT and lone_marks > 3 * unsplit):
        return Verdict("tokens", [])

    capitalised = share(lambda word: word[0].isupper())
    joined_phrases = share(lambda word: "_" in word[1:-2])
    was_tokenised = max(lone_marks, 10 * joined_phrases) >= unsplit / 3
    is_prose = unsplit >= MANY_UNSPLIT and capitalised >= SOME_CAPITALS and not was_tokenised
    return Verdict("prose" if is_prose else "unclear", unsplit_words[:3])
