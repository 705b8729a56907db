"""What differs by language: stop lists, stemmers, lemmas, letter case and elision."""

from collections.abc import Iterable

from fastvec.core.optional import optional_module

# The lists of the Snowball project and of NLTK, by their names in bm25s. Longer ones drop "man" and "home".
STOP_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "ko": "KOREAN",
    "nb": "NORWEGIAN",
    "nl": "DUTCH",
    "nn": "NORWEGIAN",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
    "tr": "TURKISH",
    "zh": "CHINESE",
}
# Where a library knows a language under another code.
STEMMER_CODES = {"nb": "no", "nn": "no", "bs": "sr", "hr": "sr", "hbs": "sr"}
LEMMATIZER_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}

# Words that lose their vowel and lean on the next one with an apostrophe, as in l'école.
ELISIONS = {
    "ast": "d l m n qu s t",
    "ca": "d l m n s t",
    "co": "ch d l m n s t un",
    "fr": "c d j l m n qu s t jusqu lorsqu puisqu quoiqu",
    "fur": "d l",
    "ga": "b d m",
    "gd": "b d m",
    "it": "c d l m n s t v ch gl un all coll dall dell nell pell sull agl dagl degl negl sugl alcun anch "
    "bell buon cent ciascun com cos dov mezz nessun qualcos qualcun quand quant quell quest sant senz tutt",
    "lb": "d",
    "mt": "b f m s t x",
    "oc": "d l m n qu s t",
    "rm": "ch d l m n s t",
    "wa": "d l m n qu s t",
}
ALL_ELISIONS = frozenset(" ".join(ELISIONS.values()).split())
# In Turkish and Azerbaijani, the dot on an i tells two letters apart, in either case.
DOTTED_I = str.maketrans("I\u0130", "\u0131i")


def stop_list(language: str) -> Iterable[str]:
    """Return a language's commonest words, which say little about a text's subject."""
    if language not in STOP_LISTS:
        raise ValueError(
            f"there is no stop list for {language!r}, only {', '.join(STOP_LISTS)}: pass the words"
        )
    words: Iterable[str] = getattr(
        optional_module("bm25s.stopwords", "text"), f"STOPWORDS_{STOP_LISTS[language]}"
    )
    return words


def elisions_of(language: str) -> frozenset[str]:
    """Return a language's elided words, in lower case and without their apostrophe."""
    return frozenset(ELISIONS.get(language, "").split())


def lowered(words: Iterable[str], language: str) -> list[str]:
    """Put each word in lower case."""
    if language in ("tr", "az"):
        words = (word.translate(DOTTED_I) for word in words)
    return list(map(str.lower, words))


def stems(words: list[str], language: str) -> list[str]:
    """Reduce each word to its stem, with Snowball."""
    try:
        # A stemmer is not safe on threads, and costs little, so each call makes its own.
        stemmer = optional_module("Stemmer", "text").Stemmer(STEMMER_CODES.get(language, language), 0)
    except KeyError:
        raise ValueError(f"there is no stemmer for the language {language!r}") from None
    return list(stemmer.stemWords(words))


def lemmas(words: list[str], language: str) -> list[str]:
    """Reduce each word to its dictionary form, with simplemma."""
    lemmatize = optional_module("simplemma", "text").lemmatize
    code = LEMMATIZER_CODES.get(language, language)
    return [lemmatize(word, code) if word else "" for word in words]


def without_elision(word: str) -> str:
    """Strip from a word what any language would elide before it, such as the l' of l'école."""
    elided, _, rest = word.partition("'")
    return rest if rest and elided.lower() in ALL_ELISIONS else word
