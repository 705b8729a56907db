"""The key that a typed word means.

A command line or a list in a file has only text, but keys may be bytes or integers. And vectors in
word2vec's formats do not record that their text was lower-cased.
"""

import os
from collections.abc import Hashable, Iterable
from functools import cached_property

from fastvec.core.messages import near_spellings
from fastvec.corpus.text import Preprocessing
from fastvec.vectors import KeyedVectors

#: Turkish stands for the languages that lower-case I differently.
LOWERCASE_RULES = (Preprocessing("en"), Preprocessing("tr"))


def _literal_keys(word: str) -> list[Hashable]:
    keys: list[Hashable] = [word, os.fsencode(word)]
    if word.removeprefix("-").isdecimal():
        keys.append(int(word))
    return keys


def _lowercase_keys(word: str) -> list[str]:
    """Spell a word or a phrase as prose is spelled by default: "Miss Taylor" gives "miss_taylor"."""
    return ["_".join(rules.respell(word.split())) for rules in LOWERCASE_RULES]


def _is_capitalised(key: Hashable) -> bool:
    """Tell "Paris" from "paris", and from marks such as "UNK", which lower-cased vectors have too."""
    return isinstance(key, str) and key[:1].isupper() and key[1:].islower()


def possible_keys(words: Iterable[str]) -> list[Hashable]:
    """List the keys that the words could mean, to choose the rows of a file before it is read."""
    return [key for word in words for key in (*_literal_keys(word), *_lowercase_keys(word))]


class TypedWords:
    """Finds the keys that typed words mean in some vectors.

    A word is tried as it is written, then as the vectors' preprocessing spells it. If they record none and
    have no capitalised word among their keys, it is tried in lower case.
    """

    def __init__(self, vectors: KeyedVectors) -> None:
        self._vectors = vectors

    @cached_property
    def _were_lowercased(self) -> bool:
        if self._vectors.preprocessing is not None:
            return False
        return not any(map(_is_capitalised, self._vectors.index_to_key))

    def find(self, word: str) -> Hashable | None:
        """Return the word's key in the vocabulary, or None."""
        vectors = self._vectors
        for key in _literal_keys(word):
            if key in vectors.key_to_index:
                return key
        if vectors.has_index_for(word):
            respelled: Hashable = vectors.index_to_key[vectors.get_index(word)]
            return respelled
        for key in _lowercase_keys(word):
            if key in vectors.key_to_index and self._were_lowercased:
                return key
        return None

    def key_for(self, word: str) -> Hashable:
        """Return what to query with: a key, or a word that subwords give a vector. Else raise ValueError."""
        key = self.find(word)
        if key is not None:
            return key
        if word not in self._vectors:
            raise ValueError(f"{word!r} has no vector.{near_spellings(word, self._vectors.index_to_key)}")
        return _lowercase_keys(word)[0] if self._were_lowercased else word

    def select(self, words: Iterable[str]) -> KeyedVectors:
        """Copy the vectors of those words that have a key, in the order that the keys had."""
        wanted = {self.find(word) for word in words}
        kept = [key for key in self._vectors.index_to_key if key in wanted]
        return self._vectors.vectors_for_all(kept, copy_vecattrs=True)
