"""Input rows that belong to something else: a word's n-grams, or a document's tags."""

cimport cython


@cython.final
cdef class Groups:
    """Owner i has the rows members[starts[i]:starts[i + 1]], and no owner has more than `largest`."""

    def __init__(self, Rows rows, locks, starts, members, largest):
        self.rows, self.locks, self.starts, self.members, self.largest = rows, locks, starts, members, largest
