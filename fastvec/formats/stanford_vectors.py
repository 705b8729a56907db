"""The vectors.bin of Stanford's GloVe: bare doubles, whose words are in a separate vocab.txt.

It has a row for each word and then a row for each word as a context. A row is a vector and then a bias.
"""

import os
from typing import IO, NamedTuple

import numpy as np

from fastvec.core.arrays import LARGEST_VECTOR_SIZE, Floats, Longs, make_room
from fastvec.formats.raw_arrays import PIECE_BYTES
from fastvec.formats.stanford import read_vocabulary
from fastvec.io.decoding import chunks_of
from fastvec.io.paths import FilePath, resolved

DOUBLE = np.dtype("<f8")
#: One word and one context, each with a vector of one number and a bias.
FEWEST_DOUBLES = 4
# Trained weights lie well within these sizes. Text, integers and other formats' headers do not.
SMALLEST_WEIGHT = 1e-15
LARGEST_WEIGHT = 1e6


class StanfordVectors(NamedTuple):
    """The words with their counts, and for each the sum of its word and context vectors."""

    words: list[str]
    counts: Longs
    vectors: Floats


def _are_weights(values: np.ndarray) -> bool:
    with np.errstate(invalid="ignore"):
        sizes = np.abs(values[values != 0])
        return len(sizes) > 0 and bool(((sizes > SMALLEST_WEIGHT) & (sizes < LARGEST_WEIGHT)).all())


def is_doubles(head: bytes) -> bool:
    """Tell whether a file begins with what can only be weights in double precision. It has no mark."""
    count = len(head) // DOUBLE.itemsize
    if count < FEWEST_DOUBLES or not _are_weights(np.frombuffer(head, DOUBLE, count)):
        return False
    # A pair of floats passes for a double too, but the lower half of a true double is no weight.
    lower_halves = np.frombuffer(head, "<f4", 2 * count)[::2]
    return not (lower_halves.all() and _are_weights(lower_halves))


def vocabulary_beside(path: FilePath) -> str:
    """Find the vocab.txt in the folder of a vectors.bin."""
    beside = os.path.join(os.path.dirname(resolved(path)), "vocab.txt")
    if not os.path.isfile(beside):
        raise ValueError(
            f"{os.fspath(path)} holds numbers but no keys. If it is the vectors.bin of Stanford's GloVe, put "
            "its vocab.txt beside it, or name that file with fastvec.load(path, vocab=FILE)."
        )
    return beside


def _read_as_floats(file: IO[bytes], name: str, most: int) -> Floats:
    """Read doubles to the end of the file, narrowing each piece as it comes."""
    values = np.empty(0, np.float32)
    count = 0
    for chunk in chunks_of(file, PIECE_BYTES):
        if len(chunk) % DOUBLE.itemsize:
            raise EOFError(f"{name} is cut short, within a number")
        piece = np.frombuffer(chunk, DOUBLE)
        if count + len(piece) > most:
            raise ValueError(f"{name} holds vectors of over {LARGEST_VECTOR_SIZE:,} numbers")
        if not (np.abs(piece) <= np.finfo(np.float32).max).all():
            raise ValueError(f"{name} is damaged, or its training diverged: not all its numbers are finite")
        make_room(values, count + len(piece))
        values[count : count + len(piece)] = piece
        count += len(piece)
    return values[:count]


def read(file: IO[bytes], name: str, vocab: FilePath, encoding: str, errors: str) -> StanfordVectors:
    """Read the open file `name`, and its words from `vocab`. The vectors are those of GloVe's own text."""
    words, counts = read_vocabulary(vocab, encoding, errors)
    row_count = 2 * len(words)
    values = _read_as_floats(file, name, row_count * (LARGEST_VECTOR_SIZE + 1))
    row_length, left_over = divmod(len(values), row_count)
    if left_over or row_length < 2:
        raise ValueError(
            f"{name} holds {len(values):,} numbers, which is not two rows for each of the {len(words):,} "
            f"words in {os.fspath(vocab)}. Is it whole, and was it trained with that vocabulary?"
        )
    word_rows, context_rows = values.reshape(2, len(words), row_length)
    return StanfordVectors(words, counts, word_rows[:, :-1] + context_rows[:, :-1])
