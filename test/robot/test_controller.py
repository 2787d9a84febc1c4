"""Driving through the controller, in simulated time, on a base that is 5% slow and 100 ms late."""

import math
from itertools import pairwise

import numpy as np
import pytest

from industrynav_ros.control.intents import Pixel, Waypoint
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.robot.contact_sites import ContactSites
from industrynav_ros.robot.drivers import Limits
from industrynav_ros.robot.localization import taken_at
from support.bench import Bench
from support.room import RADIUS, Chassis, box_ahead
from support.scene import Scene

FAST = Limits(speed=1.0, acceleration=1.5, turn_speed=1.9, turn_acceleration=4)


def assert_within(limits, sent):
    assert max(abs(speed) for _, speed, _ in sent) <= limits.speed
    assert max(abs(turn) for _, _, turn in sent) <= limits.turn_speed
    for before, after in pairwise([(sent[0][0] - 0.05, 0, 0), *sent]):
        elapsed, speed, turn = np.subtract(after, before)
        assert abs(speed) <= limits.acceleration * elapsed + 1e-9
        assert abs(turn) <= limits.turn_acceleration * elapsed + 1e-9


@pytest.mark.parametrize("limits", [Limits(), FAST], ids=["default", "fast"])
@pytest.mark.parametrize("stride", [0.1, 0.5, 2.55])
@pytest.mark.slow
def test_a_stride_ends_within_3_cm_and_keeps_to_the_limits(limits, stride):
    bench = Bench(controlled=True, limits=limits, stride=stride)
    assert bench.do("forward").result == "done"
    bench.run(1)
    wanted = (1 + stride * math.cos(math.radians(37)), -2 + stride * math.sin(math.radians(37)))
    assert math.dist(bench.chassis.pose[:2], wanted) < 0.03
    assert_within(limits, bench.sent)


@pytest.mark.parametrize("limits", [Limits(), FAST], ids=["default", "fast"])
@pytest.mark.parametrize(("action", "degrees"), [("turn_left", 90), ("turn_right", -15), ("turn_left", 180)])
def test_a_turn_ends_within_2_degrees_and_keeps_to_the_limits(limits, action, degrees):
    bench = Bench(controlled=True, limits=limits, turn_deg=abs(degrees))
    assert bench.do(action).result == "done"
    bench.run(1)
    assert math.degrees(bench.chassis.pose[2]) == pytest.approx(37 + degrees, abs=2)
    assert_within(limits, bench.sent)


def test_odometry_that_jitters_still_comes_to_rest():
    bench = Bench(controlled=True, chassis=Chassis())
    bench.order("forward")
    for tick in range(160):
        bench.slip = 0.006 * (-1) ** tick
        bench.run(0.05)
    assert [done.result for done in bench.results] == ["done"]
    assert bench.chassis.pose[0] == pytest.approx(0.5, abs=0.03)


def test_a_base_that_pulls_to_one_side_is_steered_straight():
    class Pulling(Chassis):
        def command(self, now, speed, turn_speed):
            super().command(now, speed, turn_speed + 0.1 * speed)

    bench = Bench(controlled=True, chassis=Pulling(), stride=2)  # Unsteered, it would end 20 cm to the left.
    bench.do("forward")
    assert math.dist(bench.chassis.pose[:2], (2, 0)) < 0.03


def controlled(chassis=None, **settings):
    return Bench(chassis or Chassis(), controlled=True, **settings)


def gap_to(box, pose):
    x, y = (max(box[axis] - pose[axis], pose[axis] - box[axis + 2], 0) for axis in (0, 1))
    return math.hypot(x, y) - RADIUS


def track(bench, seconds):
    """The poses, ten a second."""
    return [bench.run(0.1) or bench.chassis.pose for _ in range(round(10 * seconds))]


@pytest.mark.slow
def test_the_robot_keeps_its_speed_while_the_planner_thinks_and_a_point_is_relative_to_its_frame():
    bench = controlled()
    first = bench.do(Waypoint(1.5, 0))
    seen_at = bench.chassis.pose[0]
    bench.run(2)
    second = bench.do(Waypoint(1.0, 0))
    under_way = [speed for time, speed, _ in bench.sent if time > bench.sent[0][0] + 0.6]
    assert min(under_way) == pytest.approx(0.2)
    assert (first.goes_on, first.result, second.drive.previous) == (True, "done", "driving")
    assert (second.drive.duration, second.drive.distance) == pytest.approx((2.05, 0.39), abs=0.05)
    bench.run(6)
    assert bench.chassis.pose[:2] == pytest.approx((seen_at + 1, 0), abs=0.1)
    assert (bench.do("stop").drive.previous, bench.gate.is_moving) == ("arrived", False)
    assert_within(Limits(), bench.sent)


@pytest.mark.slow
def test_a_pixel_on_the_floor_is_driven_to():
    """The camera is 0.1 m ahead and 0.25 m up, with a focal length of 46.72. Row 30 is 6.5 down."""
    bench = controlled(intents={"lapse": 20})
    bench.do(Pixel(0.5, 30.5 / 48))
    bench.run(12)
    assert bench.chassis.pose[:2] == pytest.approx((0.1 + 0.25 * 46.72 / 6.5, 0), abs=0.1)


def test_a_point_lapses_and_the_robot_stands():
    bench = controlled(intents={"lapse": 2})
    bench.do(Waypoint(5, 0))
    bench.run(3)
    assert (bench.gate.is_moving, bench.do("stop").drive.previous) == (False, "lapsed")
    assert bench.chassis.pose[0] < 0.45


@pytest.mark.parametrize(
    ("intent", "why"),
    [
        (Waypoint(math.nan, 0), "not_finite"),
        (Pixel(1.2, 0.5), "outside_image"),
        (Pixel(0.95, 0.0), "no_depth"),
        (Waypoint(2.05, 0), "inside_obstacle"),
    ],
)
def test_an_impossible_intent_is_reported_and_never_driven_and_the_last_stays_in_force(intent, why):
    bench = controlled(scene=Scene([[1.9, -0.4, 2.5, 0.4, 0, 1]]))
    refused = bench.do(intent)
    assert (refused.drive.status, refused.result, refused.stop) == (why, "halted", None)
    assert (bench.chassis.pose, bench.gate.is_moving) == ((0, 0, 0), False)
    bench.do(Waypoint(0.8, 0))
    assert (bench.do(intent).drive.status, bench.chassis.velocity[0] > 0.15) == (why, True)
    bench.run(4)
    assert bench.chassis.pose[:2] == pytest.approx((0.8, 0), abs=0.1)


@pytest.mark.slow
def test_a_waypoint_behind_a_box_is_reached_round_it():
    bench, box = controlled(limits=FAST), box_ahead((0, 0, 0), 1.5, half=0.2)
    bench.boxes.append(box)
    bench.run(0.3)
    bench.order(Waypoint(3, 0))
    assert min(gap_to(box, pose) for pose in track(bench, 10)) > 0.05
    assert bench.chassis.pose[:2] == pytest.approx((3, 0), abs=0.12)


@pytest.mark.slow
def test_a_wall_that_only_the_map_has_is_driven_round():
    """On the map it lies from 11.5 to 11.7 east. Odometry's origin is 10 m east of the map's."""
    bench, cells = controlled(limits=FAST), np.ones((10, 2), bool)
    bench.controller.set_map(OccupancyMap(cells, Point(11.5, -0.5), 0.1), Pose(-10, 0, 0))
    bench.order(Waypoint(3, 0))
    assert min(gap_to([1.5, -0.5, 1.7, 0.5], pose) for pose in track(bench, 10)) > 0
    assert bench.chassis.pose[:2] == pytest.approx((3, 0), abs=0.12)


@pytest.mark.slow
def test_after_a_bump_the_robot_turns_away_and_goes_round_the_place():
    bench = controlled(limits=FAST, intents={"lapse": 20})
    sites = ContactSites(bench.protocol, Safety(), bench.protocol.body)
    sites.add(Pose(0, 0, 0), "odom", "odom", TransformTree())
    bench.order(Waypoint(2, 0), keep_out=sites.near(Pose(0, 0, 0), Pose(0, 0, 0)))
    poses = track(bench, 17)
    assert min(math.dist(pose[:2], (0.175, 0)) for pose in poses) > 0.17
    assert bench.chassis.pose[:2] == pytest.approx((2, 0), abs=0.12)


@pytest.mark.slow
def test_a_waypoint_beyond_a_drop_leaves_the_robot_short_of_it():
    bench = controlled(scene=Scene(edge=1.5, noise=0.003, holes=0.05, delay=1), limits=FAST)
    bench.order(Waypoint(4, 1))
    assert max(pose[0] for pose in track(bench, 10)) + RADIUS < 1.5


def test_the_robot_stops_in_the_goal_though_its_point_leads_on():
    bench = controlled()
    bench.do(Waypoint(5, 0), goal=Point(1, 0))
    bench.run(6)
    assert bench.chassis.pose[0] == pytest.approx(1, abs=0.375)
    assert not bench.gate.is_moving


def test_a_camera_that_is_tilted_from_the_start_leaves_the_controller_no_phantoms():
    scene = Scene([], Mount(x=0.1, z=0.25, pitch=0.14), told=Mount(x=0.1, z=0.25))
    bench = controlled(scene=scene, limits=FAST)
    bench.run(1)
    bench.order(Waypoint(2, 0))
    assert max(abs(pose[1]) for pose in track(bench, 4)) < 0.15
    assert bench.chassis.pose[0] == pytest.approx(2, abs=0.12)


@pytest.mark.parametrize(
    ("base_skew", "skew", "latency"),
    [(0.01, 0.08, 0.08), (9e6, 0.08, 0.08), (2.0, 2.08, 0.08), (0.01, -50.0, 0.0)],
    ids=["one clock", "the base's own", "the base's for both", "a third"],
)
def test_a_reading_is_placed_at_the_time_that_it_was_taken(base_skew, skew, latency):
    odometry = Sample(Odometry(Pose(0, 0, 0), 0, 0), 1, "odom", 100.0, skew=base_skew)
    assert taken_at(Sample(None, 1, "camera", 100.0, skew=skew), odometry) == pytest.approx(100 - latency)
