"""The types of printing.pyx."""

from fastvec.core.arrays import Bytes, Floats

def print_rows(keys: list[bytes], vectors: Floats, binary: bool) -> Bytes: ...
