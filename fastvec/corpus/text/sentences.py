"""Splits paragraphs into sentences, in their original wording."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise

from fastvec.core.optional import optional_module
from fastvec.corpus.text_blocks import Unfinished

# The splitter's time grows faster than its input.
CHARACTERS_AT_ONCE = 4000
LONGEST_SENTENCE = 100_000

QUOTES = "\"'`«»\u2039\u203a“”„\u2018\u2019\u201a\u300c\u300d\u300e\u300f"
# These open a quotation even with no space before them, or with one after.
OPENING_QUOTES = "„\u201a\u300c\u300e"
BEFORE_AN_OPENING = "([{-\u2013—:\uff1a" + QUOTES
# What the splitter must not see. It keeps a quotation whole, which in a novel may be pages.
TO_HIDE = re.compile(
    rf"""
    [{QUOTES}!?\ud800-\udfff]
    (?:
        (?<=[!?]) (?=\ ?[{QUOTES}],?\ (?P<next_letter>\w))   # "What a pity!" said he.
        | (?<=['\u2019]) (?: (?<!\w.) | (?!\w) )             # Not an apostrophe within a word.
        | (?<![!?'\u2019])
    )
    """,
    re.VERBOSE,
)


def _opens_quotation(text: str, place: int) -> bool:
    before = text[place - 1] if place else " "
    after = text[place + 1 : place + 2] or " "
    if text[place] in OPENING_QUOTES:
        return True
    if after.isspace():
        # French sets a space within its quotes.
        return text[place] == "«" and before.isspace()
    if before.isspace() or before in BEFORE_AN_OPENING:
        return True
    return text[place] in "“\u2018" and after.isalnum()


def _stand_in(found: re.Match[str]) -> str:
    """Choose one character to show in place of a mark.

    A capital starts the next sentence, as an opening quote does. A space stays with the sentence before.
    """
    if found[0] in "!?":
        return "X" if found["next_letter"].islower() else found[0]
    return "X" if _opens_quotation(found.string, found.start()) else " "


def _split(text: str, language: str, segment: Callable[[str, str], list[str]]) -> list[str]:
    """Split a text into parts that add up to it."""
    shown, hidden_count = TO_HIDE.subn(_stand_in, text)
    parts = segment(language, shown)
    if hidden_count == 0:
        return parts
    borders = accumulate(map(len, parts), initial=0)
    return [text[start:stop] for start, stop in pairwise(borders)]


def sentences_of(paragraphs: Iterable[str], language: str) -> Iterator[str]:
    """Yield the sentences of each paragraph, with sentencex. A paragraph may come in `Unfinished` parts."""
    segment = optional_module("sentencex", "text").segment
    # The last sentence so far, which the next piece of its paragraph may continue.
    rest = ""
    for paragraph in paragraphs:
        if len(paragraph) <= CHARACTERS_AT_ONCE and not rest and type(paragraph) is not Unfinished:
            yield from filter(None, map(str.strip, _split(paragraph, language, segment)))
            continue
        start = 0
        is_last_piece = False
        while not is_last_piece:
            # A piece grows with `rest`, so that text without full stops is not split over and over.
            stop = start + max(CHARACTERS_AT_ONCE, len(rest))
            is_last_piece = stop >= len(paragraph)
            if not is_last_piece:
                stop = paragraph.rfind(" ", start, stop) + 1 or stop
            sentences = _split(rest + paragraph[start:stop], language, segment)
            start = stop

            goes_on = not is_last_piece or isinstance(paragraph, Unfinished)
            rest = ""
            if goes_on and sentences and len(sentences[-1]) <= LONGEST_SENTENCE:
                rest = sentences.pop()
            yield from filter(None, map(str.strip, sentences))
