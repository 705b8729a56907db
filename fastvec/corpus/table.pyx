"""A hash table that numbers byte strings in order of first appearance."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memcpy

from fastvec._native.hashing cimport mix
from fastvec._native.simd cimport fv_prefetch

import numpy as np

cdef enum:
    SHORT = 11  # Words of up to this many bytes lie whole in their slot, so a hit costs one cache line.
    LONG_MARK = 255
    AHEAD = 32

cdef struct Slot:
    uint64_t head  # The first 8 bytes, or a long word's hash.
    uint32_t tail  # The next 3 bytes under the length plus one; 0 in an empty slot.
    int32_t id

cdef uint64_t HEAD_MASKS[SHORT + 1]
cdef uint32_t TAIL_MASKS[SHORT + 1]
for n in range(SHORT + 1):
    HEAD_MASKS[n] = 256 ** <object>min(n, 8) - 1
    TAIL_MASKS[n] = 256 ** <object>max(n - 8, 0) - 1


cdef inline Slot key_of(const uint8_t *word, int64_t length, int64_t readable) noexcept nogil:
    cdef Slot key
    cdef uint64_t spare[2]
    cdef int64_t at = 0
    key.id = -1
    if length > SHORT:
        key.head, key.tail = length, <uint32_t>LONG_MARK << 24
        while at < length:
            memcpy(spare, word + min(at, length - 8), 8)
            key.head = mix(key.head ^ spare[0])
            at += 8
        return key
    if readable <= SHORT:
        spare[0] = spare[1] = 0
        memcpy(spare, word, length)
        word = <const uint8_t *>spare
    memcpy(&key.head, word, 8)
    memcpy(&key.tail, word + 8, 4)
    key.head &= HEAD_MASKS[length]
    key.tail = (key.tail & TAIL_MASKS[length]) | <uint32_t>(length + 1) << 24
    return key


cdef class WordTable:
    """Words are given as `text` and `bounds`: word i is text[bounds[i, 0]:bounds[i, 1]]."""

    cdef Slot *slots
    cdef uint8_t[::1] slot_bytes
    cdef int64_t mask, count, text_room
    cdef uint8_t *text  # Every word, each followed by a newline.
    cdef int64_t *starts

    def __cinit__(self):
        self.mask = 511
        self.grow()
        self.starts[0] = 0

    def __dealloc__(self):
        free(self.text)
        free(self.starts)

    def __len__(self):
        return self.count

    def __reduce__(self):
        return WordTable, (), self.packed()

    def __setstate__(self, words):
        self.add(*words)

    cdef inline int64_t home(self, Slot key) noexcept nogil:
        return mix(key.head + key.tail * <uint64_t>0x9E3779B97F4A7C15ULL) & self.mask

    cdef int grow(self) except -1 with gil:
        cdef int64_t old_size = self.mask + 1 if self.slots else 0, size = 2 * (self.mask + 1), i, at
        cdef int64_t *starts = <int64_t *>realloc(self.starts, (size // 2 + 1) * sizeof(int64_t))
        if starts:
            self.starts = starts
        cdef Slot *old = self.slots
        if not starts:
            raise MemoryError("no memory for more distinct words")
        # From NumPy, which asks for huge pages: a large table misses the TLB on every word.
        cdef uint8_t[::1] fresh = np.zeros(size * sizeof(Slot), np.uint8)
        cdef Slot *slots = <Slot *>&fresh[0]
        self.slots, self.mask = slots, size - 1
        with nogil:
            for i in range(old_size):
                if old[i].tail:
                    at = self.home(old[i])
                    while slots[at].tail:
                        at = (at + 1) & self.mask
                    slots[at] = old[i]
        self.slot_bytes = fresh
        return 0

    cdef inline Slot *slot_for(self, Slot key, const uint8_t *word, int64_t length) noexcept nogil:
        """The slot that holds the word, or else the empty one where it belongs."""
        cdef int64_t at = self.home(key)
        cdef Slot *slot = self.slots + at
        while slot.tail:
            if slot.head == key.head and slot.tail == key.tail and (
                length <= SHORT
                or self.starts[slot.id + 1] - self.starts[slot.id] == length + 1
                and memcmp(self.text + self.starts[slot.id], word, length) == 0
            ):
                break
            at = (at + 1) & self.mask
            slot = self.slots + at
        return slot

    cdef int32_t insert(self, Slot key, const uint8_t *word, int64_t length) except -1 nogil:
        cdef int64_t start = self.starts[self.count], end = start + length + 1
        cdef uint8_t *text
        if self.count == INT32_MAX:
            raise ValueError("a corpus can hold at most 2,147,483,647 distinct words")
        if 2 * self.count > self.mask:
            self.grow()
        if end > self.text_room:
            text = <uint8_t *>realloc(self.text, 2 * end)
            if not text:
                raise MemoryError("no memory for more distinct words")
            self.text, self.text_room = text, 2 * end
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
        cdef int64_t count = len(bounds), i, start, length
        cdef Slot keys[AHEAD]
        cdef Slot *slot
        with nogil:
            for i in range(-AHEAD, count):
                if i >= 0:
                    start, length = bounds[i, 0], bounds[i, 1] - bounds[i, 0]
                    slot = self.slot_for(keys[i & (AHEAD - 1)], &text[start], length)
                    if slot.tail:
                        ids[i] = slot.id
                    else:
                        ids[i] = self.insert(keys[i & (AHEAD - 1)], &text[start], length) if adding else -1
                if i + AHEAD < count:
                    start, length = bounds[i + AHEAD, 0], bounds[i + AHEAD, 1] - bounds[i + AHEAD, 0]
                    keys[i & (AHEAD - 1)] = key_of(&text[start], length, text.shape[0] - start)
                    fv_prefetch(self.slots + self.home(keys[i & (AHEAD - 1)]))
        return result

    def add(self, text, bounds):
        """Each word's id, numbering those that are new."""
        return self.look_up(text, bounds, True)

    def find(self, text, bounds):
        """Each word's id, or -1."""
        return self.look_up(text, bounds, False)

    def id_of(self, word):
        """The id of one str, or -1."""
        if not isinstance(word, str):
            return -1
        cdef bytes text = str.encode(word, "utf-8", "surrogatepass")
        cdef Slot *slot = self.slot_for(key_of(text, len(text), len(text)), text, len(text))
        return slot.id if slot.tail else -1

    def fingerprints(self):
        """A 64-bit hash of each word. Files hold these, so docs/file-format.md fixes the function."""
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
        """All ids, in the order of their words' bytes, which for UTF-8 is that of Python's strings."""
        heads = np.zeros((self.count, 8), np.uint8)
        cdef uint8_t[:, ::1] to = heads
        cdef int64_t id
        for id in range(self.count):
            memcpy(&to[id, 0], self.text + self.starts[id], min(self.starts[id + 1] - self.starts[id] - 1, 8))
        # Sorting is quick on what is nearly in order, and the first bytes give that.
        order = np.argsort(heads.view(">u8").ravel().astype(np.uint64))
        words = [self.text[self.starts[id]:self.starts[id + 1] - 1] for id in order.tolist()]
        return order[sorted(range(self.count), key=words.__getitem__)]

    def packed(self, wanted=None):
        """The text and bounds of the words with these ids, or of all. A newline follows each."""
        wanted = np.arange(self.count) if wanted is None else wanted
        cdef const int64_t[::1] ids = np.ascontiguousarray(wanted, np.int64)
        result = np.empty((len(ids), 2), np.int64)
        cdef int64_t[:, ::1] bounds = result
        cdef int64_t i, size = 0
        for i in range(len(ids)):
            if not 0 <= ids[i] < self.count:
                raise IndexError(f"no word has the id {ids[i]}")
            bounds[i, 0] = size
            size += self.starts[ids[i] + 1] - self.starts[ids[i]]
            bounds[i, 1] = size - 1
        text = bytearray(size)
        cdef char *to = text
        for i in range(len(ids)):
            memcpy(to + bounds[i, 0], self.text + self.starts[ids[i]], bounds[i, 1] + 1 - bounds[i, 0])
        return text, result


def checked_words(text, ends):
    """The text and bounds of words from a file, given where each ends. A newline follows each."""
    text, ends = np.require(text, np.uint8, "C"), np.asarray(ends, np.int64)
    bounds = np.stack([np.append(0, ends + 1)[:len(ends)], ends], axis=1)
    if text.ndim != 1 or (bounds[:, 0] > ends).any() or ends.max(initial=-1) >= len(text):
        raise ValueError("the words do not match their bounds")
    return text, bounds


def renumber(int32_t[::1] ids, int64_t limit):
    """Number ids under `limit` afresh, in order of first appearance. Returns the old id of each new one."""
    result = np.empty(min(limit, len(ids)), np.int32)
    cdef int32_t[::1] old_ids = result, new_ids = np.zeros(limit, np.int32)
    cdef int64_t i, count = 0
    with nogil:
        for i in range(ids.shape[0]):
            if not new_ids[ids[i]]:
                old_ids[count] = ids[i]
                count += 1
                new_ids[ids[i]] = count
            ids[i] = new_ids[ids[i]] - 1
    return result[:count]


def translate_and_count(int32_t[::1] ids, const int32_t[::1] new_ids, int64_t[::1] counts):
    """Replace each id by new_ids[id], and count the result."""
    cdef int64_t i
    with nogil:
        for i in range(ids.shape[0]):
            ids[i] = new_ids[ids[i]]
            counts[ids[i]] += 1
