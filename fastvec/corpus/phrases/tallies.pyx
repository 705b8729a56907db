"""Counts the spans of a long stretch on its ids, so that each needs spelling out only about once.

The result is a tally for each token: how many spans the one that starts there stands for. The first of equal
spans takes the count of them all, and the others have 0. Where the hash table is crowded, a span stands
only for itself. That keeps the table from ever having to grow, and the tallies still add up.
"""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from fastvec._native.hashing cimport below, mix
from fastvec._native.simd cimport fv_prefetch

import numpy as np

from fastvec.corpus.phrases.spans import Spans

cdef enum:
    MOST_PROBES = 8
    # The slots of so many spans are fetched together.
    SPANS_AT_ONCE = 256
    # Short texts repeat less, so they get up to this many further slots.
    EXTRA_SLOTS = 1 << 19

cdef struct Slot:
    # The two ids of a pair. For a longer span, a hash with the top bit set, which no id has.
    uint64_t key
    int32_t start
    int32_t count  # 0 in an empty slot.

cdef struct Span:
    int32_t start
    int32_t length


cdef inline uint64_t key_of(const int32_t *ids, int32_t length) noexcept nogil:
    cdef uint64_t key = <uint64_t>ids[0] << 32 | <uint64_t>ids[1]
    cdef int32_t i
    for i in range(2, length):
        key = mix(mix(key) + ids[i]) | <uint64_t>1 << 63
    return key


cdef inline bint count_in_slots(Slot *slots, uint64_t key, const int32_t *ids, Span span) noexcept nogil:
    """Count a span in one of the first `slots`. Returns False if other spans have taken them all."""
    cdef Slot *slot
    cdef int probe
    for probe in range(MOST_PROBES):
        slot = slots + probe
        if slot.count == 0:
            slot[0] = Slot(key=key, start=span.start, count=1)
            return True
        if slot.key != key:
            continue
        if span.length == 2 or memcmp(ids + slot.start, ids + span.start, span.length * sizeof(int32_t)) == 0:
            slot.count += 1
            return True
    return False


cdef void count_spans(
    Slot *slots, uint32_t slot_count, const int32_t *ids, const Span *spans, int count, int32_t *tallies
) noexcept nogil:
    cdef uint64_t keys[SPANS_AT_ONCE]
    cdef Slot *first_probes[SPANS_AT_ONCE]
    cdef int i
    for i in range(count):
        keys[i] = key_of(ids + spans[i].start, spans[i].length)
        first_probes[i] = slots + below(mix(keys[i]), slot_count)
        fv_prefetch(first_probes[i])
    for i in range(count):
        if not count_in_slots(first_probes[i], keys[i], ids, spans[i]):
            tallies[spans[i].start] = 1


def tally_spans(stretch, const uint8_t[::1] is_connector, int32_t[::1] tallies, int shards, int shard):
    """Write the tallies of one shard of a `Stretch`'s spans among zeros. Threads may do a shard each.

    The number of `shards` is a power of two.
    """
    cdef const int32_t[::1] ids = stretch.ids
    cdef const int64_t[::1] sentence_ends = np.append(stretch.sentence_ends, len(ids))
    if len(ids) > INT32_MAX:
        raise ValueError("a sentence has a run of over 2 billion tokens with hardly any but connector words")
    cdef uint32_t slot_count = min(2 * len(ids), len(ids) // 2 + EXTRA_SLOTS) // shards
    cdef uint8_t[::1] memory = np.zeros((<int64_t>slot_count + MOST_PROBES) * sizeof(Slot), np.uint8)
    cdef Slot *slots = <Slot *>&memory[0]
    cdef Span spans[SPANS_AT_ONCE]
    cdef int count = 0
    cdef int64_t at = 0
    cdef int64_t sentence, previous_word, i
    with nogil:
        for sentence in range(sentence_ends.shape[0]):
            previous_word = -1
            while at < sentence_ends[sentence]:
                if not is_connector[ids[at]]:
                    if previous_word >= 0:
                        # Written in any case and kept only if ours, since a branch could not be predicted.
                        spans[count] = Span(start=previous_word, length=at + 1 - previous_word)
                        count += (ids[previous_word] ^ ids[at]) & (shards - 1) == shard
                        if count == SPANS_AT_ONCE:
                            count_spans(slots, slot_count, &ids[0], spans, count, &tallies[0])
                            count = 0
                    previous_word = at
                at += 1
        count_spans(slots, slot_count, &ids[0], spans, count, &tallies[0])
        for i in range(<int64_t>slot_count + MOST_PROBES):
            if slots[i].count:
                tallies[slots[i].start] = slots[i].count


def tallied_spans(const int32_t[::1] ids, const uint8_t[::1] is_connector, const int32_t[::1] tallies):
    """Find the `Spans` that have a tally, given the first few `tallies` of these `ids`."""
    all_starts = np.empty(len(tallies), np.int64)
    all_stops = np.empty(len(tallies), np.int64)
    cdef int64_t[::1] starts = all_starts
    cdef int64_t[::1] stops = all_stops
    cdef int64_t count = 0
    cdef int64_t at, span
    with nogil:
        for at in range(tallies.shape[0]):
            starts[count] = at
            count += tallies[at] != 0
        for span in range(count):
            at = starts[span] + 1
            while is_connector[ids[at]]:
                at += 1
            stops[span] = at + 1
    return Spans(all_starts[:count], all_stops[:count])
