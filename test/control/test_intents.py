"""Intents become targets. The camera is level, 0.8 m high, with a focal length of 0.73 widths."""

import math

import numpy as np
import pytest

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import IntentRules, IntentStatus, Pixel, Target, Waypoint, locate
from industrynav_ros.core.pose import Pose
from support.driving import EYE_LEVEL, LARGE, box
from support.scene import Scene

ORIGIN, NORTHWARD = Pose(0.0, 0.0, 0.0), Pose(10.0, 20.0, math.pi / 2)


def located(intent, pose=ORIGIN, view=None):
    return locate(intent, pose, view, body=LARGE, stride=0.5, turn=math.pi / 4, rules=IntentRules())


def view_of(*boxes, **flaws):
    return Scene(boxes, EYE_LEVEL, size=(320, 240), **flaws).view(ORIGIN)


def pixel_at(ahead, left, height):
    return Pixel(0.5 - 0.73 * left / ahead, 0.5 + 0.73 * 4 / 3 * (0.8 - height) / ahead)


def test_a_waypoint_is_fixed_by_the_pose_that_the_planner_saw():
    target = located(Waypoint(3, 1), NORTHWARD)
    assert (target.point, target.heading, target.lapse, target.is_cut) == (
        pytest.approx((9, 23)),
        None,
        10,
        False,
    )


@pytest.mark.parametrize("scale", [10, 1e307])
def test_a_far_waypoint_is_cut_to_the_reach_in_its_own_direction(scale):
    target = located(Waypoint(3 * scale, -4 * scale))
    assert (target.point, target.is_cut) == (pytest.approx((4.8, -6.4)), True)


def test_the_four_actions_are_a_stride_two_headings_and_a_stand():
    assert located(Action.FORWARD, NORTHWARD).point == pytest.approx((10, 20.5))
    assert located(Action.TURN_LEFT, NORTHWARD) == Target(None, pytest.approx(3 * math.pi / 4), 10)
    assert located(Action.TURN_RIGHT, NORTHWARD) == Target(None, pytest.approx(math.pi / 4), 10)
    assert located(Action.STOP, NORTHWARD) == Target(None, None, 10)


@pytest.mark.parametrize("holes", [0.0, 1.0])
def test_a_pixel_on_the_floor_is_that_place_even_without_depth(holes):
    target = located(pixel_at(3, 1, 0), NORTHWARD, view_of(holes=holes))
    assert target.point == pytest.approx((9, 23), abs=0.05)


@pytest.mark.parametrize("pixel", [pixel_at(4, 0, 0.3), pixel_at(5.5, 0, 0.5)], ids=["its face", "its top"])
def test_a_pixel_on_a_thing_is_the_free_floor_before_it(pixel):
    """The face is 4 m away, and the body of 0.3 m stays about 0.3 m from it."""
    assert located(pixel, view=view_of(box(5, 0, 1.0, top=0.5))).point == pytest.approx((3.42, 0), abs=0.06)


def test_a_pixel_in_a_small_hole_takes_the_depth_around_it():
    view = view_of(box(5, 0, 1.0))
    view.depth[99:102, 159:162] = np.nan
    assert located(Pixel(0.5, 100.5 / 240), view=view).point == pytest.approx((3.4, 0), abs=0.06)


@pytest.mark.parametrize(
    ("intent", "refusal"),
    [
        (Waypoint(math.nan, 0), IntentStatus.NOT_FINITE),
        (Waypoint(1, math.inf), IntentStatus.NOT_FINITE),
        (Pixel(0.5, math.nan), IntentStatus.NOT_FINITE),
        (Pixel(1.01, 0.9), IntentStatus.OUTSIDE_IMAGE),
        (Pixel(0.5, -0.01), IntentStatus.OUTSIDE_IMAGE),
        (Pixel(0.5, 0.1), IntentStatus.NO_DEPTH),
    ],
)
def test_a_bad_intent_gives_its_reason(intent, refusal):
    assert located(intent, view=view_of()) is refusal
    assert refusal.is_refusal
    assert refusal.explained().startswith("It was refused")


def test_the_very_corner_is_inside_the_image():
    """Its ray falls 0.51 m and runs 0.68 m to the right for each metre ahead."""
    assert located(Pixel(1, 1), view=view_of()).point == pytest.approx((1.56, -1.07), abs=0.02)
