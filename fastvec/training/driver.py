"""Runs the epochs of any model: on threads and ranks, with progress, pauses and a check for divergence.

A job plans an epoch as numbered tasks, and the driver runs them. The loop over epochs is the caller's::

    with Driver(workers, epochs, progress, cluster, position, job.unit) as driver:
        while position.epoch < epochs:
            plan = job.plan(position.epoch, ...)
            while (tally := driver.run_epoch(plan, deadline)) is None:
                save_a_checkpoint()
                deadline.restart()
            position.end_epoch(tally)
"""

import math
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from fastvec.core.threads import run_on_threads
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.progress import Progress
from fastvec.training.tasks import TaskQueue

# Untrained models start near 5 and fall from there, whatever the data.
DIVERGED_LOSS = 1e6
# Ranks can pause only when they meet, so a run that has a deadline meets at least this often.
MEETING_SECONDS = 2.0


class TrainingDivergedError(RuntimeError):
    """Training made the weights so large that they are of no use. A lower `alpha` prevents that.

    Parameters
    ----------
    message : str, optional
        The text of the error, which by default says the above.
    """

    def __init__(
        self,
        message: str = "training diverged: the weights grew far too large and are of no use. "
        "Train a new model with a lower alpha.",
    ) -> None:
        super().__init__(message)


class Tally(NamedTuple):
    """What some work added up to."""

    loss: float = 0.0
    predictions: int = 0
    #: The units of work, such as tokens, that were not dropped.
    trained: int = 0
    #: All units of work.
    read: int = 0

    def plus(self, other: Tally) -> Tally:
        """The tally of both pieces of work."""
        return Tally(
            loss=self.loss + other.loss,
            predictions=self.predictions + other.predictions,
            trained=self.trained + other.trained,
            read=self.read + other.read,
        )

    @property
    def mean_loss(self) -> float:
        """The loss of a prediction."""
        return self.loss / max(self.predictions, 1)


@dataclass(slots=True)
class Position:
    """How far a run has come. With the weights, this is all that the rest of it depends on."""

    epoch: int = 0
    stage: int = 0
    #: How many of the stage's tasks have ended.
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
    """One rank's part of an epoch. Stages run one after another, and the tasks of a stage side by side."""

    #: The units of work in all its tasks.
    size: int
    #: The numbers of each stage's tasks.
    stages: Sequence[range]
    #: Takes the numbers of a worker and of a task, and runs that task without the GIL.
    run: Callable[[int, int], Tally]
    #: A task's mean loss from which training counts as diverged.
    diverged_loss: float = DIVERGED_LOSS
    #: Takes the number of a stage, and whether all ranks must now hold the same weights. It is called
    #: when that stage has ended, and before a pause within it.
    exchange: Callable[[int, bool], None] | None = None
    #: Tasks that lie this many places apart, or more, never run at the same time.
    overlap: float = math.inf
    #: No more threads than these run tasks, however many workers there are.
    threads: float = math.inf
    #: The calling thread calls this before it takes up tasks, while the other threads already run them.
    #: So ranks can talk during a stage, and yet only one thread ever calls MPI.
    meanwhile: Callable[[], None] | None = None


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
        self._workers = workers
        self._cluster = cluster
        self._position = position
        self._progress = Progress(epochs, unit, progress, cluster.rank, resumed=position != Position())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._progress.close()

    def run_epoch(self, plan: Plan, deadline: Deadline | None = None) -> Tally | None:
        """Run what is left of the current epoch, and return its tally over all ranks.

        Returns None if it paused because `deadline` passed. Then no task is under way, the position is
        exact, all ranks hold the same weights, and another call with the same plan goes on.
        """
        position = self._position
        while position.stage < len(plan.stages):
            self._run_tasks(plan, self._time_to_meet(deadline))
            stage_ended = position.task >= len(plan.stages[position.stage])
            pausing = False
            if deadline is not None:
                stage_ended = all(self._cluster.all_gather(stage_ended))
                pausing = deadline.passed(self._cluster)
            epoch_ended = stage_ended and position.stage == len(plan.stages) - 1

            if plan.exchange is not None and (stage_ended or pausing):
                plan.exchange(position.stage, pausing or epoch_ended)
            if stage_ended:
                position.stage += 1
                position.task = 0
            if pausing and not epoch_ended:
                return None
        return self._epoch_tally()

    def _time_to_meet(self, deadline: Deadline | None) -> Deadline:
        """When this rank stops taking tasks, to see whether the run is to pause."""
        if deadline is None:
            return Deadline(None)
        return deadline if self._cluster.size == 1 else Deadline(MEETING_SECONDS)

    def _run_tasks(self, plan: Plan, until: Deadline) -> None:
        """Run the stage's next tasks: at least one, and as many as there is time for.

        The calling thread works too, and so hears Ctrl-C between two short tasks.
        """
        tasks = plan.stages[self._position.stage][self._position.task :]
        queue = TaskQueue(tasks, plan.overlap)
        ended: deque[Tally] = deque()

        def record_ended() -> None:
            while ended:
                self._record(ended.popleft(), plan)

        def work(worker: int) -> None:
            if worker == 0 and plan.meanwhile is not None:
                plan.meanwhile()
            while (task := queue.take(worker)) is not None:
                ended.append(plan.run(worker, task))
                if worker == 0:
                    record_ended()
                if until.passed_here():
                    return

        useful_threads = min(len(tasks), plan.overlap, plan.threads)
        if plan.meanwhile is not None:
            useful_threads += 1
        run_on_threads(work, int(min(self._workers, useful_threads)), queue.close)
        record_ended()

    def _record(self, task: Tally, plan: Plan) -> None:
        if not task.mean_loss < plan.diverged_loss:  # NaN too.
            raise TrainingDivergedError
        position = self._position
        position.task += 1
        position.tally = position.tally.plus(task)
        position.losses.append(task.loss)
        fraction = position.tally.read / max(plan.size, 1)
        read_by_all = position.total.read + position.tally.read * self._cluster.size
        self._progress.update(position.epoch, fraction, read_by_all, position.tally.mean_loss)

    def _epoch_tally(self) -> Tally:
        position = self._position
        # An exact sum is the same whatever order the tasks ended in.
        own = position.tally._replace(loss=math.fsum(position.losses))
        tally = self._cluster.reduce(own, Tally.plus)
        read_by_all = position.total.read + tally.read
        self._progress.update(position.epoch, 1.0, read_by_all, tally.mean_loss, epoch_ended=True)
        return tally
