"""Free space all round a robot, from a real planar lidar with its stray returns and its view of the robot."""

from collections import deque
from dataclasses import replace

import numpy as np

from industrynav_ros.control.camera_check import FrozenImageDetector, OdometryHistory
from industrynav_ros.control.footprint import Outline, from_body
from industrynav_ros.control.obstacle_guard import FreeSpace, room_to_turn
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Scan
from industrynav_ros.world.geometry import Points

OWN_MARGIN = 0.02
"""Metres by which a lidar's noise can put a part of the robot outside its footprint."""
_SAME_THING = 0.08
"""Metres between two returns of one thing: of neighbouring beams, or of two scans."""
_REMEMBERED = 3
"""Scans. A thin pole can slip between the beams of one or two."""
_MOST_LONE = 100
"""Of one scan's lone returns, the nearest that are looked for again. Comparing more would delay a stop."""
_GLANCING, _ROUNDING = 0.3, 0.002
"""A surface that veers from the heading by a lesser slope, or by fewer metres, may slide by unchanged."""


def without_own_parts(scan: Scan, outline: Outline) -> Scan:
    """The scan with NaN for each beam that ends on the robot, and for the beam on either side of it.

    A beam that grazes an edge gives a range somewhere between that edge and what lies behind it.
    """
    is_own = outline.contains(scan.ends(), OWN_MARGIN)
    hidden = is_own | np.roll(is_own, 1) | np.roll(is_own, -1)
    return replace(scan, ranges=np.where(hidden, np.float32("nan"), scan.ranges))


class ScanGuard:
    """Judges each scan, which must be `without_own_parts`. Add the robot's odometry to `trail`."""

    def __init__(self, outline: Outline, safety: Safety, stride: float, trail: OdometryHistory) -> None:
        self._outline, self._safety, self.trail = outline, safety, trail
        self._reach = outline.radius + stride + safety.gap + safety.side_gap + _SAME_THING
        self._earlier: deque[Points] = deque(maxlen=_REMEMBERED)
        """The lone returns of the last scans, in the odometry's frame."""
        self._ranges = FrozenImageDetector()

    @property
    def is_frozen(self) -> bool:
        """The scan repeats, bit for bit, though the robot has moved in a way that must change it."""
        return self._ranges.is_frozen

    def look(self, pose: Pose, scan: Scan, is_late: bool = False) -> FreeSpace:
        """The free space around the body. `free` is infinite if nothing is within a stride and the gap.

        If this scan or odometry `is_late`, the two cannot be matched.
        """
        ends = scan.ends()
        self._check_for_change(scan, ends, is_late)
        points = self._confirmed(pose, ends)
        free = self._outline.free_travel(points, self._safety.side_gap)
        return FreeSpace(round(free, 3), room_to_turn(self._outline, points, self._safety), blind=False)

    def _confirmed(self, pose: Pose, ends: Points) -> Points:
        """The returns within reach that a neighbouring beam or an earlier scan confirms. Dust has neither."""
        is_near = np.abs(ends) < self._reach
        agrees = np.abs(ends - np.roll(ends, 1)) < _SAME_THING
        has_neighbour = agrees | np.roll(agrees, -1)
        lone = ends[is_near & ~has_neighbour]
        lone = lone[np.argsort(np.abs(lone))[:_MOST_LONE]]
        placed, earlier = from_body(pose, lone), np.concatenate([np.empty(0, complex), *self._earlier])
        self._earlier.append(placed)
        was_there = np.abs(placed[:, None] - earlier).min(axis=1, initial=np.inf) < _SAME_THING
        return np.concatenate([ends[is_near & has_neighbour], lone[was_there]])

    def _check_for_change(self, scan: Scan, ends: Points, is_late: bool) -> None:
        ranges = self._ranges
        ranges.add(scan.ranges[None], self.trail, is_late)
        if ranges.count and not (ranges.is_frozen or is_late):
            ranges.is_frozen = _has_a_face(ends) and self.trail.has_moved(ranges.since)


def _has_a_face(ends: Points) -> bool:
    """Whether driving would change the scan. A simulator's stays the same in the open, or between walls."""
    steps = np.diff(ends)
    return bool(np.any(np.abs(steps.imag) > np.maximum(_GLANCING * np.abs(steps.real), _ROUNDING)))
