"""Runs any model's training: threads, epochs, progress, pauses and the check for divergence."""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Condition, RLock
from typing import Any, NamedTuple, Self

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

    def end_epoch(self, tally: Tally) -> None:
        """Move on to the next epoch. `tally` is what `Driver.run_epoch` returned for this one."""
        self.total = self.total.plus(tally)
        self.tally = Tally()
        self.losses = []
        self.stage = 0
        self.epoch += 1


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


class Deadline:
    """The time at which a run is to pause: `seconds` from now, or with None only when told to."""

    def __init__(self, seconds: float | None = None) -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._expiries = 0
        self._expiries_reported = 0
        self._expiries_handled = 0
        self.restart()

    def restart(self) -> None:
        """Count the seconds from now. An `expire` that `passed` has not yet reported still holds."""
        self._time = time.monotonic() + self._seconds
        self._expiries_handled = self._expiries_reported

    def expire(self) -> None:
        """Let the deadline pass now. A signal handler may call this."""
        self._expiries += 1

    def passed_here(self) -> bool:
        """Whether it has passed in this process. Any thread may ask."""
        return self._expiries > self._expiries_handled or time.monotonic() > self._time

    def passed(self, cluster: Cluster) -> bool:
        """Whether it has passed on any rank. All ranks must ask together, and get the same answer."""
        self._expiries_reported = self._expiries
        return any(cluster.all_gather(self.passed_here()))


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
    """Runs the epochs of one run, within a `with` block.

    Parameters
    ----------
    workers
        The number of threads, the caller's included.
    epochs
        The length of the run, for showing progress.
    progress
        Whether to show a bar; None shows one on terminals and in notebooks.
    cluster
        The ranks that train together.
    position
        Where the run is. The driver moves it within an epoch, and the caller to the next one.
    unit
        What a tally's `read` counts, such as "words".
    """

    def __init__(
        self,
        workers: int,
        epochs: int,
        progress: bool | None,
        cluster: Cluster,
        position: Position,
        unit: str,
    ) -> None:
        self.workers, self.cluster, self.position = workers, cluster, position
        self._progress = Progress(epochs, unit, progress, cluster.rank, position != Position())
        self._pool = ThreadPoolExecutor(workers, thread_name_prefix="fastvec")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._progress.close()
        self._pool.shutdown()

    def run_epoch(self, plan: Plan, deadline: Deadline | None = None) -> Tally | None:
        """Run what is left of the current epoch, and return its tally over all ranks.

        Returns None if it paused because `deadline` passed. Then no task is under way, the position is
        exact, all ranks hold the same weights, and another call with the same plan goes on.
        """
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
            at.task += self._run_tasks(tasks[at.task :], plan, record, None if ranks > 1 else deadline)
            pause, last = deadline is not None and deadline.passed(self.cluster), False
            if at.task >= len(tasks):
                last = at.stage + 1 == len(plan.stages)
                plan.exchange(at.stage, pause or last)
                at.stage, at.task = at.stage + 1, 0
            if pause and not last:
                return None
        # The same whatever order the tasks ended in.
        tally = self.cluster.reduce(at.tally._replace(loss=math.fsum(at.losses)), Tally.plus)
        self._progress.update(at.epoch, 1.0, at.total.read + tally.read, tally.mean_loss, ended=True)
        return tally

    def _run_tasks(
        self,
        tasks: Sequence[Any],
        plan: Plan,
        record: Callable[[Tally], None],
        deadline: Deadline | None,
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
                    if deadline is not None and deadline.passed_here():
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
