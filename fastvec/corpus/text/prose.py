"""A corpus from raw text."""

from collections.abc import Iterable, Iterator
from copy import copy

from fastvec.core.arguments import whole_number
from fastvec.corpus.encoded import Corpus
from fastvec.corpus.phrases.finders import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases
from fastvec.corpus.sources import files_behind
from fastvec.corpus.text.preprocessing import Preprocessing, Tokenizer
from fastvec.corpus.text.texts import TextSource, as_files_or_texts, text_parts
from fastvec.corpus.text_blocks import whole_texts
from fastvec.io.paths import FilePath

# Normalised mutual information means the same in a novel as in an encyclopedia.
PHRASE_THRESHOLD = 0.5
MOST_PHRASE_PASSES = 8


def texts_of(
    source: TextSource,
    column: str | None,
    sentences: bool,
    language: str,
    encoding: str = "utf-8",
    errors: str = "strict",
) -> Iterator[str]:
    """Yield the original wording of each sentence that `Prose` finds with these arguments."""
    return whole_texts(text_parts(as_files_or_texts(source, encoding, errors), column, sentences, language))


def _learn_phrases(corpus: Corpus, steps: Preprocessing) -> FrozenPhrases:
    connectors = steps.respell(list(ENGLISH_CONNECTOR_WORDS)) if steps.language == "en" else []
    return Phrases(corpus, scoring="npmi", threshold=PHRASE_THRESHOLD, connector_words=connectors).freeze()


class Prose(Corpus):
    """A `Corpus` made from raw text, as people write it.

    It finds sentences and words, drops punctuation, and takes the words through the steps of a
    `Preprocessing`. Vectors that are trained on it remember those steps, and apply them to queries.

    Parameters
    ----------
    source : path, TextFiles, iterable of str, or table
        A file or a folder of text, CSV, TSV or JSON Lines; texts in memory; or a pandas frame.
    column : str, optional
        The column of a table that holds the text.
    sentences : bool
        Split the text into sentences, after joining lines that were wrapped to a width.
        Otherwise each line, row or text is one sentence of the corpus, even if it is empty.
    phrases : int
        The number of passes that join pairs of words, such as new_york. Two find phrases of up to four.
    language : str
        An ISO 639 code, such as "en" or "de".
    lowercase : bool
        Put words in lower case.
    stop_words : bool or collection of str
        Words to drop, or True for the language's list.
    stem : bool
        Reduce words to their stems.
    lemmatize : bool
        Reduce words to their dictionary forms.
    tokenizer : callable, optional
        A function from a text to its words, for languages that are written without spaces.
    preprocessing : Preprocessing, optional
        In place of the six arguments above. Pass a model's, to read new text as it read the old.
    workers : int, optional
        The number of threads. By default, one for each usable core.
    temp_dir : path, optional
        The folder for the ids of a large corpus. By default the system's.
    encoding, errors : str
        How the bytes of files become text, as in `open`.

    Attributes
    ----------
    preprocessing : Preprocessing
        The steps that were taken, with the phrases that were found.

    Raises
    ------
    TypeError
        If a text is not a str, or `source` is one text and not a list of them.
    ValueError
        If a file is not text, a table lacks the `column`, or a step is not available for the language.
    OSError
        If a file is missing, or changes while it is read.
    ImportError
        If a step needs the extra ``text``, and that is not installed.

    Examples
    --------
    >>> list(Prose(["The foxes ran home. It rained!"], stem=True))
    [['the', 'fox', 'ran', 'home'], ['it', 'rain']]
    """

    preprocessing: Preprocessing

    def __init__(
        self,
        source: TextSource,
        *,
        column: str | None = None,
        sentences: bool = True,
        phrases: int = 0,
        language: str = "en",
        lowercase: bool = True,
        stop_words: bool | Iterable[str] = False,
        stem: bool = False,
        lemmatize: bool = False,
        tokenizer: Tokenizer | None = None,
        preprocessing: Preprocessing | None = None,
        workers: int | None = None,
        temp_dir: FilePath | None = None,
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        passes = whole_number("phrases", phrases, 0, MOST_PHRASE_PASSES)
        if preprocessing is None:
            steps = Preprocessing(language, lowercase, stop_words, stem, lemmatize, tokenizer)
        else:
            is_given = {
                "language": language != "en",
                "lowercase": not lowercase,
                "stop_words": stop_words is not False,
                "stem": stem,
                "lemmatize": lemmatize,
                "tokenizer": tokenizer is not None,
            }
            for name in filter(is_given.get, is_given):
                raise TypeError(f"{name}= cannot change the preprocessing that was passed")
            steps = copy(preprocessing)

        source = as_files_or_texts(source, encoding, errors)
        tokens = steps._read_texts(text_parts(source, column, sentences, steps.language), workers, temp_dir)
        for _ in range(passes):
            corpus = Corpus(tokens, workers=workers, temp_dir=temp_dir)
            found = _learn_phrases(corpus, steps)
            steps.phrases = [*steps.phrases, found]
            tokens = found[corpus]
        super().__init__(tokens, workers=workers, temp_dir=temp_dir)
        self.preprocessing = steps
        self._source_files = files_behind(source)
