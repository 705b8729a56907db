"""Runs any model's training: threads, epochs, progress and the check for divergence."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from fastvec.training.progress import Progress

# Untrained models start near 5 and fall from there, whatever the data.
DIVERGED_LOSS = 1e6


class TrainingDivergedError(RuntimeError):
    def __init__(self) -> None:
        super().__init__(
            "training diverged: the weights grew without bound and are of no use. "
            "Train a new model with a lower alpha."
        )


@dataclass(slots=True)
class Tally:
    """What some work added up to. `read` counts its units, and `trained` those that were not dropped."""

    loss: float = 0.0
    predictions: int = 0
    trained: int = 0
    read: int = 0

    def add(self, other: "Tally") -> None:
        self.loss += other.loss
        self.predictions += other.predictions
        self.trained += other.trained
        self.read += other.read

    @property
    def mean_loss(self) -> float:
        return self.loss / max(self.predictions, 1)


class Plan(NamedTuple):
    """One epoch. Stages run one after another, and the tasks of a stage at the same time."""

    size: int
    stages: Iterable[Sequence[Any]]
    run: Callable[[int, Any], Tally]  # Takes the worker's number and a task; releases the GIL.
    diverged_loss: float = DIVERGED_LOSS


class Job(Protocol):
    unit: str

    def plan(self, epoch: int) -> Plan: ...


class Driver:
    def __init__(self, workers: int, epochs: int, progress: bool | None) -> None:
        self.workers, self.epochs, self.show_progress = workers, epochs, progress
        self.total = Tally()

    def run(self, job: Job, begin_epoch: Callable[[], None], end_epoch: Callable[[Tally], None]) -> None:
        with (
            ThreadPoolExecutor(self.workers, thread_name_prefix="fastvec") as self._pool,
            closing(Progress(self.epochs, job.unit, self.show_progress)) as self._progress,
        ):
            for epoch in range(self.epochs):
                begin_epoch()
                tally = self._run_epoch(epoch, job.plan(epoch))
                self.total.add(tally)
                end_epoch(tally)

    def _run_epoch(self, epoch: int, plan: Plan) -> Tally:
        tally, losses = Tally(), []

        def record(done: Tally) -> None:
            if not done.mean_loss < plan.diverged_loss:
                raise TrainingDivergedError
            tally.add(done)
            losses.append(done.loss)
            self._progress.update(
                epoch, tally.read / plan.size, self.total.read + tally.read, tally.mean_loss
            )

        for stage in plan.stages:
            self._run_stage(stage, plan.run, record)
        tally.loss = math.fsum(losses)  # The same whatever order the tasks ended in.
        self._progress.update(epoch, 1.0, self.total.read + tally.read, tally.mean_loss, ended=True)
        return tally

    def _run_stage(
        self, tasks: Sequence[Any], run: Callable[[int, Any], Tally], record: Callable[[Tally], None]
    ) -> None:
        """The calling thread works too, and meets Ctrl-C between two short tasks."""
        waiting: deque[Any] = deque(tasks)
        finished: deque[Tally] = deque()

        def record_finished() -> None:
            while finished:
                record(finished.popleft())

        def work(worker: int) -> None:
            try:
                while True:
                    try:
                        task = waiting.popleft()
                    except IndexError:
                        return
                    finished.append(run(worker, task))
                    if worker == 0:
                        record_finished()
            finally:
                waiting.clear()

        helpers = []
        try:
            helpers += [self._pool.submit(work, n) for n in range(1, min(self.workers, len(tasks)))]
            work(0)
        finally:
            waiting.clear()
            if helpers:
                wait(helpers)
        for helper in helpers:
            helper.result()
        record_finished()
