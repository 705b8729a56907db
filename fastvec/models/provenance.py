"""What it takes, besides a model's settings, to repeat one of its runs."""

import numpy as np

from fastvec._native import simd
from fastvec.core.arrays import Ids, checksum
from fastvec.core.version import VERSION
from fastvec.corpus import Corpus
from fastvec.corpus.documents import Documents
from fastvec.models.weights.line_numbers import Lines
from fastvec.training.predictive.settings import Hyperparameters


def describe_run(hyperparameters: Hyperparameters, workers: int, ranks: int) -> dict[str, object]:
    """List the facts that decide a run's numbers, as plain values that a file can hold."""
    return {
        "version": VERSION,
        "instruction_set": simd.active(),
        "workers": workers,
        "ranks": ranks,
        "seed": hyperparameters.seed,
        "epochs": hyperparameters.epochs,
        "start_alpha": hyperparameters.alpha,
        "end_alpha": hyperparameters.final_alpha,
    }


def corpus_checksum(corpus: Corpus, rows: Ids, vocabulary_size: int) -> str:
    """Compute a checksum of a corpus whose words have these `rows`, or -1.

    It is saved with the model, so the spellings of words that the vocabulary left out do not go into it.
    """
    lines = Lines(corpus, len(corpus), rows, vocabulary_size)
    parts = [lines.pattern, lines.spelling(vocabulary_size)]
    if isinstance(corpus, Documents):
        parts += corpus.tags.fingerprint()
    return f"{checksum(np.array(parts)):08x}"
