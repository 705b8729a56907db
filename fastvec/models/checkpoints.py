"""Saving a run as it goes, and taking it up again. A checkpoint is a saved model with its position."""

import logging
import os
from typing import TYPE_CHECKING, Any

import numpy as np

from fastvec.core.arguments import real_number, whole_number
from fastvec.formats import native
from fastvec.formats.saveable import as_saved, restored
from fastvec.formats.saved import Saved, damage_in
from fastvec.io.paths import FilePath, is_compressed
from fastvec.io.writing import check_writable, remove_drafts, replacing
from fastvec.training.driver import Position, Tally

if TYPE_CHECKING:
    from fastvec.models.base import Model

logger = logging.getLogger(__name__)

HISTORY = ("loss_history", "score_history")


class Checkpoint:
    """Only the first rank touches the file."""

    def __init__(self, model: "Model", path: FilePath, seconds: float | None, resume: bool) -> None:
        self.model, self.path, self.cluster = model, os.path.expanduser(path), model._cluster
        self.seconds = None if seconds is None else real_number("checkpoint_seconds", seconds, above=0)
        self._saved: Saved | None = None
        #: What `save` recorded, if a run is to be resumed.
        self.state: dict[str, Any] | None = self.cluster.broadcast(lambda: self._open(resume))

    def _open(self, resume: bool) -> dict[str, Any] | None:
        if is_compressed(self.path):
            raise ValueError(f"a checkpoint cannot be compressed: choose another name than {self.path}")
        check_writable(self.path)
        if not os.path.exists(self.path) or not os.path.getsize(self.path):
            remove_drafts(self.path)
            return None
        with open(self.path, "rb") as file:
            saved = (
                native.read(file, self.path, "r", verify=resume) if native.has_mark(file.read(9)) else None
            )
        if saved is None or not isinstance(state := saved.fields.get("checkpoint"), dict):
            raise ValueError(f"{self.path} exists and is not a checkpoint; choose another file")
        if not resume and not state.get("finished"):
            raise ValueError(
                f"{self.path} holds a run that has not finished. Continue it with resume=True (--resume), "
                "or delete it to start afresh."
            )
        remove_drafts(self.path)
        self._saved = saved if resume else None
        return state if resume else None

    def begin(self, run: dict[str, Any]) -> None:
        """`run` describes the work. A checkpoint of other work is refused."""
        self._run = run
        if self.state is None:
            return
        with damage_in(self.path):
            then = dict(self.state["run"])
            seed, threads = self.state["seed"], whole_number("threads", self.state["threads"], 1)
        for name, now in run.items():
            if then.get(name) != now:
                other = f"another {name}" if isinstance(now, str) else f"{name}={then.get(name)}, not {now}"
                raise ValueError(f"{self.path} cannot be resumed: its run had {other}")
        self.model._seed, self.model._threads = whole_number("seed", seed, 0, 2**63 - 1), threads

    def restore(self) -> Position:
        """Put the saved weights in the model, and return where the run was."""
        if self.state is None:
            return Position()
        arrays = self.model._trained_arrays()
        with damage_in(self.path):
            if self._saved is not None:
                for own, saved in zip(arrays, restored(self._saved)._trained_arrays(False), strict=True):
                    own[:] = saved.reshape(own.shape)
            self._saved = None
            for name in HISTORY:
                setattr(self.model, name, list(map(float, self.state[name])))
            *place, total, tally, losses = self.state["positions"][self.cluster.rank]
            epoch, stage, task = (whole_number("the position", number, 0) for number in place)
            position = Position(epoch, stage, task, Tally(*total), Tally(*tally), losses.tolist())
        for array in arrays:
            self.cluster.broadcast_array(array)
        self.model._finish()
        logger.info("resuming %s in epoch %d", self.path, position.epoch + 1)
        return position

    def save(self, at: Position) -> None:
        model, losses = self.model, np.array(at.losses)
        state = {
            "run": self._run,
            "seed": model._seed,
            "threads": model._threads,
            "finished": at.epoch >= self._run["epochs"],
            "positions": self.cluster.all_gather(
                [at.epoch, at.stage, at.task, list(at.total), list(at.tally), losses]
            ),
            **{name: getattr(model, name) for name in HISTORY},
        }
        self.cluster.broadcast(lambda: self._write(state))

    def _write(self, state: dict[str, Any]) -> None:
        self.model._finish()
        saved = as_saved(self.model)
        with replacing(self.path) as file:
            native.write(file, Saved(saved.kind, saved.fields | {"checkpoint": state}), by_name=True)
        logger.info("saved the checkpoint %s", self.path)
