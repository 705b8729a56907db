"""Every kind of input as a stream of blocks."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Ids, Longs
from fastvec.corpus.table import renumber
from fastvec.corpus.text_files import TextFiles, is_plain_text
from fastvec.corpus.tokens import TokenCodec, split_integers, split_text

if TYPE_CHECKING:
    from fastvec.corpus.encoded import Corpus

BLOCK_TOKENS = 1 << 16
DERIVED_TOKENS = 1 << 20


class Block(NamedTuple):
    """A part of the input. Its two functions run on a worker thread."""

    #: Gives tokens, as tokens.pyx describes them, or what `picked` makes.
    split: Callable[[], tuple[Any, ...]]
    check: Callable[[bytearray], None] | None = None


def picked(text: Any, bounds: Longs, ids: Ids, ends: Longs) -> tuple[Any, Longs, Longs, Ids]:
    """Tokens given as `ids`, which this overwrites, of the words in `bounds`. Each is hashed just once."""
    return text, bounds[renumber(ids, len(bounds))], ends, ids


class Derived(ABC):
    """Sentences that are computed from the ids of another corpus."""

    source: Any

    @abstractmethod
    def blocks(self, corpus: "Corpus") -> Iterator[Block]:
        """`corpus` is `source`, encoded."""


class Blocks(NamedTuple):
    """An input that splits itself."""

    stream: Iterable[Block]


class Selected(Derived):
    """The tokens start..stop-1 of a corpus."""

    def __init__(self, source: "Corpus", start: int, stop: int) -> None:
        self.source, self.start, self.stop = source, start, stop

    def blocks(self, corpus: "Corpus") -> Iterator[Block]:
        words, offsets = corpus.word_counts.table.packed(), corpus.offsets
        for start in range(self.start, self.stop, DERIVED_TOKENS):
            stop = min(start + DERIVED_TOKENS, self.stop)
            ends = offsets[slice(*np.searchsorted(offsets, [start, stop], "right"))]
            ends = np.append(ends[ends < stop], stop) if stop == self.stop else ends
            yield Block(partial(picked, *words, corpus.ids[start:stop].copy(), ends - start))


class Respelled(Derived):
    """A corpus with each distinct word replaced by what `respell` makes of the list; "" drops it."""

    def __init__(self, source: Any, respell: Callable[[list[Any]], list[str]]) -> None:
        self.source, self._respell = source, respell

    def blocks(self, corpus: "Corpus") -> Iterator[Block]:
        text, bounds, _ = TokenCodec().split(iter([self._respell(corpus.word_counts.words())]), 1)
        stays = bounds[:, 1] > bounds[:, 0]

        def split(ids: Ids, ends: Longs) -> Any:
            kept = np.flatnonzero(stays[ids])
            return picked(text, bounds, ids[kept], np.searchsorted(kept, ends))

        return (Block(partial(split, *stretch)) for stretch in corpus.stretches(DERIVED_TOKENS))


def _integer_blocks(rows: NDArray[Any]) -> Iterator[Block]:
    def split(part: NDArray[Any], rows_end: bool) -> tuple[Any, Longs, Longs]:
        return split_integers(np.ascontiguousarray(part, np.int64), rows_end)

    width = max(rows.shape[1], 1)
    height = max(BLOCK_TOKENS // width, 1)
    for top in range(0, len(rows), height):
        for left in range(0, width, BLOCK_TOKENS):
            right = left + BLOCK_TOKENS
            yield Block(partial(split, rows[top : top + height, left:right], right >= width))


def _array_blocks(array: NDArray[Any], codec: TokenCodec) -> Iterator[Block]:
    if array.dtype.kind in "bcf" or array.ndim not in (1, 2):
        raise TypeError(
            f"an array corpus must be integers with a sentence in each row, not {array.dtype} of shape "
            f"{array.shape}. Write array.astype(int) for whole numbers held as floats."
        )
    if array.dtype.kind not in "iu":
        return _sentence_blocks(array, codec)
    rows = np.atleast_2d(array)
    fits = array.dtype != np.uint64 or array.max(initial=0) <= np.iinfo(np.int64).max
    return _integer_blocks(rows) if fits else _sentence_blocks(rows, codec)


def _as_they_are(tokens: tuple[Any, Longs, Longs]) -> tuple[Any, Longs, Longs]:
    return tokens


def _sentence_blocks(sentences: Iterable[Any], codec: TokenCodec) -> Iterator[Block]:
    # A generator, because a class that is its own iterator may rewind each time `split` loops over it.
    remaining = (sentence for sentence in sentences)
    while len((tokens := codec.split(remaining, BLOCK_TOKENS))[2]):
        yield Block(partial(_as_they_are, tokens))


def files_behind(source: object) -> tuple[str, ...]:
    """List the local files that an input is read from, as far as it says."""
    if isinstance(source, Derived):
        return files_behind(source.source)
    if isinstance(source, str | os.PathLike):
        source = TextFiles(source)
    if isinstance(source, TextFiles):
        return source.local_files()
    return getattr(source, "_source_files", ())


def blocks_of(source: Any, codec: TokenCodec) -> Generator[Block, None, None]:
    if is_plain_text(source):
        yield from (Block(partial(split_text, block.text), block.check) for block in source.blocks())
    elif isinstance(source, Blocks):
        yield from source.stream
    elif isinstance(source, np.ndarray):
        yield from _array_blocks(source, codec)
    elif isinstance(source, Iterable) or hasattr(source, "__getitem__"):
        yield from _sentence_blocks(source, codec)
    else:
        raise TypeError(f"a corpus must be an iterable of token lists, not {type(source).__name__}")
