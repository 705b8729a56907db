"""One call to `train`: its epochs, its callbacks and its checkpoints."""

import logging
import time
from collections.abc import Iterable
from contextlib import ExitStack
from copy import deepcopy
from typing import Any, NamedTuple, Protocol

from fastvec.core.arrays import Ids, all_finite
from fastvec.core.signals import Terminated, deferring_signals, unwinding_on_sigterm
from fastvec.corpus import Corpus
from fastvec.formats.saveable import as_saved, restored
from fastvec.formats.saved import damage_in
from fastvec.models.checkpoints import Checkpoint, Description, RunState
from fastvec.models.feed import Feed
from fastvec.models.weights import Weights
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import Deadline, Driver, Plan, Position, Tally, TrainingDivergedError
from fastvec.vectors import KeyedVectors

logger = logging.getLogger(__name__)

NOTHING_TO_TRAIN = (
    "nothing was trained: no sentence kept two known words. Each line or list must hold a whole sentence, "
    "not one token. Check min_count and sample too."
)
SPOILED = (
    "these vectors are of no use, because their training diverged. Train a new model with a lower alpha."
)
#: Methods of callbacks that do nothing, and so need no vectors computed for them.
EMPTY_HOOKS: list[object] = []


class Callback(Protocol):
    """An object with the methods of `CallbackAny2Vec`."""

    def on_train_begin(self, model: Any, /) -> object:
        """Act before the first epoch."""

    def on_epoch_begin(self, model: Any, /) -> object:
        """Act before each epoch."""

    def on_epoch_end(self, model: Any, /) -> object:
        """Act after each epoch."""

    def on_train_end(self, model: Any, /) -> object:
        """Act after the last epoch."""


class Schedule(NamedTuple):
    """How long a run is, and its learning rate at the start and, if that was given, at the end."""

    epochs: int
    alpha: float
    final_alpha: float | None


class Job(Protocol):
    """What one kind of model does in an epoch."""

    #: What the progress bar counts.
    unit: str
    #: The vectors that the run trains.
    trained: list[KeyedVectors]

    def read(self) -> Corpus | None:
        """Read the next epoch's input, if it needs any. This may run a user's code."""

    def plan(self, epoch: int, corpus: Corpus | None) -> Plan:
        """Lay out an epoch's tasks, while the weights are held still."""

    def changed_words(self) -> Ids | slice:
        """Give an index that takes in every word whose vector has been trained."""


class _Milestone(NamedTuple):
    """A place from which the run can go on, as long as no task has run since."""

    position: Position
    loss_history: list[float]
    score_history: list[float]


class Run:
    """Trains a model, with the same result however often a checkpoint interrupts it.

    Call `resume` before the job is made, since a checkpoint decides its seed and its chunks.
    """

    def __init__(
        self,
        model: Any,
        feed: Feed,
        epochs: int,
        callbacks: Iterable[Callback],
        cluster: Cluster,
        seed: int,
    ) -> None:
        self.seed = seed
        self.threads: int = model.workers
        #: The model's epochs before this run, and this run's epochs before this call.
        self.epochs_before = len(model.loss_history)
        self.resumed_epochs = 0
        #: Set by `stop_training`.
        self.stopping = False
        self._model = model
        self._weights: Weights = model.weights
        self._feed = feed
        self._epochs = epochs
        self._callbacks = list(callbacks or ())
        self._cluster = cluster
        self._position = Position()
        self._checkpoint: Checkpoint | None = None
        self._description: Description = {}
        self._deadline = Deadline()
        self._signalled = False
        self._unsaved: _Milestone | None = None
        self._unpublished = False

    def resume(self, checkpoint: Checkpoint, description: Description) -> None:
        """Use a checkpoint, and take up its run if it has one. A checkpoint of other work is refused."""
        self._checkpoint = checkpoint
        self._description = description | {"earlier_epochs": self.epochs_before}
        self._deadline = Deadline(checkpoint.seconds)
        state = checkpoint.state
        if state is None:
            return
        if self._has_begun(state):
            for name in "earlier_epochs", "init or freeze":
                self._description[name] = state.description.get(name)
        self._refuse_other_work(checkpoint.path, state)
        with damage_in(checkpoint.path):
            self.epochs_before = int(str(self._description["earlier_epochs"]))
            self._position = state.positions[self._cluster.rank]
            if checkpoint.saved_model is not None:
                self._weights.restore(restored(checkpoint.saved_model).weights)
        checkpoint.saved_model = None
        self._weights.first_new_word = self._cluster.broadcast(lambda: self._weights.first_new_word)
        with self._weights.held_still():
            self._weights.agree_on_rows(self._cluster)
            for array in self._weights.trainable_arrays():
                self._cluster.broadcast_array(array)
            self._weights.publish()
        self.seed = state.seed
        self.threads = state.threads
        self.resumed_epochs = len(state.loss_history) - self.epochs_before
        self._model.loss_history = list(state.loss_history)
        self._model.score_history = list(state.score_history)
        logger.info("resuming %s in epoch %d", checkpoint.path, self._position.epoch + 1)

    def _has_begun(self, state: RunState) -> bool:
        """Tell whether the model is itself part of the way through the checkpoint's run."""
        ours, theirs = self._model.loss_history, state.loss_history
        earlier_epochs = state.description.get("earlier_epochs")
        if (
            not isinstance(earlier_epochs, int)
            or not earlier_epochs < len(ours) <= earlier_epochs + self._epochs
        ):
            return False
        shared = min(len(ours), len(theirs))
        return bool(ours[:shared] == theirs[:shared])

    def _refuse_other_work(self, path: str, state: RunState) -> None:
        for name, now in self._description.items():
            then = state.description.get(name)
            if then != now:
                difference = f"another {name}" if isinstance(now, str) else f"{name}={then}, not {now}"
                raise ValueError(f"{path} cannot be resumed: its run had {difference}")
        if self._feed.changes and not self._feed.could_have_given(state.passes[self._cluster.rank]):
            raise ValueError(f"{path} cannot be resumed: its run had another corpus")

    def train(self, job: Job) -> Tally:
        """Run the epochs that are left, and return the whole run's tally."""
        reasons = [vectors._why_untrained for vectors in job.trained]
        try:
            for vectors in job.trained:
                vectors._why_untrained = None  # Callbacks may look at them from the first epoch on.
            self._train_with_checkpoints(job)
            if not self._position.total.predictions:
                if any(reasons):
                    raise RuntimeError(NOTHING_TO_TRAIN)
                logger.info(NOTHING_TO_TRAIN)
        except TrainingDivergedError:
            for vectors in job.trained:
                vectors._why_spoiled = SPOILED
            raise
        finally:
            if not self._position.total.predictions and not self._position.tally.predictions:
                for vectors, reason in zip(job.trained, reasons, strict=True):
                    vectors._why_untrained = reason
        self._model.train_count += 1
        self._notify("on_train_end")
        return self._position.total

    def _train_with_checkpoints(self, job: Job) -> None:
        with ExitStack() as signals:
            if self._checkpoint is not None:
                signals.enter_context(unwinding_on_sigterm())
            if self._checkpoint is not None and self._cluster.size > 1:
                # Ranks can save only where they all meet, so a signal waits for that.
                signals.enter_context(deferring_signals(self._pause_soon))
            try:
                self._train_epochs(job)
            except KeyboardInterrupt, Terminated:
                if self._cluster.size == 1:
                    self._save()
                raise

    def _train_epochs(self, job: Job) -> None:
        model, position = self._model, self._position
        model.running_training_loss = position.total.loss
        self._notify("on_train_begin")
        started = time.perf_counter()
        try:
            with Driver(
                model.workers, self._epochs, model.progress, self._cluster, position, job.unit
            ) as driver:
                while position.epoch < self._epochs:
                    self._notify("on_epoch_begin")
                    self._end_epoch(self._run_epoch(driver, job))
        finally:
            self._publish()
            model.total_train_time += time.perf_counter() - started
        self._check_finite(job.changed_words())

    def _run_epoch(self, driver: Driver, job: Job) -> Tally:
        corpus = job.read()
        with self._weights.held_still():
            self._weights.agree_on_rows(self._cluster)
            plan = job.plan(self._position.epoch, corpus)
            self._unpublished = True
            while (tally := self._run_tasks(driver, plan)) is None:
                self._pause()
        return tally

    def _run_tasks(self, driver: Driver, plan: Plan) -> Tally | None:
        if self._checkpoint is None:
            return driver.run_epoch(plan)
        # An exception amid the tasks would lose count of which have run.
        with deferring_signals(self._pause_soon):
            self._unsaved = None
            tally = driver.run_epoch(plan, self._deadline)
            self._note_milestone()
            if self._signalled and self._cluster.size == 1:
                self._save()  # Before the program's own handler runs, which may end it at once.
                self._signalled = False
        return tally

    def _end_epoch(self, tally: Tally) -> None:
        model, position = self._model, self._position
        model.loss_history.append(tally.mean_loss)
        model.running_training_loss = position.total.loss + tally.loss
        self._notify("on_epoch_end")
        position.end_epoch(tally)
        if any(self._cluster.all_gather(self.stopping)):
            position.epoch = self._epochs
        if self._checkpoint is None or not position.total.predictions:
            return
        self._note_milestone()
        is_due = self._checkpoint.seconds is None or self._deadline.passed(self._cluster)
        if is_due or position.epoch == self._epochs:
            self._pause()

    def _notify(self, event: str) -> None:
        for callback in self._callbacks:
            method = getattr(callback, event)
            if getattr(method, "__func__", None) not in EMPTY_HOOKS:
                self._publish()
                method(self._model)

    def _publish(self) -> None:
        if self._unpublished:
            with self._weights.held_still():
                self._weights.publish()
            self._unpublished = False

    def _check_finite(self, words: Ids | slice) -> None:
        if not all_finite(self._weights.wv.vectors[words]):
            raise TrainingDivergedError

    def _pause_soon(self) -> None:
        self._signalled = True
        self._deadline.expire()

    def _note_milestone(self) -> None:
        model = self._model
        self._unsaved = _Milestone(
            deepcopy(self._position), list(model.loss_history), list(model.score_history)
        )

    def _pause(self) -> None:
        self._save()
        self._deadline.restart()
        self._unpublished = True  # The rest of an epoch may follow.
        if self._cluster.size > 1 and any(self._cluster.all_gather(self._signalled)):
            raise KeyboardInterrupt

    def _save(self) -> None:
        """Write a checkpoint, unless nothing has been trained since the last or a task was cut short."""
        milestone, checkpoint = self._unsaved, self._checkpoint
        if milestone is None or checkpoint is None:
            return
        state = RunState(
            description=self._description,
            seed=self.seed,
            threads=self.threads,
            finished=milestone.position.epoch >= self._epochs,
            loss_history=milestone.loss_history,
            score_history=milestone.score_history,
            positions=self._cluster.all_gather(milestone.position),
            passes=self._cluster.all_gather(self._feed.passes[:2]),
        )
        with deferring_signals(self._pause_soon), self._weights.held_still():
            self._publish()
            self._check_finite(slice(None))
            self._cluster.broadcast(lambda: checkpoint.save(as_saved(self._model, ["temp_dir"]), state))
            self._unsaved = None
