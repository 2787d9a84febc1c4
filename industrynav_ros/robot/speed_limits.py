"""The speeds from which a base can stop in the free space that the safety monitor has seen."""

import math
from collections.abc import Sequence

from industrynav_ros.control.footprint import as_points, outline_of, to_body
from industrynav_ros.control.intents import Target
from industrynav_ros.control.motion import STILL, Velocity
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Point, Pose, seen_from, wrap
from industrynav_ros.navigation.payloads import Clearance
from industrynav_ros.robot.drivers import BaseDriver, Limits

_REACTION = 0.2
"""Seconds from where odometry has the base until it obeys a new velocity."""
_SLACK = 0.03
"""Of the gap, so that noise does not halt a forward that the shield has just let through."""
_SLOWEST = Velocity(0.03, 0.05)
"""Where no more is safe, the base stands."""


def stopping_distance(limits: Limits) -> float:
    return limits.speed * _REACTION + limits.speed**2 / (2 * limits.acceleration)


class SpeedLimits:
    """Cuts a velocity down to what is safe. It knows nothing of the controller's map or predictions."""

    def __init__(self, base: BaseDriver, safety: Safety) -> None:
        self._limits, self._outline, self._safety = base.limits, outline_of(base.footprint), safety
        self._keep_out = as_points([])

    def keep_out(self, places: Sequence[Point]) -> None:
        """Places of past contacts, in odometry's frame."""
        self._keep_out = as_points(places)

    def eased(self, last: Velocity, wanted: Velocity, seconds: float) -> Velocity:
        """Within the driver file's limits. Slowing down is never held back, and the base never reverses."""
        limits = self._limits
        speed = min(max(wanted.speed, 0.0), last.speed + limits.acceleration * seconds, limits.speed)
        most = limits.turn_acceleration * seconds
        left = min(max(last.turn_speed, 0.0) + most, limits.turn_speed)
        right = max(min(last.turn_speed, 0.0) - most, -limits.turn_speed)
        return Velocity(speed, min(max(wanted.turn_speed, right), left))

    def safe(
        self, wanted: Velocity, last: Velocity, pose: Pose, clearance: Clearance
    ) -> tuple[Velocity, Stop | None]:
        """The most of `wanted` that is safe on the same arc, and the cause if that is nothing.

        A base that may not drive is stopped outright. After that it may turn on the spot.
        """
        measured_at, limits, cause = clearance.measured_at or pose, self._limits, Stop.OBSTACLE
        free = clearance.free - pose.distance_to(measured_at)
        if len(self._keep_out):
            to_site = self._outline.free_travel(to_body(pose, self._keep_out), self._safety.side_gap)
            if to_site < free:
                free, cause = to_site, Stop.PAST_CONTACT
        speed = _fastest(free - self._safety.gap + _SLACK, limits.acceleration, _SLOWEST.speed)
        turned = math.copysign(1.0, wanted.turn_speed) * wrap(pose.yaw - measured_at.yaw)
        room = clearance.free_turn[wanted.turn_speed < 0] - max(turned, 0.0)
        turn_speed = _fastest(room, limits.turn_acceleration, _SLOWEST.turn_speed)
        turning = math.copysign(min(abs(wanted.turn_speed), turn_speed), wanted.turn_speed) + 0.0
        if wanted.speed and not speed:
            return (STILL if last.speed else Velocity(0.0, turning)), cause
        if wanted.speed > speed:
            return Velocity(speed, turning * speed / wanted.speed), None
        is_held = bool(wanted.turn_speed) and not (wanted.speed or turning)
        return Velocity(wanted.speed, turning), Stop.OBSTACLE if is_held else None

    def obstructs(self, target: Target, pose: Pose, clearance: Clearance) -> bool:
        """Whether anything is in the rest of a stride, however far away, or in the way of a turn."""
        if target.point:
            rest = seen_from(pose, Pose(*target.point, 0.0)).x
            return rest > 2 * target.tolerance and clearance.free < rest + self._safety.gap - _SLACK
        rest = wrap((target.heading or 0.0) - pose.yaw)
        return clearance.free_turn[rest < 0] <= abs(rest)


def _fastest(room: float, braking: float, slowest: float) -> float:
    lead = braking * _REACTION
    speed = math.sqrt(lead**2 + 2 * braking * max(room, 0.0)) - lead
    return speed if speed >= slowest else 0.0
