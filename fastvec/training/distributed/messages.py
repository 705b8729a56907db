"""The changes to many rows as one array for the ranks to add up, written and applied on all threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fastvec.core.arrays import Floats
from fastvec.core.threads import ordered_map
from fastvec.training.distributed.changes import Changes

# What a correction that all ranks make counts for: along the main axis, and across it. From 2 up, its
# error would grow with each exchange.
GAIN_ALONG = 1.5
GAIN_ACROSS = 1.9
# Less than this is not worth waking a thread for.
SMALLEST_TASK_FLOATS = 1 << 16
# More than one, so that a thread that starts late holds up no other.
TASKS_PER_THREAD = 2


class Span(NamedTuple):
    """Some of the rows of a `Changes`, and the main axis by which they are merged."""

    changes: Changes
    places: range
    axis: Floats

    @property
    def floats(self) -> int:
        """The room that they take in a message."""
        return len(self.places) * self.changes.columns


def batches(spans: Iterable[Span], most_floats: int) -> Iterator[list[Span]]:
    """Cut and gather spans into lists of up to `most_floats`, or of one row where that is longer."""
    batch: list[Span] = []
    room = most_floats
    for changes, places, axis in spans:
        while places:
            if batch and room < changes.columns:
                yield batch
                batch, room = [], most_floats
            count = max(room // changes.columns, 1)
            batch.append(Span(changes, places[:count], axis))
            room -= batch[-1].floats
            places = places[count:]
    if batch:
        yield batch


class _Part(NamedTuple):
    """A span with its lines in both arrays of a message."""

    span: Span
    own: Floats
    total: Floats

    def write(self) -> None:
        changes, places, axis = self.span
        changes.write(places.start, axis, self.own, self.total)

    def apply(self) -> None:
        changes, places, axis = self.span
        changes.apply(places.start, axis, self.own, self.total, GAIN_ALONG, GAIN_ACROSS)


class Message:
    """Holds the changes to some rows between `write` and `apply`. Meanwhile the ranks add up `total`.

    The result does not depend on the number of `threads`. It can be used again and again.
    """

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._buffers = np.empty((2, 0), np.float32)
        self._tasks: list[list[_Part]] = []
        self.total: Floats = self._buffers[1]

    def write(self, spans: list[Span]) -> None:
        """Note how this rank has changed some rows since the ranks last agreed on them."""
        floats = sum(span.floats for span in spans)
        if floats > self._buffers.shape[1]:
            self._buffers = np.empty((2, floats), np.float32)
        self.total = self._buffers[1, :floats]

        task_floats = max(floats // (TASKS_PER_THREAD * self._threads), SMALLEST_TASK_FLOATS)
        self._tasks = []
        start = 0
        for batch in batches(spans, task_floats):
            self._tasks.append([])
            for span in batch:
                own, total = self._buffers[:, start : start + span.floats].reshape(2, len(span.places), -1)
                self._tasks[-1].append(_Part(span, own, total))
                start += span.floats
        self._on_threads(_Part.write)

    def apply(self) -> None:
        """Replace this rank's changes by the merged ones of all, and keep what it has learned since."""
        self._on_threads(_Part.apply)
        self._tasks = []

    def _on_threads(self, step: Callable[[_Part], None]) -> None:
        def run(task: list[_Part]) -> None:
            for part in task:
                step(part)

        list(ordered_map(run, self._tasks, self._threads))
