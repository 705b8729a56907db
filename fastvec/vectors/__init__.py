"""Looking up, comparing and saving vectors."""

from fastvec.vectors.keyed import KeyedVectors

__all__ = ["KeyedVectors"]
