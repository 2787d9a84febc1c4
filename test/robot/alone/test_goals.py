"""Goals from a topic."""

import math

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.messages.spatial import planar_link
from industrynav_ros.robot.alone.goals import Goals, PlacedGoal

HERE = Sample(Odometry(Pose(1, 2, 0), 0, 0), 0, "odom", 0.0)
AHEAD = Point(3, 0)


def given(goals, frame, point, time):
    goals.hear(frame, point, time)
    goals.place(TransformTree(), HERE, (), time)
    return goals.current


def test_a_goal_that_is_repeated_is_new_only_after_it_has_ended_and_the_repeats_have_paused():
    goals = Goals()
    assert given(goals, "odom", AHEAD, 0).id == given(goals, "odom", AHEAD, 60).id == "g1"
    goals.is_under_way = False
    assert {given(goals, "odom", AHEAD, time).id for time in range(61, 80)} == {"g1"}
    assert given(goals, "odom", AHEAD, 90).id == "g2"
    assert given(goals, "odom", Point(4, 0), 90).id == "g3"


def test_a_goal_in_the_bodys_frame_stays_where_it_was_given():
    goal = given(Goals(), "base_link", AHEAD, 0)
    assert goal == PlacedGoal("g1", "odom", Point(4, 2))


def test_a_goal_waits_a_while_for_its_frame_and_is_then_dropped_for_good():
    prompt, late, tree = Goals(), Goals(), TransformTree()
    tree.add([planar_link("map", "odom", Pose(10, 0, 0))])
    assert given(prompt, "map", AHEAD, 0) is given(late, "map", AHEAD, 0) is None
    prompt.place(tree, HERE, (), 1)
    assert prompt.current == PlacedGoal("g1", "map", AHEAD)
    late.place(TransformTree(), HERE, (), 6)
    late.place(tree, HERE, (), 7)
    assert late.current is None
    assert "'map'" in late.refusal


def test_a_goal_that_is_no_place_leaves_the_present_one_in_force():
    goals = Goals()
    first = given(goals, "odom", AHEAD, 0)
    assert given(goals, "odom", Point(math.nan, 0), 1) is first
    assert "no place" in goals.refusal
