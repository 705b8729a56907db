"""The CRC-32 of large arrays, computed in parts on several threads."""

import mmap
import zlib
from collections.abc import Callable
from functools import cache
from typing import IO

import numpy as np

from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.formats.raw_arrays import pieces_of

PART_BYTES = 1 << 23
#: More threads than this only wait for memory.
MOST_THREADS = 8
# CRC-32 writes a polynomial with the lowest power in the highest bit.
ONE = 1 << 31
X_TO_THE_EIGHTH = ONE >> 8
CRC_POLYNOMIAL = 0xEDB88320


def _product(one: int, other: int) -> int:
    """Multiply two polynomials modulo that of CRC-32."""
    product = 0
    for power in range(32):
        if one & (ONE >> power):
            product ^= other
        overflows = other & 1
        other >>= 1
        if overflows:
            other ^= CRC_POLYNOMIAL
    return product


@cache
def _shift(byte_count: int) -> int:
    """Return x ** (8 * byte_count), the factor that moves a checksum past that many bytes."""
    if byte_count == 0:
        return ONE
    half = _shift(byte_count // 2)
    square = _product(half, half)
    return _product(square, X_TO_THE_EIGHTH) if byte_count % 2 else square


def _checksum_in_parts(checksum_between: Callable[[int, int], int], size: int) -> int:
    """Join the checksums of parts. Python's zlib does not offer `crc32_combine`, which does this."""
    if size <= PART_BYTES:
        return checksum_between(0, size)
    # The odd part comes first, so that each later one shifts the total by the same factor.
    stops = range(size, 0, -PART_BYTES)[::-1]

    def part_before(stop: int) -> int:
        return checksum_between(max(stop - PART_BYTES, 0), stop)

    total = 0
    for part in ordered_map(part_before, stops, min(usable_cores(), MOST_THREADS)):
        total = _product(total, _shift(PART_BYTES)) ^ part
    return total


def array_checksum(array: np.ndarray) -> int:
    """Compute the CRC-32 of an array's values, little-endian and row after row, without copying it."""
    stored_type = array.dtype.newbyteorder("<")
    if array.flags.c_contiguous and array.dtype == stored_type:
        data = array.reshape(-1).view(np.uint8).data
        return _checksum_in_parts(lambda start, stop: zlib.crc32(data[start:stop]), len(data))
    total = 0
    for piece in pieces_of(array, stored_type):
        total = zlib.crc32(piece.data, total)
    return total


def file_checksum(file: IO[bytes], offset: int, size: int) -> int:
    """Compute the CRC-32 of `size` bytes of a plain file. Each part leaves memory once it is checked."""

    def checksum_between(start: int, stop: int) -> int:
        lead = (offset + start) % mmap.ALLOCATIONGRANULARITY
        length = lead + stop - start
        with (
            mmap.mmap(file.fileno(), length, offset=offset + start - lead, access=mmap.ACCESS_READ) as mapped,
            memoryview(mapped) as data,
        ):
            return zlib.crc32(data[lead:])

    return _checksum_in_parts(checksum_between, size) if size else 0
