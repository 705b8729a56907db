"""How far the predictive models may trade exact, one-at-a-time updates for speed.

There are three such trades. A few examples share a minibatch and its noise words. Each thread works on
its own copies of some rows for the length of a chunk. And fastText trains the sum of a word's n-grams for
a while.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastvec.core.arrays import Floats, Longs
from fastvec.training.predictive.minibatch import MOST_EXAMPLES

# A corpus of up to this many tokens trains on one thread, and so repeatably.
ONE_THREAD_TOKENS = 1 << 14
SMALLEST_CHUNK = 1 << 12
LARGEST_CHUNK = 1 << 16
# A chunk is excerpts from all over the corpus. Longer ones cost score, and shorter ones time.
EXCERPT_TOKENS = 1 << 10
MOST_EXCERPTS = 1 << 20
# How often in an epoch threads, and ranks, should merge their changes to the hot rows.
ROUNDS_WANTED = 128
# Threads that wait for each other's changes learn more slowly, which shows in a short run. So beyond a few
# threads, each must have this many tokens to train.
FEW_THREADS = 4
TOKENS_PER_THREAD = 1_500_000
# In lockstep all rows wait, so an epoch has this many merges for each thread after the first, and a short run
# has ROUNDS_WANTED at least. A chunk copies every row that it touches, so it may be this much longer.
LOCKSTEPS_PER_THREAD = 32
SHORT_RUN_TOKENS = 20_000_000
LOCKSTEP_SCALE = 4
# On a large corpus, a thread's chunks between two exchanges over the network.
CHUNKS_PER_ROUND = 16
# Multiply-adds in a chunk, at most: about a tenth of a second, so that Ctrl-C is heard.
CHUNK_WORK = 4e8
# Up to this many tags of a document add too little to that work to be counted.
USUAL_TAGS = 16

# The limits of a minibatch, besides MOST_EXAMPLES. They hold in full up to this learning rate.
MOST_WORDS = 10
FULL_MINIBATCH_ALPHA = 0.05
# A noise word that counts as several draws makes the steps noisier, which costs quality once a run is
# strong enough for noise to be what limits it. So its weight times the learning rate stays under this.
NOISE_BUDGET = 0.075
MOST_NOISE_WEIGHT = 3.0
# A run that can bear this weight can also bear neighbours sharing their noise, which is faster.
MILD_NOISE_WEIGHT = 2.0
# Those rates suit a context, a commonest word and a run like these.
USUAL_CONTEXT_SIZE = 10
USUAL_COMMONEST_SHARE = 0.035
USUAL_EPOCHS = 5
DEFAULT_CONTEXT_SIZE = 6
# Smaller vocabularies train until only noise limits them. In tiny ones, a minibatch meets a row many times.
LARGE_VOCABULARY = 20_000
TINY_VOCABULARY = 500

# Noise words are reused only where the output matrix is too large for a core's own cache.
CACHED_BYTES = 1 << 20
NOISE_REUSE = 4

HOT_BYTES = 1 << 20
# Minibatches in a chunk that must touch a row before copying it pays.
HOT_TOUCHES = 4
# One prediction moves a row about alpha times this, of the way to its optimum, along a typical axis.
MEAN_STIFFNESS = 0.1
# Delayed feedback is stable while the corrections under way add up to less than pi / 2 of the error.
STABLE_GAIN = 1.5
# Merging ranks overshoots too, and the two would multiply.
STABLE_GAIN_ON_RANKS = 1.0

# Tokens for which a word stays one sum of its n-grams. Any longer saves no more time.
LONGEST_SPAN = 1024
# The share of its way to the optimum that an n-gram may be moved, unseen, during that span.
SPAN_GAIN = 0.25
# One prediction moves a row about alpha times this, of the way to its optimum, along its stiffest axis.
STIFFNESS = 0.5

# Keeps a divisor from being zero.
TINY = 1e-9


class MinibatchLimits(NamedTuple):
    """How much one gradient step may lump together."""

    examples: int
    #: The words that skip-gram's examples predict together, besides their own centres.
    words: int
    #: The draws that one noise word may count as.
    noise_weight: float
    #: The parts of an excerpt that take turns.
    passages: int


class HotRows(NamedTuple):
    """The rows of a matrix that each thread copies for the length of a chunk."""

    #: For each, the most of its change that the thread then adds to the matrix.
    shares: Floats
    #: Their numbers, unless they are the first rows.
    rows: Longs | None = None


def minibatch_limits(alpha: float, noise_weight: float) -> MinibatchLimits:
    """A minibatch takes all its gradients from the same stale values, so high rates need small ones."""
    scale = FULL_MINIBATCH_ALPHA / max(alpha, FULL_MINIBATCH_ALPHA)
    return MinibatchLimits(
        examples=max(int(MOST_EXAMPLES * scale), 1),
        words=max(int(MOST_WORDS * scale), 1),
        noise_weight=noise_weight,
        passages=1 if noise_weight >= MILD_NOISE_WEIGHT else MOST_EXAMPLES,
    )


def inference_limits(alpha: float, pools_context: bool) -> MinibatchLimits:
    """Inference trains a single row, in which shared noise would not average out."""
    examples = 1 if pools_context else minibatch_limits(alpha, noise_weight=1).examples
    return MinibatchLimits(examples=examples, words=MOST_WORDS, noise_weight=1, passages=1)


def noise_weight(alpha: float, epochs: int, vocabulary: int, context_size: int) -> float:
    """The draws that one noise word may count as, in a run whose highest rate is `alpha`.

    Noise that enters early harms as much as late noise, so this holds for the whole run.
    """
    factors = [epochs / USUAL_EPOCHS, LARGE_VOCABULARY / vocabulary, context_size / DEFAULT_CONTEXT_SIZE]
    strength = alpha * math.prod(max(factor, 1) for factor in factors)
    return min(max(NOISE_BUDGET / max(strength, TINY), 1), MOST_NOISE_WEIGHT)


def noise_reuse(output: Floats) -> int:
    """The number of minibatches that one noise word serves."""
    return NOISE_REUSE if output.nbytes > CACHED_BYTES else 1


def mean_context_size(window: int, shrink_windows: bool) -> int:
    """Context words for each position. A radius drawn from 1..window averages (window + 1) / 2."""
    return window + 1 if shrink_windows else 2 * window


def crowding(touches: NDArray[np.float64], vocabulary: int, context_size: int, summed: bool) -> float:
    """How much harder than usual the same learning rate hits one row.

    A wide window does that, and a word so common that it recurs in a minibatch, a tiny vocabulary, and a
    sum of many inputs.

    Parameters
    ----------
    touches
        How often each word is trained.
    vocabulary
        The number of words.
    context_size
        The mean number of words in a window.
    summed
        Whether those are summed or concatenated, and not averaged or trained one by one.
    """
    commonest_share = float(touches.max(initial=0) / max(touches.sum(), TINY))
    factors = [
        context_size / USUAL_CONTEXT_SIZE,
        commonest_share / USUAL_COMMONEST_SHARE,
        (TINY_VOCABULARY / vocabulary) ** 2,
    ]
    if summed:
        factors.append(context_size)
    return math.prod(max(factor, 1) for factor in factors)


def subword_span(ngram_touches: NDArray[np.float64], word_touches: float, rate_per_token: float) -> int:
    """The tokens for which a word may stay one sum of its n-grams.

    Words that share n-grams miss each other's steps for that long, so much overlap needs short spans.
    """
    overlap = float(ngram_touches @ ngram_touches) / max(word_touches * ngram_touches.sum(), TINY)
    gain_per_token = overlap * rate_per_token * STIFFNESS
    return int(min(SPAN_GAIN / max(gain_per_token, TINY), LONGEST_SPAN))


def racing_threads(workers: int, corpus_tokens: int, epochs: int) -> int:
    """How many threads train at once."""
    if corpus_tokens <= ONE_THREAD_TOKENS:
        return 1
    return min(workers, max(corpus_tokens * epochs // TOKENS_PER_THREAD, FEW_THREADS))


def locksteps(threads: int, run_tokens: int, alpha: float) -> int:
    """How often in an epoch threads in lockstep must merge, in a run over so many tokens in all."""
    while_learning_fast = ROUNDS_WANTED * min(SHORT_RUN_TOKENS / run_tokens, 1)
    usual = max(LOCKSTEPS_PER_THREAD * (threads - 1), while_learning_fast)
    return int(usual * max(alpha / FULL_MINIBATCH_ALPHA, 1))


def lockstep_threads(most: int, corpus_tokens: int, epochs: int, alpha: float) -> int:
    """How many threads a corpus has enough chunks for, in lockstep."""
    for threads in range(most, 1, -1):
        if threads * locksteps(threads, corpus_tokens * epochs, alpha) * SMALLEST_CHUNK <= corpus_tokens:
            return threads
    return 1


def racing_merges(epochs: int) -> int:
    """How often in an epoch a racing thread should merge. A run of few epochs needs as many in all."""
    return int(ROUNDS_WANTED * max(USUAL_EPOCHS / epochs, 1))


def chunk_tokens(corpus_tokens: int, work_per_token: float, chunks_wanted: int, in_lockstep: bool) -> int:
    """The length of a chunk, after which a thread merges its changes."""
    scale = LOCKSTEP_SCALE if in_lockstep else 1
    wanted = corpus_tokens if corpus_tokens <= ONE_THREAD_TOKENS else corpus_tokens // chunks_wanted
    wanted = min(max(wanted, SMALLEST_CHUNK), scale * LARGEST_CHUNK)
    affordable = int(scale * CHUNK_WORK / work_per_token)
    return max(min(wanted, affordable, corpus_tokens), 1)


def excerpts_per_chunk(chunks: int, chunk_tokens: int) -> int:
    """How many excerpts make a chunk. A huge corpus has longer ones, so that shuffling them stays cheap."""
    return max(min(chunk_tokens // EXCERPT_TOKENS, MOST_EXCERPTS // chunks), 1)


def rounds_per_epoch(chunks_per_thread: int) -> int:
    """How often ranks exchange their busiest rows."""
    wanted = max(ROUNDS_WANTED, chunks_per_thread // CHUNKS_PER_ROUND)
    return max(min(wanted, chunks_per_thread), 1)


def most_hot_rows(matrix: Floats) -> int:
    """How many of a matrix's rows a thread can keep in its own cache."""
    return min(HOT_BYTES // matrix[0].nbytes, len(matrix))


def fewest_hot_touches(alpha: float) -> float:
    """How often a chunk must touch a row for copying it to pay."""
    # Smaller minibatches are more minibatches, so each touch then comes back to the row several times.
    return HOT_TOUCHES * minibatch_limits(alpha, 1).examples / MOST_EXAMPLES


def merging_shares(predictions: NDArray[np.float64], alpha: float, threads: int, ranks: int) -> Floats:
    """For rows that take part in so many `predictions` in a chunk, the most of its change that a thread adds.

    A row that every thread brings close to its optimum is left with each one's noise, which is averaged.
    """
    way_to_optimum = -np.expm1(-predictions * alpha * MEAN_STIFFNESS)
    gain = STABLE_GAIN if ranks == 1 else STABLE_GAIN_ON_RANKS
    return np.asarray(1 / np.maximum(threads * way_to_optimum / gain, 1), np.float32)
