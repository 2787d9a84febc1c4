import math

import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import FrameLink, TransformTree
from industrynav_ros.messages.sensors import mount_on

STILL, LEFT, OPTICAL = (1, 0, 0, 0), (math.sqrt(0.5), 0, 0, math.sqrt(0.5)), (0.5, -0.5, 0.5, -0.5)


def tree_of(*links):
    tree = TransformTree()
    tree.add(FrameLink(*link) for link in links)
    return tree


def test_a_point_is_carried_up_one_branch_and_down_another():
    tree = tree_of(
        ("world", "map", (1, 0, 0), STILL),
        ("map", "odom", (10, 0, 0), LEFT),
        ("world", "dock", (0, 5, 0), LEFT),
    )
    # (2, 0) of the dock is (0, 7) of the world, and odometry starts at (11, 0), facing north.
    assert tree.carry(Point(2, 0), "dock", "odom") == pytest.approx((7, 11))
    assert tree.carry(Point(2, 0), "dock", "elsewhere") is None


def test_the_newest_valid_link_counts_and_a_loop_ends():
    tree = tree_of(
        ("a", "b", (1, 0, 0), STILL),
        ("a", "b", (2, 0, 0), STILL),
        ("a", "b", (math.nan, 0, 0), STILL),
        ("a", "b", (3, 0, 0), (0, 0, 0, 0)),
        ("b", "a", (-2, 0, 0), STILL),
    )
    assert tree.carry(Point(0, 0), "b", "a") == (2, 0)
    assert tree.lookup("a", "c") is None


@pytest.mark.parametrize(
    ("link", "height"),
    [
        (("base_link", "camera", (0, 0, 0.5), OPTICAL), 0.6),
        (("base_link", "camera", (0, 0, 0.5), STILL), 0.6),  # Gazebo's frame is not optical
        (("odom", "camera", (0, 0, 0.5), OPTICAL), None),  # A ZED that tracks itself
    ],
)
def test_a_level_camera_is_placed_above_the_floor_only_if_it_hangs_on_the_body(link, height):
    odom = Sample(Odometry(Pose(0, 0, 0), 0, 0), 0, "odom", 0)
    mount = mount_on(tree_of(("odom", "base_link", (0, 0, 0), STILL), link), odom, "camera", height=0.1)
    assert (mount and (mount.z, mount.pitch, mount.roll, mount.yaw)) == (height and (height, 0, 0, 0))
