"""Choosing words, and laying them out on a plane."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.messages import near_spellings, printable
from fastvec.core.optional import optional_module
from fastvec.models.base import Model
from fastvec.vectors import KeyedVectors
from fastvec.vectors.loading import vectors_of

#: The projections, with the names that captions give them.
METHODS = {"tsne": "t-SNE", "pca": "PCA"}
MIN_WORDS = 3
#: t-SNE takes minutes for this many, and no picture shows more.
MAX_WORDS = 50_000
#: The neighbours of each highlighted word that a map includes.
NEIGHBOURS = 8
CAPTION_SETTINGS = (
    "vector_size", "window", "min_count", "epochs", "alpha", "sample", "negative", "hs", "x_max",
)  # fmt: skip


@dataclass(frozen=True)
class WordMap:
    """Words with their places on a plane.

    Attributes
    ----------
    labels : list of str
        The words, the highlighted ones first.
    points : ndarray of shape (len(labels), 2)
        Their places.
    highlighted : int
        How many are highlighted.
    caption : str
        What was drawn, and how it was trained.
    """

    labels: list[str]
    points: NDArray[np.float64]
    highlighted: int
    caption: str


def describe_training(model: Model | KeyedVectors) -> str:
    """Give a model's main settings, for a caption. Bare vectors know only their size."""
    if isinstance(model, KeyedVectors):
        return f"vector_size={model.vector_size}"
    architecture = "dm" if hasattr(model, "dm") else "sg"
    settings = []
    for name in (*CAPTION_SETTINGS, architecture):
        if hasattr(model, name):
            value = getattr(model, name) or 0
            settings.append(f"{name}={value:g}")
    tokens = model.corpus_total_words or 0
    return f"{type(model).__name__}({', '.join(settings)}) on {tokens:,} tokens"


def _rows_of(vectors: KeyedVectors, words: Iterable[Hashable], argument: str) -> list[int]:
    """Look up the words that a user listed, each once."""
    if isinstance(words, str):
        raise TypeError(f"{argument} must be a list: write {words.split(',')}")
    rows = []
    for word in words:
        if not vectors.has_index_for(word):
            suggestion = near_spellings(str(word), vectors.index_to_key)
            raise ValueError(f"{word!r} is not in the vocabulary.{suggestion}")
        rows.append(vectors.get_index(word))
    return list(dict.fromkeys(rows))


def _neighbour_rows(vectors: KeyedVectors, rows: list[int]) -> list[int]:
    keys = [vectors.index_to_key[row] for row in rows]
    rankings = vectors.most_similar_batch(keys, NEIGHBOURS)
    return [vectors.key_to_index[key] for ranking in rankings for key, _ in ranking]


def _project(matrix: NDArray[np.float64], method: str, seed: int) -> NDArray[np.float64]:
    """Reduce the directions of the rows to two dimensions."""
    units = unit_rows(matrix)
    if units.shape[1] == 1:
        units = np.hstack([units, np.zeros_like(units)])
    if method == "pca":
        projection = optional_module("sklearn.decomposition", "plot").PCA(2, random_state=seed)
    else:
        # Perplexity is about the neighbours that each point heeds, so few words need a smaller one.
        perplexity = min(30, max(len(units) / 6, 1))
        projection = optional_module("sklearn.manifold", "plot").TSNE(
            perplexity=perplexity, random_state=seed
        )
    return np.asarray(projection.fit_transform(units), np.float64)


def make_map(
    model: Model | KeyedVectors,
    words: Iterable[Hashable] | None,
    highlight: Iterable[Hashable],
    count: int,
    method: str,
    seed: int,
) -> WordMap:
    """Lay out the words that `plot_words` is asked for. The parameters are those of that function."""
    if method not in METHODS:
        raise ValueError(f'method must be "tsne" or "pca", not {method!r}')
    vectors = vectors_of(model, "the input")
    vectors.check_trained()

    highlighted_rows = _rows_of(vectors, highlight, "highlight")
    if words is None:
        commonest_rows = range(min(whole_number("count", count, 0), len(vectors)))
        other_rows = [*_neighbour_rows(vectors, highlighted_rows), *commonest_rows]
    else:
        other_rows = _rows_of(vectors, words, "words")
    rows = list(dict.fromkeys(highlighted_rows + other_rows))
    if not MIN_WORDS <= len(rows) <= MAX_WORDS:
        raise ValueError(f"a map takes from {MIN_WORDS} to {MAX_WORDS:,} words, not {len(rows):,}")

    return WordMap(
        labels=[printable(str(vectors.index_to_key[row])) for row in rows],
        points=_project(vectors.vectors[rows].astype(np.float64), method, seed),
        highlighted=len(highlighted_rows),
        caption=f"{METHODS[method]} of {len(rows):,} words. {describe_training(model)}",
    )
