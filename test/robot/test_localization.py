import math

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import FrameLink, TransformTree
from industrynav_ros.robot.localization import in_other_frame, place_goal, pose_in

NORTH = math.pi / 2
ODOMETRY = Sample(Odometry(Pose(1, 0, NORTH), 0, 0), 1, "odom", 0)


def link(parent, child, x, y, yaw=0):
    return FrameLink(parent, child, (x, y, 0), (math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)))


@pytest.fixture
def tree():
    tree = TransformTree()
    tree.add([link("map", "odom", 10, 0, NORTH), link("map", "shelf", 5, 5), link("odom", "dock", 0, 3)])
    tree.add([link("base_link", "arm", 0.5, 0), link("elsewhere", "island", 0, 0)])
    return tree


@pytest.mark.parametrize(
    ("frame", "home", "goal"),
    [
        ("", "map", (9, 2)),
        ("odom", "map", (9, 2)),
        ("map", "map", (2, 1)),
        ("shelf", "map", (7, 6)),
        ("dock", "map", (6, 2)),
        ("base_link", "map", (8, 0)),
        ("arm", "map", (7.5, 0)),
    ],
)
def test_a_goal_is_pinned_on_the_map_whatever_frame_it_is_given_in(tree, frame, home, goal):
    assert place_goal(tree, ODOMETRY, frame, Point(2, 1)) == (home, pytest.approx(goal, abs=1e-9))


@pytest.mark.parametrize(("frame", "goal"), [("", (2, 1)), ("odom", (2, 1)), ("base_link", (0, 2))])
def test_with_nothing_on_tf_a_goal_is_pinned_in_odometry(frame, goal):
    assert place_goal(TransformTree(), ODOMETRY, frame, Point(2, 1)) == (
        "odom",
        pytest.approx(goal, abs=1e-9),
    )


def test_the_frame_is_the_nearest_that_localisation_feeds_even_beyond_a_static_link(tree):
    tree.add([link("wheels", "odom", 1, 0), link("map", "wheels", 10, 0), link("earth", "map", 500, 0)])
    assert place_goal(tree, ODOMETRY, "", Point(2, 1), live={"wheels", "map"}) == ("map", (13, 1))


@pytest.mark.parametrize(("frame", "said"), [("mpa", "Did you mean 'map'"), ("island", "does not link")])
def test_a_frame_that_leads_nowhere_is_refused(tree, frame, said):
    with pytest.raises(InputError, match=said):
        place_goal(tree, ODOMETRY, frame, Point(2, 1))


def test_the_pose_follows_each_correction_and_a_goal_can_be_told_in_odometrys_terms(tree):
    assert pose_in("map", tree, ODOMETRY) == pytest.approx((10, 1, math.pi))
    tree.add([link("map", "odom", 11, 0, NORTH)])
    pose = pose_in("map", tree, ODOMETRY)
    assert pose == pytest.approx((11, 1, math.pi))
    assert in_other_frame(ODOMETRY.value.pose, pose, Point(9, 4)) == pytest.approx((4, 2))
