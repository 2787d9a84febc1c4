"""The safety monitor. It uses depth and odometry alone, so it works unchanged on a robot or a bag."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.intents import Intent
from industrynav_ros.control.warning import WarningRegion
from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol

FLOOR_CLEARANCE = 0.03
"""Points below this height are floor. An empty pallet is 0.144 m high."""
MARGIN = 0.02
"""Covers the gaps between the pixels that are sampled."""
_SAMPLED_COLUMNS = 256
_ROUNDING = 1e-4
_NOISE_MARGIN = 5.0
"""Standard deviations. One pixel is enough for a veto, and the floor ahead has thousands."""


class Corridor:
    """The body's cylinder, swept one stride ahead, as one camera sees it."""

    def __init__(self, protocol: Protocol, intrinsics: Intrinsics) -> None:
        self._protocol = protocol
        self._skip = max(1, intrinsics.width // _SAMPLED_COLUMNS)
        rows, columns = np.mgrid[: intrinsics.height : self._skip, : intrinsics.width : self._skip]
        camera = protocol.mount.optical_to_map(Pose(0.0, 0.0, 0.0))
        self._rays = intrinsics.rays(columns, rows) @ camera[:3, :3].T
        self._origin = camera[:3, 3]
        self._reach = protocol.stride + protocol.body.radius + protocol.body.height + 1.0
        self._floor_noise = _NOISE_MARGIN * protocol.conditions.depth_noise * protocol.camera.height
        """How high noise may lift the floor, for each metre ahead."""
        self._limits = np.minimum(self._exits(), self._reach).astype(np.float32)

    def _exits(self) -> Floats:
        """For each pixel, a depth by which its ray has left the box around the corridor."""
        body, half_width = self._protocol.body, self._protocol.body.radius + MARGIN
        low = np.array([0.0, -half_width, FLOOR_CLEARANCE]) - _ROUNDING
        high = np.array([self._protocol.stride + half_width, half_width, body.height]) + _ROUNDING
        to_sides = np.where(self._rays < 0, self._origin - low, high - self._origin)
        return np.asarray((to_sides / np.maximum(np.abs(self._rays), 1e-12)).min(axis=-1))

    def is_clear(self, depth: Depth) -> bool:
        sampled = depth[:: self._skip, :: self._skip]
        suspects = (sampled < self._limits).ravel().nonzero()[0]
        if not len(suspects):
            return True
        depths, rays = sampled.ravel()[suspects], self._rays.reshape(-1, 3)
        # What is in the way mostly shows in many pixels, so one of them settles it.
        middle = len(suspects) // 2
        x, y, z = (self._origin + rays[suspects[middle]] * depths[middle]).tolist()
        if depths[middle] > 0 and self._holds(x, y, z):
            return False
        near = depths > 0
        return not np.any(self._holds(*(self._origin + rays[suspects[near]] * depths[near, None]).T))

    def _holds(self, x: Floats, y: Floats, z: Floats) -> Flags:
        body = self._protocol.body
        beside_path = np.hypot(np.maximum(x - self._protocol.stride, 0), y) < body.radius + MARGIN
        return beside_path & (x > 0) & (z > FLOOR_CLEARANCE + self._floor_noise * x) & (z < body.height)


@dataclass(frozen=True)
class SafetyStatus:
    warning: bool
    nearest: float | None
    """The least range in the warning region, in metres."""
    collision: bool
    """Whether the action that led to this frame was a collision."""
    corridor_clear: bool


class SafetyMonitor:
    """Judges the frames of one episode, in order. `camera` is a robot's, whose floor is no warning.

    Where there is no `shield` to ask for it, the corridor is not looked at, and never counts as clear.
    """

    def __init__(self, protocol: Protocol, camera: Mount | None = None, shield: bool = True) -> None:
        self._protocol, self._camera, self._has_shield = protocol, camera, shield
        self._last_pose: Pose | None = None
        self._intrinsics: Intrinsics | None = None
        self._region: WarningRegion

    def check(
        self, pose: Pose, depth: Depth, intrinsics: Intrinsics, action: Intent | None, result: Result
    ) -> SafetyStatus:
        """Judge the frame that followed `action`, which is None for an episode's first frame."""
        warning, nearest = self.warning(depth, intrinsics)
        collision = is_collision(self._protocol, action, result, pose.distance_to(self._last_pose or pose))
        self._last_pose = pose
        is_clear = self._has_shield and _corridor(self._protocol, intrinsics).is_clear(depth)
        return SafetyStatus(warning, nearest, collision, is_clear)

    def warning(self, depth: Depth, intrinsics: Intrinsics) -> tuple[bool, float | None]:
        """Whether the frame is a warning, and the least range in the region."""
        rule = self._protocol.warning
        if intrinsics is not self._intrinsics:  # Looking the region up costs more than using it.
            self._intrinsics, self._region = intrinsics, _region(rule, intrinsics, self._camera)
        nearest = self._region.nearest(depth)
        return (False, None) if nearest is None else (nearest < rule.distance, round(nearest, 4))


def is_collision(protocol: Protocol, action: Intent | None, result: Result, covered: float) -> bool:
    """A forward that fell short, unless it was halted for safety before any contact."""
    if protocol.is_continuous:  # The controller stops short on purpose. Contacts are counted instead.
        return False
    return action is Action.FORWARD and result is not Result.HALTED and protocol.falls_short(covered)


# Their tables take megabytes, so episodes share them.
_region = lru_cache(maxsize=4)(WarningRegion)
_corridor = lru_cache(maxsize=4)(Corridor)
