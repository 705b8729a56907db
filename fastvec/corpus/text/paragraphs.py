"""Tells lines that were wrapped to a width from lines that are each a text, and joins the former.

A book or an e-mail breaks its lines where the next word would not fit, so they are about equally long and
mostly break within a sentence. Titles and posts, one to a line, do neither.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from fastvec.corpus.text_blocks import Unfinished

# No editor wraps wider than this, so a longer line is a whole paragraph.
WIDEST_WRAP = 135
# Lines with no empty one among them are judged in runs of at most this many.
MOST_LINES = 256
# Up to this many lines may be one paragraph that was broken by hand, to no particular width.
FEW_LINES = 12
# A line is full if, with the next word, it would reach this share of the width.
FULL_LINE = 0.9
# A line that reaches this share on its own is as good as full.
NEARLY_FULL_LINE = 0.8
# Shares of the breaks that fall within a sentence.
MOSTLY = 0.7
OFTEN = 0.25
# Running text has at least this many sentence ends within its lines, for each line.
SENTENCES_PER_LINE = 0.05

# With the marks of Arabic, Urdu, Devanagari, Armenian, Ethiopic and Chinese.
FINAL_MARKS = ".!?:;…\u061f\u06d4\u0964\u0965\u0589\u1362\u3002\uff01\uff1f"
CLOSING_MARKS = "\"')]*_»«”“\u2019\u300d\u300f\uff09"
NEXT_SENTENCE_IN_LINE = re.compile(
    f"(?:[{FINAL_MARKS}][{re.escape(CLOSING_MARKS)}]* +|[\u3002\uff01\uff1f])(.)"
)


class _Break(NamedTuple):
    """A line break that falls within a sentence, or after a title."""

    #: The length that the line would have with the next word.
    reach: int
    #: Whether the next line starts with a letter that is no capital.
    runs_on: bool


def _ends_sentence(line: str) -> bool:
    return line.rstrip(CLOSING_MARKS)[-1:] in FINAL_MARKS


def _break_between(line: str, following: str) -> _Break:
    # Chinese is broken after any character.
    next_word = following.partition(" ")[0] if " " in line else following[0]
    return _Break(len(line) + 1 + len(next_word), following[0].isalpha() and not following[0].isupper())


def _fills(breaks: list[_Break], width: int) -> bool:
    return sum(found.reach >= FULL_LINE * width for found in breaks) >= MOSTLY * len(breaks)


def _has_sentences(lines: list[str]) -> bool:
    """Tell whether the lines are punctuated as running text is."""
    some_line_ends_one = any(map(_ends_sentence, lines))
    first_letters = NEXT_SENTENCE_IN_LINE.findall("\n".join(lines))
    if len(lines) <= FEW_LINES and some_line_ends_one and not lines[0][0].islower():
        return True
    if not some_line_ends_one:
        first_letters = [letter for letter in first_letters if letter.isupper()]
    return len(first_letters) >= SENTENCES_PER_LINE * len(lines)


class _Unwrapper:
    """Judges the runs of lines in one file, and remembers the width of the last that was wrapped."""

    def __init__(self) -> None:
        self._width: int | None = None

    def _is_wrapped(self, lines: list[str]) -> bool:
        # Most paragraphs of a book are like the last, which takes no look at their words.
        if self._width is not None and min(map(len, lines[:-1])) >= NEARLY_FULL_LINE * self._width:
            return True
        breaks = [_break_between(*pair) for pair in pairwise(lines) if not _ends_sentence(pair[0])]
        if not breaks:
            # Each line ends with a full stop, but that of "Mr." or "etc." need not end a sentence.
            return self._width is not None and len(lines) <= FEW_LINES
        running_on = sum(found.runs_on for found in breaks) / len(breaks)
        # Not the longest, which may be a URL that no editor could break.
        width = sorted(map(len, lines))[len(lines) * 9 // 10]

        if running_on >= OFTEN and _fills(breaks, width) and _has_sentences(lines):
            self._width = width
            return True
        if len(lines) > FEW_LINES:
            return False
        is_like_the_last = self._width is not None and _fills(breaks, self._width)
        is_broken_by_hand = running_on == 1 and lines[0].lstrip(CLOSING_MARKS)[:1].isupper()
        return is_like_the_last or (is_broken_by_hand and _ends_sentence(lines[-1]))

    def paragraphs(self, lines: list[str], goes_on: bool = False) -> list[str]:
        """Join a run of lines if it is wrapped. If it `goes_on`, so does the paragraph."""
        if len(lines) < 2 or not self._is_wrapped(lines):
            return lines
        paragraph = " ".join(lines)
        return [Unfinished(paragraph + " ") if goes_on else paragraph]


def paragraphs_of(lines: Iterable[str]) -> Iterator[str]:
    """Join wrapped lines up to an empty one, and leave any other line on its own.

    A long paragraph comes in `Unfinished` parts, as a long line may.
    """
    unwrapper = _Unwrapper()
    run: list[str] = []
    within_long_line = False
    for line in lines:
        is_part = within_long_line
        within_long_line = type(line) is Unfinished
        if within_long_line:
            is_part = True
        elif not is_part:
            line = line.strip()
            if 0 < len(line) <= WIDEST_WRAP:
                run.append(line)
                if len(run) > MOST_LINES + FEW_LINES:
                    # Enough lines stay behind to be judged in their turn.
                    yield from unwrapper.paragraphs(run[:MOST_LINES], goes_on=True)
                    del run[:MOST_LINES]
                continue
        if run:
            yield from unwrapper.paragraphs(run)
            run = []
        if line or is_part:
            yield line
    yield from unwrapper.paragraphs(run)
