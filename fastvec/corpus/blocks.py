"""The forms in which words and tokens travel, without a Python object for each."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, Longs, Text


class Spellings(NamedTuple):
    """Byte strings in one buffer. Number i is ``text[bounds[i, 0]:bounds[i, 1]]``."""

    text: Text
    bounds: Longs

    def at(self, selection: np.ndarray | slice) -> Spellings:
        """Select some of the strings, by their numbers or by a mask."""
        return Spellings(self.text, self.bounds[selection])

    def lengths(self) -> Longs:
        """Return the number of bytes in each string."""
        return self.bounds[:, 1] - self.bounds[:, 0]


class Tokens(NamedTuple):
    """Consecutive tokens of an input. Those after the last sentence end go on in the next block."""

    #: The spelling of each token, or of each distinct word if there are `ids`.
    spellings: Spellings
    #: For each sentence that ends here, the number of tokens before its end.
    sentence_ends: Longs
    #: For each token, the number of its spelling. The encoder overwrites them.
    ids: Ids | None = None


class TokenBlock(NamedTuple):
    """A part of an input, as work for a thread."""

    split: Callable[[], Tokens]
    #: Is given the text of the words that the thread had not met before, and may refuse them.
    check: Callable[[Text], None] | None = None


class Stretch(NamedTuple):
    """Consecutive tokens of a corpus, as ids. `sentence_ends` are as in `Tokens`."""

    ids: Ids
    sentence_ends: Longs

    def cut_at(self, places: Iterable[int]) -> Iterator[Stretch]:
        """Divide the stretch before each of these rising token numbers, even within a sentence."""
        start = 0
        sentences_done = 0
        for stop in places:
            sentences = int(np.searchsorted(self.sentence_ends, stop, "right"))
            yield Stretch(self.ids[start:stop], self.sentence_ends[sentences_done:sentences] - start)
            start = stop
            sentences_done = sentences
        yield Stretch(self.ids[start:], self.sentence_ends[sentences_done:] - start)
