"""Turns files, arrays and Python sentences into blocks of tokens."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial

import numpy as np

from fastvec.corpus.blocks import TokenBlock, Tokens
from fastvec.corpus.sources import Presplit
from fastvec.corpus.text_files import is_plain_text
from fastvec.corpus.tokens import TokenCodec, split_integers, split_text

BLOCK_TOKENS = 1 << 16


def is_frame(source: object) -> bool:
    """Tell whether this is a table with named columns, such as pandas, Polars and Arrow have."""
    return hasattr(source, "columns") and hasattr(source, "shape")


def has_spaces(token: object) -> bool:
    """Tell whether a token is a str of several words, and so may be a whole text."""
    return isinstance(token, str) and len(token.split(maxsplit=1)) > 1


def refuse_keyed(source: object) -> None:
    """Raise TypeError for a table or a dict, which a loop would take for its column names or keys."""
    if is_frame(source):
        raise TypeError(
            'a table is not a list of sentences. Pass one column: Prose(frame["text"]) for texts, or '
            'frame["tokens"] for token lists. If each row is a basket of items, pass frame.values.'
        )
    if isinstance(source, Mapping):
        raise TypeError(f"a {type(source).__name__} would be read as its keys: pass its .values()")


def _split_rows(rows: np.ndarray, rows_end: bool) -> Tokens:
    return split_integers(np.ascontiguousarray(rows, np.int64), rows_end)


def _integer_blocks(rows: np.ndarray) -> Iterator[TokenBlock]:
    """Yield several short rows in a block, or a long row in several."""
    width = max(rows.shape[1], 1)
    height = max(BLOCK_TOKENS // width, 1)
    for top in range(0, len(rows), height):
        for left in range(0, width, BLOCK_TOKENS):
            right = left + BLOCK_TOKENS
            yield TokenBlock(partial(_split_rows, rows[top : top + height, left:right], right >= width))


def _array_blocks(array: np.ndarray, codec: TokenCodec) -> Iterator[TokenBlock]:
    if array.dtype.kind in "bcf" or array.ndim not in (1, 2):
        raise TypeError(
            f"an array corpus must be integers with a sentence in each row, not {array.dtype} of shape "
            f"{array.shape}. For whole numbers held as floats, and perhaps padded with NaN, write "
            "numpy.nan_to_num(array, nan=-1).astype(int)."
        )
    if hasattr(array, "mask"):  # Masked cells become None, which is padding.
        return _sentence_blocks(np.atleast_2d(array), codec)
    array = np.asarray(array)
    if array.dtype.kind not in "iu":
        if array.shape[1:] == (1,) and any(map(has_spaces, array[:, 0])):
            raise TypeError("each text in this column would be one word. Write Prose(array[:, 0]).")
        return _sentence_blocks(array, codec)
    rows = np.atleast_2d(array)
    fits_int64 = array.dtype != np.uint64 or array.max(initial=0) <= np.iinfo(np.int64).max
    return _integer_blocks(rows) if fits_int64 else _sentence_blocks(rows, codec)


def _ready(tokens: Tokens) -> TokenBlock:
    return TokenBlock(lambda: tokens)


def _sentence_blocks(sentences: Iterable[object], codec: TokenCodec) -> Iterator[TokenBlock]:
    # A generator, because a class that is its own iterator may rewind each time `split` loops over it.
    remaining = (sentence for sentence in sentences)
    while True:
        tokens = codec.split(remaining, BLOCK_TOKENS)
        if not len(tokens.sentence_ends):
            return
        yield _ready(tokens)


def blocks_of(source: object, codec: TokenCodec) -> Iterator[TokenBlock]:
    """Split any input that is not `Derived`. `codec` learns the tokens that are neither str nor int."""
    if is_plain_text(source):
        return (TokenBlock(partial(split_text, block.text), block.check) for block in source._blocks())
    if isinstance(source, Presplit):
        return iter(source.blocks)
    if isinstance(source, np.ndarray):
        return _array_blocks(source, codec)
    refuse_keyed(source)
    if isinstance(source, Iterable) or hasattr(source, "__getitem__"):
        return _sentence_blocks(source, codec)  # type: ignore[arg-type]
    raise TypeError(f"a corpus must be an iterable of token lists, not {type(source).__name__}")
