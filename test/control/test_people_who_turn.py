"""A person turns on a robot that drives east from the origin. It must stand or be leaving when they meet."""

import cmath
import math

import numpy as np
import pytest

from industrynav_ros.control.controller import PERIOD
from industrynav_ros.control.intents import IntentStatus
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.control.planning.separation import Separation
from industrynav_ros.control.sensing.track import Sighting, Track
from industrynav_ros.core.fields import Body
from industrynav_ros.navigation.sim.measurement import FAULT_SPEED
from support.driving import FAST, LARGE, Drive, box

DEFAULT = {"body": LARGE, "limits": FAST}
GAZEBO = {
    "body": Body(radius=0.25, height=0.65),
    "limits": MotionLimits(0.7, 0.8, 0.56, 1.2, 2.5),
    "late": 0.1,
}
AISLE = [[-9, -2.2, 20, -1.2, 0, 2], [-9, 1.9, 20, 3, 0, 2]]
PACE, SHOULDERS = 1.3, 0.27


def walk(corner, at_time, before, after):
    """Where a person is who passes `corner` at that time, with these headings in degrees."""

    def place(time):
        heading = before if time < at_time else after
        return corner + cmath.rect(PACE, math.radians(heading)) * (time - at_time)

    return place


def drive_past(person, robot, boxes=()):
    drive = Drive(boxes, movers=lambda time: [box(person(time).real, person(time).imag, 0.2)], **robot)
    drive.run(0.2)
    drive.follow(8, 0)
    return drive


def closing_speed_at_contact(drive, person, seconds):
    """The robot's own speed towards the person when they touch, and 0 if they never do."""
    while drive.time < seconds:
        drive.run(PERIOD)
        offset = person(drive.time) - complex(drive.pose.x, drive.pose.y)
        if abs(offset) < SHOULDERS + drive.body.radius:
            return drive.velocity[0] * math.cos(cmath.phase(offset) - drive.pose.yaw)
    return 0.0


TURNS = {
    "across its way in the open": (walk(2.8 + 1j, 3.8, 180, -90), GAZEBO, []),
    "across its way in an aisle": (walk(3 + 1.2j, 3.6, 180, -90), GAZEBO, AISLE),
    "round the corner of a rack": (walk(2.8 + 0.1j, 2.2, -90, 180), GAZEBO, [[-9, 1, 1.8, 5, 0, 2]]),
}


@pytest.mark.parametrize("turn", TURNS)
def test_it_does_not_drive_into_a_person_who_turns(turn):
    person, robot, boxes = TURNS[turn]
    assert closing_speed_at_contact(drive_past(person, robot, boxes), person, seconds=6) < FAULT_SPEED


def test_it_slows_to_pass_a_person_in_an_aisle_and_then_drives_on():
    """At full speed it needs 0.75 s to stop, in which somebody could cross a gap of a metre."""
    person = walk(9 + 0.8j, 0, 180, 180)
    drive = drive_past(person, DEFAULT, AISLE)
    while person(drive.time).real > drive.pose.x + 0.3:
        drive.run(PERIOD)
    assert drive.velocity[0] < 0.6
    assert drive.to(8, 0, seconds=7) is IntentStatus.ARRIVED
    assert drive.least_gap > 0.3


def track_at(centre, velocity=0j, half_size=None):
    track = Track(0.0, Sighting(np.array([centre]), np.empty(0, complex), 0j, 0.02))
    track.centre, track.velocity = centre, velocity
    if half_size:
        track.is_box, track.half_size = True, half_size
    return track


def allowed(track, speed=1.2, limits=FAST):
    separation = Separation(0.0, 0j, [track], LARGE.radius, limits)
    return separation.limit(0.0, np.zeros(1, complex), np.zeros(1), np.array([speed]))[0]


@pytest.mark.parametrize("limits", [FAST, GAZEBO["limits"]], ids=["default", "gazebo"])
def test_from_the_allowed_speed_it_stands_before_anybody_could_be_at_its_front(limits):
    """It brakes after 0.15 s. The person was seen 0.1 s ago, and walks at 1.5 m/s to the nearest point."""
    front = 0.7 * np.exp(1j * np.linspace(-math.pi / 2, math.pi / 2, 91))
    rng = np.random.default_rng(0)
    for centre in rng.uniform(0.8, 4, 200) * np.exp(1j * rng.uniform(0, math.tau, 200)):
        if speed := allowed(track_at(centre), limits.speed, limits):
            braked = np.linspace(0, speed / limits.deceleration, 30)
            driven = speed * (0.15 + braked) - limits.deceleration * braked**2 / 2
            to_walk = np.abs(driven[:, None] + front - centre).min(axis=1)
            assert (to_walk > 1.5 * (0.25 + braked) - 1e-6).all()


@pytest.mark.parametrize(
    ("track", "wanted", "expected"),
    [
        # At 0.834 m/s it stops in 0.567 s and 0.3 m. The person walks the other 1.0 m of the gap in 0.667 s.
        (track_at(2 + 0j), 1.2, 0.834),
        (track_at(3 + 0j, 1.2j, half_size=1.4 + 0.3j), 1.2, 0.834),
        (track_at(1 + 0j), 1.2, 0.0),
        (track_at(1 + 0j), -0.5, -0.5),
        (track_at(-1 + 0j), 1.2, 1.2),
        (track_at(2 + 0j, -2.5, half_size=0.3 + 0.45j), 1.2, 1.2),
    ],
    ids=["ahead", "merged with a rack", "close ahead", "backing away", "close behind", "a vehicle's front"],
)
def test_only_the_speed_towards_a_person_is_held_down(track, wanted, expected):
    assert allowed(track, wanted) == pytest.approx(expected, abs=0.001)
