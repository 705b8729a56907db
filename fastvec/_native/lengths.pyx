"""Scaling vectors to length 1: in one pass over a matrix, and with little overhead on a single one."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cython cimport floating
from libc.math cimport sqrt

from fastvec._native.dots cimport dot

from numpy import ascontiguousarray, dtype, empty_like

cdef object SINGLE = dtype("float32"), DOUBLE = dtype("float64")


cdef void scale(const floating *rows, floating *units, Py_ssize_t count, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t _, at
    cdef floating length
    for _ in range(count):
        length = <floating>sqrt(dot(rows, rows, size))
        length = 1 if length == 0 else length
        for at in range(size):
            units[at] = rows[at] / length
        rows, units = rows + size, units + size


def unit_rows(matrix):
    """A vector, or each row, scaled to length 1. A row of zeros stays as it is."""
    kind = matrix.dtype
    cdef bint single = kind is SINGLE or kind.itemsize <= (4 if kind.kind == "f" else 2)
    rows = ascontiguousarray(matrix, SINGLE if single else DOUBLE)
    rows, units = rows if rows.flags.aligned else rows.copy(), empty_like(rows)
    cdef Py_ssize_t size = max(rows.shape[rows.ndim - 1], 1)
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
