"""Scaling vectors to length 1: in one pass over a matrix, and with little overhead on a single one."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython cimport floating
from libc.math cimport sqrt

from fastvec._native.dots cimport dot

from numpy import ascontiguousarray, dtype, empty_like

cdef object SINGLE = dtype("float32")
cdef object DOUBLE = dtype("float64")


cdef void scale(const floating *rows, floating *units, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    """Divide each of `count` rows by its length, unless that is 0."""
    cdef Py_ssize_t _, column
    cdef floating length
    for _ in range(count):
        length = <floating>sqrt(dot(rows, rows, size))
        if length == 0:
            length = 1
        for column in range(size):
            units[column] = rows[column] / length
        rows += size
        units += size


cdef bint fits_single(kind) except -1:
    """Whether float32 holds every value of a dtype exactly."""
    if kind is SINGLE:
        return True
    return kind.itemsize <= (4 if kind.kind == "f" else 2)


def unit_rows(matrix):
    """A vector, or each row of an array, scaled to length 1. A row of zeros stays as it is."""
    cdef bint single = fits_single(matrix.dtype)
    rows = ascontiguousarray(matrix, SINGLE if single else DOUBLE)
    if not rows.flags.aligned:
        rows = rows.copy()
    units = empty_like(rows)
    cdef Py_ssize_t size = max(rows.shape[rows.ndim - 1], 1)
    # Plain buffers, since taking two memoryviews would cost more than scaling one vector.
    cdef Py_buffer source, target
    PyObject_GetBuffer(rows, &source, PyBUF_SIMPLE)
    PyObject_GetBuffer(units, &target, PyBUF_SIMPLE)
    if single:
        scale(<float *>source.buf, <float *>target.buf, source.len // sizeof(float) // size, size)
    else:
        scale(<double *>source.buf, <double *>target.buf, source.len // sizeof(double) // size, size)
    PyBuffer_Release(&source)
    PyBuffer_Release(&target)
    return units
