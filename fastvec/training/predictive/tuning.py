"""How far the predictive models may trade exact, one-at-a-time updates for speed."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats
from fastvec.training.predictive.minibatch import MOST_EXAMPLES

# A corpus of one chunk trains on one thread, and so repeatably.
ONE_CHUNK = 1 << 14
SMALLEST_CHUNK, LARGEST_CHUNK = 1 << 12, 1 << 16
ROUNDS_WANTED = 128
# On a large corpus, a thread's chunks between two exchanges over the network.
CHUNKS_PER_ROUND = 16
# Multiply-adds in a chunk, at most: about a tenth of a second, so that Ctrl-C is heard.
CHUNK_WORK = 4e8

MOST_WORDS = 10
MOST_NOISE_WEIGHT = 3.0
# The learning rate up to which a block may be as large as the three limits allow.
FULL_SHARING_ALPHA = 0.05
USUAL_SPAN = 10
USUAL_SHARE = 0.035
USUAL_WORDS = 10_000

# Noise words are reused only where the target rows are too many for a core's own cache.
CACHED_BYTES = 1 << 20
NOISE_REUSE = 4

HOT_BYTES = 1 << 20
# Blocks in a chunk that must touch a row before copying it pays.
HOT_TOUCHES = 4
ENOUGH_TOUCHES = 3000
# One prediction moves a row about alpha times this, of the way to its optimum, along its stiffest axis.
STIFFNESS = 0.5
# Delayed feedback is stable while the corrections under way add up to less than pi / 2 of the error.
STABLE_GAIN = 1.5

# Tokens for which a word stays one sum of its n-grams. Any longer, and those rows have left the cache.
LONGEST_SPAN = 256
SPAN_GAIN = 0.25


class Sharing(NamedTuple):
    examples: int
    words: int
    noise_weight: float


def sharing_at(alpha: float) -> Sharing:
    """A block applies all its gradients from the same stale values, so high rates need small blocks."""
    room = FULL_SHARING_ALPHA / max(alpha, FULL_SHARING_ALPHA)
    return Sharing(
        max(int(MOST_EXAMPLES * room), 1), max(int(MOST_WORDS * room), 1), max(MOST_NOISE_WEIGHT * room, 1.0)
    )


# A document's vector meets few words, so noise that they share does not average out in it.
EXAMPLES_WITH_TAGS = 2


def sharing_to_infer(alpha: float, bags: bool) -> Sharing:
    return Sharing(1 if bags else sharing_at(alpha).examples, MOST_WORDS, 1.0)


def noise_reuse(targets: Floats) -> int:
    return NOISE_REUSE if targets.nbytes > CACHED_BYTES else 1


def crowding(touches: NDArray[Any], words: int, span: int, summed: bool) -> float:
    """How much harder than usual the same learning rate hits one row, given how often each is met.

    A wide window does that, and a word so common that it recurs in a block, and a sum of many inputs.
    So does a small vocabulary, whose rows train until the noise of their steps is all that limits them.
    """
    commonest_share = float(touches.max(initial=0) / max(touches.sum(), 1e-9))
    excesses = (
        span / USUAL_SPAN,
        commonest_share / USUAL_SHARE,
        (USUAL_WORDS / words) ** 2,
        span * summed,
    )
    return math.prod(max(excess, 1) for excess in excesses)


def subword_span(ngram_touches: NDArray[Any], word_touches: float, rate_per_token: float) -> int:
    """Words that share n-grams miss each other's steps during a span, so much sharing needs short ones."""
    overlap = float(ngram_touches @ ngram_touches) / max(word_touches * ngram_touches.sum(), 1e-9)
    return int(min(SPAN_GAIN / max(overlap * rate_per_token * STIFFNESS, 1e-9), LONGEST_SPAN))


def chunk_tokens(corpus_tokens: int, work_per_token: float, workers: int) -> int:
    """Threads exchange their copied rows after each chunk, so more threads need shorter chunks."""
    wanted = corpus_tokens if corpus_tokens <= ONE_CHUNK else corpus_tokens // (ROUNDS_WANTED * workers)
    wanted = min(max(wanted, SMALLEST_CHUNK), LARGEST_CHUNK)
    return max(min(wanted, int(CHUNK_WORK / work_per_token), corpus_tokens), 1)


def rounds_per_epoch(chunks_per_thread: int) -> int:
    """How often ranks exchange their busiest rows."""
    return max(min(chunks_per_thread, max(ROUNDS_WANTED, chunks_per_thread // CHUNKS_PER_ROUND)), 1)


def most_hot_rows(matrix: Floats) -> int:
    return min(HOT_BYTES // matrix[0].nbytes, len(matrix))


def hot_row_shares(
    touches: NDArray[Any],
    predictions_per_touch: float,
    alpha: float,
    crowding: float,
    threads: int,
    chunks: int,
) -> Floats:
    """For the first rows, which each thread copies, the share of its change that it adds back.

    `touches` is how often a chunk meets each row. Changes to a row that a chunk hardly moves add up.
    A row that every thread brings close to its optimum would overshoot, so its changes are averaged.
    That slows its learning, so a row is copied only if it still gets enough of that in an epoch.
    """
    convergence = -np.expm1(-touches * predictions_per_touch * alpha * STIFFNESS)
    shares = 1 / np.maximum(threads * convergence / STABLE_GAIN, 1)
    # Smaller blocks are more blocks, so each touch then comes back to the row several times.
    fewest_touches = HOT_TOUCHES * sharing_at(alpha * crowding).examples / MOST_EXAMPLES
    hot = (
        (threads > 1)
        & (touches >= fewest_touches)
        & ((shares == 1) | (touches * chunks * shares >= ENOUGH_TOUCHES))
    )
    return np.array(shares[: np.argmin(np.append(hot, False))], np.float32)
