"""The safety monitor. It uses depth and odometry alone, so it works unchanged on a robot or a bag."""

from dataclasses import dataclass
from functools import lru_cache

from industrynav_ros.core.actions import Action, Result
from industrynav_ros.core.camera import Depth, Intrinsics
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.perception.corridor import Corridor
from industrynav_ros.perception.warning import WarningRegion


@dataclass(frozen=True)
class SafetyStatus:
    warning: bool
    nearest: float | None
    """The least range in the warning region, in metres."""
    collision: bool
    """Whether the action that led to this frame was a collision."""
    corridor_clear: bool


class SafetyMonitor:
    """Judges the frames of one episode, in order."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._last_pose: Pose | None = None

    def check(
        self, pose: Pose, depth: Depth, intrinsics: Intrinsics, action: Action | None, result: Result
    ) -> SafetyStatus:
        """Judge the frame that followed `action`, which is None for an episode's first frame."""
        region, corridor = _detectors(self._protocol, intrinsics)
        nearest = region.nearest(depth)
        collision = is_collision(self._protocol, action, result, pose.distance_to(self._last_pose or pose))
        self._last_pose = pose
        return SafetyStatus(
            warning=nearest is not None and nearest < self._protocol.warning.distance,
            nearest=None if nearest is None else round(nearest, 4),
            collision=collision,
            corridor_clear=corridor.is_clear(depth),
        )


def is_collision(protocol: Protocol, action: Action | None, result: Result, covered: float) -> bool:
    """A forward that fell short, unless it was halted for safety before any contact."""
    return action is Action.FORWARD and result is not Result.HALTED and protocol.falls_short(covered)


@lru_cache(maxsize=4)
def _detectors(protocol: Protocol, intrinsics: Intrinsics) -> tuple[WarningRegion, Corridor]:
    """Their tables take megabytes, so episodes share them."""
    return WarningRegion(protocol.warning, intrinsics), Corridor(protocol, intrinsics)
