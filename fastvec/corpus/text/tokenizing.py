"""Finds the words of many texts at once, in blocks for several threads."""

import re
from collections.abc import Container, Iterable, Iterator
from functools import partial
from itertools import accumulate

import numpy as np

from fastvec.corpus.blocks import Spellings, TokenBlock, Tokens
from fastvec.corpus.text.words import find_words, prefer_known
from fastvec.corpus.text_blocks import Unfinished

BLOCK_CHARACTERS = 1 << 19
# Where a text can be cut without cutting a word: white space, or a Chinese comma or full stop.
BETWEEN_WORDS = re.compile(r"[\s\u3001\u3002\uff0c]")


def words_in(text: str, known: Container[object] | None) -> Spellings:
    """Find the words of a text. Those that are `known` as they are written stay whole."""
    return _words_in(text.encode("utf-8", "surrogatepass"), known)


def _words_in(text: bytes, known: Container[object] | None) -> Spellings:
    words = find_words(text)
    return words if known is None else prefer_known(words, known)


def tokenize(texts: list[str], known: Container[object] | None) -> Tokens:
    """Find the words of each text, as a sentence. Only the last one may be `Unfinished`."""
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    words = _words_in(b"\n".join(encoded), known)
    text_ends = np.fromiter(accumulate(len(text) + 1 for text in encoded), np.int64, len(encoded))
    if texts and isinstance(texts[-1], Unfinished):
        text_ends = text_ends[:-1]
    return Tokens(words, np.searchsorted(words.bounds[:, 0], text_ends))


def _parts_of(text: str) -> Iterator[str]:
    """Cut a long text between words."""
    start = 0
    while gap := BETWEEN_WORDS.search(text, start + BLOCK_CHARACTERS):
        yield Unfinished(text[start : gap.end()])
        start = gap.end()
    yield Unfinished(text[start:]) if isinstance(text, Unfinished) else text[start:]


def word_blocks(texts: Iterable[str], known: Container[object] | None) -> Iterator[TokenBlock]:
    """Yield the words of texts, each of which is one sentence however long it is."""
    batch: list[str] = []
    size = 0
    for text in texts:
        size += len(text) + 1
        if size <= BLOCK_CHARACTERS and not isinstance(text, Unfinished):
            batch.append(text)
            continue
        for part in _parts_of(text):
            yield TokenBlock(partial(tokenize, [*batch, part], known))
            batch = []
        size = 0
    if batch:
        yield TokenBlock(partial(tokenize, batch, known))
