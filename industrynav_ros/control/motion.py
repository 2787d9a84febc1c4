"""A differential drive's velocities and limits, and where odometry puts it at a given time."""

import cmath
import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from industrynav_ros.core.pose import Pose, is_near, wrap
from industrynav_ros.core.readings import Odometry

_TRAIL_SECONDS = 3.0
_MOST_SAMPLES = 1000


class Velocity(NamedTuple):
    """Forward in m/s, and to the left in rad/s."""

    speed: float
    turn_speed: float


STILL = Velocity(0.0, 0.0)


@dataclass(frozen=True)
class MotionLimits:
    """What a base can do, in metres, radians and seconds. It must be able to brake at `deceleration`."""

    speed: float
    acceleration: float
    deceleration: float
    turn_speed: float
    turn_acceleration: float
    reverse_speed: float = 0.0

    def ramp(self, present: Velocity, wanted: Velocity, seconds: float) -> Velocity:
        """The velocity nearest to `wanted` that the base can reach in so many seconds."""
        speed = min(max(wanted.speed, -self.reverse_speed), self.speed)
        if speed * present.speed < 0:  # It comes to rest before it goes the other way.
            speed = 0.0
        rate = self.acceleration if abs(speed) > abs(present.speed) else self.deceleration
        turn_speed = min(max(wanted.turn_speed, -self.turn_speed), self.turn_speed)
        return Velocity(
            towards(present.speed, speed, rate * seconds),
            towards(present.turn_speed, turn_speed, self.turn_acceleration * seconds),
        )


def towards(value: float, wanted: float, most: float) -> float:
    """`value`, changed by no more than `most` in the direction of `wanted`."""
    return min(max(wanted, value - most), value + most)


def driven(pose: Pose, velocity: Velocity, seconds: float) -> Pose:
    """The pose after an arc at a constant velocity."""
    half_turn = velocity.turn_speed * seconds / 2
    chord = velocity.speed * seconds * (math.sin(half_turn) / half_turn if half_turn else 1.0)
    shift = cmath.rect(chord, pose.yaw + half_turn)
    return Pose(pose.x + shift.real, pose.y + shift.imag, wrap(pose.yaw + 2 * half_turn))


class OdometryTrail:
    """The last few seconds of odometry, so that a late reading is placed where it was taken."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose]] = deque(maxlen=_MOST_SAMPLES)
        self.time = -math.inf
        """Of the newest sample."""
        self.velocity = STILL

    def add(self, time: float, odometry: Odometry) -> None:
        """A sample that is older than the newest, or not finite, is dropped."""
        if time <= self.time or not is_near((*odometry.pose, odometry.speed, odometry.turn_speed)):
            return
        self.time, self.velocity = time, Velocity(odometry.speed, odometry.turn_speed)
        self._poses.append((time, odometry.pose))
        while len(self._poses) > 2 and self._poses[1][0] < time - _TRAIL_SECONDS:
            self._poses.popleft()

    def covers(self, time: float, leeway: float) -> bool:
        """Whether `time` is within `leeway` seconds of the samples."""
        return bool(self._poses) and self._poses[0][0] - leeway <= time <= self.time + leeway

    def pose_at(self, time: float) -> Pose:
        """Between two samples, or carried on from the newest at its velocity. There must be a sample."""
        later_time, later = self._poses[-1]
        if time >= later_time:
            return driven(later, self.velocity, time - later_time)
        for earlier_time, earlier in reversed(self._poses):
            if earlier_time <= time:
                share = (time - earlier_time) / (later_time - earlier_time)
                return Pose(
                    earlier.x + share * (later.x - earlier.x),
                    earlier.y + share * (later.y - earlier.y),
                    wrap(earlier.yaw + share * wrap(later.yaw - earlier.yaw)),
                )
            later_time, later = earlier_time, earlier
        return later
