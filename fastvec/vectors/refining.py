"""Final touches that make word2vec's vectors better measures of similarity, in a small part of its time."""

from collections.abc import Hashable, Sequence

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats, Longs, grown, largest_magnitude
from fastvec.vectors.ngram_lists import Hashing

#: The size of the output rows that are added, relative to the input rows.
OUTPUT_WEIGHT = 0.5
#: 0 would leave the variances of the principal axes as they are, and 1 would make them equal.
WHITENING = 0.3
#: Words are related if they share one of these n-grams. There are enough buckets for few to collide.
SPELLING = Hashing(min_n=5, max_n=5, bucket=1 << 30)
#: How much a very rare word borrows from its relatives, and the count at which a word borrows half as much.
MOST_BORROWED = 2.5
BORROWS_HALF_COUNT = 1000
#: The count at which a word's vector is trusted half as much as that of a very common word.
HALF_TRUSTED_COUNT = 30
#: Whitening needs this many words for each dimension, or it would magnify chance.
WORDS_PER_DIMENSION = 5
#: Without their mean, fewer words than this would all seem opposites.
FEWEST_WORDS = 4
DIVERGED = 1e6


def refined(keys: Sequence[Hashable], counts: Longs, inputs: Floats, outputs: Floats | None) -> Floats:
    """Compute better vectors from trained rows.

    Each word's output row is added to its input row (Levy, Goldberg and Dagan, 2015). The mean is removed,
    and the strongest directions are weakened (after Mu and Viswanath, 2018). Then rare words move towards
    the words that are spelled like them.

    Parameters
    ----------
    keys, counts
        The words, and how often each was seen.
    inputs, outputs
        A row for each word. Hierarchical softmax has no such `outputs`.

    Returns
    -------
    ndarray
        A new matrix. A word whose input row is still zeros or small starting values keeps that row.
    """
    result = grown(inputs, *inputs.shape)
    starting_bound = 1.001 / inputs.shape[1]
    rows = np.flatnonzero((inputs.max(axis=1) > starting_bound) | (inputs.min(axis=1) < -starting_bound))
    if len(rows) < FEWEST_WORDS or not largest_magnitude(inputs) < DIVERGED:  # That has its own error.
        return result

    vectors = _centred(inputs[rows])
    if outputs is not None:
        contexts = _centred(outputs[rows])
        contexts *= OUTPUT_WEIGHT * _size(vectors) / _size(contexts)
        vectors += contexts
        del contexts
    if len(vectors) >= WORDS_PER_DIMENSION * vectors.shape[1]:
        vectors = _whitened(vectors)
    _borrow_from_relatives(vectors, [keys[row] for row in rows.tolist()], counts[rows])
    result[rows] = vectors
    return result


def _centred(vectors: Floats) -> Floats:
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    return vectors


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _size(vectors: Floats) -> float:
    """The mean length, but never zero."""
    return max(float(_lengths(vectors).mean()), 1e-20)


def _whitened(vectors: Floats) -> Floats:
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    relative = np.maximum(variances / max(variances.mean(), 1e-30), 1e-3)
    scaling = (axes * relative ** (-WHITENING / 2)) @ axes.T
    return np.asarray(vectors @ scaling.astype(np.float32), np.float32)


def _relatives(directions: Floats, keys: Sequence[Hashable], counts: Longs) -> Floats:
    """For each word, the mean over its n-grams of the mean direction of the other words that have them."""
    from scipy.sparse import csr_array  # Late, because it takes longer to import than a small text to train.

    starts, buckets = SPELLING.ngrams_of(keys)
    distinct, ngrams = np.unique(buckets, return_inverse=True)
    has_ngram = csr_array((np.ones(len(ngrams), np.float32), ngrams, starts), (len(keys), len(distinct)))
    has_ngram.sum_duplicates()
    has_ngram.data[:] = 1
    # Most n-grams are in one word only, and would take memory for nothing.
    shared = has_ngram[:, has_ngram.sum(axis=0) > 1]

    trust = (counts / (counts + HALF_TRUSTED_COUNT)).astype(np.float32)
    trusted = directions * trust[:, None]
    # The 1 draws an n-gram of few, rare words towards zero.
    shares = 1 / (1 + shared.T @ trust)
    means = shared.T @ trusted
    means *= shares[:, None]
    relatives: Floats = shared @ means
    trusted *= (shared @ shares)[:, None]
    relatives -= trusted  # A word is not its own relative.
    relatives /= np.maximum(np.diff(starts), 1)[:, None]
    return relatives


def _borrow_from_relatives(vectors: Floats, keys: Sequence[Hashable], counts: Longs) -> None:
    """Turn each vector towards its relatives. It keeps its length."""
    lengths = _lengths(vectors)
    directions = unit_rows(vectors)
    relatives = _relatives(directions, keys, counts)
    # The slope of a regression: above 1 in a language, and near 0 for codes, whose spelling means nothing.
    agreement = np.vdot(directions, relatives) / max(float(np.vdot(relatives, relatives)), 1e-20)
    borrowed = MOST_BORROWED * np.clip(agreement, 0, 1) / (1 + counts / BORROWS_HALF_COUNT)
    relatives *= borrowed[:, None]
    directions += relatives
    np.multiply(unit_rows(directions), lengths[:, None], out=vectors)
