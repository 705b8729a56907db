"""What is timed, and how each library does it: from a text file to usable vectors."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from fastvec import models
from fastvec.io.paths import FilePath
from fastvec.vectors import KeyedVectors

GENERATED_WORDS, LINE_TOKENS = 200_000, 50
TREE = {"hs": 1, "negative": 0}


class Case(NamedTuple):
    """A class and its arguments, which are gensim's too, and the same in fastText's terms if it has any."""

    model: str
    settings: dict[str, Any]
    fasttext: dict[str, Any] | None = None


CASES = {
    "sg": Case("Word2Vec", {"sg": 1}, {"model": "skipgram", "maxn": 0}),
    "cbow": Case("Word2Vec", {}, {"model": "cbow", "maxn": 0}),
    "sg-hs": Case("Word2Vec", {"sg": 1, **TREE}, {"model": "skipgram", "maxn": 0, "loss": "hs"}),
    "cbow-hs": Case("Word2Vec", TREE, {"model": "cbow", "maxn": 0, "loss": "hs"}),
    "sg-300": Case("Word2Vec", {"sg": 1, "vector_size": 300}, {"model": "skipgram", "maxn": 0, "dim": 300}),
    "subwords-sg": Case("FastText", {"sg": 1}, {"model": "skipgram"}),
    "subwords-cbow": Case("FastText", {}, {"model": "cbow"}),
    "dbow": Case("Doc2Vec", {"dm": 0}),
    "dm": Case("Doc2Vec", {"dm": 1}),
    "glove": Case("GloVe", {}),
}


def peers_for(case: Case) -> list[str]:
    """Those that are installed."""
    able = {"gensim": case.model != "GloVe", "fasttext": case.fasttext is not None}
    return [name for name, can in able.items() if can and find_spec(name)]


def train(library: str, case: Case, threads: int, epochs: int = 5, **source: Any) -> Any:
    """`source` is corpus_file=, or for fastvec and gensim any other arguments."""
    if library == "fasttext":
        options = {"thread": threads, "epoch": epochs, "lr": 0.025, "t": 1e-3, "verbose": 0}
        buckets = {"bucket": source["bucket"]} if "bucket" in source else {}
        trainer = import_module("fasttext").train_unsupervised
        return trainer(source["corpus_file"], **options, **buckets, **case.fasttext or {})
    classes = models if library == "fastvec" else import_module("gensim.models")
    quiet = {"progress": False} if library == "fastvec" else {}
    return getattr(classes, case.model)(workers=threads, epochs=epochs, **case.settings | quiet | source)


def word_vectors(model: Any) -> KeyedVectors:
    """Of a model of any of the libraries."""
    keys = model.wv.index_to_key if hasattr(model, "wv") else model.words
    rows = model.wv.vectors if hasattr(model, "wv") else np.stack([model[key] for key in keys])
    return KeyedVectors._from_rows(list(keys), rows, "")


def write_zipf_corpus(path: FilePath, tokens: int, words: int = GENERATED_WORDS) -> None:
    """Words with the frequencies of a language and no meaning: for speed, not for quality."""
    ranks = words ** np.random.default_rng(0).random((max(tokens // LINE_TOKENS, 1), LINE_TOKENS))
    np.savetxt(path, ranks, fmt="w%d")
