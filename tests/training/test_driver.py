import time

import numpy as np
import pytest

from fastvec.training.distributed.cluster import ALONE
from fastvec.training.driver import Driver, Plan, Position, Tally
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
