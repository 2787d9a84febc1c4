"""The layer under the controller: no velocity passes from which the robot could not stop in seen free space.

It predicts nothing and reads no map. It knows only the newest sweeps, and points that have left the view.
"""

import math

import numpy as np

from industrynav_ros.control.footprint import Outline, from_body, to_body
from industrynav_ros.control.motion import STILL, MotionLimits, Velocity
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.arrays import Flags
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.geometry import Points

REACTION = 0.15
"""Seconds from one check until the base obeys the next."""
_SHARES = np.linspace(0, 1, 17)
"""Of the wanted velocity, which are tried in its place."""
_LOOK_BEYOND = 0.3
"""Metres before the body that must be in view, since a camera sees nothing of its own flanks."""
_CREEP = 0.05
_ROUGHNESS, _LEAST_GAP = 0.005, 0.015
_ROUNDING = 1e-9


class StopRules:
    def __init__(self, outline: Outline, limits: MotionLimits, safety: Safety, timeout: float) -> None:
        self._outline, self._limits, self._safety, self._timeout = outline, limits, safety, timeout

    def staleness(
        self, time: float, odometry_time: float, depth: Sweep | None, scan: Sweep | None
    ) -> Stop | None:
        """Odometry must be fresh, and so must each sensor that has ever reported. One must have."""
        if time - odometry_time > self._timeout:
            return Stop.STALE_ODOMETRY
        if (depth and time - depth.time > self._timeout) or not (depth or scan):
            return Stop.STALE_DEPTH
        return Stop.STALE_SCAN if scan and time - scan.time > self._timeout else None

    def limit(
        self, wanted: Velocity, pose: Pose, speed: float, sweeps: list[Sweep], remembered: Points
    ) -> tuple[Velocity, Stop | None]:
        """The most of `wanted` that is safe on the same arc, and the rule that cut it, if any did.

        `speed` is the present one. A robot all but at rest may turn or drive where it may not do both.
        """
        if wanted == STILL:
            return STILL, None
        points = np.concatenate([remembered, *(sweep.points for sweep in sweeps)])
        share, stop = self._safe_share(wanted, pose, sweeps, points)
        if not share and wanted.speed and wanted.turn_speed and abs(speed) < _CREEP:
            for part in (Velocity(0.0, wanted.turn_speed), Velocity(wanted.speed, 0.0)):
                if not share:
                    wanted, (share, _) = part, self._safe_share(part, pose, sweeps, points)
        return Velocity(wanted.speed * share + 0.0, wanted.turn_speed * share + 0.0), stop

    def _safe_share(
        self, wanted: Velocity, pose: Pose, sweeps: list[Sweep], points: Points
    ) -> tuple[float, Stop | None]:
        limits, outline = self._limits, self._outline
        braking = max(
            abs(wanted.speed) / limits.deceleration, abs(wanted.turn_speed) / limits.turn_acceleration
        )
        # Each share comes to rest where the wanted velocity would be after so many seconds.
        seconds = _SHARES * REACTION + _SHARES**2 * braking / 2
        turns = wanted.turn_speed * seconds
        places = wanted.speed * seconds * np.sinc(turns / math.tau) * np.exp(0.5j * turns)
        directions = np.exp(1j * turns)
        onward = directions * np.sign(wanted.speed)

        reach = abs(wanted.speed) * seconds[-1] + outline.radius + self._safety.gap + self._safety.side_gap
        near = to_body(pose, points[np.abs(points - complex(pose.x, pose.y)) < reach])
        lead = max(self._safety.gap - self._safety.side_gap, 0)
        is_clear = np.logical_and.accumulate(self._is_clear(places, directions, near))
        is_clear &= self._is_clear(places + onward * lead, directions, near)
        is_seen = np.full(len(_SHARES), not wanted.speed)
        probes = from_body(
            pose, places + onward * ((outline.front if wanted.speed > 0 else outline.back) + _LOOK_BEYOND)
        )
        for sweep in sweeps:
            if not is_seen.all():
                is_seen |= sweep.covers(probes)
        allowed = _SHARES[is_clear & np.logical_and.accumulate(is_seen)]
        share = float(allowed.max(initial=0.0))
        if share == 1:
            return share, None
        return share, Stop.BLIND if is_clear[-1] else Stop.OBSTACLE

    def _is_clear(self, places: Points, directions: Points, points: Points) -> Flags:
        """Whether the body keeps the side gap in each pose, or comes no nearer to what is within it."""
        if not len(points):
            return np.ones(len(places), bool)
        present, gap = self._outline.clearance(points), self._safety.side_gap
        if present.min() < gap - _ROUGHNESS:  # A body that was put close to a wall may slide along it.
            gap = min(max(float(present.min()) - _ROUGHNESS, _LEAST_GAP), gap)
        least = np.minimum(present - _ROUNDING, gap)
        clearances = self._outline.clearance((points - places[:, None]) * directions.conj()[:, None])
        return np.asarray((clearances >= least).all(axis=1))
