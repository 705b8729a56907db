"""Walks a pickle's opcodes, to refuse one that would exhaust the unpickler's memory, time or stack.

The walk keeps a stack and a memo, as the unpickler will. In place of each value they hold its weight: how
many values hashing it would visit. Tuples that refer to one another can make that number enormous in a few
bytes.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t, uint64_t

import pickletools

import numpy as np

cdef enum:
    LARGEST_TUPLE = 10000
    # Python pickles lists and dicts a thousand items at a time, so only a frozenset goes deep.
    DEEPEST_STACK = 1 << 22
    # Stands on the stack where the pickle put a mark.
    MARK = -1

cdef enum Role:
    FORBIDDEN, PLAIN, TUPLE, PUT, GET, MEMOIZE, FRAME, OPEN_MARK, STOP

cdef struct Opcode:
    Role role
    int number_bytes  # The width of the number that follows the opcode.
    bint has_data  # Whether that number is the length of data that follows in turn.
    int text_lines  # How many lines of text follow.
    bint pops_to_mark  # Whether it takes everything down to the last mark, and that mark.
    int pops  # How many values it takes besides.
    int pushes

ROLES = {
    "TUPLE": TUPLE,
    "TUPLE1": TUPLE,
    "TUPLE2": TUPLE,
    "TUPLE3": TUPLE,
    "BINPUT": PUT,
    "LONG_BINPUT": PUT,
    "BINGET": GET,
    "LONG_BINGET": GET,
    "MEMOIZE": MEMOIZE,
    "FRAME": FRAME,
    "MARK": OPEN_MARK,
    "STOP": STOP,
    # Python never writes these in protocol 2 or later.
    "PUT": FORBIDDEN,
    "GET": FORBIDDEN,
    "DUP": FORBIDDEN,
    "INST": FORBIDDEN,
}
LENGTH_BYTES = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1,
    pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4,
    pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}


cdef Opcode opcode_from(info):
    """Take what the walk needs from the standard library's description of an opcode."""
    cdef Opcode opcode
    width = info.arg.n if info.arg else 0
    opcode.role = ROLES.get(info.name, PLAIN)
    opcode.has_data = width in LENGTH_BYTES
    opcode.number_bytes = LENGTH_BYTES.get(width, max(width, 0))
    opcode.text_lines = 0
    if width == pickletools.UP_TO_NEWLINE:
        opcode.text_lines = 2 if info.name == "GLOBAL" else 1
    opcode.pops_to_mark = pickletools.markobject in info.stack_before
    opcode.pops = len(info.stack_before)
    if opcode.pops_to_mark:
        opcode.pops = info.stack_before.index(pickletools.markobject)
    opcode.pushes = len(info.stack_after)
    return opcode


# Bytes that are no opcode keep the role 0, which is FORBIDDEN.
cdef Opcode OPCODES[256]
for info in pickletools.opcodes:
    OPCODES[ord(info.code)] = opcode_from(info)


@cython.final
cdef class Walk:
    """The state of the unpickler, with weights in place of values."""

    cdef const uint8_t[::1] data
    cdef int64_t position
    cdef uint64_t number  # The argument of the latest opcode.
    cdef int64_t frame_end
    cdef int16_t[::1] stack
    cdef int64_t depth
    cdef int16_t[::1] memo
    cdef int64_t first_index  # Of the memo. Python 2 counted from 1.
    cdef int64_t next_index

    def __init__(self, const uint8_t[::1] data):
        self.data = data
        self.stack = np.empty(min(len(data), DEEPEST_STACK) + 1, np.int16)
        self.memo = np.empty(len(data) + 1, np.int16)

    cdef int refuse(self) except -1:
        raise ValueError(f"its pickle is damaged near byte {self.position:,}")

    cdef int read_argument(self, const Opcode *opcode) except -1:
        """Move to the next opcode. There must be one, since a pickle ends in STOP."""
        cdef int64_t end = self.data.shape[0]
        cdef int place
        if self.position + opcode.number_bytes >= end:
            raise EOFError
        self.number = 0
        for place in range(opcode.number_bytes):
            self.number |= <uint64_t>self.data[self.position + place] << 8 * place
        self.position += opcode.number_bytes
        for _ in range(opcode.text_lines):
            while self.position < end and self.data[self.position] != ord("\n"):
                self.position += 1
            self.position += 1
        if self.position >= end:
            raise EOFError
        if opcode.has_data:
            if self.number >= <uint64_t>(end - self.position):
                raise EOFError
            self.position += self.number
        if opcode.role == FRAME:
            self.frame_end = max(self.frame_end, self.position + <int64_t>min(self.number, <uint64_t>end))
        return 0

    cdef int remember(self, uint64_t index) except -1:
        """The unpickler sizes its memo by the highest index, so indices must count up by one."""
        if self.next_index == 0 and index == 1:
            self.first_index = 1
            self.next_index = 1
        if self.depth == 0 or index != <uint64_t>self.next_index:
            self.refuse()
        self.memo[self.next_index] = self.stack[self.depth - 1]
        self.next_index += 1
        return 0

    cdef int64_t first_operand(self, const Opcode *opcode) except -1:
        """Find the lowest place on the stack that the opcode takes."""
        cdef int64_t first = self.depth
        if opcode.pops_to_mark:
            while first > 0 and self.stack[first - 1] != MARK:
                first -= 1
            first -= 1
        first -= opcode.pops
        if first < 0:
            self.refuse()
        return first

    cdef int apply(self, const Opcode *opcode) except -1:
        """Replace the opcode's operands with its result."""
        cdef int64_t first = self.first_operand(opcode)
        cdef int64_t weight = 1
        cdef int64_t place
        if opcode.role == OPEN_MARK:
            weight = MARK
        elif opcode.role == GET:
            if not <uint64_t>self.first_index <= self.number < <uint64_t>self.next_index:
                self.refuse()
            weight = self.memo[self.number]
        elif opcode.role == TUPLE:
            for place in range(first, self.depth):
                weight += max(self.stack[place], 0)
        elif first < self.depth:
            weight = max(self.stack[first], 1)  # The result may be its first operand.
        if weight > LARGEST_TUPLE:
            raise ValueError(f"its pickle nests over {LARGEST_TUPLE:,} values in one tuple")
        if first >= DEEPEST_STACK:
            raise ValueError(f"its pickle piles up over {DEEPEST_STACK:,} loose values")
        self.stack[first] = weight
        self.depth = first + opcode.pushes
        return 0

    cdef int64_t run(self) except -1:
        """Walk to the end, and return the number of opcodes."""
        cdef const Opcode *opcode = &OPCODES[self.data[0]]
        cdef int64_t count = 0
        while opcode.role != STOP:
            if opcode.role == FORBIDDEN:
                self.refuse()
            self.position += 1
            self.read_argument(opcode)
            if opcode.role == PUT:
                self.remember(self.number)
            elif opcode.role == MEMOIZE:
                self.remember(self.next_index - self.first_index)
            else:
                self.apply(opcode)
            opcode = &OPCODES[self.data[self.position]]
            count += 1
        if self.frame_end > self.data.shape[0]:
            raise EOFError
        return count


def check_opcodes(const uint8_t[::1] data):
    """Count a pickle's opcodes. Raise ValueError if it is unsafe, or EOFError if it is sound but goes on."""
    if len(data) == 0:
        raise EOFError
    return Walk(data).run()
