"""The matrices against which a predictive model scores the words to predict."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fastvec.core.arrays import Floats, Longs, SpareRows, aligned_zeros, grown, padded
from fastvec.core.transactions import Transaction
from fastvec.formats.saveable import Fields
from fastvec.models.weights.base import matched_rows
from fastvec.models.weights.trees import huffman_tree, refitted
from fastvec.training.predictive.parameters import HuffmanTree
from fastvec.training.predictive.tables import checked_paths

#: gensim's names for the matrices of negative sampling and of hierarchical softmax.
NEGATIVE, HIERARCHICAL = "syn1neg", "syn1"


class OutputLayer:
    """The output vocabulary, and for each objective a matrix with as many rows.

    A row has `size` values, padded with zeros to whole cache lines. For negative sampling, row i belongs
    to `keys[i]`. For hierarchical softmax, it belongs to inner node i of `tree`.
    """

    def __init__(self, size: int) -> None:
        self.size = size
        self.keys: list[Hashable] = []
        self.matrices: dict[str, Floats] = {}
        self.tree: HuffmanTree | None = None
        self._spare = SpareRows()

    def __getstate__(self) -> Fields:
        # A copy of a matrix is no longer the start of its room.
        return vars(self) | {"_spare": SpareRows()}

    def add_objective(self, name: str, counts: Longs) -> None:
        """Make what an objective needs, unless it is there."""
        if name not in self.matrices:
            self.matrices[name] = aligned_zeros(len(self.keys), padded(self.size))
        if name == HIERARCHICAL and self.tree is None and self.keys:
            self.tree = huffman_tree(counts)

    def has_objectives(self, names: tuple[str, ...]) -> bool:
        """Tell whether `add_objective` has nothing left to do for any of these."""
        has_tree = self.tree is not None or HIERARCHICAL not in names
        return has_tree and all(map(self.matrices.__contains__, names))

    def set_matrix(self, name: str, matrix: ArrayLike) -> None:
        """Copy in a matrix that has no padding."""
        rows = np.asarray(matrix)
        if rows.ndim != 2 or rows.shape[1] != self.size:
            raise ValueError(f"{name} must have {self.size} columns, not shape {rows.shape}")
        self.matrices[name] = grown(rows, len(rows), padded(self.size))

    def check_shapes(self) -> None:
        """Make sure that each matrix has a row for each key."""
        for name, matrix in self.matrices.items():
            if len(matrix) != len(self.keys):
                expected = len(self.keys), self.size
                raise ValueError(f"{name} must have shape {expected}, not {(len(matrix), self.size)}")

    def append(self, transaction: Transaction, keys: Sequence[Hashable], counts: Longs) -> None:
        """Note that `keys` are to get rows of zeros, and the tree is to be built from all words' `counts`."""
        matrices = {
            name: self._spare.extended(name, matrix, len(counts)) for name, matrix in self.matrices.items()
        }
        transaction.set(
            self, matrices=matrices, tree=huffman_tree(counts) if HIERARCHICAL in matrices else None
        )
        transaction.call(self.keys.extend, keys)

    def follow(self, keys: list[Hashable], counts: Longs) -> None:
        """Take `keys` as the vocabulary. Those that were here keep what they learned, in whatever order."""
        if len(keys) != len(self.keys) and all(len(matrix) == len(keys) for matrix in self.matrices.values()):
            earlier_rows = None  # The user has fitted the matrices to the new keys already.
        else:
            self.check_shapes()
            earlier_rows = matched_rows(self.keys, keys)
        matrices = dict(self.matrices)
        tree = None
        if earlier_rows is not None and NEGATIVE in matrices:
            known = earlier_rows >= 0
            matrices[NEGATIVE] = aligned_zeros(len(keys), padded(self.size))
            matrices[NEGATIVE][known] = self.matrices[NEGATIVE][earlier_rows[known]]
        if earlier_rows is not None and HIERARCHICAL in matrices:
            nodes = np.zeros(0, np.int64)
            if self.tree is not None and keys:
                tree, nodes = refitted(self.tree, earlier_rows, counts)
            matrices[HIERARCHICAL] = grown(self.matrices[HIERARCHICAL][nodes], len(keys), padded(self.size))
        transaction = Transaction()
        transaction.set(self, keys=list(keys), matrices=matrices, tree=tree)
        transaction.commit()

    def fields(self) -> Fields:
        """Describe the layer as fields of a model's file. Its keys are those of `wv` there."""
        return {**self.matrices, "tree": self.tree and (self.tree.starts, self.tree.steps)}

    def restore(self, fields: Fields, keys: list[Hashable]) -> None:
        """Take what `fields` describes out of a model's fields, and check it."""
        self.keys = list(keys)
        for name in NEGATIVE, HIERARCHICAL:
            matrix = fields.pop(name, None)
            if matrix is not None and matrix.shape[1:] == (padded(self.size),):
                self.matrices[name] = matrix
            elif matrix is not None:
                self.set_matrix(name, matrix)
        self.check_shapes()
        paths = fields.pop("tree", None)
        if paths is not None:
            starts, steps = checked_paths(*paths, words=len(keys))
            self.tree = HuffmanTree(starts=starts, steps=steps)
