"""The stop rules alone, under a driver who means harm."""

import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.control.footprint import Footprint, outline_of
from industrynav_ros.control.motion import Velocity
from industrynav_ros.control.sensing.depth import DepthSweep
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.stop_rules import StopRules
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Pose
from support.driving import EYE_LEVEL, FAST, LARGE, SLOW, SMALL, Drive, box, scan_of
from support.scene import Scene

ORIGIN, NOTHING = Pose(0.0, 0.0, 0.0), np.empty(0, complex)
CART = Footprint(polygon=[[0.6, 0.25], [0.6, -0.25], [-0.3, -0.25], [-0.3, 0.25]])


def limited(speed, turn_speed, sweep, body=LARGE, remembered=NOTHING):
    rules = StopRules(outline_of(body), FAST, Safety(), 0.5)
    return rules.limit(Velocity(speed, turn_speed), ORIGIN, speed, [sweep], remembered)


def scanned(*boxes, **changes):
    return Sweep.of_scan(0.0, ORIGIN, replace(scan_of(ORIGIN, boxes), **changes))


def filmed(**changes):
    return DepthSweep(0.0, ORIGIN, Scene(mount=EYE_LEVEL, **changes).view(ORIGIN), 1.2, Safety())


@pytest.mark.parametrize("wall", [0.6, 0.7, 0.85, 1.0])
def test_the_speed_before_a_wall_is_that_from_which_it_stops_a_gap_short(wall):
    """v * 0.15 s + v * v / (2 * 2 m/s^2) is the way left after the radius and the gap of 0.25 m."""
    most = -0.3 + math.sqrt(0.09 + 4 * (wall - 0.3 - 0.25))
    (speed, _), stop = limited(1.2, 0.0, scanned([wall, -3, wall + 1, 3, 0, 2]))
    assert most - 0.08 <= speed <= most
    assert stop is Stop.OBSTACLE


def test_a_wall_alongside_and_one_behind_cut_nothing():
    sweep = scanned([-3, 0.37, 3, 1, 0, 2], [-1, -3, -0.32, 3, 0, 2])
    assert limited(1.2, 0.0, sweep) == ((1.2, 0.0), None)
    assert limited(-0.3, 0.0, sweep) == ((0.0, 0.0), Stop.OBSTACLE)


def test_a_point_that_has_left_the_view_still_counts():
    assert limited(0.5, 0.0, filmed(), remembered=np.array([0.5 + 0j])) == ((0, 0), Stop.OBSTACLE)


def test_it_may_not_drive_where_it_has_not_looked():
    assert limited(1.2, 0.0, filmed()) == ((1.2, 0.0), None)
    assert limited(-0.3, 0.0, filmed()) == ((0, 0), Stop.BLIND)
    assert limited(0.3, 0.0, filmed(holes=1.0)) == ((0, 0), Stop.BLIND)


def test_a_sensor_of_short_range_limits_the_speed():
    (speed, _), stop = limited(1.2, 0.0, scanned(range_max=0.9))
    assert 0 < speed * 0.15 + speed**2 / 4 < 0.9 - 0.3
    assert (speed < 1.2, stop) == (True, Stop.BLIND)


def test_a_circle_may_turn_beside_a_post_that_a_polygons_corner_would_hit():
    post = scanned(box(0.45, 0.37, 0.05))
    assert limited(0.0, 1.5, post) == ((0.0, 1.5), None)
    assert limited(0.0, -1.5, post, CART) == ((0.0, -1.5), None)
    assert limited(0.0, 1.5, post, CART)[0].turn_speed < 0.4


class Reckless:
    """In the controller's place: the stop rules under random velocities, at full speed for the most part."""

    def __init__(self, body, limits, seed):
        self.rules, self.limits = StopRules(outline_of(body), limits, Safety(), 0.5), limits
        self.rng, self.wanted = np.random.default_rng(seed), Velocity(limits.speed, 0.0)
        self.odometry = self.sweep = self.stop = None

    def add_odometry(self, _time, odometry):
        self.odometry = odometry

    def add_scan(self, time, scan):
        self.sweep = Sweep.of_scan(time, self.odometry.pose, scan)

    def step(self, _time):
        if not self.sweep:
            return 0.0, 0.0
        if self.rng.random() < 0.03:
            self.wanted = Velocity(
                self.rng.choice([2, 2, 2, -2]), self.rng.normal(0, self.limits.turn_speed / 2)
            )
        present = Velocity(self.odometry.speed, self.odometry.turn_speed)
        wanted = self.limits.ramp(present, self.wanted, 0.1)
        command, self.stop = self.rules.limit(
            wanted, self.odometry.pose, present.speed, [self.sweep], NOTHING
        )
        return command


@pytest.mark.parametrize("seed", range(12))
def test_no_velocity_that_it_lets_through_ends_in_a_contact(seed):
    rng = np.random.default_rng(seed)
    body, limits = [(LARGE, FAST), (CART, FAST), (SMALL, SLOW)][seed % 3]
    size = 1.0 + 2 * limits.speed
    walls = [box(x, y, size) for x, y in 2 * size * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])]
    posts = [
        box(x, y, rng.uniform(0.03, 0.3))
        for x, y in rng.uniform(-size, size, (8, 2))
        if math.hypot(x, y) > 1.2
    ]
    drive = Drive(walls + posts, body, limits)
    drive.controller = Reckless(body, limits, seed)
    drive.run(20)
    assert Stop.OBSTACLE in drive.stops
    assert drive.least_gap > 0.01
