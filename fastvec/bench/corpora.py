"""The plain text file that every library is timed on."""

import numpy as np

from fastvec.corpus import Corpus
from fastvec.corpus.readers import LineSentence
from fastvec.corpus.sources import Selected
from fastvec.io.paths import FilePath

GENERATED_VOCABULARY = 200_000
GENERATED_LINE_TOKENS = 50


def write_zipf_corpus(path: FilePath, tokens: int, vocabulary: int = GENERATED_VOCABULARY) -> int:
    """Write words with the frequencies of a language and no meaning, and return how many were written."""
    lines = max(tokens // GENERATED_LINE_TOKENS, 1)
    uniform = np.random.default_rng(0).random((lines, GENERATED_LINE_TOKENS))
    # Zipf's law: a rank whose logarithm is uniform has a probability in proportion to 1 / rank.
    ranks = vocabulary**uniform
    np.savetxt(path, ranks, fmt="w%d")
    return ranks.size


def copy_corpus(source: FilePath, path: FilePath, tokens: int | None, encoding: str, errors: str) -> int:
    """Copy the first `tokens` of a text, or all for None, and return how many were written.

    The copy is plain UTF-8 in lines that are short enough for gensim, so every library reads all of it.
    """
    corpus = Corpus(LineSentence(source, limit=tokens, encoding=encoding, errors=errors))
    if tokens is not None and tokens < corpus.token_count:
        corpus = Corpus(Selected(corpus, 0, tokens))
    corpus.save_text(path)
    return corpus.token_count
