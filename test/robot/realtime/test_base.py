"""The base accelerates at 2.5 m/s² and 10 rad/s²."""

import math
from dataclasses import replace

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.robot.realtime.base import WheeledBase, chosen_task
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.model import Task


@pytest.fixture(scope="module")
def world(yard):
    return load_world(yard)


def base_at(world, x, y, yaw=0.0, **settings):
    return WheeledBase(world, Pose(x, y, yaw), LiveSettings(**{"command_timeout": None} | settings))


def read(base, name):
    return next(value for topic, value in base.posts() if topic.name == name)


def test_it_ramps_up_to_the_commanded_speed_and_no_further_than_its_top_speed(world):
    base = base_at(world, 2, 9)
    base.command(50.0, 0.0)
    base.advance(2.0)
    odom = read(base, "odom")
    assert (odom.pose.x, odom.speed) == pytest.approx((2 + 2 * 2 - 2**2 / (2 * 2.5), 2.0))


def test_it_drives_an_arc_backwards(world):
    base = base_at(world, 5, 8)
    base.command(-0.25, 1.0)  # Both ramps take 0.1 s, so the path is a circle throughout.
    base.advance(math.pi / 2 + 0.05)
    assert read(base, "odom").pose == pytest.approx((4.75, 7.75, math.pi / 2), abs=2e-3)


def test_it_stops_when_commands_cease(world):
    base = base_at(world, 2, 9, command_timeout=0.49)
    base.command(0.5, 0.0)
    base.advance(3.0)
    assert (read(base, "odom").pose.x, read(base, "odom").speed) == pytest.approx((2.25, 0))


@pytest.mark.parametrize("bad", [(math.nan, 0.0), (1.0, math.inf)])
def test_a_command_that_is_no_number_stops_it(world, bad):
    base = base_at(world, 2, 9)
    base.command(0.5, 0.0)
    base.advance(1.0)
    base.command(*bad)
    base.advance(1.0)
    assert read(base, "odom").pose == pytest.approx((2.5, 9, 0))


def test_a_crate_stops_it_and_presses_the_bumper_until_it_backs_off(world):
    base = base_at(world, 9, 3)
    base.command(0.5, 0.0)
    base.advance(1.0)
    assert not read(base, "bumper")
    base.advance(3.0)
    assert (read(base, "odom").pose.x, read(base, "odom").speed) == pytest.approx((9.69, 0))
    assert read(base, "bumper")
    base.command(-0.5, 0.0)
    base.advance(1.0)
    assert (read(base, "odom").pose.x, read(base, "bumper")) == (pytest.approx(9.24), False)


def test_a_worker_who_walks_into_it_presses_the_bumper_for_a_quarter_second(world):
    base, pressed = base_at(world, 20.5, 4), 0
    for _ in range(150):
        base.advance(0.02)
        pressed += read(base, "bumper")
    assert pressed == 13


def test_drifting_odometry_errs_by_its_share_and_tf_gives_the_true_pose(world):
    base = base_at(world, 2, 9, drift=0.02, seed=3)
    base.command(1.0, 0.0)
    base.advance(5.2)
    odom = read(base, "odom")
    assert abs(odom.pose.distance_to(Point(2, 9)) - 5) == pytest.approx(0.1, abs=0.005)
    assert abs(odom.pose.yaw) == pytest.approx(0.1)
    assert odom.origin.carried(odom.pose.point).turned(odom.pose.yaw) == pytest.approx((7, 9, 0))


@pytest.mark.parametrize(
    ("settings", "static", "moving", "has_map"),
    [
        ({}, ["odom", "camera_link", "camera_optical_frame", "lidar_link"], ["base_link"], True),
        ({"drift": 0.01}, ["camera_link", "camera_optical_frame", "lidar_link"], ["base_link", "odom"], True),
        (
            {"drift": 0.01, "localized": False},
            ["camera_link", "camera_optical_frame", "lidar_link"],
            ["base_link"],
            False,
        ),
    ],
)
def test_odom_has_one_parent_in_tf_or_none(world, settings, static, moving, has_map):
    base = base_at(world, 2, 9, **settings)
    said = {topic.name: topic.encode(1, value) for topic, value in [*base.latched_posts(), *base.posts()]}
    assert [link.child_frame_id for link in said["tf_static"].transforms] == static
    assert [link.child_frame_id for link in said["tf"].transforms] == moving
    assert ("map" in said, base.boxes() is not None) == (has_map, has_map)


def test_the_start_is_that_of_the_named_task_or_the_first_on_which_nobody_walks(world):
    lane = Task("lane", Pose(20.5, 9, math.pi), Point(2, 9))
    assert chosen_task(replace(world, tasks=(lane, *world.tasks)), LiveSettings()).id == "open"
    assert chosen_task(world, LiveSettings(task="Yard-Blocked")).id == "blocked"
    with pytest.raises(InputError, match="Did you mean 'blocked'"):
        chosen_task(world, LiveSettings(task="bloked"))


def test_the_default_start_has_room_for_the_first_drive_of_the_readme():
    settings = LiveSettings(command_timeout=None)
    world = load_world(find_world(settings.world))
    start = chosen_task(world, settings).start
    base = WheeledBase(world, start, settings)
    base.command(1.0, 0.0)
    base.advance(2.7)  # The ramp loses 0.2 m.
    assert read(base, "odom").pose.distance_to(start.point) == pytest.approx(2.5)


@pytest.mark.parametrize(("movers", "contacts"), [({}, 1), ({"reactive": True, "distracted": 0}, 0)])
def test_the_worker_steps_round_it_only_if_movers_react(world, movers, contacts):
    base = base_at(world, 20.5, 5, movers=movers)
    base.advance(5.0)
    assert len(base.simulator.take_truth().contacts) == contacts
