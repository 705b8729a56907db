"""The rule that chooses settings from a corpus's size and shape."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from fastvec.core.arguments import real_number
from fastvec.corpus import Corpus
from fastvec.corpus.counts import WordCounts
from fastvec.corpus.shares import Share
from fastvec.training.distributed.cluster import Cluster

type Effort = Literal["quick", "normal", "best"]
type ModelName = Literal["word2vec", "glove", "fasttext", "doc2vec"]
#: Arguments of a model's class, by name.
type Settings = dict[str, object]

#: The size of corpus on which an effort has its usual number of epochs.
USUAL_TOKENS = 17_000_000
MOST_EPOCHS = 200
#: The rates for five epochs. A run that is n times longer gets n to the power `RATE_FALL` times less.
CBOW_ALPHA = 0.075
SKIP_GRAM_ALPHA = 0.045
HIERARCHICAL_ALPHA = 0.03
GLOVE_ALPHA = 0.1
USUAL_EPOCHS = 5
RATE_FALL = 0.3
#: An epoch of GloVe or doc2vec teaches less than one of word2vec.
EPOCH_FACTORS = {"word2vec": 1, "fasttext": 1, "doc2vec": 2, "glove": 3}
GLOVE_SAMPLE = 3e-4
#: In a small vocabulary every word is common, so `sample` is at least this many times a word's mean share.
SAMPLE_IN_MEAN_SHARES = 2
#: CBOW trains rare words better if they are noise more often than in word2vec.
CBOW_NS_EXPONENT = 0.5
SKIP_GRAM_NS_EXPONENT = 0.75
#: In a language the commonest word has more than this share of the tokens. In walks and baskets it has less.
FUNCTION_WORD_SHARE = 0.015


class _Budget(NamedTuple):
    """What an effort may spend."""

    #: For `USUAL_TOKENS`. A corpus that is n times smaller gets n to the power `growth` times as many.
    epochs: float
    growth: float
    window: int
    negative: int
    sample: float


BUDGETS = {
    "quick": _Budget(epochs=2, growth=0.4, window=6, negative=5, sample=2e-5),
    "normal": _Budget(epochs=5, growth=0.33, window=10, negative=10, sample=1e-4),
    "best": _Budget(epochs=16, growth=0.2, window=10, negative=15, sample=1e-4),
}


class Shape(NamedTuple):
    """What the rule knows of a corpus. Words under the minimum count are left out of the last two."""

    tokens: int
    mean_sentence: float
    vocabulary: int
    commonest_share: float


def shape_of(corpus: Corpus, min_count: float, cluster: Cluster) -> Shape:
    """Measure a corpus. Ranks that have each read a share get the same result, that of the whole."""
    counts, sentences = corpus.word_counts, len(corpus)
    if isinstance(corpus, Share) and corpus.is_partial:
        counts = cluster.reduce(counts, _added)
        sentences = sum(cluster.all_gather(sentences))
    tokens = max(int(counts.counts.sum()), 1)
    kept = counts.counts[counts.counts >= min_count]
    return Shape(
        tokens=tokens,
        mean_sentence=tokens / max(sentences, 1),
        vocabulary=max(len(kept), 1),
        commonest_share=int(kept.max(initial=0)) / max(int(kept.sum()), 1),
    )


def _added(one: WordCounts, other: WordCounts) -> WordCounts:
    return one.plus(other.words(), other.counts)


def check_effort(effort: object) -> None:
    """Raise ValueError unless this names an effort."""
    if effort not in BUDGETS:
        raise ValueError(f"effort must be one of {', '.join(map(repr, BUDGETS))}, not {effort!r}")


def rounded(value: float) -> float:
    """Keep two significant digits, so that a setting is easy to read and to type again."""
    return float(f"{value:.2g}")


def choose(model: ModelName, shape: Shape, effort: Effort, given: Mapping[str, object]) -> Settings:
    """Choose a model's settings, to suit the corpus and those that the user has `given`, which prevail."""
    budget = BUDGETS[effort]
    epochs = EPOCH_FACTORS[model] * budget.epochs * (USUAL_TOKENS / shape.tokens) ** budget.growth
    chosen: Settings = {"epochs": int(np.clip(round(epochs), 1, MOST_EPOCHS))}
    least_sample = SAMPLE_IN_MEAN_SHARES / shape.vocabulary

    if model == "glove":
        chosen |= {"alpha": GLOVE_ALPHA, "sample": _sample(GLOVE_SAMPLE, least_sample)}
    elif model != "doc2vec":
        chosen["sample"] = _sample(budget.sample, least_sample)
        chosen |= _predictive_settings(model, shape, budget, chosen | dict(given))
    return {name: given.get(name, value) for name, value in chosen.items()}


def chosen_names(model: ModelName) -> list[str]:
    """List the settings that the rule chooses for a model."""
    return list(
        choose(model, Shape(tokens=1, mean_sentence=1, vocabulary=1, commonest_share=1), "normal", {})
    )


def _sample(usual: float, least: float) -> float:
    # From 1 up, `sample` would be read as a count.
    return rounded(min(max(usual, least), 0.5))


def _predictive_settings(model: ModelName, shape: Shape, budget: _Budget, known: Settings) -> Settings:
    """CBOW is the quicker way to good vectors of a language's words. Skip-gram is better for all else."""
    is_language = shape.commonest_share > FUNCTION_WORD_SHARE
    skip_gram = bool(known.get("sg", model == "fasttext" or not is_language))
    # Skip-gram makes a prediction for each word of a window, so half of each costs it as much.
    divisor = 2 if skip_gram else 1
    window = min(max(budget.window // divisor, 3), max(math.ceil(shape.mean_sentence), 2))

    alpha = SKIP_GRAM_ALPHA if skip_gram else CBOW_ALPHA
    if known.get("hs"):
        alpha = HIERARCHICAL_ALPHA
    alpha *= (USUAL_EPOCHS / real_number("epochs", known["epochs"])) ** RATE_FALL

    settings: Settings = {
        "sg": int(skip_gram),
        "window": window,
        "negative": max(budget.negative // divisor, 3),
        "ns_exponent": SKIP_GRAM_NS_EXPONENT if skip_gram else CBOW_NS_EXPONENT,
        "alpha": rounded(alpha),
    }
    if model == "word2vec":
        # Pretrained and frozen vectors are to stay in the space that they came in.
        settings["refine"] = known.get("init") is None and not known.get("freeze")
    return settings
