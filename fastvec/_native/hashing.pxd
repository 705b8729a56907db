"""Hashing, and random numbers that any thread can draw."""

from libc.stdint cimport uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    """SplitMix64's finaliser: a bijection in which every input bit reaches every output bit."""
    bits = (bits ^ (bits >> 30)) * <uint64_t>0xBF58476D1CE4E5B9ULL
    bits = (bits ^ (bits >> 27)) * <uint64_t>0x94D049BB133111EBULL
    return bits ^ (bits >> 31)


cdef inline uint64_t random_at(uint64_t stream, uint64_t position) noexcept nogil:
    """Random bits that depend on nothing but their place, so any thread can draw them."""
    return mix(stream + (position + 1) * <uint64_t>0x9E3779B97F4A7C15ULL)


cdef inline uint32_t below(uint64_t bits, uint32_t limit) noexcept nogil:
    """A uniform number under `limit`, from the upper half of `bits`."""
    return ((bits >> 32) * limit) >> 32
