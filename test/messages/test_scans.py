import math
from dataclasses import replace

import numpy as np
import pytest
from transforms3d.euler import euler2mat

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.readings import Scan
from industrynav_ros.messages.scans import placed_scan, read_scan, scan_message
from industrynav_ros.messages.types import deserialize, serialize

INF, NAN = math.inf, math.nan


def over_the_wire(ranges, **changes):
    sent = replace(scan_message(5, Scan(np.float32(ranges), 0.0, math.pi / 8, 0.25, 12.0)), **changes)
    return read_scan(deserialize(serialize(sent), "sensor_msgs/LaserScan"))


def on_the_body(scan, roll=0, pitch=0, yaw=0):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = euler2mat(*map(math.radians, (roll, pitch, yaw))), (0.1, 0, 0.2)
    return placed_scan(scan, matrix)


def test_the_last_angle_is_that_of_the_last_beam():
    assert scan_message(0, Scan(np.ones(5, np.float32), -1.0, 0.5, 0.1, 9.0)).angle_max == 1


def test_what_drivers_send_for_no_echo_is_never_an_obstacle():
    stamp, scan = over_the_wire([1.5, 0, NAN, INF, -INF, 65.533, 0.004, -1, 0.25, 12])
    assert stamp == 5
    np.testing.assert_equal(scan.ranges, [1.5, NAN, NAN, INF, -INF, INF, NAN, NAN, 0.25, 12])


def test_a_zero_is_invalid_even_where_the_least_range_is_zero():
    np.testing.assert_equal(over_the_wire([0, 1], range_min=0.0)[1].ranges, [NAN, 1])


@pytest.mark.parametrize(
    ("ranges", "changes", "said"),
    [
        ([], {}, "0 beams"),
        ([1] * 20_001, {"angle_increment": 1e-4}, "20,001 beams"),
        ([1] * 360, {"angle_increment": 1.0}, "in radians"),
        ([1], {"angle_increment": 0.0}, "no sweep"),
        ([1], {"angle_min": NAN}, "no sweep"),
        ([1], {"range_max": 0.0}, "no range"),
        ([1], {"range_min": NAN}, "no range"),
    ],
)
def test_a_scan_that_describes_no_sweep_is_refused(ranges, changes, said):
    with pytest.raises(InputError, match=said):
        over_the_wire(ranges, **changes)


@pytest.mark.parametrize(
    ("mount", "ahead", "left"),
    [
        ({}, 1.1, 0.1 + 2j),
        ({"yaw": 90}, 0.1 + 1j, -1.9),
        ({"roll": 180}, 1.1, 0.1 - 2j),
        ({"pitch": 180}, -0.9, 0.1 + 2j),
        ({"roll": 180, "yaw": 90}, 0.1 + 1j, 2.1),
    ],
)
def test_a_turned_or_upside_down_lidar_gives_points_in_the_bodys_frame(mount, ahead, left):
    scan = over_the_wire([1, INF, 0, NAN, 2])[1]
    assert on_the_body(scan, **mount).points() == pytest.approx([ahead, left], abs=1e-6)


def test_a_tilted_lidar_is_refused():
    with pytest.raises(InputError, match="tilted by 30 degrees"):
        on_the_body(over_the_wire([1])[1], pitch=30)
