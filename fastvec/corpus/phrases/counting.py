"""How often each word and each candidate phrase was seen."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Ids, Longs, make_room
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map, share_out
from fastvec.core.transactions import NO_COMMITS, Transaction
from fastvec.corpus.blocks import Spellings, Stretch
from fastvec.corpus.counts import threshold_for
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.phrases import candidates
from fastvec.corpus.phrases.candidates import CandidateFinder, places_to_cut, tokens_from
from fastvec.corpus.phrases.tallies import tallied_spans, tally_spans
from fastvec.corpus.table import WordTable
from fastvec.corpus.tokens import TokenCodec

MOST_THREADS = 4
# Equal candidates are added up among so many blocks, which takes about 10 bytes a token.
BLOCKS_AT_ONCE = 16
# The candidates that start within so many tokens are spelled out together.
SPELLED_TOKENS = 1 << 17
# Readers wait while this many entries are added.
ENTRIES_AT_ONCE = 1 << 16


class Counted(NamedTuple):
    """Words or phrases, and a count for each."""

    spellings: Spellings
    counts: Longs

    def at(self, selection: np.ndarray) -> Counted:
        """Select some of them, by their numbers or by a mask."""
        return Counted(self.spellings.at(selection), self.counts[selection])


class PhraseCounts(Mapping[str, int]):
    """The count of each word and of each candidate phrase, as a read-only mapping.

    The table grows in place, so that a small update costs little. It may therefore be read only by its
    writer, or while holding `NO_COMMITS`. Entries from number `size` on belong to an update that is not
    committed, and have the count 0.
    """

    def __init__(self) -> None:
        self.table = WordTable()
        #: By id. Never shorter than the table.
        self.counts = np.zeros(0, np.int64)
        self.size = 0
        #: Entries that were rarer than this may have been dropped.
        self.pruned_below = 1

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[str]:
        return iter(TokenCodec().read(self.entries().spellings))

    def __getitem__(self, text: str) -> int:
        with NO_COMMITS:
            id = self.table.id_of(text)
            if not 0 <= id < self.size:
                raise KeyError(text)
            return int(self.counts[id])

    def entries(self, min_count: float = 0) -> Counted:
        """Copy out the entries that have at least this count."""
        with NO_COMMITS:
            if min_count <= 0 and self.size == len(self.table):
                return Counted(self.table.spellings(), self.counts[: self.size].copy())
            ids = np.flatnonzero(self.counts[: self.size] >= min_count)
            return Counted(self.table.spellings(ids), self.counts[ids])

    def counts_of(self, spellings: Spellings) -> Longs:
        """Look up many counts at once, with 0 for what was not seen."""
        with NO_COMMITS:
            ids = self.table.find(spellings)
            if self.size == 0:
                return np.zeros(len(ids), np.int64)
            return np.where(ids >= 0, self.counts[ids], 0)

    def expect(self, entries: int) -> None:
        """Make room for this many entries in all, before `add` brings them."""
        self.table.reserve(entries)
        make_room(self.counts, entries)

    def add(self, counted: Counted) -> None:
        """Add counts at once. That is only for an instance which no other thread can see yet."""
        self.expect(len(counted.counts))
        ids = self.table.add(counted.spellings)
        self.size = len(self.table)
        make_room(self.counts, self.size)
        np.add.at(self.counts, ids, counted.counts)

    def _pruned(self, counts: Longs, most: int) -> PhraseCounts:
        """Make a copy without the rarest entries, given the `counts` of the whole table."""
        # With no room to spare, every further block would prune the whole table again.
        least = threshold_for(counts, most - most // 8)
        kept = np.flatnonzero(counts >= least)
        pruned = PhraseCounts()
        pruned.add(Counted(self.table.spellings(kept), counts[kept]))
        pruned.pruned_below = max(self.pruned_below, least)
        return pruned

    def within(self, most: int) -> PhraseCounts:
        """Return this if it has at most `most` entries, or else a copy without the rarest."""
        return self if self.size <= most else self._pruned(self.counts[: self.size], most)

    def _reserve(self, spellings: Spellings) -> Longs:
        """Return the ids of entries, adding the new ones out of sight."""
        if len(self.table) > self.size:  # An interrupted update left its entries behind.
            self.table = WordTable(self.table.spellings(np.arange(self.size)))
        ids = np.empty(len(spellings.bounds), np.int64)
        for start in range(0, len(ids), ENTRIES_AT_ONCE):
            part = slice(start, start + ENTRIES_AT_ONCE)
            with NO_COMMITS:
                make_room(self.counts, len(self.table) + len(ids[part]))
                ids[part] = self.table.add(spellings.at(part))
        return ids

    def prepare_update(self, more: PhraseCounts, most: int, transaction: Transaction) -> int:
        """Note in `transaction` the steps that add `more` and keep at most `most` entries.

        Returns the count below which entries may have been dropped.
        """
        result = more
        if self.size > 0:
            added = more.entries()
            ids = self._reserve(added.spellings)
            totals = self.counts[ids] + added.counts
            if len(self.table) <= most:
                transaction.call(self.counts.put, ids, totals)
                transaction.set(self, size=len(self.table))
                return more.pruned_below
            counts = self.counts[: len(self.table)].copy()
            counts[ids] = totals
            result = self._pruned(counts, most)
        transaction.set(self, table=result.table, counts=result.counts, size=result.size)
        return max(result.pruned_below, more.pruned_below)


def _countable_stretches(corpus: Corpus, finder: CandidateFinder, tokens: int) -> Iterator[Stretch]:
    """Cut very long sentences at a word, which both parts then have, so that no candidate is lost."""
    for stretch in corpus.stretches(tokens):
        start = 0
        sentence_ends = stretch.sentence_ends[:-1]
        for place in places_to_cut(stretch, tokens):
            words = np.flatnonzero(~finder.is_connector[tokens_from(stretch, place).ids])
            if len(words):
                shared_word = place + int(words[0])
                yield Stretch(stretch.ids[start : shared_word + 1], sentence_ends)
                start = shared_word
                sentence_ends = sentence_ends[:0]
        yield Stretch(stretch.ids[start:], sentence_ends)


def _tallies(stretch: Stretch, finder: CandidateFinder) -> Ids:
    """Count the candidates of a stretch, each at the token where it first starts."""
    tallies = np.zeros(len(stretch.ids), np.int32)
    # Not by the number of cores, on which pruning would then depend.
    shards = MOST_THREADS if len(stretch.ids) > candidates.BLOCK_TOKENS else 1
    share_out(partial(tally_spans, stretch, finder.is_connector.view("u1"), tallies, shards), range(shards))
    return tallies


def _spell_tallied(finder: CandidateFinder, ids: Ids, tallies: Ids, start: int) -> Counted:
    """Spell out the candidates that have a tally among the `SPELLED_TOKENS` from `start` on."""
    ids = ids[start:]
    tallies = tallies[start : start + SPELLED_TOKENS]
    spans = tallied_spans(ids, finder.is_connector.view("u1"), tallies)
    return Counted(
        finder.speller.spell(ids, spans.starts, spans.stops), tallies[spans.starts].astype(np.int64)
    )


def count_phrases(corpus: Corpus, connectors: Iterable[str], delimiter: str, most: int) -> PhraseCounts:
    """Count a corpus's words, other than `connectors`, and its candidates. Keeps at most `most` entries."""
    finder = CandidateFinder(corpus.word_counts, connectors, delimiter)
    vocab = PhraseCounts()
    is_word = ~finder.is_connector
    vocab.add(Counted(finder.words.at(is_word), corpus.counts[is_word]))
    threads = min(usable_cores(), MOST_THREADS) if corpus.token_count > SPELLED_TOKENS else 1
    # A low `most` asks for little memory.
    blocks_at_once = min(most // (2 * candidates.BLOCK_TOKENS) + 1, BLOCKS_AT_ONCE)
    for stretch in _countable_stretches(corpus, finder, blocks_at_once * candidates.BLOCK_TOKENS):
        tallies = _tallies(stretch, finder)
        vocab.expect(len(finder.is_connector) + int(np.count_nonzero(tallies)))
        spell = partial(_spell_tallied, finder, stretch.ids, tallies)
        with closing(ordered_map(spell, range(0, len(tallies), SPELLED_TOKENS), threads)) as parts:
            for counted in parts:
                vocab.add(counted)
        vocab = vocab.within(most)
    return vocab
