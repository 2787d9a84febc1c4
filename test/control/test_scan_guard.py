"""A round robot of radius 0.2 m has a lidar on its axis. Beam 180 points ahead, and beam 270 to the left."""

import math

import numpy as np
import pytest

from industrynav_ros.control.camera_check import OdometryHistory
from industrynav_ros.control.footprint import Outline
from industrynav_ros.control.scan_guard import ScanGuard, without_own_parts
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Scan
from support.room import box_ahead, lidar_ranges

HERE, DISC = Pose(0.0, 0.0, 0.0), Outline(0.2)


def scan_of(beams=(), others=math.inf, pose=HERE):
    ranges = np.full(360, others, np.float32)
    for beam, metres in dict(beams).items():
        ranges[beam] = metres
    return Scan(ranges, -math.pi, math.radians(1), 0.15, 12, pose)


def new_guard():
    return ScanGuard(DISC, Safety(), 0.5, OdometryHistory(0.5, 0.5))


def free(scan, guard=None, pose=HERE):
    return (guard or new_guard()).look(pose, without_own_parts(scan, DISC)).free


@pytest.mark.parametrize(
    ("box", "expected"),
    [({}, 0.4), ({"left": 0.33}, 0.6), ({"left": 0.37}, math.inf), ({"distance": -0.4}, math.inf)],
    ids=str,
)
def test_the_way_ends_at_what_is_in_the_lane_or_its_side_gap(box, expected):
    ranges = lidar_ranges(HERE, [box_ahead(HERE, **{"distance": 0.7} | box)])
    assert free(scan_of(enumerate(ranges))) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("others", [math.inf, math.nan])
def test_beams_without_an_echo_are_no_obstacle(others):
    assert free(scan_of(others=others)) == math.inf


def test_a_mast_on_the_robot_is_no_obstacle_nor_are_the_false_ranges_at_its_edges():
    mast, guard = scan_of({178: 0.5, 179: 0.21, 180: 0.19, 181: -math.inf, 182: 0.4}), new_guard()
    assert [free(mast, guard) for _ in range(3)] == [math.inf] * 3
    assert free(scan_of({179: 0.23, 180: 0.23})) == pytest.approx(0.03, abs=0.001)


def test_what_is_too_close_to_a_lidar_on_the_bumper_is_an_obstacle():
    assert free(scan_of({180: -math.inf, 181: -math.inf}, pose=Pose(0.2, 0, 0))) == 0.15


def test_dust_is_ignored_and_a_pole_that_one_beam_hits_now_and_then_is_not():
    guard = new_guard()
    assert [free(scan_of({180: metres}), guard) for metres in (0.9, 0.5, 0.7)] == [math.inf] * 3
    guard = new_guard()
    assert free(scan_of({180: 0.9}), guard) == free(scan_of(), guard) == math.inf
    assert free(scan_of({180: 0.7}), guard, Pose(0.2, 0, 0)) == 0.5
