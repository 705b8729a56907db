"""Each token as a number, or as a row with a single 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from fastvec.corpus import Corpus
from fastvec.corpus.text import Preprocessing
from fastvec.features.base import Transformer


@dataclass(eq=False, repr=False)
class LabelEncoding(Transformer):
    """Every token in turn as its word's place in sorted order, or -1 for a word that fitting did not see."""

    preprocessing: Preprocessing | None = None

    def _fit(self, corpus: Corpus) -> None:
        self.names_ = sorted(corpus.words)

    def _transform(self, corpus: Corpus) -> Any:
        return corpus.word_counts.places_in(self.names_).astype(np.int64)[corpus.ids]


class OneHotEncoding(LabelEncoding):
    """A sparse row for every token, empty for a word that fitting did not see."""

    def _transform(self, corpus: Corpus) -> Any:
        labels = super()._transform(corpus)
        known = labels >= 0
        parts = np.ones(int(known.sum())), labels[known], np.append(0, np.cumsum(known))
        return csr_matrix(parts, shape=(len(labels), len(self.names_)))
