"""What a call's arguments mean as input."""

import os
from typing import Any

from fastvec.corpus import Corpus, TextFiles


def choose_source(sentences: Any, corpus_file: Any, encoding: str, errors: str) -> Any:
    """The one input among a call's `sentences` and `corpus_file`."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("pass either an iterable of token lists or corpus_file=, and not both")
    if isinstance(corpus_file, Corpus | TextFiles):
        return corpus_file
    if corpus_file is not None:
        return TextFiles(corpus_file, encoding, errors)
    if isinstance(sentences, str | bytes | os.PathLike):
        text = os.fsdecode(sentences)
        path = text if len(text) < 200 and "\n" not in text else "corpus.txt"
        raise TypeError(
            f"sentences must be lists of tokens, not one {type(sentences).__name__}. For a file, write "
            f"corpus_file={path!r}. For text, write [line.split() for line in text.splitlines()]."
        )
    return sentences
