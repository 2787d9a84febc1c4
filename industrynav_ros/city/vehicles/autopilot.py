"""The drone's controllers for position, velocity and attitude. Each tick, one of them demands a thrust."""

import cmath
import math
from dataclasses import dataclass
from typing import NamedTuple

from industrynav_ros.city.vehicles.commands import TOP_CLIMB, TOP_SPEED, TOP_TURN, SetAttitude, SetVelocity
from industrynav_ros.city.vehicles.motion import GRAVITY, TICK, Spot, VehicleMotion, clamp, shorten
from industrynav_ros.core.pose import wrap

DRAG = 0.3
"""Deceleration for each m/s of speed."""
_ACCELERATION = 2.5
"""Along a planned move. The airframe can do more, which leaves the controller something in hand."""
_VELOCITY_GAIN, _POSITION_GAIN, _YAW_GAIN = 6.0, 2.5, 8.0
_ARRIVED = 0.002
"""In metres, radians and their rates."""


class Demand(NamedTuple):
    """The rotors' thrust as level and upright acceleration, and a rate of turn."""

    level: complex
    lift: float
    turn: float


class PositionMode:
    """Flies a straight line to a spot and holds it, by tracking a reference with a trapezoidal speed.

    The reference sets off at the drone's own speed. From rest, a stream of targets would make it crawl.
    """

    def __init__(self, start: VehicleMotion, end: Spot, speed: float) -> None:
        self.end, length = end, start.spot.distance_to(end)
        self._way = (end.xy - start.spot.xy) / (length or 1.0)
        self._slope = (end.z - start.spot.z) / (length or 1.0)
        limit = min(speed, TOP_CLIMB / max(abs(self._slope), 1e-9))
        onward = (start.velocity * self._way.conjugate()).real + start.climb * self._slope
        entry = min(max(onward, 0.0), limit, math.sqrt(2 * _ACCELERATION * length))
        self._time, self._length = entry / _ACCELERATION, length + entry**2 / (2 * _ACCELERATION)
        self._cruise = min(limit, math.sqrt(_ACCELERATION * self._length))
        self._duration = self._length and self._length / self._cruise + self._cruise / _ACCELERATION

    def has_arrived(self, motion: VehicleMotion) -> bool:
        errors = motion.spot.distance_to(self.end), abs(motion.spot.yaw - self.end.yaw), motion.speed / 5
        return self._time >= self._duration and max(errors) < _ARRIVED

    def demand(self, motion: VehicleMotion) -> Demand:
        left, speed, acceleration = self._reference()
        self._time += TICK
        xy, z, yaw = motion.spot
        velocity = self._way * speed + _approach(self.end.xy - self._way * left - xy)
        climb = self._slope * speed + _approach(self.end.z - self._slope * left - z).real
        level, lift = _thrust(motion, shorten(velocity, TOP_SPEED), clamp(climb, TOP_CLIMB))
        turn = _turn_by(self.end.yaw - yaw)
        return Demand(level + self._way * acceleration, lift + self._slope * acceleration, turn)

    def _reference(self) -> tuple[float, float, float]:
        """The reference's distance from the end, its speed and its acceleration."""
        time, remaining, ramp = self._time, self._duration - self._time, self._cruise / _ACCELERATION
        if remaining <= 0:
            return 0.0, 0.0, 0.0
        if remaining < ramp:
            return _ACCELERATION * remaining**2 / 2, _ACCELERATION * remaining, -_ACCELERATION
        if time < ramp:
            return self._length - _ACCELERATION * time**2 / 2, _ACCELERATION * time, _ACCELERATION
        return self._cruise * (remaining - ramp / 2), self._cruise, 0.0


@dataclass(frozen=True)
class VelocityMode:
    command: SetVelocity

    def demand(self, motion: VehicleMotion) -> Demand:
        command = self.command
        if command.frame == "map":
            return Demand(*_thrust(motion, complex(command.vx, command.vy), command.vz), command.yaw_rate)
        velocity = complex(command.vx, command.vy) * cmath.rect(1, motion.spot.yaw)
        level, lift = _thrust(motion, velocity, command.vz)
        return Demand(level + 1j * command.yaw_rate * velocity, lift, command.yaw_rate)


@dataclass(frozen=True)
class AttitudeMode:
    command: SetAttitude

    def demand(self, motion: VehicleMotion) -> Demand:
        command, yaw = self.command, motion.spot.yaw
        _, lift = _thrust(motion, 0j, 0.0)
        lean = complex(math.tan(command.pitch), -math.tan(command.roll) / math.cos(command.pitch))
        turn = 0.0 if command.yaw is None else _turn_by(wrap(command.yaw - yaw))
        return Demand(lean * cmath.rect(lift, yaw), lift, turn)


Mode = PositionMode | VelocityMode | AttitudeMode
HOVER = VelocityMode(SetVelocity())


def _thrust(motion: VehicleMotion, velocity: complex, climb: float) -> tuple[complex, float]:
    level = _VELOCITY_GAIN * (velocity - motion.velocity) + DRAG * motion.velocity
    return level, _VELOCITY_GAIN * (climb - motion.climb) + DRAG * motion.climb + GRAVITY


def _approach(error: complex) -> complex:
    """A velocity that closes an error, and from which the drone can still stop in time."""
    return shorten(_POSITION_GAIN * error, math.sqrt(2 * _ACCELERATION * abs(error)))


def _turn_by(error: float) -> float:
    return clamp(_YAW_GAIN * error, TOP_TURN)
