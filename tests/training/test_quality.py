"""With a large vocabulary all shortcuts are on. They must cost no quality against exact updates."""

from functools import cache

import numpy as np
import pytest

from fastvec import Corpus, Word2Vec
from fastvec.training.predictive import tuning

WORDS, SUBJECTS, SENTENCES_EACH, LENGTH = 24_000, 300, 200, 20
SCORED_WORDS = 1500
TOLERANCE = 1.0
# These runs end while they still learn fast, which is where waiting for other threads costs most.
LOCKSTEP_TOLERANCE = 1.5
SETTINGS = {
    "skip-gram": {"sg": 1},
    "skip-gram, high rate": {"sg": 1, "alpha": 0.05},
    "CBOW, wide window": {"alpha": 0.05, "window": 10, "negative": 10},
}


def directions(rng, count):
    vectors = rng.normal(size=(count, 6))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def meanings_and_corpus():
    """Each word has a hidden meaning, and a sentence prefers the words that lie near its subject."""
    rng = np.random.default_rng(0)
    meanings = directions(rng, WORDS)
    odds = np.exp(4 * directions(rng, SUBJECTS) @ meanings.T) / (np.arange(WORDS) + 1000)
    sentences = np.concatenate(
        [rng.choice(WORDS, (SENTENCES_EACH, LENGTH), p=row / row.sum()) for row in odds]
    )
    return meanings, Corpus(rng.permutation(sentences))


def score(case, workers=1, deterministic=False):
    """The correlation, out of 100, between the cosines of trained vectors and those of the meanings."""
    meanings, corpus = meanings_and_corpus()
    settings = {"workers": workers, "deterministic": deterministic, **SETTINGS[case]}
    wv = Word2Vec(corpus, vector_size=32, min_count=1, **settings).wv
    assert len(wv) > 20_000
    trained = wv.get_normed_vectors()[:SCORED_WORDS]
    true = meanings[wv.index_to_key[:SCORED_WORDS]]
    return 100 * np.corrcoef((trained @ trained.T).ravel(), (true @ true.T).ravel())[0, 1]


@cache
def exact_score(case):
    """One prediction at a time, each with its own noise words, as in word2vec."""
    one_at_a_time = tuning.MinibatchLimits(examples=1, words=1, noise_weight=1, passages=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "minibatch_limits", lambda alpha, noise_weight: one_at_a_time)
        patch.setattr(tuning, "NOISE_REUSE", 1)
        return score(case)


@pytest.mark.parametrize("case", SETTINGS)
def test_shortcuts_cost_no_quality(case):
    assert exact_score(case) > 90
    assert score(case) > exact_score(case) - TOLERANCE
    assert score(case, workers=4, deterministic=True) > exact_score(case) - LOCKSTEP_TOLERANCE


def test_too_much_sharing_would_be_noticed(monkeypatch):
    case = "skip-gram, high rate"
    exact = exact_score(case)
    monkeypatch.setattr(tuning, "noise_weight", lambda *settings: 3)
    assert score(case) < exact - TOLERANCE
