import pickle
import threading
import time

import numpy as np
import pytest

from fastvec.training.distributed.cluster import ALONE
from fastvec.training.driver import Deadline, Driver, Plan, Position, Tally, TrainingDivergedError
from fastvec.training.glove.rotation import Rotation


def drive(plan):
    with Driver(6, 1, False, ALONE, Position(), "tasks") as driver:
        driver.run_epoch(plan)


def test_tasks_wait_for_those_far_ahead_of_them():
    ended = set()

    def run(worker, task):
        assert ended >= set(range(task - 2))
        time.sleep(0.01 * (task % 7 == 0))
        ended.add(task)
        return Tally()

    drive(Plan(1, [range(40)], run, overlap=3))
    assert ended == set(range(40))


@pytest.mark.parametrize("overlap", [1, 6])
def test_tasks_run_while_the_calling_thread_talks(overlap):
    all_ran, talkers = threading.Event(), []

    def run(worker, task):
        if task == 9:
            all_ran.set()
        return Tally()

    def meanwhile():
        assert all_ran.wait(30)
        talkers.append(threading.current_thread())

    drive(Plan(1, [range(10)], run, overlap=overlap, meanwhile=meanwhile))
    assert talkers == [threading.current_thread()]


def test_failing_task_releases_the_waiting_ones():
    def run(worker, task):
        time.sleep(0.01)
        return Tally(1 / (task - 5))

    with pytest.raises(ZeroDivisionError):
        drive(Plan(1, [range(40)], run, overlap=2))


@pytest.mark.parametrize("groups", [1, 2, 3, 9])
def test_tiles_that_may_run_together_share_no_row(groups):
    rotation = Rotation(ALONE, groups, None, None, np.random.default_rng(0))
    tiles = rotation.tiles
    assert len(set(tiles)) == len(tiles) == groups**2
    for start in range(len(tiles)):
        for side in zip(*tiles[start : start + rotation.overlap], strict=True):
            assert len(set(side)) == len(side)


def test_paused_epoch_goes_on_with_each_task_run_once():
    deadline, position, ran, pauses = Deadline(), Position(), [], []

    def run(worker, task):
        ran.append(task)
        if task in (5, 33):
            deadline.expire()
        return Tally(loss=task, predictions=1, read=1)

    plan = Plan(60, [range(30), range(30, 60)], run, overlap=3)
    with Driver(3, 1, False, ALONE, position, "tasks") as driver:
        while (tally := driver.run_epoch(plan, deadline)) is None:
            assert sorted(ran) == list(range(30 * position.stage + position.task))
            pauses.append(position.stage)
            deadline.restart()
        assert driver.run_epoch(plan, deadline) == tally == Tally(sum(range(60)), 60, 0, 60)
    assert pauses == [0, 1]
    assert sorted(ran) == list(range(60))
    position.end_epoch(tally)
    assert position == Position(epoch=1, total=tally)


def test_restart_keeps_an_expiry_that_no_one_has_seen():
    deadline = Deadline(1000)
    deadline.expire()
    deadline.restart()
    assert deadline.passed(ALONE)
    deadline.restart()
    assert not deadline.passed(ALONE)


@pytest.mark.parametrize("loss", [float("nan"), float("inf"), 1e7])
def test_divergence_is_an_error_that_survives_a_process_pool(loss):
    with pytest.raises(TrainingDivergedError) as caught:
        drive(Plan(1, [range(3)], lambda worker, task: Tally(loss, 1)))
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
