"""Words laid out on a plane."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.messages import near_spellings, printable
from fastvec.core.optional import optional_module
from fastvec.vectors.loading import vectors_of

METHODS = {"tsne": "t-SNE", "pca": "PCA"}
# t-SNE takes minutes here, and no picture shows more.
MOST_WORDS = 50_000
NEIGHBOURS = 8
SETTINGS = ("vector_size", "window", "min_count", "epochs", "alpha", "sample", "negative", "hs", "x_max")


class WordMap(NamedTuple):
    """Highlighted words come first."""

    labels: list[str]
    points: NDArray[Any]
    highlighted: int
    caption: str


def settings_of(model: Any) -> str:
    if not hasattr(model, "loss_history"):
        return f"vector_size={model.wv.vector_size if hasattr(model, 'wv') else model.vector_size}"
    names = (*SETTINGS, "dm" if hasattr(model, "dm") else "sg")
    settings = ", ".join(f"{name}={getattr(model, name) or 0:g}" for name in names if hasattr(model, name))
    return f"{type(model).__name__}({settings}) on {model.corpus_total_words or 0:,} tokens"


def _rows(wv: Any, words: Iterable[Any]) -> list[int]:
    if isinstance(words, str):
        raise TypeError(f"words must be a list: write {words.split(',')}")
    words = list(words)
    for word in words:
        if not wv.has_index_for(word):
            raise ValueError(
                f"{word!r} is not in the vocabulary.{near_spellings(str(word), wv.index_to_key)}"
            )
    return list(dict.fromkeys(map(wv.get_index, words)))


def word_map(
    model: Any, words: Iterable[Any] | None, highlight: Iterable[Any], count: int, method: str, seed: int
) -> WordMap:
    if method not in METHODS:
        raise ValueError(f'method must be "tsne" or "pca", not {method!r}')
    wv = vectors_of(model, "the input")
    marked = _rows(wv, highlight)
    if words is None:
        near = wv.most_similar_batch([wv.index_to_key[row] for row in marked], NEIGHBOURS)
        others = [wv.key_to_index[key] for found in near for key, _ in found]
        others += range(min(whole_number("count", count, 0), len(wv)))
    else:
        others = _rows(wv, words)
    rows = list(dict.fromkeys(marked + others))
    if not 3 <= len(rows) <= MOST_WORDS:
        raise ValueError(f"a map takes from 3 to {MOST_WORDS:,} words, not {len(rows):,}")
    units = np.pad(unit_rows(wv.vectors[rows].astype(np.float64)), ((0, 0), (0, max(2 - wv.vector_size, 0))))
    if method == "pca":
        points = (
            optional_module("sklearn.decomposition", "plot").PCA(2, random_state=seed).fit_transform(units)
        )
    else:
        tsne = optional_module("sklearn.manifold", "plot").TSNE
        points = tsne(perplexity=min(30, max(len(rows) / 6, 1)), random_state=seed).fit_transform(units)
    caption = f"{METHODS[method]} of {len(rows):,} words. {settings_of(model)}"
    return WordMap([printable(str(wv.index_to_key[row])) for row in rows], points, len(marked), caption)
