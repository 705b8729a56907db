"""Input rows that belong to something else: a word's n-grams, or a document's tags."""

cimport cython


@cython.final
cdef class Groups:
    """Owner i has the rows `members[starts[i]:starts[i + 1]]`. None in use has more than `largest`."""

    def __init__(self, Rows rows, starts, members, largest):
        self.rows = rows
        self.starts = starts
        self.members = members
        self.largest = largest
