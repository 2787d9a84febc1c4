import math
from dataclasses import replace

import pytest

from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.sim.measurement import braking_path
from industrynav_ros.navigation.sim.motion import Twist
from support.crowds import drive
from support.floors import block, floor, forklift, worker

WALL = block(6, 10, 2, 18)
"""Its west face is at x = 5."""


def standing_person(x, y):
    thing = block(x, y, 0.4, 0.4)
    return replace(thing, asset=replace(thing.asset, label="worker"))


@pytest.mark.parametrize(
    ("speed", "yaw_deg", "at_fault"),
    [(1.0, 0, True), (0.11, 0, True), (0.09, 0, False), (1.0, 85, False), (1.0, 80, True)],
)
def test_fault_goes_by_the_speed_towards_the_thing(speed, yaw_deg, at_fault):
    """At 85 degrees to the normal, 1 m/s closes at 0.087 m/s, and at 80 degrees at 0.174."""
    truth, lines = drive(floor(WALL), (4.6, 5, math.radians(yaw_deg)), 3, speed)
    assert [(c.kind, c.label, c.moving, c.at_fault) for c in truth.contacts] == [
        ("structure", "crate", "agent", at_fault)
    ]
    assert lines[-1]["pose"][0] == pytest.approx(4.695, abs=0.006)


def test_being_hit_from_the_side_while_driving_is_not_the_robots_fault():
    truth, _ = drive(floor(forklift((10, 4), (10, 18))), (9, 10, 0), 3, 0.5, reactive=False)
    assert [(c.kind, c.moving, c.at_fault) for c in truth.contacts] == [("vehicle", "mover", False)]


def test_meeting_head_on_is_the_robots_fault_too():
    truth, _ = drive(floor(worker((10, 10), (1, 10))), (5, 10, 0), 4, 1.0, reactive=False)
    assert [(c.kind, c.moving, c.at_fault) for c in truth.contacts] == [("person", "both", True)]


def test_the_fastest_vehicle_cannot_graze_the_body_between_two_ticks():
    for start in (2.0, 2.06, 2.12, 2.18):
        world = floor(forklift((start, 10), (35, 10)))
        truth, _ = drive(world, (6, 10.79, 0), 1.5, reactive=False, forklift_speed=5)
        assert len(truth.contacts) == 1


def test_the_braking_path_follows_the_arc():
    """0.12 m while it responds and 0.36 m while it brakes, here on a circle of 0.8 m."""
    straight = braking_path(Pose(1, 2, math.pi / 2), Twist(1.2, 0), 2.0)
    curved = braking_path(Pose(0, 0, 0), Twist(1.2, 1.5), 2.0)
    assert straight[-1] == pytest.approx(1 + 2.48j)
    assert curved[-1] == pytest.approx(0.8 * math.sin(0.6) + 0.8j * (1 - math.cos(0.6)))
    assert braking_path(Pose(0, 0, 0), Twist(-0.4, 0), 2.0)[-1] == pytest.approx(-0.08)
    assert not len(braking_path(Pose(0, 0, 0), Twist(0.1, 1.5), 2.0))


@pytest.mark.parametrize(("gap", "violations"), [(0.19, 1), (0.21, 0)])
def test_passing_a_person_within_the_margin_is_one_violation(gap, violations):
    y = 10 + 0.3 + gap + 0.2
    for person in (standing_person(6, y), worker((10, y), (1, y))):
        truth, lines = drive(floor(person), (2, 10, 0), 6, 1.2, reactive=False)
        assert (truth.field_violations, truth.contacts) == (violations, ())
        assert sum("field_violations" in line for line in lines) == violations
        assert truth.person_clearance == pytest.approx(gap)


def test_the_field_reaches_as_far_ahead_as_the_robot_needs_to_stop():
    """After 1 s the body's front is at 3.5, and its field ends 0.48 + 0.2 m farther."""
    near, _ = drive(floor(standing_person(4.17 + 0.2, 10)), (2, 10, 0), 1, 1.2)
    far, _ = drive(floor(standing_person(4.19 + 0.2, 10)), (2, 10, 0), 1, 1.2)
    assert (near.field_violations, far.field_violations) == (1, 0)
    assert far.time_to_collision == pytest.approx(0.69 / 1.2)


def test_neither_a_vehicle_nor_a_person_beside_a_standing_robot_violates_the_field():
    vehicle, _ = drive(floor(forklift((12, 10.9), (1, 10.9))), (2, 10, 0), 4, 1.2, reactive=False)
    standing, _ = drive(floor(standing_person(2.6, 10)), (2, 10, 0), 1, turn=1.0)
    assert (vehicle.field_violations, standing.field_violations) == (0, 0)
    assert standing.intimate_time == standing.personal_time == 1
