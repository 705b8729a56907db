"""Recovers from counted phrases the pairs of words that they may be made of.

Counts are kept by spelling. Where words hold the delimiter themselves, as after a first pass, one spelling
stands for several pairs, each with its own score: old_mill_pond is old_mill + pond, or old + mill_pond.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Longs
from fastvec.corpus.blocks import Spellings
from fastvec.corpus.phrases.counting import Counted, PhraseCounts
from fastvec.corpus.phrases.spans import find_delimiters, skip_prefixes

# Looking up longer strings is worth avoiding, since a phrase with many delimiters has as many parts.
LONGEST_CHEAP_LOOKUP = 1000


class Splits(NamedTuple):
    """Ways to read phrases as a first word, any connector words, and a last word. One entry for each."""

    phrases: Counted
    first_words: Counted
    last_words: Counted
    #: Whether the phrase has several delimiters, so that other pairs of words would be spelled the same.
    is_ambiguous: NDArray[np.bool_]


def _counted_parts(vocab: PhraseCounts, whole: Spellings, starts: Longs, stops: Longs) -> Counted:
    """Look up some parts of the text of `whole`."""
    parts = Spellings(whole.text, np.stack([starts, stops], axis=1))
    lengths = parts.lengths()
    if lengths.max(initial=0) <= LONGEST_CHEAP_LOOKUP:
        return Counted(parts, vocab.counts_of(parts))
    possible = np.isin(lengths, vocab.table.lengths())
    counts = np.zeros(len(lengths), np.int64)
    counts[possible] = vocab.counts_of(parts.at(possible))
    return Counted(parts, counts)


def find_splits(vocab: PhraseCounts, min_count: float, connectors: Iterable[str], delimiter: str) -> Splits:
    """Find every split, into words that were counted, of the entries that reach `min_count`.

    The caller must keep `vocab` from changing meanwhile.
    """
    entries = vocab.entries(min_count)
    text = entries.spellings
    gap = delimiter.encode()
    cuts = find_delimiters(text, gap)
    entry_starts = text.bounds[cuts.strings, 0]
    entry_stops = text.bounds[cuts.strings, 1]
    is_ambiguous = np.bincount(cuts.strings)[cuts.strings] > 1

    # The first word may end at any delimiter, and the last may start right after it.
    first_words = _counted_parts(vocab, text, entry_starts, cuts.offsets)
    split_cuts = np.flatnonzero(first_words.counts)
    last_starts = cuts.offsets[split_cuts] + len(gap)

    # Or connector words come first.
    longer = split_cuts[is_ambiguous[split_cuts]]
    rests = Spellings(text.text, np.stack([cuts.offsets[longer] + len(gap), entry_stops[longer]], axis=1))
    skipped = skip_prefixes(rests, [word.encode("utf-8", "surrogatepass") + gap for word in connectors])
    split_cuts = np.append(split_cuts, longer[skipped.strings])
    last_starts = np.append(last_starts, skipped.offsets)

    last_words = _counted_parts(vocab, text, last_starts, entry_stops[split_cuts])
    valid = np.flatnonzero(last_words.counts)
    valid = valid[np.argsort(split_cuts[valid], kind="stable")]
    split_cuts = split_cuts[valid]
    return Splits(
        phrases=entries.at(cuts.strings[split_cuts]),
        first_words=first_words.at(split_cuts),
        last_words=last_words.at(valid),
        is_ambiguous=is_ambiguous[split_cuts],
    )
