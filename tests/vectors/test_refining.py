"""The final touches, against a plain version of them."""

import numpy as np
import pytest

from fastvec.vectors import refining
from fastvec.vectors.refining import refined

STEMS = [f"{a}{b}{a}{b}{b}x" for a in "bcdfgh" for b in "aeiou"]
KEYS = [stem + ending for stem in STEMS for ending in ("", "s", "ed", "ing")]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def trained_rows(related):
    """Inputs with a common direction, as word2vec's have, and outputs. The forms of a stem may be alike."""
    rng = np.random.default_rng(0)
    meanings = np.repeat(rng.normal(size=(len(STEMS), 12)), 4, axis=0) if related else 0
    inputs, outputs = meanings + rng.normal(size=(2, len(KEYS), 12))
    return rng.integers(5, 3000, len(KEYS)), (inputs + 3).astype(np.float32), outputs.astype(np.float32)


def reference(counts, inputs, outputs):
    inputs, outputs = (rows - rows.mean(axis=0) for rows in (inputs.astype(float), outputs.astype(float)))
    scale = np.linalg.norm(inputs, axis=1).mean() / np.linalg.norm(outputs, axis=1).mean()
    left, strengths, axes = np.linalg.svd(
        inputs + refining.OUTPUT_WEIGHT * scale * outputs, full_matrices=False
    )
    relative = strengths / np.sqrt(np.mean(strengths**2))
    vectors = left * (strengths * relative**-refining.WHITENING) @ axes

    directions = unit(vectors)
    trust = counts / (counts + refining.HALF_TRUSTED_COUNT)
    ngrams = [{f"<{key}>"[at : at + 5] for at in range(len(key) - 2)} for key in KEYS]
    relatives = np.zeros_like(vectors)
    for word, own in enumerate(ngrams):
        for ngram in own:
            having = [other for other, theirs in enumerate(ngrams) if ngram in theirs]
            others = sum(trust[other] * directions[other] for other in having if other != word)
            relatives[word] += others / (1 + trust[having].sum()) / len(own)
    agreement = np.clip((directions * relatives).sum() / (relatives**2).sum(), 0, 1)
    borrowed = refining.MOST_BORROWED * agreement / (1 + counts / refining.BORROWS_HALF_COUNT)
    return unit(directions + borrowed[:, None] * relatives) * np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("related", [True, False])
def test_equals_the_reference(related):
    counts, inputs, outputs = trained_rows(related)
    before = inputs.copy(), outputs.copy()
    assert np.allclose(refined(KEYS, counts, inputs, outputs), reference(counts, inputs, outputs), atol=1e-4)
    assert np.array_equal(before, (inputs, outputs))


@pytest.mark.parametrize(("related", "least", "most"), [(True, 0.5, 0.98), (False, 0.99, 1.001)])
def test_spelling_counts_only_where_it_goes_with_meaning(related, least, most):
    rows = trained_rows(related)
    spelled, numbered = (unit(refined(keys, *rows)) for keys in (KEYS, range(len(KEYS))))
    assert least < (spelled * numbered).sum(axis=1).mean() < most


def test_untrained_words_get_no_vector():
    counts, inputs, outputs = trained_rows(related=True)
    inputs[0], inputs[1] = 0, 0.01
    vectors = refined(KEYS, counts, inputs, outputs)
    assert np.array_equal(vectors[:2], inputs[:2])
    assert np.array_equal(vectors[2:], refined(KEYS[2:], counts[2:], inputs[2:], outputs[2:]))
