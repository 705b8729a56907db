"""Words and tags that a corpus has, but gives nothing to learn from.

Their random starting values would pass for trained vectors, so they are set to zeros, which resemble
nothing. Later text trains them from there.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Longs, largest_magnitude
from fastvec.corpus import Corpus
from fastvec.corpus.documents import Documents
from fastvec.models.coverage import lone_words
from fastvec.models.weights import Weights
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.predictive.parameters import Embedding
from fastvec.vectors import KeyedVectors


class _Coverage(NamedTuple):
    #: For each of the corpus's words: its row or -1, and how often it has no known word beside it.
    rows: NDArray[np.int32]
    lone_counts: Longs
    #: For each sentence, whether it has no known word.
    is_empty: NDArray[np.bool_]


def rows_in(vectors: KeyedVectors, corpus: Corpus) -> NDArray[np.int32]:
    """Find the row of each of a corpus's words, or -1."""
    table = Embedding(
        keys=vectors.index_to_key,
        key_to_index=vectors.key_to_index,
        vectors=vectors.vectors,
        locks=vectors.vectors_lockf,
    )
    return table.rows_of(corpus.word_counts)


def _coverage(corpus: Corpus, wv: KeyedVectors) -> _Coverage:
    rows = rows_in(wv, corpus)
    return _Coverage(rows, *lone_words(corpus.ids, corpus.offsets, (rows >= 0).view(np.uint8)))


def _clear(vectors: KeyedVectors, rows: Longs) -> None:
    """Set rows to zeros, unless a user has set or frozen them."""
    bound = 1.001 / vectors.vector_size
    locks = np.broadcast_to(vectors.vectors_lockf, len(vectors))
    random = [row for row in rows.tolist() if locks[row] and largest_magnitude(vectors.vectors[row]) <= bound]
    keys = [vectors.index_to_key[row] for row in random]
    vectors.add_vectors(keys, np.zeros((len(keys), vectors.vector_size)), replace=True)


def clear_lone_words(weights: Weights, corpus: Corpus, cluster: Cluster) -> None:
    """Clear the new words that only ever stand alone in their sentences."""
    first, words = weights.first_new_word, len(weights.wv)
    if first >= words:
        return
    rows, lone_counts, _ = _coverage(corpus, weights.wv)
    is_new = rows >= first
    # For each new word: how often it stands alone, and how often in company.
    counts = np.zeros((2, words - first), np.int64)
    counts[0, rows[is_new] - first] = lone_counts[is_new]
    counts[1, rows[is_new] - first] = (corpus.counts - lone_counts)[is_new]
    cluster.all_reduce(counts)
    # If no word had company, zeros would leave later training nothing to start from.
    if any(cluster.all_gather(bool((corpus.counts > lone_counts)[rows >= 0].any()))):
        _clear(weights.wv, first + np.flatnonzero((counts[0] > 0) & (counts[1] == 0)))
        weights.first_new_word = words


def clear_empty_documents(
    dv: KeyedVectors, first_new_tag: int, documents: Documents, wv: KeyedVectors
) -> None:
    """Clear the tags from row `first_new_tag` on whose documents have no known word."""
    is_empty = _coverage(documents, wv).is_empty
    if not is_empty.any() or is_empty.all():
        return
    tags = documents.tags
    on_empty = np.repeat(is_empty, np.diff(tags.offsets))
    only_on_empty = np.bincount(tags.ids[on_empty], minlength=len(tags.counts)) == tags.counts
    rows = rows_in(dv, tags)[only_on_empty].astype(np.int64)
    _clear(dv, rows[rows >= first_new_tag])
