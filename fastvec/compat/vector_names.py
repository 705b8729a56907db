"""Names that gensim 4.4 keeps on its vectors from earlier versions, and that current packages still use."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import NoReturn

from fastvec.core.arrays import Floats


class _Removed:
    """An attribute of gensim 3, whose error names its successor, as gensim 4's does."""

    def __init__(self, successor: str) -> None:
        self.successor = successor

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError(
            f"{owner.__name__} has no attribute {self.name!r}: since gensim 4 it is {self.successor}"
        )


class GensimVectorNames(ABC):
    """Second names for what `KeyedVectors` does."""

    vocab = _Removed("key_to_index, with get_vecattr(key, 'count') for counts")
    index2word = _Removed("index_to_key")
    index2entity = _Removed("index_to_key")
    syn0 = _Removed("vectors")
    vectors_norm = _Removed("get_normed_vectors()")

    @abstractmethod
    def get_vector(self, key: Hashable, norm: bool = False) -> Floats:
        """Look up one vector."""

    @abstractmethod
    def closer_than(self, key1: Hashable, key2: Hashable) -> list[Hashable]:
        """List the keys that are closer to `key1` than `key2` is."""

    @abstractmethod
    def unit_normalize_all(self) -> None:
        """Scale every vector to length 1."""

    def word_vec(self, key: Hashable, norm: bool = False) -> Floats:
        """Do the same as `get_vector`.

        Parameters
        ----------
        key : hashable
            The key to look up.
        norm : bool
            Scale the vector to length 1.

        Returns
        -------
        ndarray of shape (vector_size,)
        """
        return self.get_vector(key, norm)

    def words_closer_than(self, word1: Hashable, word2: Hashable) -> list[Hashable]:
        """Do the same as `closer_than`.

        Parameters
        ----------
        word1 : hashable
            The key to measure from.
        word2 : hashable
            The key whose distance is the limit.

        Returns
        -------
        list
        """
        return self.closer_than(word1, word2)

    def fill_norms(self, force: bool = False) -> None:
        """Do nothing, since fastvec caches no lengths.

        Parameters
        ----------
        force : bool
            Has no effect.
        """

    def init_sims(self, replace: bool = False) -> None:
        """Do the same as `unit_normalize_all` if `replace` is set, and otherwise nothing.

        Parameters
        ----------
        replace : bool
            Scale every vector to length 1.
        """
        if replace:
            self.unit_normalize_all()
