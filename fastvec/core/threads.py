"""The one pool of threads, and three ways to work on it.

`concurrent.futures` will not do. It refuses work once the main thread has returned, loses its threads
in a fork, and deadlocks when its tasks wait for further tasks. Here work never waits for a busy thread:
it gets an idle one or a new one, and where none can be started, the caller does it.

However one of these functions ends, Ctrl-C included, none of its work is still running afterwards.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue

from fastvec.core.limits import usable_cores

# Long enough to serve a loop of queries, and short enough that a finished program has no threads left.
IDLE_SECONDS = 0.2


class _Task[Result]:
    """A call for another thread to make. It uses plain locks, which Ctrl-C cannot leave held."""

    _result: Result

    def __init__(self, function: Callable[[], Result]) -> None:
        self._function: Callable[[], Result] | None = function
        self.error: BaseException | None = None
        self._process = os.getpid()
        self._running = threading.RLock()
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def run(self) -> None:
        """Make the call, unless it was cancelled, and keep its outcome."""
        with self._running:
            function = self._function
            self._function = None
            try:
                if function is not None:
                    self._result = function()
            except BaseException as error:
                self.error = error
            del function
        self._unfinished.release()

    def result(self) -> Result:
        """Wait until the call has been made, and return or raise what it did."""
        self._unfinished.acquire()
        if self.error is not None:
            raise self.error
        return self._result

    def cancel(self) -> None:
        """Keep the call from being made, unless it is under way."""
        self._function = None

    def cancel_or_wait(self) -> None:
        """Return once the call is not under way, and never will be."""
        self.cancel()
        # In a forked child, and while the interpreter exits, the thread is gone.
        if self._process == os.getpid() and not sys.is_finalizing():
            with self._running:
                pass


class _Pool:
    """Threads that are started on demand, and end when they have been idle for a moment."""

    def __init__(self) -> None:
        self._cores: int | None = None
        self._busy = 0
        self._idle = 0
        self._waiting: deque[_Task[None]] = deque()
        # Entered directly, since Ctrl-C within the condition's own __enter__ could leave it held.
        self._lock = threading.RLock()
        self._task_arrived = threading.Condition(self._lock)

    def free_cores(self) -> int:
        """The usable cores that no thread of the pool is working on."""
        if self._cores is None:
            self._cores = usable_cores()
        return self._cores - self._busy

    def submit(self, task: _Task[None]) -> bool:
        """Give the task a thread, or return False if the system allows no more."""
        with self._lock:
            self._waiting.append(task)
            if len(self._waiting) <= self._idle:
                self._task_arrived.notify()
                return True
        try:
            threading.Thread(target=self._serve, name="fastvec", daemon=True).start()
        except RuntimeError:
            return self._was_taken(task)
        return True

    def _was_taken(self, task: _Task[None]) -> bool:
        with self._lock:
            if task not in self._waiting:
                return True
            self._waiting.remove(task)
            return False

    def _serve(self) -> None:
        with self._lock:
            while self._wait_for_task():
                self._run_unlocked(self._waiting.popleft())

    def _wait_for_task(self) -> bool:
        self._idle += 1
        arrived = self._task_arrived.wait_for(lambda: bool(self._waiting), IDLE_SECONDS)
        self._idle -= 1
        return arrived

    def _run_unlocked(self, task: _Task[None]) -> None:
        self._busy += 1
        self._lock.release()
        task.run()
        self._lock.acquire()
        self._busy -= 1


_pool = _Pool()


def _replace_pool() -> None:
    global _pool
    _pool = _Pool()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_replace_pool)


def run_on_threads(
    work: Callable[[int], None],
    threads: int,
    stop: Callable[[], None],
    abort: Callable[[], None] | None = None,
) -> None:
    """Let several threads share some work, the calling thread among them.

    Parameters
    ----------
    work
        Takes a thread's number, which is 0 for the caller, and does short tasks from a common supply
        until none is left. A thread that is late may never call it.
    threads
        How many threads to use at most.
    stop
        Empties the supply. It is called whenever a thread has returned from `work` or has failed.
    abort
        Cuts short the tasks under way, where those can be long. It is called when the caller has failed.
    """

    def work_then_stop(number: int) -> None:
        try:
            work(number)
        finally:
            stop()

    helpers = [_Task(partial(work_then_stop, number)) for number in range(1, threads)]
    try:
        for helper in helpers:
            if not _pool.submit(helper):
                break
        work_then_stop(0)
        for helper in helpers:
            helper.cancel_or_wait()
    except BaseException:
        stop()
        if abort is not None:
            abort()
        for helper in helpers:
            helper.cancel_or_wait()
        raise
    for helper in helpers:
        if helper.error is not None:
            raise helper.error


def share_out[Item](function: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Call `function` on each item, on this thread and on as many more as there are free cores."""
    remaining = iter(items)

    def work(thread: int) -> None:
        for item in remaining:
            function(item)

    def discard_the_rest() -> None:
        deque(remaining, maxlen=0)

    run_on_threads(work, min(_pool.free_cores(), len(items)), discard_the_rest)


class _Workers[Result]:
    """Up to `most` threads that run tasks in turn. They stay the same, so thread-local state is reused."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._threads: list[_Task[None]] = []
        self._tasks: SimpleQueue[_Task[Result] | None] = SimpleQueue()
        self._closed = False

    def submit(self, task: _Task[Result]) -> None:
        """Queue a task, or run it here if no thread can be had."""
        if len(self._threads) < self._most:
            self._add_thread()
        if self._threads:
            self._tasks.put(task)
        else:
            task.run()

    def _add_thread(self) -> None:
        self._threads.append(_Task(self._serve))
        if not _pool.submit(self._threads[-1]):
            self._threads.pop()
            self._most = len(self._threads)

    def _serve(self) -> None:
        for task in iter(self._tasks.get, None):
            if not self._closed:
                task.run()
            del task

    def close(self) -> None:
        """Drop the tasks that have not begun, and wait for the others."""
        self._closed = True
        for _ in self._threads:
            self._tasks.put(None)
        for thread in self._threads:
            thread.cancel_or_wait()


def ordered_map[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    abort: Callable[[], None] | None = None,
) -> Generator[Result]:
    """`map` on up to `workers` threads, reading only a few items ahead.

    Items are taken on the caller's thread. A caller that may stop early closes the generator.
    Where a call of `function` can be long, `abort` cuts short those that are then under way.
    """
    items = iter(items)
    head = list(islice(items, 2))
    if workers == 1 or len(head) < 2:
        yield from map(function, chain(head, items))
        return
    threads: _Workers[Result] = _Workers(workers)
    pending: deque[_Task[Result]] = deque()
    try:
        for item in chain(head, items):
            pending.append(_Task(partial(function, item)))
            threads.submit(pending[-1])
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
        threads.close()
    except BaseException:
        if abort is not None:
            abort()
        threads.close()
        raise
