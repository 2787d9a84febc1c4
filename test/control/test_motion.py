"""Ramps and the odometry's trail."""

import math

import pytest

from industrynav_ros.control.motion import OdometryTrail, Velocity
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Odometry
from support.driving import FAST


@pytest.mark.parametrize(
    ("present", "wanted", "reached"),
    [
        ((0, 0), (5, -5), (0.1, -0.4)),
        ((1.15, 1.4), (5, 5), (1.2, 1.5)),
        ((1, 0), (0, 0), (0.8, 0)),
        ((0.1, 0), (-1, 0), (0, 0)),
        ((-0.45, 0), (-1, 0), (-0.5, 0)),
    ],
)
def test_a_ramp_keeps_every_limit_over_a_tenth_of_a_second(present, wanted, reached):
    assert FAST.ramp(Velocity(*present), Velocity(*wanted), 0.1) == pytest.approx(reached)


def test_a_pose_lies_between_two_samples_or_on_the_arc_beyond_the_last():
    trail = OdometryTrail()
    trail.add(1.0, Odometry(Pose(0.0, 0.0, 3.0), 0.0, 0.0))
    trail.add(2.0, Odometry(Pose(2.0, 0.0, -math.pi), 1.0, 1.0))
    trail.add(1.5, Odometry(Pose(9.0, 9.0, 0.0), 0.0, 0.0))
    assert trail.pose_at(1.5) == pytest.approx((1, 0, (3 + math.pi) / 2))
    assert trail.pose_at(2 + math.pi / 2) == pytest.approx((1, -1, -math.pi / 2))
