"""Cutting a corpus into chunks, and giving those their order and their learning rates."""

import math
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Longs
from fastvec.training.predictive import tuning
from fastvec.training.predictive.settings import Hyperparameters


class Chunk(NamedTuple):
    """One task: some excerpts of the corpus in one epoch, over which the rate goes to `final_alpha`."""

    #: Counted over all runs of the model.
    epoch: int
    #: Where each excerpt begins, and where it ends.
    starts: Longs
    stops: Longs
    alpha: float
    final_alpha: float


class Excerpts(NamedTuple):
    """How a corpus is cut up."""

    #: Where each excerpt begins, and where the last ends.
    borders: Longs
    #: The number of chunks among which they are dealt out.
    chunks: int


def even_excerpts(corpus_tokens: int, chunk_tokens: int) -> Excerpts:
    """Cut a corpus into equal excerpts, for chunks of about this length."""
    chunks = math.ceil(corpus_tokens / chunk_tokens)
    count = chunks * tuning.excerpts_per_chunk(chunks, chunk_tokens)
    return Excerpts(np.arange(count + 1, dtype=np.int64) * corpus_tokens // count, chunks)


def borders_for_tags(offsets: Longs, tag_offsets: Longs, work_per_tag: float) -> list[int]:
    """Further borders between chunks, which keep them short where documents have very many tags.

    Parameters
    ----------
    offsets, tag_offsets
        Where each document's tokens begin, and its tags.
    work_per_tag
        The multiply-adds that a tag adds to a token.
    """
    excess_tags = np.maximum(np.diff(tag_offsets) - tuning.USUAL_TAGS, 0)
    if not excess_tags.any():
        return []
    work = np.diff(offsets) * (excess_tags * float(work_per_tag))
    work_before = np.append(0, np.cumsum(work))
    border_count = int(min(work_before[-1] / tuning.CHUNK_WORK, offsets[-1]))
    work_at_borders = np.linspace(0, work_before[-1], border_count + 2)[1:-1]
    return [int(position) for position in np.interp(work_at_borders, work_before, offsets)]


class Schedule:
    """The chunks of one epoch, in the order in which they are trained.

    Each epoch deals out the excerpts anew. So a corpus that is sorted by subject trains as well as a mixed
    one, and no subject pulls the common words its way for long.

    Parameters
    ----------
    excerpts
        The pieces of the corpus.
    hyperparameters
        The source of the seed and the learning rates.
    epoch
        Counted from the start of this run.
    together
        The number of chunks in a turn.
    """

    def __init__(
        self, excerpts: Excerpts, hyperparameters: Hyperparameters, epoch: int, together: int = 1
    ) -> None:
        self._epoch = epoch
        self._overall_epoch = hyperparameters.epochs_before + epoch
        self._first_alpha = hyperparameters.alpha
        self._fall_per_epoch = (hyperparameters.alpha - hyperparameters.final_alpha) / hyperparameters.epochs
        self._together = together
        starts, stops = excerpts.borders[:-1], excerpts.borders[1:]
        if len(starts) > 1:
            order = np.random.default_rng([hyperparameters.seed, self._overall_epoch]).permutation(
                len(starts)
            )
            starts, stops = starts[order], stops[order]
        self._starts = starts.reshape(excerpts.chunks, -1)
        self._stops = stops.reshape(excerpts.chunks, -1)

    def __len__(self) -> int:
        """The number of turns."""
        return math.ceil(len(self._starts) / self._together)

    def alpha_at(self, fraction: float) -> float:
        """The learning rate when this fraction of the epoch is done."""
        return self._first_alpha - self._fall_per_epoch * (self._epoch + fraction)

    def chunks(self, turn: int) -> list[Chunk]:
        """The chunks of a turn, counted from 0."""
        alpha = self.alpha_at(turn / len(self))
        final_alpha = alpha - self._fall_per_epoch / len(self)
        first = turn * self._together
        return [
            Chunk(self._overall_epoch, self._starts[number], self._stops[number], alpha, final_alpha)
            for number in range(first, min(first + self._together, len(self._starts)))
        ]
