"""Tells raw prose from tokens that someone has prepared."""

import re
from typing import Literal

import numpy as np

from fastvec.corpus import Corpus

WORDS_JUDGED = 50_000
# A word with punctuation on it, which no tokeniser would have left there.
UNSPLIT = re.compile(
    r"""[^\W\d_]{2}[,;:!?.\u0964]["'”\u2019)\]]*$|[\u0900-\u0963][\u0964,]$|[^\W\d_][\u3001\u3002\uff0c]"""
)
MARKS = {",", ".", ";", "!", "?", "\u0964", "\u3002", "\uff0c"}
# Shares of the tokens. In English prose about 0.12 are unsplit; abbreviations make up less than 0.005.
FEW_UNSPLIT, MANY_UNSPLIT, SOME_CAPITALS = 0.01, 0.04, 0.02


def judge(corpus: Corpus) -> tuple[Literal["prose", "tokens", "unclear"], list[str]]:
    """What a text is, given its split on white space; and its commonest words with punctuation on them."""
    ids = np.argsort(-corpus.counts, kind="stable")
    # Each of these stands for the rare words that are not looked at.
    step = max(len(ids) // WORDS_JUDGED, 1)
    counts = [
        *corpus.counts[ids[:WORDS_JUDGED]].tolist(),
        *(step * corpus.counts[ids[WORDS_JUDGED::step]]).tolist(),
    ]
    words = corpus.word_counts.words_at(np.append(ids[:WORDS_JUDGED], ids[WORDS_JUDGED::step]))
    counted, total = list(zip(words, counts, strict=True)), max(sum(counts), 1)
    examples = {word: count for word, count in counted if not word[-1].isalnum() or not word.isascii()}
    examples = {word: count for word, count in examples.items() if UNSPLIT.search(word)}
    unsplit = sum(examples.values()) / total
    alone = sum(count for word, count in counted if word in MARKS) / total
    capitals = sum(count for word, count in counted if word[0].isupper()) / total
    joined = sum(count for word, count in counted if "_" in word[1:-2]) / total
    if unsplit < FEW_UNSPLIT or (unsplit < MANY_UNSPLIT and alone > 3 * unsplit):
        return "tokens", []
    clear = unsplit >= MANY_UNSPLIT and capitals >= SOME_CAPITALS and max(alone, 10 * joined) < unsplit / 3
    return "prose" if clear else "unclear", list(examples)[:3]
