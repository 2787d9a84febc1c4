"""Telling a new goal from a repeated one."""

import pytest

from industrynav_ros.core.pose import Point
from industrynav_ros.robot.goal import Brief, Goal, RepeatFilter

PLACE, WORDS = Goal("map", Point(3, 0), 0), Goal("", None, 0, brief=Brief(instruction="Go to dock 7."))


@pytest.mark.parametrize("goal", [PLACE, WORDS])
def test_an_equal_goal_is_new_only_after_five_seconds_without_it(goal):
    repeats, new = RepeatFilter(), []
    for second in range(40):
        repeats.listen(second)
        if (second <= 20 or second in (24, 30)) and not repeats.is_repeat(goal, second):
            new.append(second)
    assert new == [0, 30]


def test_another_goal_is_new_at_once_and_so_is_the_first_after_it():
    repeats, elsewhere = RepeatFilter(), Goal("odom", Point(3, 0), 0)
    assert not any(repeats.is_repeat(goal, 0) for goal in (PLACE, elsewhere, PLACE, WORDS))


def test_a_minute_in_which_the_node_was_busy_is_no_pause():
    repeats = RepeatFilter()
    assert [repeats.is_repeat(PLACE, second) for second in (0, 60)] == [False, True]
