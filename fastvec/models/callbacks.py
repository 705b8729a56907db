"""Hooks into training. The built-in ones use nothing that a user's cannot."""

import logging
import math
import os
from collections.abc import Callable, Iterable
from typing import Any

from fastvec.core.arguments import whole_number
from fastvec.corpus import TextFiles
from fastvec.io.paths import FilePath, resolved
from fastvec.io.writing import check_writable
from fastvec.models.base import Model
from fastvec.models.evaluation_sets import check_coverage, readable_sets
from fastvec.models.runs import EMPTY_HOOKS
from fastvec.models.weights import Weights

logger = logging.getLogger(__name__)

#: Evaluation sets, or a function from a model to its score.
type Scoring = FilePath | Iterable[FilePath] | Callable[[Any], float]


class CallbackAny2Vec:
    """The base of callbacks. Override any of its methods.

    They run on the thread that called `train`, while no training is under way, so they may query, edit and
    save the model.

    Examples
    --------
    >>> from fastvec import Word2Vec
    >>> from fastvec.models.callbacks import CallbackAny2Vec
    >>> class StopAfterTwo(CallbackAny2Vec):
    ...     def on_epoch_end(self, model):
    ...         if len(model.loss_history) == 2:
    ...             model.stop_training()
    >>> model = Word2Vec([["the", "cat", "sat"]] * 9, callbacks=[StopAfterTwo()])
    >>> len(model.loss_history)
    2
    """

    def on_train_begin(self, model: Any) -> None:
        """Act before the first epoch.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """

    def on_epoch_begin(self, model: Any) -> None:
        """Act before each epoch.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """

    def on_epoch_end(self, model: Any) -> None:
        """Act after each epoch, whose mean loss is `model.loss_history[-1]`.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """

    def on_train_end(self, model: Any) -> None:
        """Act after the last epoch.

        Parameters
        ----------
        model : Model
            The model that was trained.
        """


EMPTY_HOOKS.extend(method for name, method in vars(CallbackAny2Vec).items() if name.startswith("on_"))


class Evaluate(CallbackAny2Vec):
    """Adds a score to `model.score_history` after each epoch.

    Parameters
    ----------
    sets : path, list of paths or callable
        Files or folders of analogies or of rated word pairs, whose mean is the score; or a function from
        the model to a score. Higher is better.

    Raises
    ------
    ValueError
        If there is no file among `sets`, or one that is no evaluation set.
    """

    def __init__(self, sets: Scoring) -> None:
        self._function = sets if callable(sets) else None
        self._files = [] if callable(sets) else readable_sets(TextFiles(sets).paths)
        if self._function is None and not self._files:
            raise ValueError(f"there is no evaluation set in {sets!r}")

    def on_train_begin(self, model: Model) -> None:
        """Refuse, before any training, a set of which the model knows too few words.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """
        check_coverage(model.wv, self._files)

    def _score(self, model: Model) -> float:
        if self._function is not None:
            return float(self._function(model))
        return sum(model.wv.evaluate(path).score for path in self._files) / len(self._files)

    def on_epoch_end(self, model: Model) -> None:
        """Score the model.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """
        model.score_history.append(self._score(model))
        logger.info("epoch %d scores %.4f", len(model.loss_history), model.score_history[-1])


class KeepBest(Evaluate):
    """Scores each epoch, and leaves the model with the weights of its best one.

    Parameters
    ----------
    sets : path, list of paths or callable
        As for `Evaluate`.
    patience : int, optional
        Stop after this many epochs without a better score.
    path : path, optional
        The file in which the best model so far waits. By default it waits in memory, or if the run has a
        checkpoint, beside that with ".best" added to the name, so that a resumed run finds it again.

    Raises
    ------
    ValueError
        If `path` is one of the sets.
    OSError
        If `path` cannot be written.
    """

    def __init__(self, sets: Scoring, patience: int | None = None, path: FilePath | None = None) -> None:
        super().__init__(sets)
        self.patience = None if patience is None else whole_number("patience", patience, 1)
        self.path = path
        if path is not None:
            check_writable(path, self._files)
        self._file: str | None = None
        self._best: Weights | None = None
        self._first_score = 0

    def on_train_begin(self, model: Model) -> None:
        """Choose where the best model waits, and find that of a resumed run.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """
        super().on_train_begin(model)
        self._best = None
        self._file = None
        if self.path is not None:
            self._file = resolved(self.path)
        elif model.checkpoint_path is not None:
            self._file = f"{model.checkpoint_path}.best"
        if self._file is not None and self._file == model.checkpoint_path:
            raise ValueError(f"{self._file} cannot hold both the checkpoint and the best model")
        self._first_score = len(model.score_history)
        if self._file is not None and os.path.exists(self._file):
            self._first_score = max(self._first_score - model.resumed_epochs, 0)

    def _scores(self, model: Model) -> list[float]:
        scores = model.score_history[self._first_score :]
        return [-math.inf if math.isnan(score) else score for score in scores]

    def on_epoch_end(self, model: Model) -> None:
        """Score the model, keep it if it is the best so far, and stop if patience has run out.

        Parameters
        ----------
        model : Model
            The model that is being trained.
        """
        super().on_epoch_end(model)
        scores = self._scores(model)
        epochs_since_best = len(scores) - 1 - scores.index(max(scores))
        if epochs_since_best == 0 and self._file is not None:
            model.save(self._file)
        elif epochs_since_best == 0:
            self._best = None  # Frees the old copy before the new one is made.
            self._best = model.weights.copy()
        elif self.patience is not None and epochs_since_best >= self.patience:
            model.stop_training()

    def on_train_end(self, model: Model) -> None:
        """Put the best weights back.

        Parameters
        ----------
        model : Model
            The model that was trained.
        """
        best, self._best = self._best, None
        if self._file is not None and self._scores(model):
            best = type(model).load(self._file, mmap="r").weights
        if best is not None:
            model.weights.restore(best)
