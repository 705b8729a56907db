"""The file of a long run. A checkpoint is a saved model with the place that its run had reached."""

import logging
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from fastvec.core.arguments import LARGEST_INT64, real_number, whole_number
from fastvec.formats import native
from fastvec.formats.saveable import Fields
from fastvec.formats.saved import Saved, damage_in
from fastvec.io.paths import FilePath, is_packed, resolved
from fastvec.io.writing import check_writable, is_stream, remove_drafts
from fastvec.training.distributed.cluster import Cluster
from fastvec.training.driver import Position, Tally

logger = logging.getLogger(__name__)

#: What a run computes, by the names that an error shows. Strings stand for what is too large to show.
Description = dict[str, object]
#: What a checkpoint that lacks these settings had.
SETTINGS_SINCE_VERSION_1: Description = {"deterministic": False, "refine": False}


@dataclass(kw_only=True)
class RunState:
    """All that a run needs besides the weights, to go on from where it was."""

    description: Description
    seed: int
    #: The number of threads that the run's chunks are sized for.
    threads: int
    finished: bool
    loss_history: list[float]
    score_history: list[float]
    #: For each rank: its position, and the fingerprints of its first passes over an iterable.
    positions: list[Position]
    passes: list[list[list[int]]]

    def as_fields(self) -> Fields:
        """Describe the state as it is stored."""
        return {
            "run": self.description,
            "seed": self.seed,
            "threads": self.threads,
            "finished": self.finished,
            "loss_history": self.loss_history,
            "score_history": self.score_history,
            "positions": [
                [at.epoch, at.stage, at.task, list(at.total), list(at.tally), np.array(at.losses)]
                for at in self.positions
            ],
            "passes": self.passes,
        }

    @classmethod
    def from_fields(cls, fields: Fields) -> Self:
        """Check a stored state."""
        positions = []
        for *place, total, tally, losses in fields["positions"]:
            epoch, stage, task = (whole_number("the position", number, 0) for number in place)
            positions.append(Position(epoch, stage, task, Tally(*total), Tally(*tally), losses.tolist()))
        return cls(
            description=SETTINGS_SINCE_VERSION_1 | dict(fields["run"]),
            seed=whole_number("seed", fields["seed"], 0, LARGEST_INT64),
            threads=whole_number("threads", fields["threads"], 1),
            finished=bool(fields["finished"]),
            loss_history=list(map(float, fields["loss_history"])),
            score_history=list(map(float, fields["score_history"])),
            positions=positions,
            passes=fields.get("passes", [[]] * len(positions)),
        )


class Checkpoint:
    """Owns the file at `path` within a `with` block. Only the first rank touches it.

    `inputs` are the corpus's files and folders. After entering, `state` is that of the run to resume, if
    there is one, and on the first rank `saved_model` is its model.
    """

    def __init__(
        self, path: FilePath, seconds: float | None, resume: bool, cluster: Cluster, inputs: Iterable[str]
    ) -> None:
        self.path = resolved(path)
        self.seconds = None if seconds is None else real_number("checkpoint_seconds", seconds, above=0)
        self.state: RunState | None = None
        self.saved_model: Saved | None = None
        self._resume = resume
        self._cluster = cluster
        self._inputs = list(inputs)
        self._ownership = ExitStack()

    def __enter__(self) -> Self:
        try:
            self.state = self._cluster.broadcast(self._open)
        except BaseException:
            self._ownership.close()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self._ownership.close()

    def _open(self) -> RunState | None:
        self._check_path()
        self._claim()
        remove_drafts(self.path)
        if not os.path.exists(self.path) or not os.path.getsize(self.path):
            return None
        saved, state = _read(self.path, verify=self._resume)
        if self._resume:
            self.saved_model = saved
            return state
        if not state.finished:
            raise ValueError(
                f"{self.path} holds a run that has not finished. Continue it with resume=True (--resume), "
                "or delete it to start afresh."
            )
        return None

    def _check_path(self) -> None:
        if is_packed(self.path) or is_stream(self.path):
            raise ValueError(f"a checkpoint must be a local file that is not compressed, unlike {self.path}")
        target = Path(self.path).resolve()
        for folder in self._inputs:
            if os.path.isdir(folder) and target.is_relative_to(Path(folder).resolve()):
                raise ValueError(
                    f"{self.path} lies in the corpus folder {folder}, so the next run would read it as text. "
                    "Put the checkpoint elsewhere."
                )
        check_writable(self.path, self._inputs)

    def _claim(self) -> None:
        """Lock the checkpoint. The system lets go of the lock however the process ends."""
        import filelock  # Late, because it takes longer to import than a small model takes to train.

        target = Path(self.path).resolve()
        lock_path = target.with_name(f".{target.name[:100]}.lock")
        try:
            self._ownership.enter_context(filelock.FileLock(lock_path, timeout=0))
        except filelock.Timeout:
            raise RuntimeError(
                f"another run is using the checkpoint {self.path}. Let it end, or choose another file."
            ) from None
        self._ownership.callback(_remove_lock, lock_path)

    def save(self, model: Saved, state: RunState) -> None:
        """Replace the file, on the first rank."""
        native.save(self.path, Saved(model.kind, model.fields | {"checkpoint": state.as_fields()}))
        logger.info("saved the checkpoint %s", self.path)


def _read(path: str, verify: bool) -> tuple[Saved, RunState]:
    with open(path, "rb") as file:
        is_native = native.has_mark(file.read(9))
        saved = native.read(file, path, "r", verify=verify) if is_native else None
    if saved is None or not isinstance(saved.fields.get("checkpoint"), dict):
        raise ValueError(f"{path} exists and is not a checkpoint; choose another file")
    with damage_in(path):
        return saved, RunState.from_fields(saved.fields["checkpoint"])


def description_in(path: FilePath) -> Description:
    """Give the settings of the run in a checkpoint, or none if there is no such file yet."""
    name = resolved(path)
    if not os.path.isfile(name) or not os.path.getsize(name):
        return {}
    return _read(name, verify=False)[1].description


def _remove_lock(path: Path) -> None:
    with suppress(OSError):  # Windows removes no open file, but there filelock does so itself.
        path.unlink()
