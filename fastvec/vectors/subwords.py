"""Vectors made of character n-grams, which exist for any word."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from fastvec._native.lengths import unit_rows
from fastvec.core.arguments import whole_number
from fastvec.core.arrays import Floats, Ids, Longs, grown, readable, trainable
from fastvec.vectors.keyed import KeyedVectors
from fastvec.vectors.ngrams import add_rows, ngram_buckets

# fastText gives its end of a sentence no n-grams.
SENTENCE_END = b"</s>"
LONGEST_NGRAM = 100


def _groups(words: Iterable[Any], min_n: int, max_n: int, bucket: int) -> tuple[Longs, Ids]:
    spelled = (word.encode("utf-8", "surrogatepass") if isinstance(word, str) else word for word in words)
    usable = [word if isinstance(word, bytes) and word != SENTENCE_END else None for word in spelled]
    return ngram_buckets(usable, min_n, max_n, bucket)


def ft_ngram_hashes(word: str, minn: int, maxn: int, num_buckets: int) -> list[int]:
    """The rows of `vectors_ngrams` that make up a word."""
    return list(_groups([word], minn, maxn, num_buckets)[1].tolist())


class FastTextKeyedVectors(KeyedVectors, kind="FastTextKeyedVectors"):
    """A key's vector is the mean of its row in `vectors_vocab` and its n-grams' rows in `vectors_ngrams`.

    Any other word's vector is the mean of its n-grams' rows.
    """

    #: N-grams are always hashed as fastText does it.
    compatible_hash = True

    def __init__(
        self,
        vector_size: int,
        min_n: int,
        max_n: int,
        bucket: int,
        count: int = 0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n, self.max_n, self.bucket = min_n, max_n, bucket
        self._check_ngram_settings()
        self.vectors_vocab = np.zeros((count, vector_size), np.float32)
        self.vectors_ngrams = np.zeros((0, vector_size), np.float32)  # Filled along with the vocabulary.
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones(1, np.float32), np.ones(1, np.float32)

    def _check_ngram_settings(self) -> None:
        self.min_n = whole_number("min_n", self.min_n, 0, LONGEST_NGRAM)
        self.max_n = whole_number("max_n", self.max_n, 0, LONGEST_NGRAM)
        self.bucket = whole_number("bucket", self.bucket, 0, 2**30)

    def _restore(self, fields: dict[str, Any]) -> None:
        spellings, combined = fields.pop("spellings", None), "vectors" in fields
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones(1, np.float32), np.ones(1, np.float32)
        super()._restore({"vectors": fields["vectors_vocab"]} | fields)
        self._check_ngram_settings()
        if self.vectors_vocab.shape != self.vectors.shape or self.vectors_ngrams.shape[1:] != (
            self.vector_size,
        ):
            raise ValueError("the subword matrices do not match the vocabulary")
        if not combined:
            self.vectors = np.empty(self.vectors.shape, np.float32)
            self._combine(*_groups(spellings or self.index_to_key, self.min_n, self.max_n, self.bucket))

    def ngrams_of_keys(self) -> tuple[Longs, Ids]:
        """(starts, rows): key i has the n-gram rows rows[starts[i]:starts[i + 1]]."""
        settings = self.min_n, self.max_n, self.bucket
        keys, size, known_settings, groups = vars(self).get("_key_ngrams", (None, 0, None, None))
        if keys is not self.index_to_key or size != len(self) or known_settings != settings:
            self._check_ngram_settings()
            groups = _groups(self.index_to_key, self.min_n, self.max_n, self.bucket)
            self._key_ngrams = self.index_to_key, len(self), settings, groups
        return groups  # type: ignore[no-any-return]

    @property
    def buckets_word(self) -> list[Ids]:
        starts, rows = self.ngrams_of_keys()
        return np.split(rows, starts[1:-1])

    def _add_ngrams(self, starts: Longs, rows: Ids, sums: Floats) -> None:
        if len(rows):
            shape = self.bucket, self.vector_size
            add_rows(readable("vectors_ngrams", self.vectors_ngrams, shape), starts, rows, sums)

    def _combine(self, starts: Longs, rows: Ids) -> None:
        self.vectors = trainable("vectors", self.vectors, self.vectors_vocab.shape)
        self.vectors[:] = self.vectors_vocab
        self._add_ngrams(starts, rows, self.vectors)
        with np.errstate(all="ignore"):  # Divergence has its own error.
            self.vectors /= (1 + np.diff(starts)).astype(np.float32)[:, None]

    def adjust_vectors(self) -> None:
        """Compute `vectors` afresh, after a change to `vectors_vocab` or `vectors_ngrams`."""
        self._combine(*self.ngrams_of_keys())

    def __contains__(self, key: Any) -> bool:
        return (self.bucket > 0 and isinstance(key, str)) or self.has_index_for(key)

    def get_vector(self, word: Any, norm: bool = False) -> NDArray[Any]:
        """Zeros for an unknown word that is too short to have an n-gram."""
        if self.has_index_for(word) or word not in self:
            return super().get_vector(word, norm)
        starts, rows = _groups([self._as_trained(word)], self.min_n, self.max_n, self.bucket)
        total = np.zeros((1, self.vector_size), np.float32)
        self._add_ngrams(starts, rows, total)
        return unit_rows(total[0]) if norm else np.asarray(total[0] / max(len(rows), 1))

    def get_sentence_vector(self, sentence: Collection[Any]) -> NDArray[Any]:
        return self.get_mean_vector(sentence)

    def set_keys(self, keys: list[Any], keep: int) -> None:
        self.vectors_vocab = grown(self.vectors_vocab[:keep] if keep else None, len(keys), self.vector_size)
        self.vectors_vocab_lockf = self.vectors_vocab_lockf if keep else np.ones(1, np.float32)
        super().set_keys(keys, keep)

    def _fit_attributes(self) -> None:
        super()._fit_attributes()
        self.vectors_vocab = self._extended("vectors_vocab", self.vectors_vocab, len(self))
        self.vectors_vocab_lockf = self._locks_for_all(self.vectors_vocab_lockf)

    def _reorder(self, rows: NDArray[Any]) -> None:
        super()._reorder(rows)
        self.vectors_vocab = self.vectors_vocab[rows]
        if len(self.vectors_vocab_lockf) > 1:
            self.vectors_vocab_lockf = self.vectors_vocab_lockf[rows]

    def _set_trained(self, rows: NDArray[Any], vectors: NDArray[Any]) -> None:
        """Moves the words' own rows so that the means come out as given."""
        self.adjust_vectors()
        self.vectors_vocab = np.require(self.vectors_vocab, requirements="W")
        self.vectors_vocab[rows] += (vectors - self.vectors[rows]) * (
            1 + np.diff(self.ngrams_of_keys()[0])[rows, None]
        )
        super()._set_trained(rows, vectors)

    def _lock(self, rows: NDArray[Any], lockf: float) -> None:
        """The words' own rows. Their n-grams stay free."""
        super()._lock(rows, lockf)
        self.vectors_vocab_lockf = np.array(np.broadcast_to(self.vectors_vocab_lockf, len(self)), np.float32)
        self.vectors_vocab_lockf[rows] = lockf
