"""Noticing that a run has ended before the words have moved apart."""

import logging

import numpy as np

from fastvec._native.lengths import unit_rows

logger = logging.getLogger(__name__)

SAMPLED_WORDS = 500
# With fewer, the words of a trained model may truly all be alike.
FEWEST_WORDS = 200
# Word2vec first turns all words one way. In a model that has learned, their mean cosine is well below this.
UNDERTRAINED_COSINE = 0.9


def mean_cosine(vectors: np.ndarray) -> float:
    """The mean cosine between two rows, from a sample that is spread over all."""
    centre = unit_rows(vectors[:: max(len(vectors) // SAMPLED_WORDS, 1)]).mean(axis=0)
    return float(centre @ centre)


def warn_if_undertrained(vectors: np.ndarray) -> None:
    """Log a warning if nearly all the words point one way."""
    if len(vectors) >= FEWEST_WORDS and (cosine := mean_cosine(vectors)) > UNDERTRAINED_COSINE:
        logger.warning(
            "the vectors are undertrained: any two words have a cosine of about %.2f, so their neighbours "
            "are mostly chance. Train for more epochs, or let fastvec.train choose the settings.",
            cosine,
        )
