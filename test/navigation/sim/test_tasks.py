import math
from dataclasses import replace

import pytest
import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.check import check_world
from industrynav_ros.navigation.sim.tasks import sample_tasks
from industrynav_ros.world.file import build_task
from support.floors import block, floor, forklift, worker

WALLS = [(16, 14, 1, 28), (32, 25, 1, 28), (48, 14, 1, 28), (12, 27.5, 8, 1), (52, 27.5, 8, 1)]
HALL = floor(
    *(block(*wall) for wall in WALLS), forklift((24, 3), (24, 36)), worker((40, 36), (40, 3)), size=(65, 39)
)


@pytest.fixture(scope="module")
def tasks():
    return sample_tasks(HALL, Protocol(), seed=1)


@pytest.mark.slow
def test_a_hall_gets_four_tasks_of_rising_difficulty(tasks):
    assert [(task.id, task.difficulty) for task in tasks] == [
        ("t1", "easy"),
        ("t2", "medium"),
        ("t3", "hard"),
        ("t4", "expert"),
    ]
    steps = [task.optimal_steps for task in tasks]
    assert steps == sorted(steps)
    assert steps[-1] <= 30


def test_tasks_have_the_paper_s_lengths_and_headings_and_end_on_open_floor(tasks):
    walls = shapely.union_all(
        [shapely.box(x - a / 2, y - b / 2, x + a / 2, y + b / 2) for x, y, a, b in WALLS]
    )
    for task in tasks:
        assert 19 <= math.dist(task.start[:2], task.goal) <= 61
        assert task.start[2] % 90 == 0
        assert walls.distance(shapely.Point(task.goal)) > 0.6


def test_sampled_tasks_pass_the_check(tasks):
    assert check_world(replace(HALL, tasks=tuple(map(build_task, tasks))), Protocol()).problems == ()


@pytest.mark.slow
def test_a_small_empty_room_gets_short_tasks_that_are_all_called_easy_and_follow_the_seed():
    room = floor(size=(12, 8))
    tasks = sample_tasks(room, Protocol(), seed=0)
    assert [task.difficulty for task in tasks] == ["easy"] * 4
    assert len({task.start for task in tasks}) == 4
    assert tasks == sample_tasks(room, Protocol(), seed=0) != sample_tasks(room, Protocol(), seed=1)


@pytest.mark.parametrize(("size", "cause"), [((1, 30), "no open floor"), ((4, 4), "shorter stride")])
def test_a_site_without_room_says_why(size, cause):
    with pytest.raises(InputError, match=cause):
        sample_tasks(floor(size=size), Protocol(), seed=0)
