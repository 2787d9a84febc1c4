import math

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.simple import GreedyPlanner
from support.drives import Drive, darkness
from support.floors import block, floor


def test_it_turns_to_the_goal_walks_there_and_stops():
    drive = Drive(GreedyPlanner, floor(), Pose(2, 2, math.pi / 2), Point(9.65, 2), eye=darkness)
    assert drive.actions == ["turn_right", "forward", "forward", "forward", "stop"]


def test_it_pushes_against_whatever_is_in_the_way():
    world = floor(block(4, 2, 1, 1))
    assert Drive(GreedyPlanner, world, Pose(2, 2, 0), Point(9.65, 2), eye=darkness, max_steps=9).bumps == 9
