"""The loops behind phrases. A span is two words with nothing but connector words between them."""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp

from collections import namedtuple

import numpy as np

from fastvec.corpus.blocks import Stretch

#: Span i is ids[starts[i]:stops[i]].
Spans = namedtuple("Spans", ["starts", "stops"])
#: Places in `Spellings`: the number of the string that each lies in, and its offset in the whole text.
Places = namedtuple("Places", ["strings", "offsets"])


cdef inline int64_t end_of(
    const int64_t[::1] sentence_ends, int64_t sentence, int64_t token_count
) noexcept nogil:
    """Return where a sentence ends. Tokens after the last end count as one more sentence."""
    return sentence_ends[sentence] if sentence < sentence_ends.shape[0] else token_count


def find_spans(stretch, const uint8_t[::1] is_connector):
    """Find the `Spans` of a `Stretch`, in order. Each may share its last word with the next."""
    cdef const int32_t[::1] ids = stretch.ids
    cdef const int64_t[::1] sentence_ends = stretch.sentence_ends
    all_starts = np.empty(len(ids), np.int64)
    all_stops = np.empty(len(ids), np.int64)
    cdef int64_t[::1] starts = all_starts
    cdef int64_t[::1] stops = all_stops
    cdef int64_t count = 0
    cdef int64_t at = 0
    cdef int64_t sentence, end, previous_word
    with nogil:
        for sentence in range(sentence_ends.shape[0] + 1):
            end = end_of(sentence_ends, sentence, ids.shape[0])
            previous_word = -1
            while at < end:
                if not is_connector[ids[at]]:
                    if previous_word >= 0:
                        starts[count] = previous_word
                        stops[count] = at + 1
                        count += 1
                    previous_word = at
                at += 1
    return Spans(all_starts[:count], all_stops[:count])


def replace_spans(stretch, spans, const int32_t[::1] new_ids):
    """Make a `Stretch` in which, from the left, each span becomes its new id, unless that is -1."""
    cdef const int32_t[::1] ids = stretch.ids
    cdef const int64_t[::1] sentence_ends = stretch.sentence_ends
    cdef const int64_t[::1] starts = spans.starts
    cdef const int64_t[::1] stops = spans.stops
    all_ids = np.empty(len(ids), np.int32)
    all_ends = np.empty(len(sentence_ends) + 1, np.int64)
    cdef int32_t[::1] joined = all_ids
    cdef int64_t[::1] joined_ends = all_ends
    cdef int64_t count = 0
    cdef int64_t at = 0
    cdef int64_t span = 0
    cdef int64_t sentence, end
    with nogil:
        for sentence in range(sentence_ends.shape[0] + 1):
            end = end_of(sentence_ends, sentence, ids.shape[0])
            while at < end:
                while span < starts.shape[0] and starts[span] < at:
                    span += 1
                if span < starts.shape[0] and new_ids[span] >= 0 and starts[span] == at:
                    joined[count] = new_ids[span]
                    at = stops[span]
                else:
                    joined[count] = ids[at]
                    at += 1
                count += 1
            joined_ends[sentence] = count
    return Stretch(all_ids[:count], all_ends[:len(sentence_ends)])


def analyze(list tokens, connectors, score_candidate):
    """Join the phrases of one sentence of strings, for which arrays would cost more than they save.

    Returns its tokens, and for each one its score, or None if it is no phrase.
    """
    cdef list joined = []
    cdef list scores = []
    cdef Py_ssize_t at = 0
    cdef Py_ssize_t last = 0
    while at < len(tokens):
        score = None
        if tokens[at] not in connectors:
            last = at + 1
            while last < len(tokens) and tokens[last] in connectors:
                last += 1
            if last < len(tokens):
                phrase, score = score_candidate(tokens[at], tokens[last], tokens[at + 1:last])
        scores.append(score)
        if score is None:
            joined.append(tokens[at])
            at += 1
        else:
            joined.append(phrase)
            at = last + 1
    return joined, scores


cdef inline bint starts_with(const uint8_t *text, int64_t length, bytes prefix):
    cdef const char *wanted = prefix
    return len(prefix) <= length and memcmp(text, wanted, len(prefix)) == 0


def find_delimiters(strings, bytes delimiter):
    """Find the `Places` at which `delimiter` starts in some `Spellings`, overlapping ones too."""
    cdef const uint8_t[::1] text = strings.text
    cdef const int64_t[:, ::1] bounds = strings.bounds
    cdef const uint8_t *wanted = delimiter
    cdef int64_t length = len(delimiter)
    # Only the pages that are written take up memory.
    all_strings = np.empty(len(text) + len(bounds), np.int64)
    all_offsets = np.empty(len(text) + len(bounds), np.int64)
    cdef int64_t[::1] found_strings = all_strings
    cdef int64_t[::1] found_offsets = all_offsets
    cdef int64_t count = 0
    cdef int64_t string, at
    with nogil:
        for string in range(bounds.shape[0]):
            for at in range(bounds[string, 0], bounds[string, 1] - length + 1):
                if length == 0 or (text[at] == wanted[0] and memcmp(&text[at], wanted, length) == 0):
                    found_strings[count] = string
                    found_offsets[count] = at
                    count += 1
    return Places(all_strings[:count], all_offsets[:count])


def skip_prefixes(strings, list prefixes):
    """Find the `Places` in some `Spellings` that one or more of `prefixes`, end to end, lead up to."""
    cdef const uint8_t[::1] text = strings.text
    cdef const int64_t[:, ::1] bounds = strings.bounds
    cdef list found_strings = []
    cdef list found_offsets = []
    cdef list reached
    cdef int64_t string, at, after
    cdef bytes prefix
    for string in range(len(bounds)):
        reached = [bounds[string, 0]]
        for at in reached:
            for prefix in prefixes:
                if starts_with(&text[at], bounds[string, 1] - at, prefix):
                    after = at + len(prefix)
                    if after > reached[len(reached) - 1] or after not in reached:
                        reached.append(after)
                        found_strings.append(string)
                        found_offsets.append(after)
    return Places(np.array(found_strings, np.int64), np.array(found_offsets, np.int64))
