"""Vectors for sentences and documents, as means of their words' vectors."""

from collections.abc import Container, Hashable, Mapping
from contextlib import closing
from typing import Protocol

import numpy as np

from fastvec._native.lengths import unit_rows
from fastvec.core.arrays import Floats
from fastvec.core.limits import usable_cores
from fastvec.core.threads import ordered_map
from fastvec.corpus.blocks import Stretch
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.text.documents import DocumentSource, read_documents
from fastvec.corpus.text.languages import without_elision
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.vectors import KeyedVectors
from fastvec.vectors.ngrams import add_rows

WEIGHTINGS = ("mean", "rarity")
# Arora, Liang and Ma (2017): a word with this share of the text has half the weight of a rare one.
HALF_WEIGHT_SHARE = 1e-3
TASK_TOKENS = 1 << 17


class HasVectors(Protocol):
    """A model."""

    @property
    def wv(self) -> KeyedVectors:
        """Its word vectors."""


def reader_for(vectors: KeyedVectors) -> Preprocessing:
    """Return the steps that turn a text into words of these vectors.

    Vectors from elsewhere may tell cases apart and have keys such as "e-mail", so for them a text is
    changed only where they lack it as it is written.
    """
    if vectors.preprocessing is not None:
        steps: Preprocessing = vectors.preprocessing
        return steps
    return Preprocessing(lowercase=False)._knowing(vectors.key_to_index)


def as_corpus(documents: DocumentSource, steps: Preprocessing) -> Corpus:
    """Make a corpus with a sentence for each document. Texts take these `steps`, and tokens none."""
    return read_documents(documents, steps, None, known=())


def _guess_key(word: str, known: Container[Hashable]) -> str | None:
    """Find a key for a word of prose that is none itself."""
    lower = word.lower()
    if lower in known:
        return lower
    if "'" in word:
        for spelling in word, lower:
            for bare in spelling.removesuffix("'s"), without_elision(spelling):
                if bare in known:
                    return bare
    return None


def keys_of(corpus: Corpus, vectors: KeyedVectors) -> list[Hashable | None]:
    """Return, for each distinct word of a corpus, the key that stands for it, or None."""
    known = vectors.key_to_index
    may_guess = corpus.preprocessing is not None and vectors.preprocessing is None
    has_subwords = getattr(vectors, "bucket", 0) > 0

    def key_for_unknown(word: Hashable) -> Hashable | None:
        if not isinstance(word, str):
            return None
        guess = _guess_key(word, known) if may_guess else None
        return word if guess is None and has_subwords else guess

    return [word if word in known else key_for_unknown(word) for word in corpus.words]


def weights_for(weighting: str, corpus: Corpus, vectors: KeyedVectors) -> dict[Hashable, float]:
    """Weigh each key by its count in this corpus. Keys that the result leaves out weigh 1."""
    if weighting not in WEIGHTINGS:
        raise ValueError(f'weighting must be "mean" or "rarity", not {weighting!r}')
    if weighting == "mean":
        return {}
    counts: dict[Hashable, int] = {}
    for key, count in zip(keys_of(corpus, vectors), corpus.counts.tolist(), strict=True):
        if key is not None:
            counts[key] = counts.get(key, 0) + count
    half_weight_count = HALF_WEIGHT_SHARE * corpus.token_count
    return {key: half_weight_count / (half_weight_count + count) for key, count in counts.items()}


def mean_vectors(corpus: Corpus, vectors: KeyedVectors, weights: Mapping[Hashable, float]) -> Floats:
    """Compute for each sentence the weighted mean of its known words' unit vectors, or else zeros."""
    size = vectors.vector_size
    keys = keys_of(corpus, vectors)
    # Common words come first, so that their rows lie together in the cache.
    known_ids = [id for id in np.argsort(-corpus.counts).tolist() if keys[id] is not None]
    known_keys = [keys[id] for id in known_ids]
    row_of_id = np.full(len(keys), -1, np.int32)
    row_of_id[known_ids] = np.arange(len(known_ids))

    # An extra column holds each word's weight, and so adds up to each sentence's total.
    table = np.ones((len(known_ids), size + 1), np.float32)
    table[:, :size] = unit_rows(vectors[known_keys])
    if weights:
        table *= np.array([weights.get(key, 1) for key in known_keys], np.float32)[:, None]

    def means_of(stretch: Stretch) -> Floats:
        sums = np.zeros((len(stretch.sentence_ends), size + 1), np.float32)
        add_rows(table, np.append(0, stretch.sentence_ends), row_of_id[stretch.ids], sums)
        total_weights = sums[:, size:]
        return np.asarray(sums[:, :size] / np.where(total_weights > 0, total_weights, 1), np.float32)

    result = np.empty((len(corpus), size), np.float32)
    done = 0
    with closing(ordered_map(means_of, corpus.stretches(TASK_TOKENS), usable_cores())) as parts:
        for part in parts:
            result[done : done + len(part)] = part
            done += len(part)
    return result


def sentence_vectors(
    documents: DocumentSource, vectors: KeyedVectors | HasVectors, weighting: str = "mean"
) -> Floats:
    """Make a vector for each document: the mean of its known words' unit vectors.

    Words take the steps that the vectors were trained with, if that was on `Prose`. A token that is a key
    as it is written stays as it is.

    Parameters
    ----------
    documents : iterable of str, iterable of token lists, or Corpus
        Each text, token list or sentence of the corpus is one document.
    vectors : KeyedVectors or model
        The word vectors.
    weighting : {"mean", "rarity"}
        With "rarity", words that are common in `documents` count for less.

    Returns
    -------
    ndarray of shape (documents, vector_size)
        A row of zeros stands for a document with no known word.

    Raises
    ------
    TypeError
        If `documents` is one str, or a table with several columns.
    ValueError
        If `weighting` is unknown.

    Examples
    --------
    >>> vectors = KeyedVectors(2)
    >>> vectors.add_vectors(["red", "fox"], [[2, 0], [0, 3]])
    >>> sentence_vectors(["A red fox!", "Red."], vectors).tolist()
    [[0.5, 0.5], [1.0, 0.0]]
    """
    wv = vectors if isinstance(vectors, KeyedVectors) else vectors.wv
    corpus = read_documents(documents, reader_for(wv), wv.preprocessing, wv.key_to_index)
    return mean_vectors(corpus, wv, weights_for(weighting, corpus, wv))
