"""The helpers of gensim.utils that programs about embeddings use."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from fastvec.corpus.counts import RULE_DEFAULT, RULE_DISCARD, RULE_KEEP
from fastvec.io.paths import FilePath
from fastvec.io.writing import replacing

__all__ = [
    "RULE_DEFAULT", "RULE_DISCARD", "RULE_KEEP", "any2unicode", "any2utf8", "deaccent",
    "save_as_line_sentence", "simple_preprocess", "simple_tokenize", "to_unicode", "to_utf8", "tokenize",
]  # fmt: skip

LETTERS = re.compile(r"[^\W\d]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def deaccent(text: str | bytes) -> str:
    text = to_unicode(text)
    if text.isascii():
        return text
    letters = (char for char in unicodedata.normalize("NFD", text) if unicodedata.category(char) != "Mn")
    return unicodedata.normalize("NFC", "".join(letters))


def simple_tokenize(text: str) -> Iterator[str]:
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
    """The runs of letters and underscores."""
    text = to_unicode(text, encoding, errors)
    text = text.lower() if lowercase or to_lower or lower else text
    return simple_tokenize(deaccent(text) if deacc else text)


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """Lower-case tokens, without those that are too short or too long or begin with an underscore."""
    tokens = tokenize(doc, lowercase=True, deacc=deacc, errors="ignore")
    return [token for token in tokens if min_len <= len(token) <= max_len and token[0] != "_"]


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: FilePath) -> None:
    with replacing(filename) as file:
        file.writelines((" ".join(sentence) + "\n").encode() for sentence in corpus)
