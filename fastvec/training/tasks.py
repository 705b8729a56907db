"""The queue from which a stage's threads take their tasks."""

from threading import Condition, RLock


class TaskQueue:
    """Hands out task numbers in order. Each waits until those `overlap` or more places before it have ended.

    Once it is closed it hands out no more, so the tasks that were taken are always the first ones.
    """

    def __init__(self, tasks: range, overlap: float) -> None:
        self._next = tasks.start
        self._stop = tasks.stop
        self._overlap = overlap
        #: Each worker's task. A worker is entered anew for each, so the oldest comes first.
        self._under_way: dict[int, int] = {}
        # Entered directly, since Ctrl-C within the condition's own __enter__ could leave it held.
        self._lock = RLock()
        self._changed = Condition(self._lock)

    def _need_not_wait(self) -> bool:
        oldest = next(iter(self._under_way.values()), self._next)
        return self._next >= self._stop or self._next - oldest < self._overlap

    def take(self, worker: int) -> int | None:
        """End this worker's task, and give it another if any is left."""
        with self._lock:
            self._under_way.pop(worker, None)
            self._changed.wait_for(self._need_not_wait)
            if self._next >= self._stop:
                return None
            task = self._next
            self._next += 1
            self._under_way[worker] = task
            # Each worker wakes one more, since waking all of many takes longer than a task.
            if self._need_not_wait():
                self._changed.notify()
            return task

    def close(self) -> None:
        """Hand out no more tasks, and release the workers that wait for one."""
        with self._lock:
            self._stop = self._next
            self._changed.notify_all()
