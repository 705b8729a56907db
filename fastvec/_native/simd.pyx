"""Chooses the instruction set that the kernels run on."""

import os


cdef extern from "kernels.h":
    const fv_kernels *fv_supported_kernels(int rank)

cdef const fv_kernels *chosen = fv_supported_kernels(0)


cdef const fv_kernels *kernels() noexcept nogil:
    """The kernels of the instruction set in use."""
    return chosen


def supported():
    """The instruction sets that this processor can run, fastest first."""
    names = []
    while fv_supported_kernels(len(names)) != NULL:
        names.append(fv_supported_kernels(len(names)).name.decode())
    return names


def active():
    """The instruction set in use."""
    return chosen.name.decode()


def use(name):
    """Run on the named instruction set from now on. Raises ValueError unless it is supported."""
    global chosen
    names = supported()
    if name not in names:
        raise ValueError(f"FASTVEC_SIMD must be one of {', '.join(names)} on this processor, not {name!r}")
    chosen = fv_supported_kernels(names.index(name))


use(os.environ.get("FASTVEC_SIMD", "").lower() or active())
