"""Vectors for sentences and documents, as means of their words' vectors."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from itertools import chain, islice
from typing import Any

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Ids, Longs
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.corpus import Corpus
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.corpus.text.prose import Prose
from fastvec.vectors import KeyedVectors
from fastvec.vectors.ngrams import add_rows

WEIGHTINGS = ("mean", "rarity")
# Arora, Liang and Ma (2017): a word with this share of the text has half the weight of a rare one.
HALF_WEIGHT_SHARE = 1e-3
TASK_TOKENS = 1 << 17


def as_corpus(documents: Iterable[Any], preprocessing: Preprocessing | None) -> Corpus:
    """A corpus, token lists, or texts, which each stay one sentence."""
    if isinstance(documents, Corpus):
        return documents
    if isinstance(documents, str) or hasattr(documents, "columns"):
        raise TypeError("documents must be a list or one column of texts, a list of token lists, or a Corpus")
    rest = iter(documents)
    first = list(islice(rest, 1))
    if first and isinstance(first[0], str):
        return Prose(chain(first, rest), sentences=False, preprocessing=preprocessing)
    return Corpus(chain(first, rest))


def reader_for(vectors: KeyedVectors) -> Preprocessing:
    """Vectors from elsewhere may tell cases apart, so their words are lowered only where they must be."""
    return vectors.preprocessing or Preprocessing(lowercase=False)


def keys_of(corpus: Corpus, vectors: KeyedVectors) -> list[Any]:
    """For each distinct word, its key, or None."""
    known = vectors.key_to_index
    guess = corpus.preprocessing is not None and vectors.preprocessing is None
    open_ended = getattr(vectors, "bucket", 0)

    def key(word: Any) -> Any:
        if guess:
            for spelling in word.lower(), word.removesuffix("'s"), word.lower().removesuffix("'s"):
                if spelling in known:
                    return spelling
        return word if open_ended and isinstance(word, str) else None

    return [word if word in known else key(word) for word in corpus.words]


def weights_for(weighting: str, corpus: Corpus, vectors: KeyedVectors) -> dict[Any, float]:
    """Each key's weight, by its count in this corpus. Keys that are left out weigh 1."""
    if weighting not in WEIGHTINGS:
        raise ValueError(f'weighting must be "mean" or "rarity", not {weighting!r}')
    counts: dict[Any, int] = {}
    if weighting == "rarity":
        for key, count in zip(keys_of(corpus, vectors), corpus.counts.tolist(), strict=True):
            counts[key] = counts.get(key, 0) + count
    half = HALF_WEIGHT_SHARE * corpus.token_count
    return {key: half / (half + count) for key, count in counts.items() if key is not None}


def mean_vectors(corpus: Corpus, vectors: KeyedVectors, weights: Mapping[Any, float]) -> Floats:
    keys = keys_of(corpus, vectors)
    # Common words first, so that their rows lie together in the cache.
    ids = [id for id in np.argsort(-corpus.counts).tolist() if keys[id] is not None]
    found, size = [keys[id] for id in ids], vectors.vector_size
    # The last column adds up to each sentence's total weight.
    table = np.ones((len(ids), size + 1), np.float32)
    table[:, :size] = unit_rows(vectors[found])
    if weights:
        table *= np.array([weights.get(key, 1) for key in found], np.float32)[:, None]
    rows = np.full(len(keys), -1, np.int32)
    rows[ids] = np.arange(len(ids))

    def means(stretch: tuple[Ids, Longs]) -> Floats:
        sums = np.zeros((len(stretch[1]), size + 1), np.float32)
        add_rows(table, np.append(0, stretch[1]), rows[stretch[0]], sums)
        return np.asarray(sums[:, :size] / np.where(sums[:, size:] > 0, sums[:, size:], 1), np.float32)

    result, done = np.empty((len(corpus), size), np.float32), 0
    with closing(ordered_map(means, corpus.stretches(TASK_TOKENS), usable_cores())) as parts:
        for part in parts:
            result[done : (done := done + len(part))] = part
    return result


def sentence_vectors(documents: Iterable[Any], vectors: Any, weighting: str = "mean") -> Floats:
    """For each text, token list or sentence of a corpus, the mean of its known words' unit vectors.

    With `weighting` "rarity", common words count for less. Where no word is known the row is zeros.
    """
    vectors = getattr(vectors, "wv", vectors)
    corpus = as_corpus(documents, reader_for(vectors))
    return mean_vectors(corpus, vectors, weights_for(weighting, corpus, vectors))
