"""The steps from text to tokens, which vectors remember so that queries can take them too."""

import re
import sys
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator
from copy import copy
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from fastvec.core.arrays import Longs
from fastvec.core.optional import optional_module
from fastvec.corpus import Corpus
from fastvec.corpus.phrases.finders import FrozenPhrases
from fastvec.corpus.sources import Block, Blocks, Respelled
from fastvec.corpus.text.words import find_words
from fastvec.corpus.tokens import TokenCodec
from fastvec.formats.saveable import Saveable

BLOCK_CHARACTERS = 1 << 19
# The lists of the Snowball project and of NLTK. Longer ones drop words such as "man" and "home".
STOP_LISTS = {
    "en": "EN_PLUS", "da": "DANISH", "de": "GERMAN", "es": "SPANISH", "fr": "FRENCH", "it": "ITALIAN",
    "ko": "KOREAN", "nl": "DUTCH", "no": "NORWEGIAN", "pt": "PORTUGUESE", "ru": "RUSSIAN", "sv": "SWEDISH",
    "tr": "TURKISH", "zh": "CHINESE",
}  # fmt: skip
# Curly apostrophes become straight. Soft hyphens, marks of direction and byte order marks go.
PLAIN = str.maketrans("\u2019\u02bc", "''", "\u00ad\u200e\u200f\u2060\ufeff")
DOTTED_I = str.maketrans("I\u0130", "\u0131i")
WORD_STEPS = ("language", "lowercase", "stop_words", "stem", "lemmatize", "has_own_tokenizer")
ALPHANUMERIC = re.compile(r"[^\W_]")


def _tokens(texts: list[str]) -> tuple[bytes, Longs, Longs]:
    encoded = [text.encode("utf-8", "surrogatepass") for text in texts]
    joined, ends = b"\n".join(encoded), np.fromiter(accumulate(len(text) + 1 for text in encoded), np.int64)
    bounds = find_words(joined)
    return joined, bounds, np.searchsorted(bounds[:, 0], ends)


def _blocks(texts: Iterable[str]) -> Iterator[Block]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size > BLOCK_CHARACTERS:
            yield Block(partial(_tokens, batch))
            batch, size = [], 0
    if batch:
        yield Block(partial(_tokens, batch))


class Preprocessing(Saveable, kind="Preprocessing"):
    """Finds words, lower-cases them, drops stop words, stems or lemmatises, and joins phrases.

    `language` is an ISO 639-1 code. `stop_words` is True for that language's list, or the words.
    `tokenizer` is a function from text to words, for languages that are written without spaces.
    """

    def __init__(
        self,
        language: str = "en",
        lowercase: bool = True,
        stop_words: bool | Iterable[str] = False,
        stem: bool = False,
        lemmatize: bool = False,
        tokenizer: Callable[[str], Iterable[str]] | None = None,
    ) -> None:
        if not re.fullmatch("[a-z]{2,3}", language):
            raise ValueError(f'language must be a code such as "en" or "de", not {language!r}')
        if stem and lemmatize:
            raise ValueError("choose either stem or lemmatize")
        if isinstance(stop_words, str):
            raise TypeError("stop_words must be True, for the language's list, or a collection of words")
        self.language, self.lowercase, self.stem, self.lemmatize = language, lowercase, stem, lemmatize
        self.tokenizer, self.has_own_tokenizer = tokenizer, tokenizer is not None
        #: Applied last, in this order. `Prose` learns them.
        self.phrases: list[FrozenPhrases] = []
        listed = self._stop_list() if stop_words is True else stop_words or ()
        self.stop_words = frozenset(self._lowered(self._plain(listed)))
        self.respell(["test"])  # An unknown language is refused before any text is read.

    def _stop_list(self) -> Iterable[str]:
        lists = optional_module("bm25s.stopwords", "text")
        words: Iterable[str] = getattr(lists, f"STOPWORDS_{STOP_LISTS.get(self.language)}", ())
        if not words:
            raise ValueError(
                f"there is no stop list for {self.language!r}, only {', '.join(STOP_LISTS)}: pass the words"
            )
        return words

    def _plain(self, words: Iterable[str]) -> list[str]:
        return [
            word if word.isascii() else unicodedata.normalize("NFKC", word.translate(PLAIN)) for word in words
        ]

    def _lowered(self, words: list[str]) -> list[str]:
        dotted = self.language in ("tr", "az")
        return list(map(str.lower, (word.translate(DOTTED_I) for word in words) if dotted else words))

    def _stems(self, words: list[str]) -> list[str]:
        try:
            return list(optional_module("Stemmer", "text").Stemmer(self.language, 0).stemWords(words))
        except KeyError:
            raise ValueError(f"there is no stemmer for the language {self.language!r}") from None

    def _lemmas(self, words: list[str]) -> list[str]:
        lemmatize = optional_module("simplemma", "text").lemmatize
        lemmas = [word and lemmatize(word, self.language) for word in words]
        return self._lowered(lemmas) if self.lowercase else lemmas

    def respell(self, words: list[str]) -> list[str]:
        """What becomes of each word: its token, or "" if it is dropped."""
        words = self._plain(words)
        if self.has_own_tokenizer:
            words = [word.strip() if ALPHANUMERIC.search(word) else "" for word in words]
        lowered = self._lowered(words)
        words = lowered if self.lowercase else words
        if stops := self.stop_words:
            words = ["" if lower in stops else word for word, lower in zip(words, lowered, strict=True)]
        return self._stems(words) if self.stem else self._lemmas(words) if self.lemmatize else words

    def _words(self, text: str) -> list[str]:
        if not self.has_own_tokenizer:
            return TokenCodec().read(*_tokens([text])[:2])
        if self.tokenizer is None:
            raise ValueError(
                "a tokenizer is not saved. Give it again: vectors.preprocessing.tokenizer = function"
            )
        words = self.tokenizer(text)
        if isinstance(words, str):
            raise TypeError("tokenizer must return a list of words, not a str")
        return list(words)

    def __call__(self, text: str) -> list[str]:
        """The tokens of one text."""
        tokens = list(filter(None, self.respell(self._words(text))))
        for phrases in self.phrases:
            tokens = phrases[tokens]
        return tokens

    def key_for(self, query: str) -> str:
        """The key that a word or a phrase would have: "Miss Taylor" gives "miss_taylor"."""
        return self.keys_for([query])[0]

    def keys_for(self, words: Iterable[str]) -> list[str]:
        """Give `key_for` of each word or phrase, much faster than a loop would."""
        queries = list(words)
        if self.has_own_tokenizer:
            text, bounds, ends = TokenCodec().split(map(str.split, queries), sys.maxsize)
        else:
            text, bounds, ends = _tokens(queries)
        tokens = self.respell(TokenCodec().read(text, bounds))
        return ["_".join(filter(None, tokens[start:stop])) for start, stop in pairwise([0, *ends.tolist()])]

    def spells_like(self, other: "Preprocessing | None") -> bool:
        """Tell whether `other` takes the same steps for each word. Phrases are not compared."""
        return other is not None and all(getattr(self, step) == getattr(other, step) for step in WORD_STEPS)

    def restricted_to(self, keys: Iterable[Hashable]) -> "Preprocessing":
        """Keep only the phrases that are one of `keys` or a part of one. Returns itself if all are."""
        if not self.phrases:
            return self
        words = [key for key in keys if isinstance(key, str)]
        restricted = [phrases.restricted_to(words) for phrases in self.phrases]
        if all(new is old for new, old in zip(restricted, self.phrases, strict=True)):
            return self
        result = copy(self)
        result.phrases = restricted
        return result

    def source(self, texts: Iterable[str], **options: Any) -> Any:
        """What `Corpus` needs to read each text as a sentence. Each distinct word is respelled once."""
        words = map(self._words, texts) if self.has_own_tokenizer else Blocks(_blocks(texts))
        source: Any = Respelled(Corpus(words, **options), self.respell)
        for phrases in self.phrases:
            source = phrases[source]
        return source

    def _restore(self, fields: dict[str, Any]) -> None:
        Preprocessing.__init__(self, fields["language"])
        super()._restore(fields)

    def __repr__(self) -> str:
        steps = [
            name
            for name in ("lowercase", "stop_words", "stem", "lemmatize", "phrases")
            if getattr(self, name)
        ]
        return f"Preprocessing<{', '.join([self.language, *steps])}>"
