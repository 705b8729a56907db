"""Comparing two sets of vectors that were trained apart, and so point in unrelated directions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.arrays import ROWS_AT_ONCE
from fastvec.vectors.keyed import KeyedVectors


class Alignment:
    """The rotation that brings `source` closest to `target`, by orthogonal Procrustes.

    Either may be a model. The rotation is fitted on the unit vectors of the keys that both have, or of
    the first `restrict_vocab` of those, since rare words are mostly noise.
    """

    def __init__(self, source: Any, target: Any, restrict_vocab: int | None = 10_000) -> None:
        self._source: KeyedVectors = getattr(source, "wv", source)
        self._target: KeyedVectors = getattr(target, "wv", target)
        sizes = self._source.vector_size, self._target.vector_size
        if sizes[0] != sizes[1]:
            raise ValueError(f"vectors of size {sizes[0]} cannot be aligned with those of size {sizes[1]}")
        shared = [key for key in self._source.index_to_key if key in self._target.key_to_index]
        #: The keys that the rotation was fitted on.
        self.keys = shared[
            : None if restrict_vocab is None else whole_number("restrict_vocab", restrict_vocab, 1)
        ]
        if len(self.keys) <= sizes[0]:
            raise ValueError(
                f"{len(self.keys)} shared keys are too few to align vectors of size {sizes[0]}: "
                "a rotation could fit them all, whatever they mean"
            )
        left, _, right = np.linalg.svd(sum(ours.T @ theirs for ours, theirs in self._blocks()))
        #: An orthogonal matrix, to multiply the source's vectors by from the right.
        self.rotation = (left @ right).astype(np.float32)

    def _blocks(self) -> Any:
        for start in range(0, len(self.keys), ROWS_AT_ONCE):
            keys = self.keys[start : start + ROWS_AT_ONCE]
            yield [unit_rows(side[keys].astype(np.float64)) for side in (self._source, self._target)]

    def aligned(self) -> KeyedVectors:
        """A rotated copy of all the source's vectors."""
        result = self._source.vectors_for_all(self._source.index_to_key, copy_vecattrs=True)
        result.vectors = result.vectors @ self.rotation
        return result

    def moved_most(self, topn: int = 10) -> list[tuple[Any, float]]:
        """Those of `keys` that the rotation leaves farthest apart, with their cosine distances."""
        cosines = [np.einsum("ij,ij->i", ours @ self.rotation, theirs) for ours, theirs in self._blocks()]
        distances: NDArray[Any] = (1 - np.concatenate(cosines)).clip(0, 2)
        order = np.argsort(-distances, kind="stable")[: whole_number("topn", topn, 0)]
        return [(self.keys[row], float(distances[row])) for row in order.tolist()]
