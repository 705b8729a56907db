"""Times cases on this machine, and draws the results."""

import logging
import time
from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from fastvec._native import simd
from fastvec.bench.cases import CASES, peers_for, train, word_vectors
from fastvec.explore.figures import drawing
from fastvec.io.paths import FilePath

# Filling the usual two million rows of n-grams would be most of a short run.
TOKENS_PER_BUCKET, MOST_BUCKETS = 4, 2_000_000
COLOURS = {"fastvec": "#4c78a8", "gensim": "#f58518", "fasttext": "#54a24b"}


class Result(NamedTuple):
    case: str
    library: str
    simd: str | None
    threads: int
    seconds: float
    words_per_second: int
    score: float | None


class Race(NamedTuple):
    corpus_file: str
    tokens: int
    epochs: int
    threads: Sequence[int]
    instruction_sets: Sequence[str]
    sets: Sequence[FilePath]
    with_peers: bool

    def _time(self, name: str, library: str, instruction_set: str | None, threads: int) -> Result:
        case, before, source = CASES[name], simd.active(), dict[str, Any](corpus_file=self.corpus_file)
        if case.model == "FastText":
            source["bucket"] = min(self.tokens // TOKENS_PER_BUCKET + 1, MOST_BUCKETS)
        simd.use(instruction_set or before)
        try:
            started = time.perf_counter()
            model = train(library, case, threads, self.epochs, **source)
            seconds = time.perf_counter() - started
        finally:
            simd.use(before)
        score = None
        if self.sets and name != "dbow":  # Which trains no word vectors.
            vectors = word_vectors(model)
            score = sum(vectors.evaluate(path).score for path in self.sets) / len(self.sets)
        speed = round(self.tokens * self.epochs / seconds)
        return Result(name, library, instruction_set, threads, seconds, speed, score)

    def run(self, name: str) -> Iterator[Result]:
        """The first instruction set on each number of threads; the others and the peers on the largest."""
        best, *others = self.instruction_sets
        yield from (self._time(name, "fastvec", best, threads) for threads in self.threads)
        yield from (self._time(name, "fastvec", other, max(self.threads)) for other in others)
        for peer in peers_for(CASES[name]) if self.with_peers else ():
            import_module(peer)  # Not part of its time.
            logging.getLogger(peer).setLevel(logging.ERROR)
            yield self._time(name, peer, None, max(self.threads))


def draw_chart(results: Sequence[Result], path: FilePath, caption: str) -> None:
    """A bar for each result, in a group for each case."""
    cases = list(dict.fromkeys(result.case for result in results))
    places = [number + 0.7 * cases.index(result.case) for number, result in enumerate(results)]
    speeds = [result.words_per_second / 1e6 for result in results]
    with drawing(path, (9, 1.3 + 0.24 * places[-1]), caption) as figure:
        axes = figure.add_subplot(xlabel="million words per second")
        bars = axes.barh(places, speeds, color=[COLOURS[result.library] for result in results])
        axes.bar_label(bars, [f"{speed:.2f}" for speed in speeds], padding=3, fontsize=8)
        names = (
            " ".join(filter(None, [r.case + ":", r.library, r.simd, f"({r.threads} thr.)"])) for r in results
        )
        axes.set_yticks(places, list(names), fontsize=8)
        axes.set_ylim(places[-1] + 0.8, -0.8)
        axes.spines[["top", "right"]].set_visible(False)
