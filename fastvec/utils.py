"""The helpers of gensim.utils that programs about embeddings use."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from fastvec.core.arguments import list_of_words
from fastvec.corpus.counts import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from fastvec.corpus.sources import files_behind
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing

__all__ = [
    "RULE_DEFAULT",
    "RULE_DISCARD",
    "RULE_KEEP",
    "any2unicode",
    "any2utf8",
    "deaccent",
    "save_as_line_sentence",
    "simple_preprocess",
    "simple_tokenize",
    "to_unicode",
    "to_utf8",
    "tokenize",
]

LETTERS = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    """Decode bytes, and leave a string as it is.

    Parameters
    ----------
    text : str or bytes
        The text.
    encoding, errors : str
        As for `bytes.decode`.

    Returns
    -------
    str
    """
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    """Encode a text as UTF-8.

    Parameters
    ----------
    text : str or bytes
        The text.
    errors, encoding : str
        How to decode it first, if it is bytes.

    Returns
    -------
    bytes
    """
    return to_unicode(text, encoding, errors).encode()


any2unicode = to_unicode
any2utf8 = to_utf8


def deaccent(text: str | bytes) -> str:
    """Take the accents off the letters of a text.

    Parameters
    ----------
    text : str or bytes
        The text, in UTF-8 if it is bytes.

    Returns
    -------
    str
    """
    text = to_unicode(text)
    if text.isascii():
        return text
    letters = (char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char) != "Mn")
    return unicodedata.normalize("NFC", "".join(letters))


def simple_tokenize(text: str) -> Iterator[str]:
    """Find the runs of letters and underscores.

    Parameters
    ----------
    text : str
        The text.

    Returns
    -------
    iterator of str
    """
    return iter(LETTERS.findall(text))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """Find the runs of letters and underscores, perhaps in lower case and without accents.

    Parameters
    ----------
    text : str or bytes
        The text.
    lowercase, to_lower, lower : bool
        Any of these gives lower case.
    deacc : bool
        Take the accents off.
    encoding, errors : str
        How to decode the text, if it is bytes.

    Returns
    -------
    iterator of str
    """
    text = to_unicode(text, encoding, errors)
    if lowercase or to_lower or lower:
        text = text.lower()
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """Split a text into lower-case tokens, as gensim does. `Prose` does more, and is much faster.

    Parameters
    ----------
    doc : str or bytes
        The text.
    deacc : bool
        Take the accents off.
    min_len, max_len : int
        Leave out shorter and longer tokens. Those that begin with an underscore are left out too.

    Returns
    -------
    list of str

    Examples
    --------
    >>> simple_preprocess("A King's 3 sons!")
    ['king', 'sons']
    """
    tokens = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: FilePath) -> None:
    """Write a sentence on each line, with a space between its tokens.

    Parameters
    ----------
    corpus : iterable of lists of str
        The sentences.
    filename : path
        The file. An old one is replaced only once the new one is whole.

    Raises
    ------
    TypeError
        If a sentence is one string.
    ValueError
        If a token holds a line break, or the file is the one that `corpus` reads.
    """
    with replacing(filename, files_behind(corpus)) as file:
        for sentence in corpus:
            line = " ".join(list_of_words("each sentence", sentence))
            if "\n" in line or "\r" in line:
                raise ValueError(f"a token holds a line break, which would split its sentence: {line[:60]!r}")
            file.write(f"{line}\n".encode())
