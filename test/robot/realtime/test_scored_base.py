"""The base that a stack drives, and the clock that it keeps to."""

import math
from collections import Counter
from contextlib import closing

import numpy as np
import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Episode
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime.clock import TickClock
from industrynav_ros.robot.realtime.scored_base import ScoredBase
from industrynav_ros.world.file import load_world


@pytest.fixture(scope="module")
def make_base(yard):
    world = load_world(yard)

    def make(y=9.0, **rules):
        protocol = Protocol(preset="industrial", **rules)
        return ScoredBase(
            world, Episode("yard", "t", 1, 0, Pose(2, y, 0), Point(20, y), protocol), renderer, 0.5
        )

    with closing(Renderer(world)) as renderer:
        yield make


def drive(base, seconds, *velocity):
    for _ in range(round(seconds * 20)):
        if velocity:
            base.command(*velocity)
        base.tick()
    return base.scene.velocity.linear, base.scene.velocity.angular


def test_a_stack_gets_the_flawed_senses_while_the_body_keeps_its_true_pose(make_base):
    base = make_base(conditions={"drift": 0.1, "depth_holes": 1, "light": 0.01})
    drive(base, 1, 1, 0)
    told = {topic.name: value for topic, value in base.posts(with_pictures=True)}
    assert base.scene.pose == pytest.approx((2.5, 9, 0))
    assert abs(told["odom"].pose.x - 2.5) == pytest.approx(0.05)
    assert told["tf"] == told["odom"].pose
    assert np.isnan(told["camera/depth"]).all()
    assert told["camera/rgb"].max() < 50


def test_a_command_is_cut_to_the_presets_limits(make_base):
    assert drive(make_base(), 0.25, 1e300, 9) == pytest.approx((0.25, 1.0))
    assert drive(make_base(), 2, 9, -9) == pytest.approx((1.2, -1.5))
    assert drive(make_base(), 1, -9, 0) == pytest.approx((-0.5, 0))


def test_a_command_lapses_after_half_a_second(make_base):
    (base := make_base()).command(1, 0)
    assert drive(base, 2) == (0, 0)
    assert base.scene.travelled == pytest.approx(0.5**2 / 2 + 0.5**2 / (2 * 2))


@pytest.mark.parametrize("velocity", [(math.nan, 0), (1, math.nan), (math.inf, 0)])
def test_a_command_that_is_no_number_brakes_at_once(make_base, velocity):
    drive(base := make_base(), 1, 1, 0)
    assert drive(base, 0.25, *velocity) == pytest.approx((0.5, 0))


def test_nothing_keeps_a_stack_from_a_crate_and_the_contact_is_its_fault(make_base):
    drive(base := make_base(y=3.0), 8, 1.2, 0)
    assert [(contact.label, contact.at_fault) for contact in base.scene.take_truth().contacts] == [
        ("crate", True)
    ]
    assert {topic.name: value for topic, value in base.posts(False)}["bumper"]


def test_a_stack_gets_the_sensors_of_the_preset_at_their_rates(make_base):
    def published(base):
        posts = [*base.latched_posts(), *(post for _ in range(20) for post in base.posts(True))]
        counts = Counter(topic.name for topic, _ in posts)
        return [counts[name] for name in ("odom", "scan", "camera/depth", "map")]

    assert published(make_base()) == [20, 10, 10, 1]
    assert published(make_base(scan=False, map=False, controller={"rate": 4})) == [20, 0, 4, 0]


def test_the_clock_tells_its_lag_in_world_seconds_and_skips_only_forwards():
    wall = [100.0]
    clock = TickClock(0.05, 2.0, lambda: wall[0])
    first = clock.stamp
    clock.skip_missed()
    assert (clock.stamp, clock.until_tick()) == (first, pytest.approx(0.025))
    wall[0] += 0.51
    assert (clock.lag(), clock.until_tick()) == (pytest.approx(0.97), 0)
    clock.skip_missed()
    clock.tick()
    assert (clock.stamp - first, clock.lag()) == (10**9, pytest.approx(-0.03))
