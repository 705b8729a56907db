"""Runs any model's training: threads, epochs, progress, pauses and the check for divergence."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from threading import Condition, RLock
from typing import Any, NamedTuple, Protocol

from fastvec.training.distributed.cluster import Cluster
from fastvec.training.progress import Progress

# Untrained models start near 5 and fall from there, whatever the data.
DIVERGED_LOSS = 1e6


class TrainingDivergedError(RuntimeError):
    def __init__(self) -> None:
        super().__init__(
            "training diverged: the weights grew far too large and are of no use. "
            "Train a new model with a lower alpha."
        )


class Tally(NamedTuple):
    """What some work added up to. `read` counts its units, and `trained` those that were not dropped."""

    loss: float = 0.0
    predictions: int = 0
    trained: int = 0
    read: int = 0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self[0] + other[0], self[1] + other[1], self[2] + other[2], self[3] + other[3])

    @property
    def mean_loss(self) -> float:
        return self.loss / max(self.predictions, 1)


@dataclass(slots=True)
class Position:
    """How far a run has come. With the weights, this is all that the rest of it depends on."""

    epoch: int = 0
    stage: int = 0
    task: int = 0
    #: The epochs that have ended, on all ranks.
    total: Tally = field(default_factory=Tally)
    #: This epoch so far, and the loss of each of its tasks.
    tally: Tally = field(default_factory=Tally)
    losses: list[float] = field(default_factory=list)


class Plan(NamedTuple):
    """One epoch. Stages run one after another, and the tasks of a stage at the same time."""

    size: int
    stages: Sequence[Sequence[Any]]
    run: Callable[[int, Any], Tally]  # Takes the worker's number and a task; releases the GIL.
    diverged_loss: float = DIVERGED_LOSS
    # With several ranks: takes the stage that has ended, and whether all must now have the same weights.
    exchange: Callable[[int, bool], None] = lambda stage, settle: None
    # Tasks that lie this many places apart, or more, never run at the same time.
    overlap: float = math.inf


class Job(Protocol):
    unit: str

    def plan(self, epoch: int) -> Plan: ...

    def changed_words(self) -> Any:
        """An index that takes in every word whose vector has been trained."""


class Hooks(NamedTuple):
    begin_epoch: Callable[[], None]
    end_epoch: Callable[[Tally], bool]  # Says whether to stop.
    #: Called with no task under way: after the last epoch, and after each one or else every so many seconds.
    pause: Callable[[Position], None] | None = None
    pause_seconds: float | None = None


class _Line:
    """Hands out tasks in order, each once those that are `overlap` or more places ahead of it have ended."""

    def __init__(self, length: int, overlap: float) -> None:
        self._length, self._overlap, self._next = length, overlap, 0
        self._under_way: dict[int, int] = {}
        # Entered directly, since Ctrl-C within the condition's own __enter__ could leave it held.
        self._lock = RLock()
        self._changed = Condition(self._lock)

    def _may_go_on(self) -> bool:
        oldest = min(self._under_way.values(), default=self._next)
        return self._next >= self._length or self._next - oldest < self._overlap

    def take(self, worker: int) -> int | None:
        """End this worker's task, and give it the number of another if any is left."""
        with self._lock:
            self._under_way.pop(worker, None)
            self._changed.notify_all()
            self._changed.wait_for(self._may_go_on)
            if self._next >= self._length:
                return None
            self._under_way[worker], self._next = self._next, self._next + 1
            return self._under_way[worker]

    def close(self) -> None:
        with self._lock:
            self._length = 0
            self._changed.notify_all()


class Driver:
    def __init__(
        self, workers: int, epochs: int, progress: bool | None, cluster: Cluster, position: Position
    ) -> None:
        self.workers, self.epochs, self.show_progress = workers, epochs, progress
        self.cluster, self.position = cluster, position

    def run(self, job: Job, hooks: Hooks) -> None:
        at, self._hooks = self.position, hooks
        self._set_alarm()
        progress = Progress(self.epochs, job.unit, self.show_progress, self.cluster.rank, at != Position())
        with (
            ThreadPoolExecutor(self.workers, thread_name_prefix="fastvec") as self._pool,
            closing(progress) as self._progress,
        ):
            while at.epoch < self.epochs:
                hooks.begin_epoch()
                tally = self._run_epoch(job.plan(at.epoch))
                at.total, at.tally, at.losses = at.total.plus(tally), Tally(), []
                stop = any(self.cluster.all_gather(hooks.end_epoch(tally)))
                at.epoch, at.stage = self.epochs if stop else at.epoch + 1, 0
                if at.epoch == self.epochs or hooks.pause_seconds is None or self._alarm_rang():
                    self._pause()

    def _set_alarm(self) -> None:
        self._alarm = time.monotonic() + (self._hooks.pause_seconds or math.inf)

    def _alarm_rang(self) -> bool:
        return self._alarm < math.inf and self.cluster.broadcast(lambda: time.monotonic() > self._alarm)

    def _pause(self) -> None:
        if self._hooks.pause is not None:
            self._hooks.pause(self.position)
        self._set_alarm()

    def _run_epoch(self, plan: Plan) -> Tally:
        at, ranks = self.position, self.cluster.size

        def record(done: Tally) -> None:
            if not done.mean_loss < plan.diverged_loss:
                raise TrainingDivergedError
            at.tally = at.tally.plus(done)
            at.losses.append(done.loss)
            read = at.total.read + at.tally.read * ranks
            self._progress.update(at.epoch, at.tally.read / max(plan.size, 1), read, at.tally.mean_loss)

        while at.stage < len(plan.stages):
            tasks = plan.stages[at.stage]
            # Ranks can pause only where they meet, between stages.
            at.task += self._run_tasks(tasks[at.task :], plan, record, math.inf if ranks > 1 else self._alarm)
            pause, last = self._alarm_rang(), False
            if at.task >= len(tasks):
                last = at.stage + 1 == len(plan.stages)
                plan.exchange(at.stage, pause or last)
                at.stage, at.task = at.stage + 1, 0
            if pause and not last:
                self._pause()
        # The same whatever order the tasks ended in.
        tally = self.cluster.reduce(at.tally._replace(loss=math.fsum(at.losses)), Tally.plus)
        self._progress.update(at.epoch, 1.0, at.total.read + tally.read, tally.mean_loss, ended=True)
        return tally

    def _run_tasks(
        self,
        tasks: Sequence[Any],
        plan: Plan,
        record: Callable[[Tally], None],
        until: float,
    ) -> int:
        """Run the first tasks, as many as there is time for, and return their number.

        The calling thread works too, and meets Ctrl-C between two short tasks.
        """
        line = _Line(len(tasks), plan.overlap)
        finished: deque[Tally] = deque()
        recorded = 0

        def record_finished() -> None:
            nonlocal recorded
            while finished:
                record(finished.popleft())
                recorded += 1

        def work(worker: int) -> None:
            try:
                while (number := line.take(worker)) is not None:
                    finished.append(plan.run(worker, tasks[number]))
                    if worker == 0:
                        record_finished()
                    if time.monotonic() > until:
                        return
            finally:
                line.close()

        helpers = []
        try:
            helpers += [self._pool.submit(work, n) for n in range(1, min(self.workers, len(tasks)))]
            work(0)
        finally:
            line.close()
            if helpers:
                wait(helpers)
        for helper in helpers:
            helper.result()
        record_finished()
        return recorded
