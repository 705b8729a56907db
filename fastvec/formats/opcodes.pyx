"""Walks a pickle's opcodes, to refuse one that would exhaust the unpickler's memory, time or stack."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

import pickletools

import numpy as np

cdef enum:
    # Hashing a tuple visits every value in it by recursion, however few bytes spell them.
    LARGEST_TUPLE = 10000
    MARK = -1

cdef enum Role:
    UNKNOWN, PLAIN, TUPLE, PUT, GET, MEMOIZE, FRAME, OPEN_MARK, STOP

cdef struct Opcode:
    Role role
    int number_bytes
    bint sized  # The number is the length of data that follows.
    int lines
    bint to_mark
    int pops
    int pushes

cdef Opcode OPCODES[256]
ROLES = {
    "TUPLE": TUPLE, "TUPLE1": TUPLE, "TUPLE2": TUPLE, "TUPLE3": TUPLE, "BINPUT": PUT, "LONG_BINPUT": PUT,
    "BINGET": GET, "LONG_BINGET": GET, "MEMOIZE": MEMOIZE, "FRAME": FRAME, "MARK": OPEN_MARK, "STOP": STOP,
    "PUT": UNKNOWN, "GET": UNKNOWN, "DUP": UNKNOWN, "INST": UNKNOWN,
}
LENGTH_BYTES = {
    pickletools.TAKEN_FROM_ARGUMENT1: 1, pickletools.TAKEN_FROM_ARGUMENT4: 4,
    pickletools.TAKEN_FROM_ARGUMENT4U: 4, pickletools.TAKEN_FROM_ARGUMENT8U: 8,
}
for op in pickletools.opcodes:
    width = op.arg.n if op.arg else 0
    to_mark = pickletools.markobject in op.stack_before
    OPCODES[ord(op.code)] = Opcode(
        ROLES.get(op.name, PLAIN),
        LENGTH_BYTES.get(width, max(width, 0)),
        width in LENGTH_BYTES,
        (width == pickletools.UP_TO_NEWLINE) + (op.name == "GLOBAL"),
        to_mark,
        op.stack_before.index(pickletools.markobject) if to_mark else len(op.stack_before),
        len(op.stack_after),
    )


cdef int64_t skip_argument(const uint8_t[::1] data, int64_t at, Opcode code, uint64_t *number) except -1:
    cdef int place
    number[0] = 0
    for place in range(min(code.number_bytes, data.shape[0] - at)):
        number[0] |= <uint64_t>data[at + place] << 8 * place
    at += code.number_bytes
    for _ in range(code.lines):
        while at < data.shape[0] and data[at] != ord("\n"):
            at += 1
        at += 1
    if at >= data.shape[0]:
        raise EOFError
    if (code.sized or code.role == FRAME) and number[0] > <uint64_t>(data.shape[0] - at - code.sized):
        raise EOFError
    return at + number[0] * code.sized


def check_opcodes(const uint8_t[::1] data):
    """The stack and the memo hold, for each value, how many values hashing it would visit."""
    cdef int32_t[::1] stack = np.empty(len(data) + 1, np.int32), memo = np.empty(len(data) + 1, np.int32)
    cdef int64_t at = 0, depth = 0, lowest = 0, next_index = 0, size, first, place
    cdef uint64_t number
    cdef Opcode code
    while OPCODES[data[at]].role != STOP:
        code = OPCODES[data[at]]
        at = skip_argument(data, at + 1, code, &number)
        first = depth
        while code.to_mark and first > 0 and stack[first - 1] != MARK:
            first -= 1
        first -= code.to_mark + code.pops
        if code.role == PUT and next_index == 0 and number == 1:  # Python 2 counted from 1.
            lowest = next_index = 1
        if code.role == MEMOIZE:
            number, code.role = next_index - lowest, PUT
        if (
            code.role == UNKNOWN or first < 0
            or code.role == PUT and (depth == 0 or number != <uint64_t>next_index)
            or code.role == GET and not <uint64_t>lowest <= number < <uint64_t>next_index
        ):
            raise ValueError(f"its pickle is damaged near byte {at:,}")
        if code.role == PUT:
            memo[next_index] = stack[depth - 1]
            next_index += 1
            continue
        size = memo[number] if code.role == GET else MARK if code.role == OPEN_MARK else 1
        if code.role == TUPLE:
            for place in range(first + code.to_mark, depth):
                size += stack[place]
        elif first < depth:
            size = max(stack[first], 1)  # The result may be its first operand.
        if size > LARGEST_TUPLE:
            raise ValueError(f"its pickle nests over {LARGEST_TUPLE:,} values in one tuple")
        stack[first], depth = size, first + code.pushes
