"""Starting a model from pretrained vectors, and freezing some of its words."""

import logging
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from fastvec import downloader
from fastvec.core.arguments import list_of_words
from fastvec.core.arrays import Longs, checksum
from fastvec.io.paths import FilePath
from fastvec.models.weights import Weights
from fastvec.vectors import KeyedVectors
from fastvec.vectors.means import HasVectors

logger = logging.getLogger(__name__)


#: A model, its vectors, a file of either, or the name of pretrained vectors.
type Init = HasVectors | KeyedVectors | FilePath
type Freeze = Iterable[Hashable] | bool


class Started(NamedTuple):
    """The shares of words and of tokens that `init` covered, and a checksum of this start."""

    coverage: dict[str, float] | None
    checksum: int


class PretrainedStart:
    """The arguments `init` and `freeze`: checked at once, and applied to the first vocabulary."""

    def __init__(self, init: Init | None, freeze: Freeze, vector_size: int) -> None:
        if freeze is True and init is None:
            raise ValueError("freeze=True stands for the words that init= has, so it needs init=")
        self.freeze = freeze if isinstance(freeze, bool) else list_of_words("freeze", freeze or ())
        self.init = None if init is None else downloader.vectors_from(init, "init")
        if self.init is None:
            return
        self.init.check_trained()
        size = self.init.vector_size
        if size != vector_size:
            raise ValueError(f"init has vectors of size {size}, not {vector_size}: set vector_size={size}")

    def apply(self, weights: Weights) -> Started:
        """Change fresh weights, which nobody else can see yet."""
        rows = np.zeros(0, np.int64)
        started = Started(None, 0)
        if self.init is not None:
            rows, started = _copy_vectors(self.init, weights)
        if self.freeze and self.freeze is not True:
            rows = _rows_to_freeze(self.freeze, weights.wv)
        if self.freeze:
            weights.freeze(rows)
            started = started._replace(checksum=started.checksum ^ checksum(rows))
        return started


def _copy_vectors(init: KeyedVectors, weights: Weights) -> tuple[Longs, Started]:
    keys = weights.wv.index_to_key
    # An integer must be a key of `init`, and not just one of its row numbers.
    known = [key in init.key_to_index or (isinstance(key, str) and key in init) for key in keys]
    rows = np.flatnonzero(known)
    if not len(rows):
        raise ValueError(f"init has none of the corpus's words, such as {keys[:3]}")
    vectors = np.asarray(init[[keys[row] for row in rows.tolist()]], np.float32)
    weights.wv.vectors[rows] = vectors
    weights.follow_edits()
    share_of_words = len(rows) / len(keys)
    share_of_tokens = int(weights.counts[rows].sum()) / max(int(weights.counts.sum()), 1)
    logger.info(
        "init covers %.1f%% of the words and %.1f%% of the tokens",
        100 * share_of_words,
        100 * share_of_tokens,
    )
    return rows, Started({"words": share_of_words, "tokens": share_of_tokens}, checksum(vectors))


def _rows_to_freeze(words: list[Hashable], wv: KeyedVectors) -> Longs:
    rows = np.array([wv.get_index(word, -1) for word in words], np.int64)
    missing = [word for word, row in zip(words, rows, strict=True) if row < 0]
    if len(missing) == len(words):
        raise ValueError(f"none of the words to freeze, such as {missing[0]!r}, is in the vocabulary")
    if missing:
        logger.info(
            "%d of the words to freeze, such as %r, are not in the vocabulary", len(missing), missing[0]
        )
    return np.unique(rows[rows >= 0])
