from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.simple import RandomPlanner
from support.drives import Drive, darkness
from support.floors import floor


def actions(seed, goal=(39, 19)):
    return Drive(
        RandomPlanner, floor(), Pose(2, 2, 0), Point(*goal), seed, eye=darkness, max_steps=20
    ).actions


def test_the_seed_fixes_a_mix_of_the_three_moves():
    assert actions(1) == actions(1) != actions(2)
    assert set(actions(1)) == {"forward", "turn_left", "turn_right"}


def test_it_stops_at_the_goal():
    assert actions(1, goal=(2, 3)) == ["stop"]
