"""Phrases, at gensim's import path."""

from fastvec.corpus.phrases.finders import (
    ENGLISH_CONNECTOR_WORDS,
    FrozenPhrases,
    Phrases,
    npmi_scorer,
    original_scorer,
)

Phraser = FrozenPhrases

__all__ = ["ENGLISH_CONNECTOR_WORDS", "FrozenPhrases", "Phraser", "Phrases", "npmi_scorer", "original_scorer"]
