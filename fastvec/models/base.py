"""What all models share: their settings, their input, and runs of the driver."""

import logging
import secrets
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple, TypedDict, Unpack

from fastvec.core.arguments import real_number, whole_number
from fastvec.core.arrays import LARGEST_VECTOR_SIZE, Floats, all_finite
from fastvec.core.limits import worker_count
from fastvec.corpus import Corpus
from fastvec.corpus.counts import RareCounts, TrimRule, WordCounts
from fastvec.corpus.inputs import choose_source
from fastvec.corpus.shares import share_of
from fastvec.formats.saveable import KINDS, Saveable
from fastvec.io.paths import FilePath
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.checkpoints import Checkpoint
from fastvec.models.feed import Feed, is_one_shot
from fastvec.models.vocabulary import Vocabulary
from fastvec.training.distributed.cluster import cluster_for
from fastvec.training.driver import Deadline, Driver, Plan, Position, Tally, TrainingDivergedError
from fastvec.vectors import KeyedVectors

logger = logging.getLogger(__name__)

LARGEST_COUNT = 2**63 - 1
RENAMED = {"size": "vector_size", "iter": "epochs"}


class Job(NamedTuple):
    unit: str
    plan: Callable[[int], Plan]
    changed_words: Callable[[], Any]


class RunOptions(TypedDict, total=False):
    """For constructors and for `train`; docs/long-runs.md explains them."""

    checkpoint: FilePath | None
    checkpoint_seconds: float | None
    resume: bool


class ModelOptions(RunOptions, total=False):
    init: Any
    freeze: Iterable[Any] | bool
    distributed: bool


class Model(Vocabulary, Saveable):
    """A subclass stores its arguments as attributes, then calls `_start`. Users may change them later."""

    window: int
    sample: float
    alpha: float
    epochs: int
    seed: int | None
    workers: int
    progress: bool | None
    temp_dir: FilePath | None
    encoding: str
    errors: str
    _smallest_window = 1
    #: The attributes that decide what a run computes, and that a checkpoint must therefore share.
    _deciding: tuple[str, ...] = ("vector_size", "window", "sample", "seed")

    def _start(
        self,
        sentences: Any,
        corpus_file: Any,
        workers: int | None,
        trim_rule: TrimRule | None,
        callbacks: Iterable[CallbackAny2Vec],
        options: ModelOptions,
    ) -> None:
        self._refuse_unknown(type(self).__name__, options, ModelOptions)
        self._cluster = cluster_for(options.get("distributed", False))
        self.workers = self._cluster.cores() if workers in (None, -1) else worker_count(workers)
        self._check_settings()
        self.wv = self._new_vectors()
        #: The mean loss of each epoch so far, and the scores that an `Evaluate` callback gave them.
        self.loss_history: list[float] = []
        self.score_history: list[float] = []
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.effective_min_count = self.min_count
        self._seed = (
            self._cluster.broadcast(partial(secrets.randbits, 63)) if self.seed is None else self.seed
        )
        self._rare = RareCounts()
        self.raw_vocab: dict[Any, int] = {}
        self._used_up: Feed | None = None
        with self._cluster.together():
            self._plan_start(options.get("init"), options.get("freeze", False))
            checkpoint = self._checkpoint(options)
            if sentences is not None or corpus_file is not None:
                feed = self._feed(sentences, corpus_file)
                self._count(feed, update=False, trim_rule=trim_rule)
                self._run(feed, self.epochs, self.alpha, None, callbacks, checkpoint)
            elif checkpoint:
                raise ValueError("checkpoint= belongs to the call that trains: pass it to train")

    @staticmethod
    def _refuse_unknown(caller: str, options: Iterable[str], known: type) -> None:
        for name in options:
            if name not in known.__annotations__:
                advice = f": since gensim 4 it is {RENAMED[name]}" if name in RENAMED else ""
                raise TypeError(f"{caller} has no argument {name!r}{advice}")

    def _checkpoint(self, options: RunOptions) -> Checkpoint | None:
        seconds, resume = options.get("checkpoint_seconds"), bool(options.get("resume"))
        if (path := options.get("checkpoint")) is not None:
            return Checkpoint(self, path, seconds, resume)
        if resume or seconds is not None:
            raise ValueError("resuming and timed checkpoints need a file: pass checkpoint= (--checkpoint)")
        return None

    def _check_settings(self) -> None:
        self.vector_size = whole_number("vector_size", self.vector_size, 1, LARGEST_VECTOR_SIZE)
        self.window = whole_number("window", self.window, self._smallest_window)
        self.epochs = whole_number("epochs", self.epochs, 1)
        self.workers = worker_count(self.workers)
        real_number("alpha", self.alpha, above=0)
        real_number("min_count", self.min_count, 0)
        real_number("sample", self.sample or 0, 0)
        for name, least in ("max_vocab_size", 1), ("max_final_vocab", 1), ("seed", 0):
            if getattr(self, name) is not None:
                setattr(self, name, whole_number(name, getattr(self, name), least, LARGEST_COUNT))

    def _new_vectors(self) -> KeyedVectors:
        return KeyedVectors(self.vector_size)

    @abstractmethod
    def _job(self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None) -> Job:
        """The work of one call to `train`."""

    @abstractmethod
    def _trained_arrays(self, writable: bool = True) -> list[Floats]:
        """Every array that training changes."""

    def _finish(self) -> None:
        """Bring the public vectors up to date with the weights, before user code sees them."""

    def _encode(self, source: Any) -> Corpus:
        if isinstance(source, Corpus):
            return source
        return Corpus(source, workers=self.workers, temp_dir=self.temp_dir)

    def _new_feed(self, source: Any, once: bool = False) -> Feed:
        return Feed(
            source, self._encode, once, partial(share_of, part=self._cluster.rank, parts=self._cluster.size)
        )

    def _feed(self, sentences: Any, corpus_file: Any) -> Feed:
        source = choose_source(sentences, corpus_file, self.encoding, self.errors)
        if self._used_up is not None and self._used_up.source is source:
            return self._used_up
        feed = self._new_feed(source)
        if is_one_shot(source):
            self._used_up = feed
        return feed

    def build_vocab(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
    ) -> None:
        """Count the words and give each that is kept a starting vector.

        With `update`, counts add to those seen before, and existing rows keep their place and values.
        An iterator that this uses up is remembered, so the same one can be passed to `train`.
        """
        with self._cluster.together():
            self._check_settings()
            seen = self._count(self._feed(corpus_iterable, corpus_file), update, trim_rule)
            self.raw_vocab = seen.as_dict() if keep_raw_vocab else {}

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[CallbackAny2Vec] = (),
        **options: Unpack[RunOptions],
    ) -> tuple[int, int]:
        """Train further, and return the tokens trained and the tokens read.

        The corpus is measured and the loss is computed in any case, so `total_examples`, `total_words`,
        `word_count`, `queue_factor`, `report_delay` and `compute_loss` have no effect.
        """
        self._refuse_unknown("train", options, RunOptions)
        with self._cluster.together():
            self._check_settings()
            self._need_vocabulary()
            epochs = self.epochs if epochs is None else whole_number("epochs", epochs, 1)
            alpha = self.alpha if start_alpha is None else real_number("start_alpha", start_alpha, above=0)
            final_alpha = None if end_alpha is None else real_number("end_alpha", end_alpha, 0)
            feed = self._feed(corpus_iterable, corpus_file)
            return self._run(feed, epochs, alpha, final_alpha, callbacks, self._checkpoint(options))

    def stop_training(self) -> None:
        """For callbacks: end the run when this epoch ends."""
        self._stopping = True

    def _describe_run(
        self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None
    ) -> dict[str, Any]:
        """Strings stand for what is too large to show."""
        return {
            "kind of model": self._kind,
            "ranks": self._cluster.size,
            "corpus": str(self._cluster.all_gather(feed.fingerprint())),
            "vocabulary": str(
                [WordCounts().plus(self.wv.index_to_key, self.wv.expandos["count"]).checksum()]
            ),
            **{name: getattr(self, name) for name in self._deciding},
            "epochs": epochs,
            "alpha": alpha,
            "end_alpha": final_alpha,
            "earlier_epochs": len(self.loss_history),
            "init or freeze": str(self._started_from),
        }

    def _run(
        self,
        feed: Feed,
        epochs: int,
        alpha: float,
        final_alpha: float | None,
        callbacks: Iterable[CallbackAny2Vec],
        checkpoint: Checkpoint | None,
    ) -> tuple[int, int]:
        # The threads that chunks are sized for, which a resumed run takes over.
        self._threads, self._stopping = self.workers, False
        if checkpoint:
            checkpoint.begin(self._describe_run(feed, epochs, alpha, final_alpha))
        job, epochs_before = self._job(feed, epochs, alpha, final_alpha), len(self.loss_history)
        position = checkpoint.restore() if checkpoint else Position()
        self._epochs_resumed = len(self.loss_history) - epochs_before
        listeners, started = list(callbacks or ()), time.perf_counter()

        def notify(event: str) -> None:
            for listener in listeners:
                getattr(listener, event)(self)

        def end_epoch(tally: Tally) -> None:
            self.loss_history.append(tally.mean_loss)
            self.running_training_loss = position.total.loss + tally.loss
            if listeners:
                self._finish()
                notify("on_epoch_end")
            position.end_epoch(tally)
            if any(self._cluster.all_gather(self._stopping)):
                position.epoch = epochs

        def save() -> None:
            if checkpoint:
                checkpoint.save(position)
            if deadline:
                deadline.restart()

        self.running_training_loss = position.total.loss
        notify("on_train_begin")
        deadline = Deadline(checkpoint.seconds) if checkpoint and checkpoint.seconds else None
        try:
            with Driver(self.workers, epochs, self.progress, self._cluster, position, job.unit) as driver:
                while position.epoch < epochs:
                    notify("on_epoch_begin")
                    plan = job.plan(position.epoch)
                    while (tally := driver.run_epoch(plan, deadline)) is None:
                        save()
                    end_epoch(tally)
                    if position.epoch == epochs or deadline is None or deadline.passed(self._cluster):
                        save()
        finally:
            self._finish()
            self.total_train_time += time.perf_counter() - started
        if not all_finite(self.wv.vectors[job.changed_words()]):
            raise TrainingDivergedError
        if not position.total.predictions:
            logger.warning(
                "nothing was trained: no sentence kept two known words. Check min_count and sample, "
                "and that each sentence is a list of several tokens."
            )
        self.train_count += 1
        notify("on_train_end")
        return position.total.trained, position.total.read

    def get_latest_training_loss(self) -> float:
        """The loss summed over the latest call to `train`, so far."""
        return self.running_training_loss

    def _fields(self) -> dict[str, Any]:
        # A folder's name means nothing on another machine.
        return super()._fields() | {
            "temp_dir": None,
            "random_seed": self._seed,
            "rare_words": tuple(self._rare),
        }

    def _restore(self, fields: dict[str, Any]) -> None:
        KINDS[self._kind].__init__(self)
        fields.pop("checkpoint", None)
        seed = fields.pop("random_seed", fields.get("seed") or 0)
        self._seed = whole_number("the seed", seed, 0, LARGEST_COUNT)
        self._rare = RareCounts(*fields.pop("rare_words", ()))
        if self._rare.hashes.shape != self._rare.counts.shape:
            raise ValueError("the rare words do not match their counts")
        super()._restore(fields)
        self._check_settings()
        if not isinstance(self.wv, KeyedVectors) or self.wv.vector_size != self.vector_size:
            raise ValueError(f"the model has no vectors of size {self.vector_size}")

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"
        )
