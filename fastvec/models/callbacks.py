"""Hooks into training."""

import logging
import math
from collections.abc import Callable, Iterable
from typing import Any

from fastvec.core.arguments import whole_number
from fastvec.corpus import TextFiles
from fastvec.io.paths import FilePath
from fastvec.io.writing import check_writable

logger = logging.getLogger(__name__)


class CallbackAny2Vec:
    """Override any of these. They run on the caller's thread while no training is under way."""

    def on_train_begin(self, model: Any) -> None:
        """Called before the first epoch."""

    def on_epoch_begin(self, model: Any) -> None:
        """Called before each epoch."""

    def on_epoch_end(self, model: Any) -> None:
        """Called after each epoch, whose mean loss is model.loss_history[-1]."""

    def on_train_end(self, model: Any) -> None:
        """Called after the last epoch."""


class Evaluate(CallbackAny2Vec):
    """Adds a score to `model.score_history` after each epoch.

    `sets` is a file of analogies or of rated pairs, a folder or a list of those, whose mean is the
    score; or a function from the model to a score. Higher is better.
    """

    def __init__(self, sets: FilePath | Iterable[FilePath] | Callable[[Any], float]) -> None:
        self._score: Callable[[Any], float]
        if callable(sets):
            self._score = sets
            return
        files = TextFiles(sets).files()
        if not files:
            raise ValueError(f"there is no evaluation set in {sets!r}")
        self._score = lambda model: sum(model.wv.evaluate(path).score for path in files) / len(files)

    def on_epoch_end(self, model: Any) -> None:
        model.score_history.append(float(self._score(model)))
        logger.info("epoch %d scores %.4f", len(model.loss_history), model.score_history[-1])


class KeepBest(Evaluate):
    """`Evaluate`, after which the model ends with the weights of its best epoch.

    Training stops after `patience` epochs without a better score. The best model so far waits in
    memory, or else in the file `path`, where a run that resumes from a checkpoint finds it again.
    """

    def __init__(self, sets: Any, patience: int | None = None, path: FilePath | None = None) -> None:
        super().__init__(sets)
        self.patience, self.path = None if patience is None else whole_number("patience", patience, 1), path
        if path is not None:
            check_writable(path)

    def on_train_begin(self, model: Any) -> None:
        self._kept: list[Any] = []
        # A resumed run has scored some epochs already, but only a file has kept their weights.
        self._first = len(model.score_history) - (model._epochs_resumed if self.path else 0)

    def _scores(self, model: Any) -> list[float]:
        return [-math.inf if math.isnan(score) else score for score in model.score_history[self._first :]]

    def on_epoch_end(self, model: Any) -> None:
        super().on_epoch_end(model)
        scores = self._scores(model)
        waited = len(scores) - 1 - scores.index(max(scores))
        if not waited and self.path:
            model.save(self.path)
        elif not waited:
            self._kept = [array.copy() for array in model._trained_arrays()]
        elif self.patience is not None and waited >= self.patience:
            model.stop_training()

    def on_train_end(self, model: Any) -> None:
        if not self._scores(model):
            return
        best = type(model).load(self.path, mmap="r")._trained_arrays(False) if self.path else self._kept
        for array, kept in zip(model._trained_arrays(), best, strict=True):
            array[:] = kept
        self._kept = []
        model._finish()
