"""The steps from text to tokens, which vectors remember so that queries can take them too."""

import re
import unicodedata
from collections.abc import Callable, Container, Hashable, Iterable
from copy import copy
from itertools import chain, islice, pairwise
from typing import Self

from fastvec.core.arguments import list_of_words
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.phrases.finders import FrozenPhrases
from fastvec.corpus.sources import Expanded, Presplit, Respelled, Source
from fastvec.corpus.text import languages
from fastvec.corpus.text.tokenizing import tokenize, word_blocks, words_in
from fastvec.corpus.text_blocks import whole_texts
from fastvec.corpus.tokens import TokenCodec
from fastvec.formats.saveable import Fields, Saveable
from fastvec.io.paths import FilePath

CURLY_APOSTROPHES = "\u2019\u02bc"
# Soft hyphens, word joiners, byte order marks, and marks of direction.
INVISIBLE = "\u00ad\u2060\ufeff\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
# Arabic's tatweel and N'Ko's lajanyalan only stretch a word to fill the line.
STRETCHERS = "\u0640\u07fa"
PLAIN = str.maketrans(CURLY_APOSTROPHES, "''", INVISIBLE)
UNSTRETCHED = PLAIN | str.maketrans("", "", STRETCHERS)
ALPHANUMERIC = re.compile(r"[^\W_]")
APOSTROPHE = re.compile(f"['{CURLY_APOSTROPHES}]")

Tokenizer = Callable[[str], Iterable[str]]


class Preprocessing(Saveable, kind="Preprocessing"):
    """The steps from text to tokens: find words, lower-case them, drop stop words, stem, and join phrases.

    Calling it gives the tokens of one text. `Prose` makes one, and vectors keep it for their queries.

    Parameters
    ----------
    language : str
        An ISO 639 code, such as "en" or "de". It chooses the stop list, the stemmer and the lemmas, and
        whether a word such as "l'école" is two.
    lowercase : bool
        Put words in lower case.
    stop_words : bool or collection of str
        Words to drop, or True for the language's list.
    stem : bool
        Reduce words to their stems, with Snowball.
    lemmatize : bool
        Reduce words to their dictionary forms, with simplemma.
    tokenizer : callable, optional
        A function from a text to its words, for languages that are written without spaces.
        It is not saved, so set this attribute again after loading.

    Attributes
    ----------
    elisions : frozenset of str
        The words that are split from the next one at their apostrophe.
    drops_tatweel : bool
        Whether Arabic's tatweel, which only stretches a word, is removed.
    phrases : list of FrozenPhrases
        Applied last, in this order. `Prose` learns them.

    Raises
    ------
    ValueError
        If a step is not available for the language, or both `stem` and `lemmatize` are asked for.
    TypeError
        If `stop_words` is one str.
    ImportError
        If a step needs the extra ``text``, and that is not installed.

    Examples
    --------
    >>> Preprocessing(stop_words=True, stem=True)("The daughters were running.")
    ['daughter', 'run']
    >>> Preprocessing("fr", stop_words=True)("L'école d'un ami")
    ['école', 'ami']
    """

    #: Words that stay as they are written. See `_knowing`.
    _known: Container[object] | None = None

    def __init__(
        self,
        language: str = "en",
        lowercase: bool = True,
        stop_words: bool | Iterable[str] = False,
        stem: bool = False,
        lemmatize: bool = False,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        if not re.fullmatch("[a-z]{2,3}", language):
            raise ValueError(f'language must be a code such as "en" or "de", not {language!r}')
        if stem and lemmatize:
            raise ValueError("choose either stem or lemmatize")
        if isinstance(stop_words, str | bytes):
            raise TypeError("stop_words must be True, for the language's list, or a collection of words")
        self.language = language
        self.lowercase = lowercase
        self.stem = stem
        self.lemmatize = lemmatize
        self.tokenizer = tokenizer
        self.has_own_tokenizer = tokenizer is not None
        self.elisions = frozenset() if self.has_own_tokenizer else languages.elisions_of(language)
        self.drops_tatweel = True
        self.phrases: list[FrozenPhrases] = []

        if not isinstance(stop_words, Iterable):
            stop_words = [*languages.stop_list(language), *self.elisions] if stop_words else []
        self.stop_words = frozenset(languages.lowered(self._normalized(stop_words), language))
        self.respell(["test"])  # An unknown language is refused before any text is read.

    def __call__(self, text: str) -> list[str]:
        """Take one text through all the steps.

        Parameters
        ----------
        text : str
            The text, which is taken as one sentence.

        Returns
        -------
        list of str
            Its tokens.

        Raises
        ------
        TypeError
            If `text` is not a str.
        ValueError
            If the `tokenizer` was not given again after loading.
        """
        if not isinstance(text, str):
            raise TypeError(f"a text must be a str, not {type(text).__name__}")
        tokens = list(filter(None, self.respell(self._without_elisions(self._words(text)))))
        for phrases in self.phrases:
            tokens = phrases[tokens]
        return tokens

    def respell(self, words: list[str]) -> list[str]:
        """Take single words through the steps that change their spelling.

        Parameters
        ----------
        words : list of str
            The words.

        Returns
        -------
        list of str
            The token for each word, or "" if it is dropped.
        """
        words = list_of_words("words", words)
        tokens = self._normalized(words)
        if self.has_own_tokenizer:
            # Such a tokenizer also returns punctuation and white space.
            tokens = [token.strip() if ALPHANUMERIC.search(token) else "" for token in tokens]
        lowered = languages.lowered(tokens, self.language)
        if self.lowercase:
            tokens = lowered
        if self.stop_words:
            stop_words = self.stop_words
            tokens = [
                "" if lower in stop_words else token for token, lower in zip(tokens, lowered, strict=True)
            ]
        if self.stem:
            tokens = languages.stems(tokens, self.language)
        elif self.lemmatize:
            tokens = languages.lemmas(tokens, self.language)
            if self.lowercase:
                tokens = languages.lowered(tokens, self.language)
        if self._known is not None:
            known = self._known
            tokens = [word if word in known else token for word, token in zip(words, tokens, strict=True)]
        return tokens

    def key_for(self, query: str) -> str:
        """Find the key that a word or a phrase would have.

        Parameters
        ----------
        query : str
            A word, or the words of a phrase.

        Returns
        -------
        str
            Its tokens, joined by underscores, or "" if all are dropped.

        Examples
        --------
        >>> Preprocessing().key_for("Miss Taylor")
        'miss_taylor'
        """
        words = query.split() if self.has_own_tokenizer else self._words(query)
        if words and self.elisions:
            # An article is no part of the word that it leans on.
            words = [self._split_elisions(words[0])[-1], *self._without_elisions(words[1:])]
        return "_".join(filter(None, self.respell(words)))

    def keys_for(self, words: Iterable[str]) -> list[str]:
        """Find the keys of many words or phrases, much faster than `key_for` in a loop.

        Parameters
        ----------
        words : iterable of str
            The words or phrases.

        Returns
        -------
        list of str
            The key of each.

        Raises
        ------
        TypeError
            If `words` is one str.
        """
        queries = list_of_words("words", words)
        keys = ["_".join(tokens) for tokens in self._tokens_of_each(queries)]
        if self.elisions:
            for number, query in enumerate(queries):
                if APOSTROPHE.search(query):
                    keys[number] = self.key_for(query)
        return keys

    def spells_like(self, other: Preprocessing | None) -> bool:
        """Tell whether another preprocessing takes the same steps for each word.

        Parameters
        ----------
        other : Preprocessing or None
            What to compare with. Phrases are not compared.

        Returns
        -------
        bool
            False for None.
        """
        return other is not None and self._word_steps() == other._word_steps()

    def restricted_to(self, keys: Iterable[Hashable]) -> Preprocessing:
        """Keep only the phrases that some keys need, so that no word which a model left out is saved.

        Parameters
        ----------
        keys : iterable
            A phrase stays if it is one of these, or a part of one.

        Returns
        -------
        Preprocessing
            A copy, or this object if every phrase stays.
        """
        if not self.phrases:
            return self
        words = [key for key in list_of_words("keys", keys) if isinstance(key, str)]
        restricted = [phrases._restricted_to(words) for phrases in self.phrases]
        if all(new is old for new, old in zip(restricted, self.phrases, strict=True)):
            return self
        result = copy(self)
        result.phrases = restricted
        return result

    def _word_steps(self) -> dict[str, object]:
        return {
            "language": self.language,
            "lowercase": bool(self.lowercase),
            "stop_words": self.stop_words,
            "stem": bool(self.stem),
            "lemmatize": bool(self.lemmatize),
            "has_own_tokenizer": self.has_own_tokenizer,
            "elisions": self.elisions,
        }

    def _normalized(self, words: Iterable[str]) -> list[str]:
        table = UNSTRETCHED if self.drops_tatweel else PLAIN
        return [
            word if word.isascii() else unicodedata.normalize("NFKC", word.translate(table)) for word in words
        ]

    def _knowing(self, words: Container[object]) -> Self:
        """Make a copy that neither splits nor changes these words. They are never saved with it."""
        result = copy(self)
        result._known = words
        return result

    def _words(self, text: str) -> list[str]:
        if not self.has_own_tokenizer:
            return TokenCodec().read(words_in(text, self._known))
        if self.tokenizer is None:
            raise ValueError(
                "a tokenizer is not saved. Give it again: vectors.preprocessing.tokenizer = function"
            )
        words = self.tokenizer(text)
        if isinstance(words, str):
            raise TypeError("tokenizer must return a list of words, not a str")
        return list(words)

    def _split_elisions(self, word: str) -> list[str]:
        """Split "qu'aujourd'hui" into "qu" and "aujourd'hui"."""
        if self._known is not None and word in self._known:
            return [word]
        parts = []
        start = 0
        for apostrophe in APOSTROPHE.finditer(word):
            elided = word[start : apostrophe.start()]
            if elided.lower() not in self.elisions:
                break
            parts.append(elided)
            start = apostrophe.end()
        return [*parts, word[start:]]

    def _without_elisions(self, words: list[str]) -> list[str]:
        if not self.elisions:
            return words
        return list(chain.from_iterable(map(self._split_elisions, words)))

    def _respell_each(self, groups: list[list[str]]) -> list[list[str]]:
        """Take groups of words through the steps in one batch, and leave out what is dropped."""
        groups = list(map(self._without_elisions, groups))
        tokens = iter(self.respell(list(chain.from_iterable(groups))))
        return [list(filter(None, islice(tokens, len(group)))) for group in groups]

    def _tokens_of_each(self, texts: list[str]) -> list[list[str]]:
        """Find the tokens of many words or short phrases, without joining any."""
        if self.has_own_tokenizer:
            return self._respell_each([text.split() for text in texts])
        found = tokenize(texts, self._known)
        words = TokenCodec().read(found.spellings)
        borders = pairwise([0, *found.sentence_ends.tolist()])
        if self.elisions:
            return self._respell_each([words[start:stop] for start, stop in borders])
        tokens = self.respell(words)
        return [list(filter(None, tokens[start:stop])) for start, stop in borders]

    def _with_phrases(self, source: Source) -> Source:
        for phrases in self.phrases:
            source = phrases[source]
        return source

    def _read_texts(self, texts: Iterable[str], workers: int | None, temp_dir: FilePath | None) -> Source:
        """Make an input with each text as a sentence. Each distinct word takes the steps only once."""
        source: Source
        if self.has_own_tokenizer:
            source = map(self._words, whole_texts(texts))
        else:
            source = Presplit(word_blocks(texts, self._known))
        words = Corpus(source, workers=workers, temp_dir=temp_dir)
        if self.elisions:
            return self._with_phrases(
                Expanded(words, lambda words: self._respell_each([[word] for word in words]))
            )
        return self._with_phrases(Respelled(words, self.respell))

    def _read_tokens(self, corpus: Corpus, known: Container[object]) -> Corpus:
        """Take tokens that someone else has split through the steps. Those that are `known` stay."""
        words = corpus.words
        unknown = [word for word in words if isinstance(word, str) and word not in known]
        replacements = dict(zip(unknown, self._tokens_of_each(unknown), strict=True))
        if not self.phrases and all(tokens == [word] for word, tokens in replacements.items()):
            return corpus
        expansions = [replacements.get(word, (word,)) for word in words]
        return Corpus(self._with_phrases(Expanded(corpus, lambda _: expansions)))

    def __copy__(self) -> Self:
        result = object.__new__(type(self))
        vars(result).update(vars(self))
        return result

    def _restore(self, fields: Fields) -> None:
        Preprocessing.__init__(self, fields["language"])
        super()._restore(fields)
        # Vectors whose file lacks these fields were trained without the steps, and have keys to match.
        self.drops_tatweel = bool(fields.get("drops_tatweel"))
        self.elisions = frozenset(fields.get("elisions", ()))

    def __repr__(self) -> str:
        optional_steps = ("lowercase", "stop_words", "stem", "lemmatize", "phrases")
        steps = [name for name in optional_steps if getattr(self, name)]
        return f"Preprocessing<{', '.join([self.language, *steps])}>"
