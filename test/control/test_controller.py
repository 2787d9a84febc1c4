"""The controller in a closed loop. A robot starts at the origin and faces east."""

import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.control.controller import PERIOD, Controller
from industrynav_ros.control.footprint import Footprint
from industrynav_ros.control.intents import IntentRules, IntentStatus, Target, Waypoint, locate
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Scan
from support.driving import FAST, LARGE, SLOW, SMALL, Drive, box, map_of, scan_of
from support.scene import LOW

CART = Footprint(polygon=[[0.6, 0.25], [0.6, -0.25], [-0.3, -0.25], [-0.3, 0.25]], height=1.0)
FLAWED = {"noise": 0.004, "holes": 0.1, "size": (96, 72)}


def wall_with_door(x, middle, width):
    return [[x, -9, x + 0.1, middle - width / 2, 0, 2], [x, middle + width / 2, x + 0.1, 9, 0, 2]]


def test_over_open_floor_it_drives_straight_in_about_the_least_time_and_stops_on_the_point():
    """6 m at 1.2 m/s take 5 s, with 0.6 s more for speeding up and 0.3 s for braking."""
    drive = Drive()
    assert drive.to(5.9, 1.1) is IntentStatus.ARRIVED
    assert 5.8 < drive.time < 7.0
    assert drive.pose.distance_to(Point(5.9, 1.1)) < 0.1
    assert max(abs(y * 5.9 - x * 1.1) / 6 for x, y, _ in drive.poses) < 0.15
    assert drive.commands[-1] == (0, 0)
    assert drive.controller.path == ()


def test_it_turns_to_a_final_heading():
    drive = Drive()
    assert drive.to(1, 0, heading=-2.0) is IntentStatus.ARRIVED
    assert drive.pose.yaw == pytest.approx(-2.0, abs=0.04)
    assert drive.pose.distance_to(Point(1, 0)) < 0.1


def test_its_path_leads_round_an_obstacle_and_so_does_it():
    drive = Drive([box(2.5, 0, 0.3, 1.0)])
    drive.follow(5, 0)
    drive.run(0.5)
    assert max(abs(point.y) for point in drive.controller.path) > 1.3
    assert drive.to(5, 0) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "limits", "width", "sensors"),
    [
        (LARGE, FAST, 0.85, {}),
        (CART, FAST, 0.9, {}),
        (SMALL, SLOW, 0.65, {"scan": False, "camera": FLAWED | {"mount": LOW}, "late": 0.2}),
    ],
    ids=["circle", "polygon", "small, with late and flawed depth alone"],
)
def test_it_passes_a_narrow_door_that_is_off_to_one_side(body, limits, width, sensors):
    drive = Drive(wall_with_door(1.5, 0.6, width), body, limits, **sensors)
    drive.run(0.3)
    assert drive.to(2.7, 0.2) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.03


@pytest.mark.slow
@pytest.mark.parametrize("width", [0.7, 0.74])
def test_it_goes_round_a_wall_after_stalling_at_a_gap_that_barely_fits(width):
    drive = Drive([[1.5, -1.5, 1.6, 0.43 - width / 2, 0, 2], [1.5, 0.43 + width / 2, 1.6, 2.2, 0, 2]])
    drive.run(0.2)
    assert drive.to(3, 0.1, seconds=20) is IntentStatus.ARRIVED
    assert min(y for _, y, _ in drive.poses) < -1.8
    assert drive.least_gap > 0.05


@pytest.mark.slow
def test_a_stall_in_its_only_aisle_does_not_bring_a_far_targets_stand_in_nearer():
    drive = Drive([[-9, 0.45, 19, 9, 0, 2], [-9, -9, 19, -0.45, 0, 2]])
    drive.controller._stalls.append((0.0, 0.6 + 0j))
    drive.run(0.2)
    drive.follow(8, 0, cut_from=Point(14, 0))
    drive.run(4)
    assert drive.pose.x > 2


def test_it_gets_past_the_end_of_a_thin_thing_that_its_way_grazes():
    drive = Drive(limits=MotionLimits(0.5, 0.8, 0.8, 1.0, 2.0))
    drive.controller.keep_out(np.linspace(0.215 - 0.304j, 0.457 - 0.557j, 6))
    drive.run(0.2)
    assert drive.to(2, 0.01, seconds=20) is IntentStatus.ARRIVED


def test_a_small_robot_follows_a_corridor_that_leaves_it_ten_centimetres_a_side():
    drive = Drive([[0.6, 0.305, 2.4, 9, 0, 2], [0.6, -9, 2.4, -0.245, 0, 2]], SMALL, SLOW)
    assert drive.to(2.8, 0, seconds=20) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.05


def test_it_goes_round_what_is_too_low_for_the_scan_after_that_has_slipped_under_the_view():
    drive = Drive([box(2.5, 0, 0.4, top=0.15)], camera={})
    assert drive.to(4.5, 0) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.05


def test_it_uses_a_map_whose_frame_is_turned_and_shifted():
    """The map's origin is 1 m east and turned left, so its box at (0, -1.5) stands 2.5 m east."""
    drive = Drive()
    drive.controller.set_map(map_of([box(0, -1.5)]), Pose(1.0, 0.0, math.pi / 2))
    assert drive.follow(2.5, 0) is IntentStatus.INSIDE_OBSTACLE
    assert drive.to(5, 0) is IntentStatus.ARRIVED
    assert min(pose.distance_to(Point(2.5, 0)) for pose in drive.poses) > 0.7


MEETINGS = {
    "a person head on": lambda time: [box(9 - 1.2 * time, 0, 0.25)],
    "a person who crosses": lambda time: [box(3.5, -4.2 + 1.2 * time, 0.25)],
    "a person who turns back": lambda time: [box(3.5, 1.5 - 1.2 * abs(time - 2.2), 0.25)],
    "a forklift head on": lambda time: [box(13 - 2.5 * time, 0, 1.6, 0.6)],
    "a forklift from behind": lambda time: [box(-8 + 2.5 * time, 0, 1.6, 0.6)],
    "a forklift that crosses": lambda time: [box(3.5, 8.7 - 2.5 * time, 0.6, 1.6)],
}


@pytest.mark.parametrize("meeting", MEETINGS)
def test_it_keeps_clear_of_movers_that_never_give_way(meeting):
    drive = Drive(movers=MEETINGS[meeting], late=0.1)
    drive.run(0.1)
    assert drive.to(7.5, 0, seconds=14) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.15


def test_with_flawed_depth_alone_it_steps_round_a_person_who_comes_head_on():
    drive = Drive(movers=MEETINGS["a person head on"], scan=False, camera=FLAWED)
    assert drive.to(7.5, 0, seconds=12) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.15


def test_it_slows_before_a_blind_corner_and_not_beside_a_wall():
    def speed_at_four_metres(wall_end):
        drive = Drive([[-2, 0.9, wall_end, 4, 0, 2]])
        drive.follow(8, 0)
        while drive.pose.x < 3.6:
            drive.run(PERIOD)
        return drive.velocity[0]

    assert speed_at_four_metres(wall_end=4) < 0.9
    assert speed_at_four_metres(wall_end=12) == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("x", "y", "has_map", "refusal"),
    [
        (math.nan, 0, True, IntentStatus.NOT_FINITE),
        (3, 3, True, IntentStatus.INSIDE_OBSTACLE),
        (2.2, 3, False, IntentStatus.INSIDE_OBSTACLE),
        (-4, 0, True, IntentStatus.UNREACHABLE),
    ],
)
def test_a_refused_target_is_never_driven_and_leaves_the_last_in_force(x, y, has_map, refusal):
    boxes = [box(3, 3, 1.0), [-2.2, -15, -2, 15, 0, 2]]
    drive = Drive(boxes)
    if has_map:
        drive.controller.set_map(map_of(boxes))
    assert drive.follow(x, y) is refusal
    drive.run(0.2)
    assert set(drive.commands) == {(0, 0)}
    drive.follow(1, 0)
    assert drive.follow(x, y) is refusal
    drive.run(3)
    assert drive.pose.distance_to(Point(1, 0)) < 0.1


def test_a_target_that_was_cut_to_a_place_in_a_wall_is_driven_up_to_that_wall():
    walls = [[3, -15, 6, 15, 0, 2]]
    drive = Drive(walls)
    drive.controller.set_map(map_of(walls))
    assert drive.to(5, 0, cut_from=Point(9, 0)) is IntentStatus.ARRIVED
    assert 2.1 < drive.pose.x < 2.6


def test_a_waypoint_beyond_reach_that_lies_in_a_wall_is_refused():
    drive = Drive()
    drive.controller.set_map(map_of([[9, -15, 11, 15, 0, 2]]))
    far = locate(Waypoint(10, 0), drive.pose, None, body=LARGE, stride=1, turn=1, rules=IntentRules())
    assert drive.controller.follow(0.0, far) is IntentStatus.INSIDE_OBSTACLE


@pytest.mark.parametrize(("body", "wall"), [(LARGE, 0.32), (CART, 0.28)], ids=["circle", "polygon"])
def test_it_gets_away_from_a_wall_that_it_was_put_close_to(body, wall):
    drive = Drive([[-3, wall, 2, 1, 0, 2]], body)
    assert drive.to(4, 0, seconds=15, cut_from=Point(9, 0)) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.01


def test_a_target_lapses_and_the_robot_brakes():
    drive = Drive()
    assert drive.to(8, 0, lapse=2.0) is IntentStatus.LAPSED
    drive.run(0.7)
    assert (drive.time, drive.velocity) == (pytest.approx(2.75), (0, 0))


def test_a_cancelled_target_is_not_resumed():
    drive = Drive()
    drive.follow(8, 0)
    drive.run(1)
    drive.controller.cancel()
    drive.run(1)
    assert (drive.controller.status, drive.velocity) == (IntentStatus.CANCELLED, (0, 0))


def test_it_waits_at_a_door_that_closes_and_goes_on_when_it_opens():
    drive = Drive([[2, -15, 2.1, -0.6, 0, 2], [2, 0.6, 2.1, 15, 0, 2]])
    drive.controller.set_map(map_of(drive.boxes, -15, -15))
    drive.follow(4, 0)
    drive.boxes.append([2, -0.6, 2.1, 0.6, 0, 2])
    drive.run(3)
    assert (drive.controller.status, drive.velocity[0]) == (IntentStatus.BLOCKED, 0)
    drive.boxes.pop()
    drive.run(6)
    assert drive.controller.status is IntentStatus.ARRIVED


@pytest.mark.parametrize(
    ("silent", "stop"),
    [("add_odometry", Stop.STALE_ODOMETRY), ("add_scan", Stop.STALE_SCAN), ("add_depth", Stop.STALE_DEPTH)],
)
def test_it_stops_when_any_sensor_falls_silent_and_starts_gently_again(silent, stop):
    drive = Drive(camera={})
    drive.follow(8, 0)
    drive.run(1)
    drive.silent.add(silent)
    drive.run(0.6)
    assert (drive.commands[-1], drive.stops[-1]) == ((0, 0), stop)
    drive.run(1)
    drive.silent.clear()
    drive.run(0.3)
    assert 0 < drive.commands[-1][0] <= 0.3


def test_it_does_not_move_on_odometry_alone_or_on_readings_that_say_nothing():
    controller = Controller(LARGE, FAST)
    assert controller.step(0.0) == (0, 0)
    controller.add_odometry(0.0, Odometry(Pose(0.0, 0.0, 0.0), 0.0, 0.0))
    controller.add_odometry(0.01, Odometry(Pose(math.nan, 0.0, 0.0), 0.0, 0.0))
    controller.follow(0.0, Target(Point(3, 0)))
    controller.add_scan(0.0, Scan(np.empty(0, np.float32), 0.0, 0.0, 0.1, 12.0))
    assert (controller.step(0.05), controller.stop) == ((0, 0), Stop.STALE_DEPTH)
    controller.add_scan(0.1, replace(scan_of((0, 0, 0), []), ranges=np.full(720, np.nan, np.float32)))
    assert (controller.step(0.1).speed, controller.stop) == (0, Stop.BLIND)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_in_any_clutter_it_keeps_its_limits_and_touches_nothing(seed):
    rng = np.random.default_rng(seed)
    body, limits = [(LARGE, FAST), (SMALL, SLOW), (CART, FAST)][seed % 3]
    places = rng.uniform(-5, 5, (25, 2))
    boxes = [box(x, y, *rng.uniform(0.05, 0.5, 2)) for x, y in places if math.hypot(x, y) > 1.5]
    drive = Drive(boxes, body, limits, late=0.1 * (seed % 2))
    for _ in range(6):
        drive.follow(*rng.uniform(-5, 5, 2))
        drive.run(2)
    commands, is_cut = np.array(drive.commands), np.array([stop is not None for stop in drive.stops])
    assert np.abs(commands[:, 0]).mean() > 0.2 * limits.speed
    assert drive.least_gap > 0.02
    assert -limits.reverse_speed <= commands[:, 0].min() <= commands[:, 0].max() <= limits.speed
    assert np.abs(commands[:, 1]).max() <= limits.turn_speed
    is_smooth = ~(is_cut[1:] | is_cut[:-1])
    faster = np.diff(np.abs(commands[:, 0]))[is_smooth] / PERIOD
    assert -limits.deceleration - 1e-6 <= faster.min() <= faster.max() <= limits.acceleration + 1e-6
    assert np.abs(np.diff(commands[:, 1]))[is_smooth].max() / PERIOD <= limits.turn_acceleration + 1e-6


def test_equal_readings_give_equal_velocities():
    def commands():
        drive = Drive([box(2, 1)], movers=MEETINGS["a person who crosses"], camera=FLAWED)
        drive.follow(7, 0)
        drive.run(2.5)
        return drive.commands

    assert commands() == commands()
