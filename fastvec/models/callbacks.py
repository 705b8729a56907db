"""Hooks into training."""

from typing import Any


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
