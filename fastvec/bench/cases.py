"""What is timed, and how each library does it: from a text file to usable vectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np

from fastvec import models
from fastvec.vectors import KeyedVectors


@dataclass(frozen=True)
class Case:
    """One kind of training, in the terms of each library.

    Attributes
    ----------
    model : str
        The name of the class, in fastvec and in gensim.
    settings : mapping
        Its arguments.
    fasttext : mapping or None
        The same for `fasttext.train_unsupervised`, or None if fastText has no such model.
    trains_words : bool
        Whether it gives word vectors that can be scored.
    """

    model: str
    settings: Mapping[str, int] = field(default_factory=dict)
    fasttext: Mapping[str, object] | None = None
    trains_words: bool = True


HIERARCHICAL_SOFTMAX = {"hs": 1, "negative": 0}
CASES = {
    "sg": Case("Word2Vec", {"sg": 1}, fasttext={"model": "skipgram", "maxn": 0}),
    "cbow": Case("Word2Vec", fasttext={"model": "cbow", "maxn": 0}),
    "sg-hs": Case(
        "Word2Vec", {"sg": 1, **HIERARCHICAL_SOFTMAX}, fasttext={"model": "skipgram", "maxn": 0, "loss": "hs"}
    ),
    "cbow-hs": Case("Word2Vec", HIERARCHICAL_SOFTMAX, fasttext={"model": "cbow", "maxn": 0, "loss": "hs"}),
    "sg-300": Case(
        "Word2Vec", {"sg": 1, "vector_size": 300}, fasttext={"model": "skipgram", "maxn": 0, "dim": 300}
    ),
    "subwords-sg": Case("FastText", {"sg": 1}, fasttext={"model": "skipgram"}),
    "subwords-cbow": Case("FastText", fasttext={"model": "cbow"}),
    "dbow": Case("Doc2Vec", {"dm": 0}, trains_words=False),
    "dm": Case("Doc2Vec", {"dm": 1}),
    "glove": Case("GloVe"),
}
#: gensim's defaults, where fastText has others.
FASTTEXT_LIKE_GENSIM = {"lr": 0.025, "t": 1e-3, "verbose": 0}


def installed_peers(case: Case) -> list[str]:
    """Name the other libraries that can train this case here."""
    able = []
    if case.model != "GloVe":
        able.append("gensim")
    if case.fasttext is not None:
        able.append("fasttext")
    return [library for library in able if find_spec(library)]


def train(library: str, case: Case, arguments: Mapping[str, object], threads: int, epochs: int = 5) -> object:
    """Train a case, and return the library's own model.

    Parameters
    ----------
    library : {"fastvec", "gensim", "fasttext"}
        What trains it.
    case : Case
        What to train.
    arguments : mapping
        The input and any further settings, under gensim's names. fastText heeds only "corpus_file" and
        "bucket".
    threads, epochs : int
        How many of each.
    """
    if library == "fasttext":
        return _train_with_fasttext(case, arguments, threads, epochs)
    settings = {"workers": threads, "epochs": epochs, **case.settings, **arguments}
    if library == "gensim":
        return getattr(import_module("gensim.models"), case.model)(**settings)
    return getattr(models, case.model)(progress=False, **settings)


def _train_with_fasttext(case: Case, arguments: Mapping[str, object], threads: int, epochs: int) -> object:
    if case.fasttext is None:
        raise ValueError(f"fastText cannot train {case.model}")
    settings = {"thread": threads, "epoch": epochs, **FASTTEXT_LIKE_GENSIM, **case.fasttext}
    if "bucket" in arguments:
        settings["bucket"] = arguments["bucket"]
    return import_module("fasttext").train_unsupervised(arguments["corpus_file"], **settings)


def word_vectors(model: Any) -> KeyedVectors:
    """Take the word vectors from a model of any of the three libraries."""
    if hasattr(model, "wv"):
        keys = list(model.wv.index_to_key)
        matrix = model.wv.vectors
    else:
        keys = list(model.words)
        matrix = np.stack([model[key] for key in keys])
    return KeyedVectors.from_arrays(keys, matrix)
