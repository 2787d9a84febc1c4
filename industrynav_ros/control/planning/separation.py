"""Speed and separation: no faster towards a person than lets the robot stand before they could reach it.

A person may turn at any moment and walk straight at the robot, so their course earns it no speed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.control.sensing.lanes import VEHICLE_SPEED
from industrynav_ros.control.sensing.track import PERSON_RADIUS, Track
from industrynav_ros.control.stop_rules import REACTION
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.geometry import Points

_WALKING = 1.5
"""In m/s. Anybody is taken to reach this pace at once, and one who is faster to keep their own."""
_LEAST_AGE = 0.1
"""Seconds. A sighting gets so old before the next one comes."""
_WIDEST_WALKER = 0.5
"""Half the width in metres of a box that may be a long stride, a pair, or a person beside a rack."""


class _Walker(NamedTuple):
    """All within PERSON_RADIUS of a line along `axis`, which for one person alone is a point."""

    centre: complex
    course: complex
    axis: complex
    half_length: float
    pace: float
    head_start: float
    """Metres that they can walk from their sighting until the robot brakes."""
    reach: float
    """Metres from `centre` beyond which the robot may drive at its top speed."""


class Separation:
    """The limit that the tracks of one moment set to a body of this radius, which is then at `start`."""

    def __init__(
        self, time: float, start: complex, tracks: Sequence[Track], radius: float, limits: MotionLimits
    ) -> None:
        self._start, self._touching, self._limits = start, radius + PERSON_RADIUS, limits
        self._walkers = [self._walker(time, track) for track in tracks if _may_be_person(track)]

    def limit(self, elapsed: float, places: Points, yaws: Floats, speeds: Floats) -> Floats:
        """As much of each speed as is safe in its pose, so many seconds on."""
        for walker in self._walkers:
            centre = walker.centre + walker.course * elapsed
            if abs(centre - self._start) > walker.reach + self._limits.speed * elapsed:
                continue
            offsets = centre - places
            if walker.half_length:
                along = np.clip((offsets / walker.axis).real, -walker.half_length, walker.half_length)
                offsets = offsets - along * walker.axis
            if np.abs(offsets).min() < walker.reach:
                local = offsets * np.exp(-1j * yaws)
                safe = self._safe_speeds(walker, local.real * np.sign(speeds), np.abs(local.imag))
                speeds = np.minimum(np.maximum(speeds, -safe), safe)
        return speeds

    def _safe_speeds(self, walker: _Walker, ahead: Floats, aside: Floats) -> Floats:
        """The speeds at which the two just use up the room between them while the robot stops.

        That is closing * (v * REACTION + v^2 / (2 * braking)) + pace * v / braking = room, solved for v.
        The robot can only run into what is before it, so one who is behind must first get to its side.
        """
        braking, is_ahead = self._limits.deceleration, ahead > 0
        distances = np.hypot(ahead, np.where(is_ahead, aside, aside - self._touching)) + 1e-9
        room = np.maximum(distances - self._touching * is_ahead - walker.head_start, 0)
        closing = ahead / distances
        linear = np.maximum(closing * REACTION + walker.pace / braking, 1e-9)
        discriminant = linear**2 + 2 * closing * room / braking
        return np.where(discriminant > 0, 2 * room / (linear + np.sqrt(np.abs(discriminant))), np.inf)

    def _walker(self, time: float, track: Track) -> _Walker:
        along, across = track.half_size.real, track.half_size.imag
        axis = track.axis if along >= across else track.axis * 1j
        half_length = max(max(along, across) - PERSON_RADIUS, 0.0)
        pace = max(abs(track.velocity), _WALKING)
        head_start = pace * (REACTION + max(time - track.time, _LEAST_AGE))
        top = max(self._limits.speed, self._limits.reverse_speed)
        stopping = top / self._limits.deceleration
        reach = half_length + self._touching + head_start + pace * stopping + top * (REACTION + stopping / 2)
        return _Walker(track.centre, track.course, axis, half_length, pace, head_start, reach)


def _may_be_person(track: Track) -> bool:
    """Vehicles are left to the forecast. They cannot turn on the spot, and to halt in their way is worse."""
    is_narrow = min(track.half_size.real, track.half_size.imag) <= _WIDEST_WALKER
    return not track.is_box or (is_narrow and abs(track.velocity) <= VEHICLE_SPEED)
