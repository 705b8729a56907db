"""The settings that a predictive model hands to the engine."""

from enum import Enum
from typing import NamedTuple


class Architecture(Enum):
    """Which input rows predict a word."""

    #: Each word near it, one at a time.
    SKIP_GRAM = "skip-gram"
    #: The mean or the sum of the words near it.
    CBOW = "cbow"
    #: Distributed memory: the mean or the sum of the words near it and the document's tags.
    DM = "dm"
    #: Distributed memory with the tags and the words concatenated.
    DM_CONCAT = "dm-concat"
    #: Distributed bag of words: each of the document's tags, one at a time.
    DBOW = "dbow"

    @property
    def uses_windows(self) -> bool:
        """Whether the words near a word are among the inputs."""
        return self is not Architecture.DBOW

    @property
    def pools_context(self) -> bool:
        """Whether all those words together make one example."""
        return self in (Architecture.CBOW, Architecture.DM, Architecture.DM_CONCAT)


class Hyperparameters(NamedTuple):
    """All that decides what a run computes, besides the corpus and the parameters."""

    #: Trained in this order on each few words. DBOW with word vectors is (DBOW, SKIP_GRAM).
    architectures: tuple[Architecture, ...]
    #: Whether CBOW and DM take the mean of their inputs, and not the sum.
    cbow_mean: bool
    window: int
    #: Whether the radius of a window is drawn from 1..window, and not always `window`.
    shrink_windows: bool
    negative: int
    ns_exponent: float
    sample: float
    seed: int
    #: The learning rate falls linearly from `alpha` to `final_alpha` over all `epochs`.
    alpha: float
    final_alpha: float
    epochs: int
    #: Epochs of earlier runs, so that a further run makes new random draws.
    epochs_before: int
    #: Whether the result must not depend on the timing of threads.
    deterministic: bool
