"""Timing cases on this machine."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from statistics import fmean

from fastvec._native import simd
from fastvec.bench.cases import CASES, installed_peers, train, word_vectors
from fastvec.io.paths import FilePath

logger = logging.getLogger(__name__)

# Filling the usual two million rows of n-grams would be most of a short run, so it gets fewer.
TOKENS_PER_BUCKET = 4
MAX_BUCKETS = 2_000_000


@dataclass(frozen=True)
class Result:
    """One timed run.

    Attributes
    ----------
    case, library : str
        What was trained, and by what.
    simd : str or None
        fastvec's instruction set; None for another library.
    threads : int
        How many trained.
    seconds : float
        The time from the call to usable vectors.
    words_per_second : int
        The tokens of all epochs, over that time.
    score : float or None
        The mean score on the evaluation sets, if there are any.
    """

    case: str
    library: str
    simd: str | None
    threads: int
    seconds: float
    words_per_second: int
    score: float | None


@contextmanager
def _using(instruction_set: str | None) -> Iterator[None]:
    previous = simd.active()
    simd.use(instruction_set or previous)
    try:
        yield
    finally:
        simd.use(previous)


@dataclass(frozen=True)
class Benchmark:
    """The conditions under which cases are timed.

    Attributes
    ----------
    corpus_file : str
        The text to train on.
    tokens, epochs : int
        Its length, and the passes over it.
    thread_counts : sequence of int
        The numbers of threads to try.
    instruction_sets : sequence of str
        Those to try, the main one first.
    evaluation_sets : sequence of paths
        The files to score the vectors on.
    with_peers : bool
        Whether gensim and fastText are timed too, where they are installed.
    """

    corpus_file: str
    tokens: int
    epochs: int
    thread_counts: Sequence[int]
    instruction_sets: Sequence[str]
    evaluation_sets: Sequence[FilePath]
    with_peers: bool

    def run(self, case_name: str) -> Iterator[Result]:
        """Time the main instruction set on each number of threads, and all else on the largest."""
        main_set, *other_sets = self.instruction_sets
        most_threads = max(self.thread_counts)
        for threads in self.thread_counts:
            yield self._time(case_name, "fastvec", main_set, threads)
        for instruction_set in other_sets:
            yield self._time(case_name, "fastvec", instruction_set, most_threads)
        if not self.with_peers:
            return
        for peer in installed_peers(CASES[case_name]):
            import_module(peer)  # Now, so that importing is not part of its time.
            logging.getLogger(peer).setLevel(logging.ERROR)
            try:
                yield self._time(case_name, peer, None, most_threads)
            except RuntimeError as error:  # fastText 0.9.3 can start from memory that it did not fill.
                logger.warning("%s could not train %s: %s", peer, case_name, error)

    def _time(self, case_name: str, library: str, instruction_set: str | None, threads: int) -> Result:
        case = CASES[case_name]
        arguments: dict[str, object] = {"corpus_file": self.corpus_file}
        if case.model == "FastText":
            arguments["bucket"] = min(self.tokens // TOKENS_PER_BUCKET + 1, MAX_BUCKETS)
        with _using(instruction_set):
            started = time.perf_counter()
            model = train(library, case, arguments, threads, self.epochs)
            seconds = time.perf_counter() - started

        score = None
        if self.evaluation_sets and case.trains_words:
            vectors = word_vectors(model)
            score = fmean(vectors.evaluate(path).score for path in self.evaluation_sets)
        return Result(
            case=case_name,
            library=library,
            simd=instruction_set,
            threads=threads,
            seconds=seconds,
            words_per_second=round(self.tokens * self.epochs / seconds),
            score=score,
        )


def times_best_peer(result: Result, results: Sequence[Result]) -> float | None:
    """Say how many times faster a run of fastvec was than the fastest peer on as many threads."""
    peer_seconds = [
        other.seconds
        for other in results
        if other.library != "fastvec" and other.case == result.case and other.threads == result.threads
    ]
    if result.library != "fastvec" or not peer_seconds:
        return None
    return min(peer_seconds) / result.seconds
