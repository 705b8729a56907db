"""What all models share: reading a corpus, choosing the vocabulary, and running the driver."""

import logging
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from fastvec.arrays import LARGEST_VECTOR_SIZE, Longs, all_finite
from fastvec.checks import real_number, whole_number
from fastvec.corpus import Corpus
from fastvec.corpus.counts import RareCounts, TrimRule, WordCounts
from fastvec.files import FilePath
from fastvec.machine import worker_count
from fastvec.models.callbacks import CallbackAny2Vec
from fastvec.models.feed import Feed, choose_source, is_one_shot
from fastvec.saving import KINDS, Saveable
from fastvec.training.driver import Driver, Job, Tally, TrainingDivergedError
from fastvec.vectors import KeyedVectors

logger = logging.getLogger(__name__)

LARGEST_COUNT = 2**63 - 1


class Model(Saveable, ABC):
    """A subclass stores its arguments as attributes, then calls `_start`. Users may change them later."""

    vector_size: int
    window: int
    min_count: int
    max_vocab_size: int | None
    max_final_vocab: int | None
    sorted_vocab: int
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

    def _start(
        self,
        sentences: Any,
        corpus_file: Any,
        trim_rule: TrimRule | None,
        callbacks: Iterable[CallbackAny2Vec],
    ) -> None:
        self._check_settings()
        self.wv = self._new_vectors()
        #: The mean loss of each epoch so far.
        self.loss_history: list[float] = []
        self.corpus_count = self.corpus_total_words = self.train_count = 0
        self.total_train_time = self.running_training_loss = 0.0
        self.effective_min_count = self.min_count
        self._seed = secrets.randbits(63) if self.seed is None else int(self.seed)
        self._rare = RareCounts()
        self.raw_vocab: dict[Any, int] = {}
        self._used_up: Feed | None = None
        if sentences is not None or corpus_file is not None:
            feed = self._feed(sentences, corpus_file)
            self._count(feed, update=False, trim_rule=trim_rule)
            self._run(self._job(feed, self.epochs, self.alpha, None), self.epochs, callbacks)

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
    def _grow(self, old_words: int) -> None:
        """Give starting weights to the words after the first `old_words`."""

    @abstractmethod
    def _job(self, feed: Feed, epochs: int, alpha: float, final_alpha: float | None) -> Job:
        """The work of one call to `train`."""

    def _finish(self) -> None:
        """Bring the public vectors up to date with the weights, before user code sees them."""

    def _encode(self, source: Any) -> Corpus:
        return (
            source
            if isinstance(source, Corpus)
            else Corpus(source, workers=self.workers, temp_dir=self.temp_dir)
        )

    def _new_feed(self, source: Any) -> Feed:
        return Feed(source, self._encode)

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
        self._check_settings()
        feed = self._feed(corpus_iterable, corpus_file)
        self._count(feed, update, trim_rule)
        self.raw_vocab = feed.read().word_counts.as_dict() if keep_raw_vocab else {}

    def _count(self, feed: Feed, update: bool, trim_rule: TrimRule | None) -> None:
        corpus = feed.read()
        self._adopt(corpus.word_counts, update, trim_rule)
        self._note_corpus(corpus, update)

    def _note_corpus(self, corpus: Corpus, update: bool) -> None:
        self.corpus_count, self.corpus_total_words = len(corpus), corpus.token_count

    def _adopt(self, seen: WordCounts, update: bool, trim_rule: TrimRule | None) -> None:
        if update and not len(self.wv):
            raise RuntimeError("update=True needs a vocabulary to update: call build_vocab without it first")
        old_keys, rare = self.wv.index_to_key if update else [], RareCounts()
        if update:
            seen, rare = self._rare.moved_into(seen.plus(old_keys, self.wv.expandos["count"]))
        old_ids = seen.ids_of(old_keys)
        new_ids = self._choose_words(seen, old_ids, trim_rule)
        if not update and not len(new_ids):
            raise RuntimeError(self._why_no_words(seen, trim_rule))
        ids, keys = np.concatenate([old_ids, new_ids]), [*old_keys, *seen.words_at(new_ids)]
        self._set_vocabulary(keys, seen.counts[ids], rare.plus_the_rest(seen, ids), len(old_keys))
        logger.info("kept %d of %d distinct words, %d of them new", len(keys), len(seen), len(new_ids))

    def _set_vocabulary(self, keys: list[Any], counts: Longs, rare: RareCounts, old_words: int) -> None:
        self.wv.set_keys(keys, keep=old_words)
        self.wv.expandos["count"] = counts
        self._rare = rare
        self._grow(old_words)

    def _choose_words(self, seen: WordCounts, old_ids: Any, trim_rule: TrimRule | None) -> Longs:
        threshold = 0 if self.max_final_vocab is None else seen.threshold_for(self.max_final_vocab)
        self.effective_min_count = max(self.min_count, threshold)
        ids = seen.commonest(self.effective_min_count, trim_rule)
        ids = ids[~np.isin(ids, old_ids)]
        if self.max_vocab_size is not None:
            ids = ids[: max(self.max_vocab_size - len(old_ids), 0)]
        return ids if self.sorted_vocab else np.sort(ids)

    def _why_no_words(self, seen: WordCounts, trim_rule: TrimRule | None) -> str:
        highest = seen.counts.max(initial=0)
        if not highest or highest < self.min_count:
            return seen.why_none_reach(self.min_count)
        if trim_rule is not None:
            return f"trim_rule kept no word; the highest count is {highest}"
        return f"more than max_final_vocab={self.max_final_vocab} words share the highest count, {highest}"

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
    ) -> tuple[int, int]:
        """Train further, and return the tokens trained and the tokens read.

        The corpus is measured and the loss is computed in any case, so `total_examples`, `total_words`,
        `word_count`, `queue_factor`, `report_delay` and `compute_loss` have no effect.
        """
        self._check_settings()
        self._need_vocabulary()
        epochs = self.epochs if epochs is None else whole_number("epochs", epochs, 1)
        alpha = self.alpha if start_alpha is None else real_number("start_alpha", start_alpha, above=0)
        final_alpha = None if end_alpha is None else real_number("end_alpha", end_alpha, 0)
        job = self._job(self._feed(corpus_iterable, corpus_file), epochs, alpha, final_alpha)
        return self._run(job, epochs, callbacks)

    def _need_vocabulary(self) -> None:
        if not len(self.wv):
            raise RuntimeError("the model has no vocabulary: call build_vocab first")

    def _run(self, job: Job, epochs: int, callbacks: Iterable[CallbackAny2Vec]) -> tuple[int, int]:
        listeners, started = list(callbacks or ()), time.perf_counter()
        driver = Driver(self.workers, epochs, self.progress)

        def notify(event: str) -> None:
            for listener in listeners:
                getattr(listener, event)(self)

        def end_epoch(tally: Tally) -> None:
            self.loss_history.append(tally.mean_loss)
            self.running_training_loss = driver.total.loss
            if listeners:
                self._finish()
                notify("on_epoch_end")

        self.running_training_loss = 0.0
        notify("on_train_begin")
        try:
            driver.run(job, partial(notify, "on_epoch_begin"), end_epoch)
        finally:
            self._finish()
            self.total_train_time += time.perf_counter() - started
        if not all_finite(self.wv.vectors):
            raise TrainingDivergedError
        if not driver.total.predictions:
            logger.warning(
                "nothing was trained: no sentence kept two known words. Check min_count and sample, "
                "and that each sentence is a list of several tokens."
            )
        self.train_count += 1
        notify("on_train_end")
        return driver.total.trained, driver.total.read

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
        self._seed = whole_number(
            "the seed", fields.pop("random_seed", fields.get("seed") or 0), 0, LARGEST_COUNT
        )
        self._rare = RareCounts(*fields.pop("rare_words", ()))
        if self._rare.hashes.shape != self._rare.counts.shape:
            raise ValueError("the rare words do not match their counts")
        super()._restore(fields)
        self._check_settings()
        if not isinstance(self.wv, KeyedVectors) or self.wv.vector_size != self.vector_size:
            raise ValueError(f"the model has no vectors of size {self.vector_size}")

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_used_up": None, "_inference": None}

    def __repr__(self) -> str:
        return (
            f"{type(self).__name__}<vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}>"
        )
