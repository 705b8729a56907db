"""The two ways in which threads train one model: racing each other, or in lockstep."""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from fastvec.core.arrays import Floats
from fastvec.core.threads import run_on_threads
from fastvec.training.driver import Tally
from fastvec.training.predictive.chunks import Chunk
from fastvec.training.predictive.isolation import IsolatedMatrix
from fastvec.training.predictive.learner import Learner
from fastvec.training.predictive.rows import Rows
from fastvec.training.predictive.workload import Workload


class Racing:
    """Each thread takes a chunk whenever it is free, and changes the shared rows without locks (Hogwild).

    What a thread reads depends on how far the others have come, so no two runs are quite the same.
    """

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._factory = workload.learner_factory()
        self._tags = workload.tags()
        self._learners: dict[int, Learner] = {}

    def learn(self, worker: int, chunks: Sequence[Chunk]) -> Tally:
        """Train on one chunk. A learner is built by its own thread, and so lies in memory near that."""
        (chunk,) = chunks
        if worker not in self._learners:
            corpus = self.workload.corpus
            self._learners[worker] = self._factory.build(corpus.ids, corpus.offsets, self._tags)
        return self._learners[worker].learn(chunk, self.workload.limits(chunk))


class Lockstep:
    """All threads start from the same weights and train a chunk each in isolation. Then they merge.

    The result depends on the number of chunks in such a step, and not on timing.
    """

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self._matrices = {
            id(matrix): IsolatedMatrix(matrix, shares, workload.threads)
            for matrix, shares in workload.merging_shares()
        }
        factory = workload.learner_factory()
        corpus = workload.corpus
        self._learners = []
        for thread in range(workload.threads):
            view = partial(self._view, thread)
            self._learners.append(factory.build(corpus.ids, corpus.offsets, workload.tags(view), view=view))

    def _view(self, thread: int, matrix: Floats, locks: Floats | None) -> Rows:
        return self._matrices[id(matrix)].view(thread, locks)

    def learn(self, worker: int, chunks: Sequence[Chunk]) -> Tally:
        """Train on a chunk for each thread, on threads that this starts."""
        tallies = [Tally()] * len(chunks)

        def train(thread: int) -> None:
            chunk = chunks[thread]
            tallies[thread] = self._learners[thread].learn(chunk, self.workload.limits(chunk))

        def merge(part: int) -> None:
            for matrix in self._matrices.values():
                matrix.merge(part, self.workload.threads)

        _each_on_a_thread(train, len(chunks))
        _each_on_a_thread(merge, self.workload.threads)
        for matrix in self._matrices.values():
            matrix.restart()
        return reduce(Tally.plus, tallies)


def _each_on_a_thread(function: Callable[[int], None], count: int) -> None:
    remaining = iter(range(count))

    def work(thread: int) -> None:
        for number in remaining:
            function(number)

    run_on_threads(work, count, stop=lambda: None)
