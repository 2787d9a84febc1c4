"""Odometry that a robot must not drive by."""

import math
from dataclasses import replace

import pytest
from transforms3d.euler import euler2quat

from industrynav_ros.core.pose import Pose
from industrynav_ros.messages import spatial
from industrynav_ros.messages.sensors import Stream, read_motion


def after(wxyz):
    """A stream that has had a sound pose at second 1, and one of this orientation at second 2."""
    stream = Stream(read_motion)
    stream.put(spatial.resting_odometry(10**9, Pose(5.0, 0.0, 0.0)), 1.0)
    stream.newest()
    pose = replace(spatial.pose_message(Pose(0.0, 0.0, 0.0)), orientation=spatial.quaternion_message(wxyz))
    stream.put(spatial.odometry_message(2 * 10**9, pose, (0, 0, 0), (0, 0, 0)), 2.0)
    return stream


@pytest.mark.parametrize(
    ("wxyz", "cause"),
    [((0, 0, 0, 0), "lost track"), (euler2quat(-math.pi / 2, 0, -math.pi / 2), "a camera's axes")],
    ids=["null", "optical frame"],
)
def test_a_pose_without_a_heading_leaves_odometry_to_go_stale_and_is_named(wxyz, cause):
    stream = after(wxyz)
    assert (stream.newest().value.pose.x, stream.age(2.0)) == (5, 1)
    assert cause in stream.problem


def test_a_body_on_a_ramp_keeps_its_heading():
    assert after(euler2quat(0, -0.3, 1.0)).newest().value.pose.yaw == pytest.approx(1.0)
