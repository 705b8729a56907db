"""How threads combine the changes that each made to its own copy of a row."""

from libc.stdint cimport int64_t

from fastvec._native.dots cimport dot


cdef inline float share_to_add(const float *own, const float *others, int64_t size) noexcept nogil:
    """The share of a thread's change that is still wanted, after the changes that others made meanwhile.

    Unrelated changes add up. But where threads all made the same correction, their sum would overshoot. So a
    correction counts 1.9 times at most: from 2 up, the error would grow with each merge.
    """
    cdef float times_made = dot(own, others, size) / max(dot(own, own, size), <float>1e-30)
    return min(max(<float>1.9 - times_made, 0), 1)
