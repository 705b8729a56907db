"""The words around a centre word: which they are, and how they become inputs."""

cimport cython


@cython.final
cdef class Windows:
    """One thread's source of window radii, whose random draws depend on the position alone.

    Parameters
    ----------
    window
        The radius that the user asked for.
    shrink
        Whether each radius is drawn from 1..window.
    reach
        The largest radius that can matter, given the longest sentence.
    """

    def __init__(self, int window, bint shrink, int reach):
        self.window = window
        self.shrink = shrink
        self.reach = reach


@cython.final
cdef class WordInputs:
    """One thread's input vectors of words: their `rows`, or with `subwords` sums that include n-grams."""

    def __init__(self, Rows rows, Subwords subwords):
        self.rows = rows
        self.subwords = subwords
