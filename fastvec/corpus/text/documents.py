"""Reads texts, token lists or a corpus as documents, for vectors or features that know some words."""

import os
from collections.abc import Container, Iterable
from itertools import chain, islice
from typing import cast

import numpy as np

from fastvec.corpus.encoded import Corpus
from fastvec.corpus.sources import Derived, Sentences
from fastvec.corpus.splitting import has_spaces
from fastvec.corpus.text.preprocessing import Preprocessing
from fastvec.corpus.text.prose import Prose
from fastvec.corpus.text.texts import single_column
from fastvec.corpus.text_files import TextFiles

type DocumentSource = Iterable[str] | Sentences | Derived


def _refuse_texts_as_tokens(corpus: Corpus, is_array: bool, known: Container[object]) -> None:
    """Refuse the rows of a table of texts, in which each text would count as one word."""
    if not is_array and corpus.longest_sentence > 1:
        return
    texts = [word for word in corpus.words if has_spaces(word)]
    if texts and not any(text in known for text in texts):
        raise TypeError(
            f"the text {texts[0][:40]!r} would be one word. Pass a flat list or one column of texts; "
            "or, if these are meant as tokens, Corpus(rows)."
        )


def _read(documents: DocumentSource, text_steps: Preprocessing | None, known: Container[object]) -> Corpus:
    if isinstance(documents, Corpus):
        return documents
    if isinstance(documents, Derived | TextFiles):
        return Corpus(documents)
    if isinstance(documents, str | bytes | os.PathLike):
        raise TypeError("documents must be a list or one column of texts, a list of token lists, or a Corpus")

    is_matrix = isinstance(documents, np.ndarray) and documents.ndim == 2
    if is_matrix and cast(np.ndarray, documents).dtype.kind not in "OUT":
        return Corpus(documents)
    rest = iter(single_column(documents))
    first = list(islice(rest, 1))
    if first and isinstance(first[0], str):
        return Prose(cast(Iterable[str], chain(first, rest)), sentences=False, preprocessing=text_steps)
    corpus = Corpus(cast(Sentences, chain(first, rest)))
    _refuse_texts_as_tokens(corpus, is_matrix, known)
    return corpus


def read_documents(
    documents: DocumentSource,
    text_steps: Preprocessing | None,
    token_steps: Preprocessing | None,
    known: Container[object],
) -> Corpus:
    """Make a corpus with a sentence for each document.

    Parameters
    ----------
    documents
        Texts, token lists or a corpus; or a table with one column of either.
    text_steps
        What texts go through. None stands for the default `Preprocessing`.
    token_steps
        What tokens go through, unless they have been through it. With None they stay as they are.
    known
        Tokens that stay as they are in any case.
    """
    corpus = _read(documents, text_steps, known)
    if token_steps is None:
        return corpus
    steps_taken = corpus.preprocessing
    if not token_steps.spells_like(steps_taken):
        return token_steps._read_tokens(corpus, known)
    if token_steps.phrases and not steps_taken.phrases:
        return Corpus(token_steps._with_phrases(corpus))
    return corpus
