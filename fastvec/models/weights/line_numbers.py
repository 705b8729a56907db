"""Tags for documents that bring none: the lines of a file, or the sentences of a corpus.

The first such corpus is numbered from 0, and each further one goes on from there. A corpus that comes again
is known by its checksums, and gets the same numbers again. Those are saved with the model, so no word that
the vocabulary left out goes into them.
"""

from collections.abc import Collection, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, checksum
from fastvec.core.transactions import Transaction
from fastvec.corpus import Corpus

# Short batches often have the same pattern, and comparing each with all before it would take quadratic time.
MOST_LOOKALIKES = 100


class _Entry(NamedTuple):
    first_tag: int
    documents: int
    #: A checksum of where the documents end and which tokens are the same word.
    pattern: int
    #: A checksum of the words, as far as they are among this many first rows of the vocabulary.
    spelling: int
    vocabulary_size: int


class Lines:
    """The first `documents` of a corpus, whose words have `rows`, or -1, in a vocabulary of some size."""

    def __init__(self, corpus: Corpus, documents: int, rows: Ids, vocabulary_size: int) -> None:
        self.corpus = corpus
        self.documents = documents
        self.rows = rows
        self.vocabulary_size = vocabulary_size
        self._offsets = corpus.offsets[: documents + 1]
        self._ids = corpus.ids[: self._offsets[-1]]

    @cached_property
    def pattern(self) -> int:
        """Words are numbered as they first appear, so a corpus's start has the ids that it would alone."""
        return checksum(np.array([checksum(self._offsets), checksum(self._ids)]))

    @cached_property
    def _hashes(self) -> np.ndarray:
        hashes = self.corpus.word_counts.fingerprints()
        is_whole = self.documents == len(self.corpus)
        return hashes if is_whole else hashes[: int(self._ids.max(initial=-1)) + 1]

    def spelling(self, vocabulary_size: int) -> int:
        """Compute a checksum of the words that the vocabulary had when it was of this size."""
        rows = self.rows[: len(self._hashes)]
        return checksum(np.where((rows >= 0) & (rows < vocabulary_size), self._hashes, 0))

    def match(self, entry: _Entry) -> bool:
        """Tell whether these are the lines that an entry was made for."""
        return self.pattern == entry.pattern and self.spelling(entry.vocabulary_size) == entry.spelling


class LineNumbers:
    """Remembers the first tag of each corpus that was numbered. `entries` are those of `as_lists`."""

    def __init__(self, entries: Iterable[Iterable[int]] = ()) -> None:
        self._entries = [_Entry(*map(int, entry)) for entry in entries]
        self._by_pattern: dict[int, list[_Entry]] = {}
        for entry in self._entries:
            self._by_pattern.setdefault(entry.pattern, []).append(entry)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def as_lists(self) -> list[list[int]]:
        """Describe each corpus by its first tag, its documents, two checksums and the vocabulary's size."""
        return list(map(list, self._entries))

    def first_tag(
        self, transaction: Transaction, lines: Lines, tags: Collection[Hashable], awaited: int
    ) -> int:
        """Choose the tag of the first of some lines, given the `tags` that are in use.

        `awaited` is the number of documents at the end of `tags` whose text `train` should be given now.
        A corpus of just that length is taken for those, even if it was prepared in another way.
        """
        lookalikes = self._by_pattern.setdefault(lines.pattern, [])
        for entry in reversed(lookalikes[-MOST_LOOKALIKES:]):
            if lines.match(entry):
                return entry.first_tag
        first = self._choose(lines, tags, awaited)
        size = lines.vocabulary_size
        entry = _Entry(first, lines.documents, lines.pattern, lines.spelling(size), size)
        transaction.call(self._entries.append, entry)
        transaction.call(lookalikes.append, entry)
        return first

    def _choose(self, lines: Lines, tags: Collection[Hashable], awaited: int) -> int:
        if not self._entries:
            if awaited == lines.documents and all(number in tags for number in range(awaited)):
                return 0
            return _after_all(tags)
        latest = self._entries[-1]
        if awaited == latest.documents == lines.documents:
            return latest.first_tag
        end = latest.first_tag + latest.documents
        wanted = latest.first_tag if _has_grown(latest, lines) else end
        if any(number in tags for number in range(end, wanted + lines.documents)):
            return _after_all(tags)
        return wanted


def _has_grown(entry: _Entry, lines: Lines) -> bool:
    """Tell whether the lines are those of the entry, with more after them."""
    if lines.documents <= entry.documents:
        return False
    return Lines(lines.corpus, entry.documents, lines.rows, lines.vocabulary_size).match(entry)


def _after_all(tags: Iterable[Hashable]) -> int:
    return 1 + max((int(tag) for tag in tags if isinstance(tag, (int, np.integer)) and tag >= 0), default=-1)
