"""Parts of messages."""

import difflib
from collections.abc import Iterable
from itertools import islice

# Suggestions come from this many of the first words, so that they come at once.
SUGGESTED_WORDS = 200_000
# Zero-width joiners do not print, but are part of the spelling in some scripts.
JOINERS = "\u200c\u200d"


def near_spellings(word: str, words: Iterable[object]) -> str:
    """Make a sentence, with a space before it, that offers those of `words` like `word`; or nothing."""
    letters = set(word.lower())
    candidates: dict[str, str] = {}
    for other in islice(words, SUGGESTED_WORDS):
        # difflib is slow, so it gets only words of about the same length and letters.
        if isinstance(other, str) and abs(len(other) - len(word)) < 3:
            lowered = other.lower()
            if len(letters ^ set(lowered)) < 4:
                candidates.setdefault(lowered, other)
    found = [repr(candidates[match]) for match in difflib.get_close_matches(word.lower(), candidates)]
    return f" Did you mean {' or '.join(found)}?" if found else ""


def printable(text: str) -> str:
    """Escape the codes that a terminal would obey, which words from files may hold."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in JOINERS else ascii(char)[1:-1] for char in text)
