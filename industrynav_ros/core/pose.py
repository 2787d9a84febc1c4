"""Positions and headings in the map frame: x east, y north, yaw counter-clockwise from x."""

import math
from collections.abc import Iterable
from typing import NamedTuple


class Point(NamedTuple):
    """A place on the floor, in metres."""

    x: float
    y: float


class Pose(NamedTuple):
    """A place on the floor and a heading, in metres and radians."""

    x: float
    y: float
    yaw: float

    @property
    def point(self) -> Point:
        return Point(self.x, self.y)

    def distance_to(self, other: "Point | Pose") -> float:
        return math.hypot(other.x - self.x, other.y - self.y)

    def moved(self, distance: float) -> "Pose":
        """The pose `distance` metres straight ahead."""
        return Pose(self.x + distance * math.cos(self.yaw), self.y + distance * math.sin(self.yaw), self.yaw)

    def carried(self, point: Point) -> "Pose":
        """Where a point that is given in this pose's own frame lies."""
        return self.moved(point.x).turned(math.pi / 2).moved(point.y)._replace(yaw=self.yaw)

    def turned(self, angle: float) -> "Pose":
        """The pose after turning left by `angle`."""
        return Pose(self.x, self.y, wrap(self.yaw + angle))

    def rounded(self) -> "Pose":
        """Snap to micrometres and microdegrees, so that a trip through a quaternion changes no bit."""
        degrees = round(math.degrees(wrap(self.yaw)), 6)
        yaw = math.radians(180.0 if degrees == -180.0 else degrees)
        # Adding zero turns -0.0 into 0.0.
        return Pose(round(float(self.x), 6) + 0.0, round(float(self.y), 6) + 0.0, yaw + 0.0)


def bearing(pose: Pose, target: Point) -> float:
    """The turn to the left, between -pi and pi, after which the target lies straight ahead."""
    return wrap(math.atan2(target.y - pose.y, target.x - pose.x) - pose.yaw)


def seen_from(viewer: Pose, pose: Pose) -> Pose:
    """`pose` in the viewer's own frame."""
    offset = Pose(0.0, 0.0, -viewer.yaw).carried(Point(pose.x - viewer.x, pose.y - viewer.y))
    return offset._replace(yaw=wrap(pose.yaw - viewer.yaw))


def wrap(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


FARTHEST = 1e9
"""Metres from the origin. Any frame on Earth stays within a hundredth of that."""


def is_near(coordinates: Iterable[float]) -> bool:
    """Whether all are within `FARTHEST` of the origin. False for NaN."""
    return all(abs(value) <= FARTHEST for value in coordinates)
