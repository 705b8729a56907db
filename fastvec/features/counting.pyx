"""Rows of a sparse matrix of counts."""

from libc.stdint cimport int32_t, int64_t

from collections import namedtuple

import numpy as np

#: The entries of some rows, end to end, and how many each row has.
SparseRows = namedtuple("SparseRows", ["counts", "columns", "row_lengths"])


def count_columns(const int32_t[:, ::1] columns, const int64_t[::1] sentence_ends, int64_t width):
    """Make `SparseRows` with a row for each sentence, which counts its columns.

    `columns` has a row for each token, with the column of each n-gram that starts there, or -1.
    All columns are below `width`.
    """
    cdef int64_t most_entries = columns.shape[0] * columns.shape[1]
    all_counts = np.empty(most_entries + 1, np.int32)
    all_columns = np.zeros(most_entries + 1, np.int32)
    all_lengths = np.empty(len(sentence_ends), np.int64)
    cdef int32_t[::1] entry_counts = all_counts
    cdef int32_t[::1] entry_columns = all_columns
    cdef int64_t[::1] row_lengths = all_lengths
    # For each column, its latest entry plus one. An entry before the row's first is out of date.
    cdef int32_t[::1] latest_entries = np.zeros(width, np.int32)
    cdef const int32_t *cells = &columns[0, 0]
    cdef int64_t entry_count = 0
    cdef int64_t at = 0
    cdef int64_t sentence, first_entry, entry
    cdef int32_t column
    cdef bint is_new
    with nogil:
        for sentence in range(sentence_ends.shape[0]):
            first_entry = entry_count
            while at < sentence_ends[sentence] * columns.shape[1]:
                column = cells[at]
                at += 1
                if column < 0:
                    continue
                # Whether a word recurs cannot be predicted, so a new entry is made ready either way.
                entry_counts[entry_count] = 0
                entry_columns[entry_count] = column
                entry = latest_entries[column] - 1
                is_new = entry < first_entry
                entry = entry_count if is_new else entry
                entry_counts[entry] += 1
                latest_entries[column] = entry + 1
                entry_count += is_new
            row_lengths[sentence] = entry_count - first_entry
    return SparseRows(all_counts[:entry_count], all_columns[:entry_count], all_lengths)
