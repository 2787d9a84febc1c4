"""One forward or turn as a velocity profile, in closed loop on odometry, within the base's limits."""

import math
from collections import deque
from typing import NamedTuple

from industrynav_ros.city.vehicles.motion import clamp
from industrynav_ros.control.actions import Action
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import Limits


class Velocity(NamedTuple):
    speed: float
    turn_speed: float


ZERO = Velocity(0.0, 0.0)

_LAG = 0.35
"""Seconds that the approach allows for between a command and the odometry that shows it."""
_COAST = 0.15
_CREEP = Velocity(0.03, 0.08)
_NEAR_ENOUGH = (0.025, math.radians(1.5))
_STEERING = 1.5
_STALL_TIME, _STALL_SHARE = 1.0, 0.15
_ASTRAY = (0.15, math.radians(25))


class MotionPrimitive:
    def __init__(self, action: Action, protocol: Protocol, limits: Limits, start: Pose) -> None:
        self.is_forward = action is Action.FORWARD
        self._side = -1 if action is Action.TURN_RIGHT else 1
        self._extent = protocol.stride if self.is_forward else protocol.turn
        self._limits, self._start, self._pose = limits, start, start
        self._progress = self._driven = 0.0
        self._velocity, self._is_ending = ZERO, False
        self._trail: deque[tuple[float, float, float]] = deque()

    @property
    def remaining(self) -> float:
        """In metres or radians."""
        return self._extent - self._progress

    @property
    def is_over(self) -> bool:
        return self._is_ending and self._velocity == ZERO

    def note(self, time: float, pose: Pose) -> None:
        """Take in an odometry pose."""
        turned, self._pose = wrap(pose.yaw - self._pose.yaw), pose
        self._progress = self._offset().real if self.is_forward else self._progress + self._side * turned
        self._driven += self._rate * (time - self._trail[-1][0]) if self._trail else 0.0
        self._trail.append((time, self._progress, self._driven))
        while len(self._trail) > 1 and self._trail[1][0] <= time - _STALL_TIME:
            self._trail.popleft()
        # Motors may not turn at a creep, which is no collision.
        self._is_ending |= self._has_stalled() and self.remaining < _NEAR_ENOUGH[not self.is_forward]

    def fault(self) -> Stop | None:
        """OFF_COURSE if the base strays, STALL if it makes no progress, else None."""
        metres, radians = _ASTRAY
        if self.is_forward:
            astray = (
                abs(self._offset().imag) > metres or abs(wrap(self._pose.yaw - self._start.yaw)) > radians
            )
        else:
            astray = abs(self._offset()) > metres
        if astray or self._progress < -_ASTRAY[not self.is_forward]:
            return Stop.OFF_COURSE
        return Stop.STALL if self._has_stalled() and not self._is_ending else None

    def velocity(self, elapsed: float) -> Velocity:
        """The next command, `elapsed` seconds after the last."""
        limits, last = self._limits, self._velocity
        self._is_ending |= self.remaining <= self._rate * _COAST
        wanted = ZERO if self._is_ending else self._wanted()
        self._velocity = Velocity(
            last.speed + clamp(wanted.speed - last.speed, limits.acceleration * elapsed),
            last.turn_speed + clamp(wanted.turn_speed - last.turn_speed, limits.turn_acceleration * elapsed),
        )
        return self._velocity

    @property
    def _rate(self) -> float:
        return abs(self._velocity[not self.is_forward])

    def _offset(self) -> complex:
        """From the start: ahead, and to the left."""
        shift = complex(self._pose.x - self._start.x, self._pose.y - self._start.y)
        return shift * complex(math.cos(self._start.yaw), -math.sin(self._start.yaw))

    def _wanted(self) -> Velocity:
        limits = self._limits
        if not self.is_forward:
            rate = max(_approach(self.remaining, limits.turn_acceleration), _CREEP.turn_speed)
            return Velocity(0.0, self._side * min(rate, limits.turn_speed))
        speed = min(max(_approach(self.remaining, limits.acceleration), _CREEP.speed), limits.speed)
        error = wrap(self._start.yaw - self._pose.yaw) - clamp(
            self._offset().imag * min(self.remaining, 1), 0.2
        )
        return Velocity(speed, clamp(_STEERING * error, limits.turn_speed))

    def _has_stalled(self) -> bool:
        if not self._trail:
            return False
        elapsed, covered, driven = (
            new - old for old, new in zip(self._trail[0], self._trail[-1], strict=True)
        )
        return elapsed >= _STALL_TIME and driven > 0.02 and covered < _STALL_SHARE * driven


def _approach(remaining: float, acceleration: float) -> float:
    """The speed from which a base that reacts late, and brakes gently, stops just in time."""
    braking = 0.7 * acceleration
    return math.sqrt((braking * _LAG) ** 2 + 2 * braking * max(remaining, 0.0)) - braking * _LAG
