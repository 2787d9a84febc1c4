"""Whatever the goal and the sensors say, the controller keeps its limits and can stop before a wall."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros.control.controller import PERIOD, Controller
from industrynav_ros.control.intents import IntentRules, Pixel, Target, Waypoint, locate
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Odometry, Scan
from industrynav_ros.messages.scans import read_scan, scan_message
from support.driving import EYE_LEVEL, LARGE, Drive
from support.scene import Scene

ORIGIN = Pose(0.0, 0.0, 0.0)
OPEN_FLOOR = Scene(mount=EYE_LEVEL, size=(32, 24)).view(ORIGIN)
ODD = [0.0, -1.0, 1e-30, 0.3, 1e30, math.nan, math.inf, -math.inf]
SEEDS = st.integers(0, 2**32)


def any_limits(random):
    """Speed, acceleration, deceleration, turn speed, turn acceleration and reverse speed."""
    return MotionLimits(*random.uniform((0.1, 0.2, 0.2, 0.2, 0.5, 0), (2, 3, 3, 3, 6, 0.5)).tolist())


def odd_or(random, usual, share=0.15):
    return float(random.choice(ODD)) if random.random() < share else usual


def spoilt(random, values):
    """A share of the values, from none to all, is replaced by odd or random ones."""
    others = random.choice([*ODD, *random.uniform(0.5, 20, 8)], values.shape)
    if random.random() < 0.5:
        others[...] = others.flat[0]
    is_spoilt = random.random(values.shape) < random.choice([0, 0, 0.02, 0.3, 1])
    return np.where(is_spoilt, others, values).astype(np.float32)


def any_scan(random):
    """As a driver could send it, and so None if it is refused."""
    beams = int(random.choice([1, 3, 360, 360, 360, 2500]))
    usual = (-math.pi, random.choice([1, 1, -1, 0.5]) * math.tau / beams, 0.05, 12.0)
    scan = Scan(spoilt(random, np.full(beams, np.inf)), *(odd_or(random, value) for value in usual))
    try:
        return read_scan(scan_message(0, scan))[1]
    except InputError:
        return None


def any_target(random, pose, view):
    kind, size = [(Waypoint, 9), (Waypoint, 9), (Pixel, 1)][random.integers(3)]
    intent = kind(*(odd_or(random, value) for value in random.uniform(-0.2 * size, size, 2)))
    return locate(intent, pose, view, body=LARGE, stride=1, turn=1, rules=IntentRules())


@pytest.mark.slow
def test_no_goal_scan_or_depth_makes_it_exceed_a_limit():
    shares_of_top_speed = []

    @settings(max_examples=25)
    @given(SEEDS)
    def drive(seed):
        random = np.random.default_rng(seed)
        limits = any_limits(random)
        controller, pose, last, was_cut = Controller(LARGE, limits), ORIGIN, (0.0, 0.0), False
        rolling = 0.0
        for tick in range(30):
            time = tick * PERIOD
            controller.add_odometry(time, Odometry(pose, *last))
            if tick % 6 == 0:
                controller.add_depth(
                    time, view := replace(OPEN_FLOOR, depth=spoilt(random, OPEN_FLOOR.depth))
                )
                if scan := any_scan(random):
                    controller.add_scan(time, scan)
            if tick % 12 == 0 and isinstance(target := any_target(random, pose, view), Target):
                controller.follow(time, target)
            speed, turn = controller.step(time)
            assert -limits.reverse_speed <= speed <= limits.speed
            assert abs(turn) <= limits.turn_speed
            # A stop rule may cut a velocity at once. Nothing may raise one faster than the base can follow.
            assert abs(speed) <= rolling + limits.acceleration * PERIOD + 1e-9
            rolling = max(abs(speed), rolling - limits.deceleration * PERIOD)
            if not (controller.stop or was_cut):
                assert abs(last[0]) - abs(speed) <= limits.deceleration * PERIOD + 1e-9
                assert abs(turn - last[1]) <= limits.turn_acceleration * PERIOD + 1e-9
            shares_of_top_speed.append(speed / limits.speed)
            pose, last, was_cut = (
                pose.moved(speed * PERIOD).turned(turn * PERIOD),
                (speed, turn),
                controller.stop,
            )

    drive()
    assert max(shares_of_top_speed) > 0.9


@pytest.mark.slow
@settings(max_examples=12)
@given(SEEDS)
def test_it_stops_short_of_a_wall_that_appears_just_beyond_its_stopping_distance(seed):
    """It needs 0.2 s to hear of the wall and to act, and then v * v / 2a to brake."""
    random = np.random.default_rng(seed)
    limits = any_limits(random)
    sensors = [{}, {"scan": False, "camera": {"size": (32, 24), "holes": random.uniform(0, 0.2)}}][seed % 2]
    drive = Drive(limits=limits, **sensors)
    drive.follow(9, random.uniform(-1, 1))
    drive.run(1)
    speed = drive.velocity[0]
    way = (
        0.2 * speed
        + limits.acceleration * 0.2**2
        + (speed + 0.2 * limits.acceleration) ** 2 / (2 * limits.deceleration)
    )
    wall = drive.pose.x + LARGE.radius + way + 0.05
    drive.boxes.append([wall, -20, wall + 0.1, 20, 0, 2])
    drive.run(min(speed / limits.deceleration + 1, 4))
    assert speed > 0.08
    assert drive.least_gap > 0
