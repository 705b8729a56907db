"""Parts of messages."""

import difflib
from collections.abc import Iterable
from itertools import islice
from typing import Any

# Suggestions come from this many of the first words, so that they come at once.
SUGGESTED_WORDS = 200_000


def near_spellings(word: str, words: Iterable[Any]) -> str:
    """A sentence that offers words like `word`, after a space; or nothing."""
    letters = set(word.lower())
    folded: dict[str, str] = {}
    for other in islice(words, SUGGESTED_WORDS):
        if (
            isinstance(other, str)
            and abs(len(other) - len(word)) < 3
            and len(letters ^ set(other.lower())) < 4
        ):
            folded.setdefault(other.lower(), other)
    found = [repr(folded[match]) for match in difflib.get_close_matches(word.lower(), folded)]
    return f" Did you mean {' or '.join(found)}?" if found else ""


def printable(text: str) -> str:
    """Words from files may hold codes that a terminal would obey. Joiners are part of some spellings."""
    if text.isprintable():
        return text
    return "".join(
        char if char.isprintable() or char in "\u200c\u200d" else ascii(char)[1:-1] for char in text
    )
