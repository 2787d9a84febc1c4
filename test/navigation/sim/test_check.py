from dataclasses import replace

import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.check import TaskCheck, check_world
from industrynav_ros.navigation.sim.proof import solving_policy
from industrynav_ros.world.model import Task
from support.floors import block, floor, forklift, worker

TASK = Task("a", Pose(2, 10, 0), Point(22.4, 10), "easy", optimal_steps=9, optimal_length=20.4)


def problems(*parts, **changes):
    return check_world(floor(*parts, tasks=[replace(TASK, **changes)]), Protocol()).problems


def test_a_sound_world_has_a_row_for_each_task_and_no_problems():
    check = check_world(floor(block(9, 4, 2, 2), worker((2, 17), (30, 17)), tasks=[TASK]), Protocol())
    assert check.tasks == (TaskCheck("a", "easy", 20.4, 9, 20.4, ()),)
    assert check.problems == ()


@pytest.mark.parametrize(
    ("parts", "changes", "expected"),
    [
        ([], {"optimal_steps": 8}, "Task a: optimal_steps is 8, but the proof takes 9."),
        ([], {"optimal_length": 19}, "optimal_length is 19, but the shortest path is 20.4 m."),
        ([], {"difficulty": "hard"}, "graded hard, but walking at the goal solves it."),
        ([block(2, 10, 1, 1)], {}, "overlaps a crate"),
        ([block(11, 10, 1, 20)], {}, "No strides of 2.55 m lead from the start to the goal."),
        ([block(11, 4.65, 1, 10), block(11, 15.35, 1, 10)], {}, "No route of at most 70 steps"),
        ([block(9, 4, 2, 2), worker((2, 4), (30, 4))], {}, "movers[0] (worker) runs into things[0] (crate)"),
        ([block(9, 4, 2, 2, bottom=1.5), forklift((2, 4), (30, 4))], {}, "runs into things[0]"),
        ([forklift((2, 4), (39.5, 4))], {}, "leaves the floor near (39."),
        ([worker((2, 4), (14, 4)), worker((14, 4), (2, 4))], {}, "overlap at 4.8 s"),
    ],
)
def test_each_fault_is_named(parts, changes, expected):
    (problem,) = problems(*parts, **changes)
    assert expected in problem


def test_movers_may_share_a_loop_if_they_keep_apart():
    loop = (4, 2), (20, 2), (20, 7), (4, 7)
    assert problems(worker(*loop, closed=True), worker(*loop, closed=True, offset=3)) == ()


def test_stored_figures_are_not_held_against_other_rules():
    check = check_world(floor(tasks=[TASK]), Protocol(stride=1.7))
    assert (check.tasks[0].steps, check.problems) == (13, ())


def test_sidestepping_gets_round_a_crate_but_not_out_of_a_pocket():
    pocket = block(12, 10, 0.5, 8), block(9, 6, 6, 0.5), block(9, 14, 6, 0.5)
    solvers = [
        solving_policy(floor(*parts), Protocol(), TASK.start, TASK.goal)
        for parts in ([block(12, 10, 1, 1)], pocket)
    ]
    assert solvers == ["sidestepping to the left", None]


@pytest.mark.slow
def test_a_heap_of_movers_is_reported_without_comparing_every_pair():
    heap = [worker((2, 17), (4, 17)) for _ in range(200)]
    found = check_world(floor(*heap, tasks=[TASK]), Protocol())
    assert (len(found.problems), found.tasks) == (101, ())
    assert found.problems[99].startswith("movers[0] (worker) and movers[100] (worker) overlap at 0.0 s")
    assert found.problems[100].startswith("There are more.")
