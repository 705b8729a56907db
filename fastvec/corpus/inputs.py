"""What a call's arguments mean as input."""

import os
from typing import cast

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.sources import Source
from fastvec.corpus.splitting import refuse_keyed
from fastvec.corpus.text_files import TextFiles
from fastvec.io.paths import FilePath

# A longer str is taken for text, and is not repeated in the message as if it were a path.
LONGEST_PATH_SHOWN = 200


def checked_sentences(sentences: object) -> Source:
    """Return an argument that should be sentences, unless it is one text, a path, a table or a dict.

    The sentences themselves are checked as they are read.
    """
    if isinstance(sentences, str | bytes | os.PathLike):
        text = os.fsdecode(sentences)
        path = text if len(text) < LONGEST_PATH_SHOWN and "\n" not in text else "corpus.txt"
        raise TypeError(
            f"sentences must be lists of tokens, not one {type(sentences).__name__}. For a file, write "
            f"corpus_file={path!r}. For text, write [line.split() for line in text.splitlines()]."
        )
    refuse_keyed(sentences)
    return cast(Source, sentences)


def choose_source(sentences: object, corpus_file: object, encoding: str, errors: str) -> Source:
    """Return the one input among a call's `sentences` and `corpus_file`."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("pass either an iterable of token lists or corpus_file=, and not both")
    if sentences is not None:
        return checked_sentences(sentences)
    if isinstance(corpus_file, Corpus | TextFiles):
        return corpus_file
    return TextFiles(cast(FilePath, corpus_file), encoding, errors)
