"""The manoeuvres among which the controller chooses, and the paths that they give within the base's limits.

A manoeuvre has two parts. Until a set time the robot holds a heading or follows the guidance, at a set
speed. Then it follows the guidance at full speed, or stops. That is enough to wait and go, to step aside
and wait, to overtake and to back out.
"""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from industrynav_ros.control.motion import MotionLimits, Velocity
from industrynav_ros.control.planning.guidance import Guidance
from industrynav_ros.control.planning.separation import Separation
from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.geometry import Points, place

STEPS = np.array(
    [0.1, 0.1, 0.15, 0.15, 0.2, 0.2, 0.2, 0.25, 0.25, 0.3, 0.3, 0.3, 0.3, 0.35, 0.35, 0.35, 0.35]
)
TIMES = np.cumsum(STEPS)
"""Seconds from now at which a path is known."""
DISCOUNT = np.exp(-TIMES / 3.0)
"""How much a danger counts at each of them. There is time to avoid a far one in some other way."""
_LOOK_ROUND = 0.9
_AROUND = (np.linspace(-0.15, 0.15, 7) + 1j * np.linspace(-0.15, 0.15, 7)[:, None]).ravel() * np.exp(0.2j)
_FOREVER = 1e3
_GUIDED = math.nan


class Manoeuvres(NamedTuple):
    """Arrays with an entry for each manoeuvre."""

    heading: Floats
    """To hold in the first part, in odometry's frame. NaN follows the guidance."""
    pace: Floats
    """Of the first part, as a share of the top speed. Negative is backwards."""
    duration: Floats
    """Of the first part, in seconds."""
    pace_after: Floats

    def take(self, chosen: Flags | slice) -> "Manoeuvres":
        return Manoeuvres(*(column[chosen] for column in self))

    def later(self, seconds: float) -> "Manoeuvres":
        """What is left of them after some time."""
        return self._replace(duration=self.duration - seconds)


class Rollouts(NamedTuple):
    """A row for each of TIMES, and a column for each manoeuvre."""

    places: Points
    directions: Points
    speeds: Floats
    turn_speeds: Floats


def _library() -> Manoeuvres:
    """With headings counted from the robot's own. The first is the plain one: on along the guidance."""
    rows = [(_GUIDED, 1.0, 0.0, 1.0)]
    rows += product([_GUIDED], (0.75, 0.5, 0.25, 0.0), (0.6, 1.3, 2.2, _FOREVER), [1.0])
    rows += product([_GUIDED], (1.0, 0.5), (0.4, 0.8, 1.3, 2.0, 2.8), [0.0])
    slight, sharp = np.radians([0, -15, 15, -32, 32, -55, 55]), np.radians([-80, 80, -110, 110, -150, 150])
    rows += product(slight, [1.0], (0.6, 1.1, 1.8, 3.0), (1.0, 0.0))
    rows += product(slight, [0.45], (1.0, 2.0), (1.0, 0.0))
    rows += product(sharp, (1.0, 0.45), (1.3, 2.0, 3.2), (1.0, 0.0))
    rows += product(np.radians([0, -40, 40, -85, 85]), [-1.0], (1.0, 2.0, 3.5), [0.0])
    return Manoeuvres(*np.array(rows).T)


_LIBRARY = _library()
_VARIATIONS = Manoeuvres(
    heading=np.array([0, -0.12, 0.12, 0, 0, 0, 0]),
    pace=np.array([1, 1, 1, 1, 1, 0.8, 1.25]),
    duration=np.array([0, 0, 0, -0.2, 0.2, 0, 0]),
    pace_after=np.zeros(7),
)
PLAIN = _LIBRARY.take(slice(1))


def candidates(yaw: float, present: Manoeuvres, may_reverse: bool) -> Manoeuvres:
    """The plain manoeuvre, then the present one, then small changes to it and the rest of the library."""
    library = _LIBRARY.take((_LIBRARY.pace >= 0) | may_reverse)
    library = library._replace(heading=library.heading + yaw)
    varied = Manoeuvres(
        present.heading + _VARIATIONS.heading,
        np.clip(present.pace * _VARIATIONS.pace, -float(may_reverse), 1),
        present.duration + _VARIATIONS.duration,
        present.pace_after + _VARIATIONS.pace_after,
    )
    return Manoeuvres(
        *(np.concatenate([old[:1], new, old[1:]]) for old, new in zip(library, varied, strict=True))
    )


class FeedbackLaw:
    """Carries manoeuvres out, the same in a rollout as on the robot."""

    def __init__(
        self, manoeuvres: Manoeuvres, guidance: Guidance, limits: MotionLimits, corner_speed: float
    ) -> None:
        """`corner_speed` holds until the robot has had time to look round a blind corner."""
        self._corner_speed = corner_speed
        self._manoeuvres, self._guidance, self._limits = manoeuvres, guidance, limits
        self._is_held = ~np.isnan(manoeuvres.heading)
        self._first_speed = manoeuvres.pace * np.where(
            manoeuvres.pace < 0, limits.reverse_speed, limits.speed
        )
        self._last_speed = manoeuvres.pace_after * limits.speed
        # A quick swerve keeps its speed through the turn. All else turns first, and then drives.
        self._widest_error = np.where(self._is_held & (np.abs(manoeuvres.pace) > 0.7), 2.0, 1.2)
        self._gain = turn_gain(limits)

    def wanted(self, elapsed: float, places: Points, yaws: Floats) -> tuple[Floats, Floats]:
        """The speeds and turn speeds that the manoeuvres ask for in these poses."""
        guidance, limits = self._guidance, self._limits
        is_first = self._manoeuvres.duration > elapsed
        is_held = is_first & self._is_held
        to_aim = guidance.aims(places) - places
        headings = np.where(is_held, self._manoeuvres.heading, np.arctan2(to_aim.imag, to_aim.real))
        errors = (headings - yaws + math.pi) % math.tau - math.pi
        speeds = np.where(is_first, self._first_speed, self._last_speed)
        if elapsed < _LOOK_ROUND and self._corner_speed < limits.speed:
            speeds = np.minimum(speeds, self._corner_speed)
        if guidance.has_way:
            distances = np.abs(guidance.goal - places)
            arriving = np.minimum(np.sqrt(limits.deceleration * distances), 2 * distances)
            is_steered = is_held | (distances > guidance.tolerance / 2)
            speeds = np.where(is_held, speeds, np.minimum(speeds, arriving)) * is_steered
            errors = errors * is_steered
        else:
            speeds, errors = speeds * is_held, errors * is_held
        widest = np.where(is_first, self._widest_error, 1.2)
        speeds = speeds * np.minimum(np.maximum(1.4 - 1.4 * np.abs(errors) / widest, 0), 1)
        return speeds, np.minimum(np.maximum(self._gain * errors, -limits.turn_speed), limits.turn_speed)

    def velocity(self, elapsed: float, pose: Pose) -> Velocity:
        """What a single manoeuvre asks for. It is averaged round the pose, or each cell's edge would jolt."""
        here = place(pose)
        spread = min(abs(self._guidance.goal - here), self._guidance.spare(here) / 0.3, 1.0)
        speeds, turn_speeds = self.wanted(elapsed, here + max(spread, 0.0) * _AROUND, np.array([pose.yaw]))
        return Velocity(float(speeds.mean()), float(turn_speeds.mean()))

    def roll_out(self, pose: Pose, velocity: Velocity, separation: Separation) -> Rollouts:
        limits, count = self._limits, len(self._is_held)
        places, yaws = np.full(count, place(pose)), np.full(count, pose.yaw)
        speeds, turn_speeds = np.full(count, velocity.speed), np.full(count, velocity.turn_speed)
        rows = []
        for dt, time in zip(STEPS.tolist(), TIMES.tolist(), strict=True):
            wanted_speeds, wanted_turns = self.wanted(time - dt, places, yaws)
            change = separation.limit(time - dt, places, yaws, wanted_speeds) - speeds
            most = np.where(change * speeds < 0, limits.deceleration * dt, limits.acceleration * dt)
            change = np.minimum(np.maximum(change, -most), most)
            most_turn = limits.turn_acceleration * dt
            turn_change = np.minimum(np.maximum(wanted_turns - turn_speeds, -most_turn), most_turn)
            half_turns = (turn_speeds + 0.6 * turn_change) * (dt / 2)
            yaws = yaws + half_turns
            directions = np.exp(1j * yaws)
            places = places + directions * ((speeds + change / 2) * dt)
            yaws, speeds, turn_speeds = yaws + half_turns, speeds + change, turn_speeds + turn_change
            rows.append((places, yaws, speeds, turn_speeds))
        all_places, all_yaws, all_speeds, all_turn_speeds = map(np.array, zip(*rows, strict=True))
        return Rollouts(all_places, np.exp(1j * all_yaws), all_speeds, all_turn_speeds)


def turn_gain(limits: MotionLimits) -> float:
    """Radians a second for each radian of error, no more than the base can brake from without overshoot."""
    return min(2.5, 1.2 * limits.turn_acceleration / limits.turn_speed)
