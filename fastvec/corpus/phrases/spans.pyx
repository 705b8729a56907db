"""The loops behind phrases. A span is two words with nothing but connector words between them.

Spans and other runs of ids are given as bounds in bytes, so that a `WordTable` can number them.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp, memcpy

import numpy as np

cdef enum:
    ID_BYTES = 4
    # Words are copied in pieces of this size, so texts have as many spare bytes at the end.
    SLACK = 16


def find_spans(const int32_t[::1] ids, const int64_t[::1] ends, const uint8_t[::1] is_connector):
    result = np.empty((len(ids), 2), np.int64)
    cdef int64_t[:, ::1] spans = result
    cdef int64_t count = 0, at = 0, previous, sentence
    with nogil:
        for sentence in range(ends.shape[0]):
            previous = -1
            while at < ends[sentence]:
                if not is_connector[ids[at]]:
                    spans[count, 0], spans[count, 1] = previous * ID_BYTES, (at + 1) * ID_BYTES
                    count, previous = count + (previous >= 0), at
                at += 1
    return result[:count]


cdef inline int32_t id_at(const uint8_t *place) noexcept nogil:
    cdef int32_t id
    memcpy(&id, place, ID_BYTES)
    return id


def with_slack(text):
    return bytes(text) + bytes(SLACK)


def join_words(const uint8_t[::1] data, const int64_t[:, ::1] runs, words, bytes delimiter):
    """Each run of ids as its words, with `delimiter` between and a newline after.

    `words` is the text, `with_slack`, and the bounds of all words. Returns the same for the runs, and
    each run's first and last id.
    """
    cdef const uint8_t[::1] spellings = words[0]
    cdef const int64_t[:, ::1] word_bounds = words[1]
    cdef const char *gap = delimiter
    cdef int64_t gap_length = len(delimiter), size = 0, run, at, start, length, copied
    all_bounds, all_outer = np.empty((len(runs), 2), np.int64), np.zeros((len(runs), 2), np.int32)
    cdef int64_t[:, ::1] bounds = all_bounds
    cdef int32_t[:, ::1] outer = all_outer
    cdef int32_t id
    with nogil:
        for run in range(runs.shape[0]):
            bounds[run, 0] = size
            for at in range((runs[run, 1] - runs[run, 0]) // ID_BYTES):
                id = id_at(&data[runs[run, 0] + at * ID_BYTES])
                size += word_bounds[id, 1] - word_bounds[id, 0] + gap_length * (at > 0)
            bounds[run, 1] = size
            size += 1
    result = np.empty(size + SLACK, np.uint8)
    cdef uint8_t[::1] text = result
    cdef uint8_t *to = &text[0]
    with nogil:
        for run in range(runs.shape[0]):
            for at in range((runs[run, 1] - runs[run, 0]) // ID_BYTES):
                id = outer[run, 1] = id_at(&data[runs[run, 0] + at * ID_BYTES])
                if at == 0:
                    outer[run, 0] = id
                else:
                    for copied in range(gap_length):
                        to[copied] = gap[copied]
                    to += gap_length
                start, length = word_bounds[id, 0], word_bounds[id, 1] - word_bounds[id, 0]
                for copied in range(length // SLACK + 1):
                    memcpy(to + copied * SLACK, &spellings[start + copied * SLACK], SLACK)
                to += length
            to[0] = ord("\n")
            to += 1
    return result[:size], all_bounds, all_outer


def outer_parts(const uint8_t[::1] text, const int64_t[:, ::1] bounds, bytes delimiter):
    """The bounds of the first and of the last part that splitting each string would give."""
    first, last = np.array(bounds), np.array(bounds)
    cdef int64_t[:, ::1] firsts = first, lasts = last
    cdef const uint8_t *gap = delimiter
    cdef int64_t length = len(delimiter), i, at
    for i in range(len(bounds) if length else 0):
        at = bounds[i, 0]
        while at + length <= bounds[i, 1]:
            if text[at] == gap[0] and memcmp(&text[at], gap, length) == 0:
                firsts[i, 1], lasts[i, 0] = min(firsts[i, 1], at), at + length
                at += length
            else:
                at += 1
    return first, last


def replace_spans(
    const int32_t[::1] ids, const int64_t[::1] ends, const int64_t[:, ::1] spans, const int32_t[::1] new_ids
):
    """The ids and sentence ends once, from the left, each span whose new id is not -1 becomes that."""
    result, all_ends = np.empty(len(ids), np.int32), np.empty(len(ends), np.int64)
    cdef int32_t[::1] out = result
    cdef int64_t[::1] new_ends = all_ends
    cdef int64_t count = 0, at = 0, span = 0, sentence
    with nogil:
        for sentence in range(ends.shape[0]):
            while at < ends[sentence]:
                while span < spans.shape[0] and spans[span, 0] < at * ID_BYTES:
                    span += 1
                if span < spans.shape[0] and new_ids[span] >= 0 and spans[span, 0] == at * ID_BYTES:
                    out[count], at = new_ids[span], spans[span, 1] // ID_BYTES
                else:
                    out[count], at = ids[at], at + 1
                count += 1
            new_ends[sentence] = count
    return result[:count], all_ends


def analyze(list tokens, connectors, score_candidate):
    """The same for one sentence of strings, where arrays would cost more than they save.

    Returns its tokens, and for each its score, or None if it is no phrase.
    """
    cdef list joined = [], scores = []
    cdef Py_ssize_t at = 0, end = 0
    while at < len(tokens):
        phrase = score = None
        if tokens[at] not in connectors:
            end = at + 1
            while end < len(tokens) and tokens[end] in connectors:
                end += 1
            if end < len(tokens):
                phrase, score = score_candidate(tokens[at], tokens[end], tokens[at + 1:end])
        joined.append(tokens[at] if score is None else phrase)
        scores.append(score)
        at = at + 1 if score is None else end + 1
    return joined, scores
