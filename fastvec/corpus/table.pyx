"""A hash table that numbers byte strings in order of first appearance."""

from cpython.bytearray cimport PyByteArray_FromStringAndSize
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memcpy

from fastvec._native.hashing cimport mix
from fastvec._native.simd cimport fv_prefetch

import numpy as np

from fastvec.corpus.blocks import Spellings

cdef enum:
    # A word of up to this many bytes lies whole in its slot, so finding it costs one cache line.
    LONGEST_INLINE = 11
    # Stands in a slot for the length of any longer word.
    LONG_WORD = 255
    # Slots are prefetched this many words ahead. A power of two.
    PREFETCH_DISTANCE = 32
    FIRST_SLOT_COUNT = 1024

cdef struct Slot:
    uint64_t head  # The first 8 bytes of a short word, or the hash of a long one.
    uint32_t tail  # The next 3 bytes, and in the top byte the length plus one. 0 in an empty slot.
    int32_t id

# By a short word's length: the bits of `head` and of `tail` that belong to it.
cdef uint64_t HEAD_MASKS[LONGEST_INLINE + 1]
cdef uint32_t TAIL_MASKS[LONGEST_INLINE + 1]
for word_bytes in range(LONGEST_INLINE + 1):
    HEAD_MASKS[word_bytes] = 256 ** <object>min(word_bytes, 8) - 1
    TAIL_MASKS[word_bytes] = 256 ** <object>max(word_bytes - 8, 0) - 1


cdef inline uint64_t hash_of_long_word(const uint8_t *word, int64_t length) noexcept nogil:
    cdef uint64_t value = length
    cdef uint64_t eight_bytes
    cdef int64_t at = 0
    while at < length:
        # The last piece overlaps the one before, so that nothing beyond the word is read.
        memcpy(&eight_bytes, word + min(at, length - 8), 8)
        value = mix(value ^ eight_bytes)
        at += 8
    return value


cdef inline Slot key_of(const uint8_t *word, int64_t length, int64_t readable) noexcept nogil:
    """Make the slot that a word would have. `readable` bytes from its start may be read."""
    cdef Slot key
    cdef uint64_t padded[2]
    key.id = -1
    if length > LONGEST_INLINE:
        key.head = hash_of_long_word(word, length)
        key.tail = <uint32_t>LONG_WORD << 24
        return key
    if readable <= LONGEST_INLINE:
        padded[0] = 0
        padded[1] = 0
        memcpy(padded, word, length)
        word = <const uint8_t *>padded
    memcpy(&key.head, word, 8)
    memcpy(&key.tail, word + 8, 4)
    key.head &= HEAD_MASKS[length]
    key.tail &= TAIL_MASKS[length]
    key.tail |= <uint32_t>(length + 1) << 24
    return key


cdef inline int64_t capacity_of(int64_t slot_count) noexcept nogil:
    """Return the number of words that so many slots take before probing gets slow."""
    return slot_count * 2 // 3


cdef class WordTable:
    """Distinct byte strings with their ids, by open addressing. It starts with `words`, if any.

    Any number of threads may read it, but none while one adds to it.
    """

    cdef Slot *slots
    cdef uint8_t[::1] slot_memory
    cdef int64_t slot_mask  # The number of slots, less one.
    cdef int64_t count
    cdef uint8_t *text  # Every word, each followed by a newline.
    cdef int64_t text_capacity
    cdef int64_t *starts  # Where each word starts in `text`, and where the next one will.

    def __cinit__(self):
        self.resize(FIRST_SLOT_COUNT)
        self.starts[0] = 0

    def __init__(self, words=None):
        if words is not None:
            self.reserve(len(words.bounds))
            self.add(words)

    def __dealloc__(self):
        free(self.text)
        free(self.starts)

    def __len__(self):
        return self.count

    def __reduce__(self):
        return WordTable, (self.spellings(),)

    cdef inline int64_t length_of(self, int64_t id) noexcept nogil:
        return self.starts[id + 1] - self.starts[id] - 1

    cdef inline int64_t first_probe(self, Slot key) noexcept nogil:
        return mix(key.head + key.tail * <uint64_t>0x9E3779B97F4A7C15ULL) & self.slot_mask

    cdef int resize(self, int64_t slot_count) except -1 with gil:
        """Move the words to this many slots, a power of two."""
        cdef int64_t capacity = capacity_of(slot_count)
        cdef int64_t *starts = <int64_t *>realloc(self.starts, (capacity + 1) * sizeof(int64_t))
        if not starts:
            raise MemoryError("no memory for more distinct words")
        self.starts = starts

        # From NumPy, which asks for huge pages: a large table misses the TLB on every word.
        cdef uint8_t[::1] memory = np.zeros(slot_count * sizeof(Slot), np.uint8)
        cdef Slot *slots = <Slot *>&memory[0]
        cdef Slot *old_slots = self.slots
        cdef int64_t old_count = self.slot_mask + 1 if old_slots else 0
        cdef int64_t i, at
        self.slots = slots
        self.slot_mask = slot_count - 1
        with nogil:
            for i in range(old_count):
                if old_slots[i].tail:
                    at = self.first_probe(old_slots[i])
                    while slots[at].tail:
                        at = (at + 1) & self.slot_mask
                    slots[at] = old_slots[i]
        self.slot_memory = memory
        return 0

    cdef inline bint is_spelled(self, int64_t id, const uint8_t *word, int64_t length) noexcept nogil:
        return self.length_of(id) == length and memcmp(self.text + self.starts[id], word, length) == 0

    cdef inline Slot *slot_for(self, Slot key, const uint8_t *word, int64_t length) noexcept nogil:
        """Find the slot that holds the word, or else the empty one where it belongs."""
        cdef int64_t at = self.first_probe(key)
        cdef Slot *slot = self.slots + at
        while slot.tail:
            if slot.head == key.head and slot.tail == key.tail:
                if length <= LONGEST_INLINE or self.is_spelled(slot.id, word, length):
                    break
            at = (at + 1) & self.slot_mask
            slot = self.slots + at
        return slot

    cdef int32_t insert(self, Slot key, const uint8_t *word, int64_t length) except -1 nogil:
        """Add a word that is not in the table, and return its id."""
        cdef int64_t start = self.starts[self.count]
        cdef int64_t end = start + length + 1
        cdef uint8_t *text
        if self.count == INT32_MAX:
            raise ValueError("a corpus can hold at most 2,147,483,647 distinct words")
        if self.count == capacity_of(self.slot_mask + 1):
            self.resize(2 * (self.slot_mask + 1))
        if end > self.text_capacity:
            text = <uint8_t *>realloc(self.text, 2 * end)
            if not text:
                raise MemoryError("no memory for more distinct words")
            self.text = text
            self.text_capacity = 2 * end

        memcpy(self.text + start, word, length)
        self.text[end - 1] = ord("\n")
        key.id = self.count
        self.slot_for(key, word, length)[0] = key
        self.count += 1
        self.starts[self.count] = end
        return key.id

    cdef look_up(self, const uint8_t[::1] text, const int64_t[:, ::1] bounds, bint adding):
        result = np.empty(len(bounds), np.int32)
        cdef int32_t[::1] ids = result
        cdef int64_t count = len(bounds)
        cdef int64_t i, ahead, start, length
        cdef Slot keys[PREFETCH_DISTANCE]  # A ring, for the words whose slots are being fetched.
        cdef Slot *key
        cdef Slot *slot
        with nogil:
            for i in range(-PREFETCH_DISTANCE, count):
                key = &keys[i & (PREFETCH_DISTANCE - 1)]
                if i >= 0:
                    start = bounds[i, 0]
                    length = bounds[i, 1] - start
                    slot = self.slot_for(key[0], &text[start], length)
                    if slot.tail:
                        ids[i] = slot.id
                    elif adding:
                        ids[i] = self.insert(key[0], &text[start], length)
                    else:
                        ids[i] = -1
                ahead = i + PREFETCH_DISTANCE
                if ahead < count:
                    start = bounds[ahead, 0]
                    key[0] = key_of(&text[start], bounds[ahead, 1] - start, text.shape[0] - start)
                    fv_prefetch(self.slots + self.first_probe(key[0]))
        return result

    def reserve(self, int64_t words):
        """Make room for this many words in all, which is quicker than growing step by step."""
        cdef int64_t slot_count = self.slot_mask + 1
        while capacity_of(slot_count) < words:
            slot_count *= 2
        if slot_count > self.slot_mask + 1:
            self.resize(slot_count)

    def add(self, words):
        """Return the id of each of these `Spellings`, numbering those that are new."""
        return self.look_up(words.text, words.bounds, True)

    def find(self, words):
        """Return the id of each of these `Spellings`, or -1."""
        return self.look_up(words.text, words.bounds, False)

    def id_of(self, word):
        """Return the id of one str, or -1."""
        if not isinstance(word, str):
            return -1
        cdef bytes text = str.encode(word, "utf-8", "surrogatepass")
        cdef Slot *slot = self.slot_for(key_of(text, len(text), len(text)), text, len(text))
        return slot.id if slot.tail else -1

    def fingerprints(self):
        """Compute the 64-bit FNV-1a hash of each word. Files hold these, so the function must not change."""
        result = np.empty(self.count, np.uint64)
        cdef uint64_t[::1] hashes = result
        cdef int64_t id, at
        cdef uint64_t value
        with nogil:
            for id in range(self.count):
                value = 0xCBF29CE484222325ULL
                for at in range(self.starts[id], self.starts[id + 1] - 1):
                    value = (value ^ self.text[at]) * <uint64_t>0x100000001B3ULL
                hashes[id] = value
        return result

    def sorted_ids(self):
        """Return all ids in the order of their words' bytes, which for UTF-8 is that of Python's strings."""
        first_bytes = np.zeros((self.count, 8), np.uint8)
        cdef uint8_t[:, ::1] to = first_bytes
        cdef int64_t id
        for id in range(self.count):
            memcpy(&to[id, 0], self.text + self.starts[id], min(self.length_of(id), 8))
        # Python's sort is quick on what is nearly in order, and the first bytes give that.
        rough_order = np.argsort(first_bytes.view(">u8").ravel().astype(np.uint64))
        words = [self.text[self.starts[id]:self.starts[id + 1] - 1] for id in rough_order.tolist()]
        return rough_order[sorted(range(self.count), key=words.__getitem__)]

    def lengths(self):
        """Return the number of bytes in each word."""
        return np.diff(<int64_t[:self.count + 1]>self.starts) - 1

    def spellings_from(self, int64_t first_id):
        """Copy out the words from this id on, as `Spellings`. A newline follows each."""
        if not 0 <= first_id <= self.count:
            raise IndexError(f"no word has the id {first_id}")
        all_bounds = np.empty((self.count - first_id, 2), np.int64)
        cdef int64_t[:, ::1] bounds = all_bounds
        cdef const int64_t *starts = self.starts + first_id
        cdef int64_t i
        with nogil:
            for i in range(bounds.shape[0]):
                bounds[i, 0] = starts[i] - starts[0]
                bounds[i, 1] = starts[i + 1] - starts[0] - 1
        cdef int64_t size = self.starts[self.count] - starts[0]
        return Spellings(PyByteArray_FromStringAndSize(<char *>self.text + starts[0], size), all_bounds)

    def spellings(self, wanted=None):
        """Copy out the words with the `wanted` ids, or all, as `Spellings`. A newline follows each."""
        if wanted is None:
            return self.spellings_from(0)
        cdef const int64_t[::1] ids = np.ascontiguousarray(wanted, np.int64)
        all_bounds = np.empty((len(ids), 2), np.int64)
        cdef int64_t[:, ::1] bounds = all_bounds
        cdef int64_t size = 0
        cdef int64_t i
        with nogil:
            for i in range(ids.shape[0]):
                if not 0 <= ids[i] < self.count:
                    raise IndexError(f"no word has the id {ids[i]}")
                bounds[i, 0] = size
                bounds[i, 1] = size + self.length_of(ids[i])
                size = bounds[i, 1] + 1

        text = bytearray(size)
        cdef char *to = text
        with nogil:
            for i in range(ids.shape[0]):
                memcpy(to + bounds[i, 0], self.text + self.starts[ids[i]], bounds[i, 1] + 1 - bounds[i, 0])
        return Spellings(text, all_bounds)


def checked_spellings(text, ends):
    """Make `Spellings` of words from a file, given where each ends. A newline follows each."""
    text = np.require(text, np.uint8, "C")
    ends = np.array(ends, np.int64)
    starts = np.append(0, ends + 1)[:len(ends)]
    if text.ndim != 1 or (starts > ends).any() or ends.max(initial=-1) >= len(text):
        raise ValueError("the words do not match their bounds")
    return Spellings(text, np.stack([starts, ends], axis=1))


def renumber(int32_t[::1] ids, int64_t limit):
    """Number ids under `limit` afresh, in place and in order of first appearance.

    Returns the old id of each new one.
    """
    result = np.empty(min(limit, len(ids)), np.int32)
    cdef int32_t[::1] old_ids = result
    cdef int32_t[::1] new_ids_plus_one = np.zeros(limit, np.int32)
    cdef int64_t count = 0
    cdef int64_t i
    with nogil:
        for i in range(ids.shape[0]):
            if not new_ids_plus_one[ids[i]]:
                old_ids[count] = ids[i]
                count += 1
                new_ids_plus_one[ids[i]] = count
            ids[i] = new_ids_plus_one[ids[i]] - 1
    return result[:count]


def translate(int32_t[::1] ids, const int32_t[::1] new_ids):
    """Replace each id by new_ids[id]."""
    cdef int64_t i
    with nogil:
        for i in range(ids.shape[0]):
            ids[i] = new_ids[ids[i]]


def count_ids(const int32_t[::1] ids, int64_t[::1] counts):
    """Add one to counts[id] for each id."""
    cdef int64_t i
    with nogil:
        for i in range(ids.shape[0]):
            counts[ids[i]] += 1
