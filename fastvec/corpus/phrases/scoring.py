"""The functions that score a pair of words by their counts."""

import inspect
import math
from collections.abc import Callable

#: Takes the arguments of `original_scorer` by name.
type Scorer = Callable[..., float]


def original_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Score a pair as Mikolov et al. (2013) do: how much commoner it is than chance, less a discount.

    Parameters
    ----------
    worda_count, wordb_count : int
        How often the first and the second word occur.
    bigram_count : int
        How often they occur together.
    len_vocab : int
        The number of distinct words and pairs.
    min_count : int
        Is subtracted from `bigram_count`, so that rare pairs score low.
    corpus_word_count : int
        The number of tokens. Not used.

    Returns
    -------
    float
        ``(bigram_count - min_count) * len_vocab / (worda_count * wordb_count)``.
    """
    chance = worda_count * wordb_count
    if chance == 0:
        return -math.inf
    return (bigram_count - min_count) / chance * len_vocab


def npmi_scorer(
    worda_count: int,
    wordb_count: int,
    bigram_count: int,
    len_vocab: int,
    min_count: int,
    corpus_word_count: int,
) -> float:
    """Score a pair by its normalised pointwise mutual information (Bouma, 2009).

    Parameters
    ----------
    worda_count, wordb_count : int
        How often the first and the second word occur.
    bigram_count : int
        How often they occur together.
    len_vocab : int
        The number of distinct words and pairs. Not used.
    min_count : int
        A rarer pair scores minus infinity.
    corpus_word_count : int
        The number of tokens.

    Returns
    -------
    float
        From -1 to 1, where 0 is chance and 1 means that the words occur only together.
    """
    if bigram_count < min_count or not 0 < bigram_count < corpus_word_count:
        return -math.inf
    share_a = worda_count / corpus_word_count
    share_b = wordb_count / corpus_word_count
    share_both = bigram_count / corpus_word_count
    return math.log(share_both / (share_a * share_b)) / -math.log(share_both)


SCORERS: dict[str, Scorer] = {"default": original_scorer, "npmi": npmi_scorer}
SCORER_ARGUMENTS = tuple(inspect.signature(original_scorer).parameters)


def scorer_for(scoring: str | Scorer) -> Scorer:
    """Look up a scorer by name, or check that a function takes the right arguments."""
    if isinstance(scoring, str):
        if scoring not in SCORERS:
            raise ValueError(f'scoring must be "default", "npmi" or a function, not {scoring!r}')
        return SCORERS[scoring]
    try:
        inspect.signature(scoring).bind(**dict.fromkeys(SCORER_ARGUMENTS))
    except TypeError:
        raise ValueError(
            f"a scoring function must take the arguments {', '.join(SCORER_ARGUMENTS)}"
        ) from None
    return scoring
