"""Finding out, before training, whether evaluation sets can be scored."""

import logging
from collections.abc import Iterable

import numpy as np

from fastvec.corpus import TextFiles
from fastvec.formats.questions import has_analogies, read_analogies, read_pairs
from fastvec.io.paths import FilePath
from fastvec.vectors import KeyedVectors

#: Most sets have a few questions with only these commonest words, and are quick to score on them.
COMMON_WORDS = 2000


def readable_sets(sets: Iterable[FilePath]) -> list[FilePath]:
    """List the files of these files and folders. Raise ValueError for one that is no evaluation set."""
    paths: list[FilePath] = []
    for given in sets:
        files = TextFiles(given).files()
        if not files:
            raise ValueError(f"there is no evaluation set in {given}")
        paths += files
    for path in paths:
        if has_analogies(path, "utf-8"):
            read_analogies(path, "utf-8")
        else:
            read_pairs(path, "\t", "utf-8")
    return paths


def _random_like(vectors: KeyedVectors, count: int) -> KeyedVectors:
    keys = vectors.index_to_key[:count]
    stand_in = KeyedVectors.from_arrays(keys, np.random.default_rng(0).normal(size=(len(keys), 2)))
    stand_in.preprocessing = vectors.preprocessing
    return stand_in


def _try_set(vectors: KeyedVectors, path: FilePath) -> None:
    try:
        _random_like(vectors, COMMON_WORDS).evaluate(path)
    except ValueError:
        _random_like(vectors, len(vectors)).evaluate(path)


def check_coverage(vectors: KeyedVectors, paths: Iterable[FilePath]) -> None:
    """Raise the error that scoring would, if a set has too few known words. No training is needed."""
    # The scores of random vectors mean nothing, so they stay out of the log.
    logger = logging.getLogger("fastvec.vectors")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        for path in paths:
            _try_set(vectors, path)
    finally:
        logger.setLevel(level)
