"""Lines into paragraphs, and those into sentences in their original wording."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from fastvec.core.optional import optional_module

# No editor wraps wider than this, so a longer line is a whole paragraph.
WIDEST_WRAP = 135
# The splitter's time grows faster than its input.
CHARACTERS_AT_ONCE = 4000
LONGEST_SENTENCE = 100_000
# The splitter keeps a quotation whole, which in a novel may be pages, so opening quotes are hidden from it.
# So is the mark in: "What a pity!" said he.
HIDDEN = re.compile(r"""["“\u2018'«„!?](?:(?<=[!?])(?=["”\u2019'] [a-z])|(?<![!?])(?<!\w.)(?=\w))""")


def paragraphs_of(lines: Iterable[str]) -> Iterator[str]:
    """Hard-wrapped lines are joined, up to an empty line."""
    wrapped: list[str] = []
    for line in map(str.strip, lines):
        if line:
            wrapped.append(line)
        if wrapped and not 0 < len(line) <= WIDEST_WRAP:
            yield " ".join(wrapped)
            wrapped.clear()
    if wrapped:
        yield " ".join(wrapped)


def sentences_of(paragraphs: Iterable[str], language: str) -> Iterator[str]:
    segment = optional_module("sentencex", "text").segment

    def split(text: str) -> list[str]:
        hidden, count = HIDDEN.subn("X", text)
        parts: list[str] = segment(language, hidden)
        ends = accumulate(map(len, parts), initial=0)
        return [text[start:stop] for start, stop in pairwise(ends)] if count else parts

    for paragraph in paragraphs:
        start, rest = 0, ""
        while len(paragraph) - start > CHARACTERS_AT_ONCE:
            stop = start + max(CHARACTERS_AT_ONCE, len(rest))
            stop = paragraph.rfind(" ", start, stop) + 1 or stop
            *whole, rest = split(rest + paragraph[start:stop]) or [""]
            if len(rest) > LONGEST_SENTENCE:
                whole, rest = [*whole, rest], ""
            yield from filter(None, map(str.strip, whole))
            start = stop
        yield from filter(None, map(str.strip, split(rest + paragraph[start:])))
