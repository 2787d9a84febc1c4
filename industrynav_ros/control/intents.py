"""What a planner asks for, and the target in odometry's frame that the controller makes of it."""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from industrynav_ros.control.actions import Action, Word
from industrynav_ros.control.warning import FLOOR_HEIGHT, FLOOR_SLOPE
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import FARTHEST, Point, Pose
from industrynav_ros.core.readings import DepthView
from industrynav_ros.core.schema import Schema

LONGEST_REACH = 10.0
"""Metres. The controller's costmap holds no farther target."""
_STANDOFF = 0.3
"""Metres between the body and a thing that a pixel points at."""
_WINDOW = 0.01
"""Of the image's width, each way round a pixel, in which its depth is looked for if it has none itself."""
_SAMPLED_COLUMNS = 160
_BACKING_STEP = 0.05
_MOST_SPECKLE = 2
"""So few sampled pixels are noise and no obstacle."""


@dataclass(frozen=True)
class Waypoint:
    """A point on the floor, in metres from where the body was when the planner's frame was taken."""

    ahead: float
    left: float


@dataclass(frozen=True)
class Pixel:
    """A point in the planner's image, as shares of its width and height from the top left corner.

    On the floor it means that place. On a thing it means the free floor before the thing.
    """

    u: float
    v: float


Intent = Action | Waypoint | Pixel


class IntentRules(Schema):
    reach: float = Field(
        8.0, ge=0.5, le=LONGEST_REACH, description="An intent that is farther is cut to so many metres."
    )
    lapse: float = Field(
        10.0, ge=0.5, le=600, description="Seconds after which the robot stops, if no new intent has come."
    )


class IntentStatus(Word):
    """What became of an intent."""

    DRIVING = "driving"
    ARRIVED = "arrived"
    BLOCKED = "blocked"
    LAPSED = "lapsed"
    CANCELLED = "cancelled"
    NOT_FINITE = "not_finite"
    OUTSIDE_IMAGE = "outside_image"
    NO_DEPTH = "no_depth"
    INSIDE_OBSTACLE = "inside_obstacle"
    UNREACHABLE = "unreachable"

    @property
    def is_refusal(self) -> bool:
        """The intent was never driven."""
        return self in _REFUSALS

    def explained(self) -> str:
        """A sentence for a person or a model."""
        return (_COURSES | _REFUSALS)[self]


_COURSES = {
    IntentStatus.DRIVING: "The robot is on its way there.",
    IntentStatus.ARRIVED: "The robot got there.",
    IntentStatus.BLOCKED: "Something is in the way, and the robot waits.",
    IntentStatus.LAPSED: "The robot did not get there in time, and stopped.",
    IntentStatus.CANCELLED: "It was cancelled.",
}
_REFUSALS = {
    IntentStatus.NOT_FINITE: "It was refused, as its numbers are not finite.",
    IntentStatus.OUTSIDE_IMAGE: "It was refused, as it lies outside the image.",
    IntentStatus.NO_DEPTH: "It was refused, as that pixel has no depth and does not point at the floor.",
    IntentStatus.INSIDE_OBSTACLE: "It was refused, as it lies inside an obstacle.",
    IntentStatus.UNREACHABLE: "It was refused, as no way nearby leads there.",
}


@dataclass(frozen=True)
class Target:
    """Where to drive and which way to face there, in odometry's frame. With neither, the robot stands."""

    point: Point | None
    heading: float | None = None
    lapse: float = math.inf
    """Seconds for which the controller pursues it."""
    tolerance: float = 0.1
    """Metres from the point at which the robot has arrived."""
    cut_from: Point | None = None
    """Where the intent lay, if that was beyond reach. `point` then only gives its direction."""

    @property
    def is_cut(self) -> bool:
        return self.cut_from is not None


def locate(
    intent: Intent,
    pose: Pose,
    view: DepthView | None,
    *,
    body: Body,
    stride: float,
    turn: float,
    rules: IntentRules,
) -> Target | IntentStatus:
    """Fix an intent in odometry's frame, however far the robot has moved since.

    Args:
        intent: What the planner answered.
        pose: Where odometry put the body when the planner's frame was taken.
        view: That frame's depth, which only a `Pixel` needs. It must show what the planner's image showed.
        body: The robot's size, by which it stays back from a thing that is pointed at.
        stride: Metres of one `forward`.
        turn: Radians of one turn.
        rules: The reach and the lapse.

    Returns:
        The target, or the reason why there is none. The controller may still refuse the target.
    """
    if isinstance(intent, Pixel):
        found = _floor_at(intent, view, body)
        if isinstance(found, IntentStatus):
            return found
        intent = found
    elif intent is Action.FORWARD:
        intent = Waypoint(stride, 0.0)
    if isinstance(intent, Waypoint):
        return _within_reach(intent, pose, rules)
    if intent is Action.STOP:
        return Target(None, None, rules.lapse)
    return Target(None, pose.turned(turn if intent is Action.TURN_LEFT else -turn).yaw, rules.lapse)


def _within_reach(waypoint: Waypoint, pose: Pose, rules: IntentRules) -> Target | IntentStatus:
    if not (math.isfinite(waypoint.ahead) and math.isfinite(waypoint.left)):
        return IntentStatus.NOT_FINITE
    distance, direction = math.hypot(waypoint.ahead, waypoint.left), math.atan2(waypoint.left, waypoint.ahead)
    point = pose.turned(direction).moved(min(distance, rules.reach)).point
    whole = pose.turned(direction).moved(min(distance, FARTHEST)).point
    return Target(point, None, rules.lapse, cut_from=whole if distance > rules.reach else None)


def _floor_at(pixel: Pixel, view: DepthView | None, body: Body) -> Waypoint | IntentStatus:
    if not (math.isfinite(pixel.u) and math.isfinite(pixel.v)):
        return IntentStatus.NOT_FINITE
    if not (0 <= pixel.u <= 1 and 0 <= pixel.v <= 1):
        return IntentStatus.OUTSIDE_IMAGE
    if view is None:
        return IntentStatus.NO_DEPTH
    lens, camera = view.intrinsics, view.mount.optical_to_map(Pose(0.0, 0.0, 0.0))
    column = min(int(pixel.u * lens.width), lens.width - 1)
    row = min(int(pixel.v * lens.height), lens.height - 1)
    ray = camera[:3, :3] @ lens.rays(np.array(column), np.array(row))
    depth = _depth_near(view, column, row)
    if depth is None:
        if ray[2] >= 0:
            return IntentStatus.NO_DEPTH
        depth = view.mount.z / -ray[2]
    x, y, z = camera[:3, 3] + ray * depth
    place = complex(x, y)
    if z > FLOOR_HEIGHT + FLOOR_SLOPE * depth:
        place = _free_floor_before(place, obstacles_in(view, camera, body), body.radius + _STANDOFF)
    return Waypoint(place.real, place.imag)


def _depth_near(view: DepthView, column: int, row: int) -> float | None:
    """The pixel's own depth, or across a small hole that of its neighbours."""
    if 0 < view.depth[row, column] < math.inf:
        return float(view.depth[row, column])
    half = math.ceil(_WINDOW * view.intrinsics.width)
    window = view.depth[max(row - half, 0) : row + half + 1, max(column - half, 0) : column + half + 1]
    measured = window[(window > 0) & (window < np.inf)]
    return float(np.median(measured)) if len(measured) else None


def obstacles_in(view: DepthView, camera: Floats, body: Body) -> Floats:
    """Rows of ahead and left, for a sample of the pixels that the body could hit."""
    skip = math.ceil(view.intrinsics.width / _SAMPLED_COLUMNS)
    depth = view.depth[::skip, ::skip]
    rows, columns = np.nonzero((depth > 0) & (depth < np.inf))
    depths = depth[rows, columns]
    points = (view.intrinsics.rays(columns * skip, rows * skip) * depths[:, None]) @ camera[:3, :3].T
    points += camera[:3, 3]
    is_solid = (points[:, 2] > FLOOR_HEIGHT + FLOOR_SLOPE * depths) & (points[:, 2] < body.height)
    return np.asarray(points[is_solid, :2])


def _free_floor_before(place: complex, obstacles: Floats, room: float) -> complex:
    """Walk from `place` back towards the body, until no obstacle is within `room`."""
    if abs(place) <= room:
        return 0j
    direction = place / abs(place)
    along_line = (obstacles[:, 0] + 1j * obstacles[:, 1]) / direction
    along_line = along_line[np.abs(along_line.imag) < room]
    # Beyond twice the longest reach the place is cut anyway.
    for distance in np.arange(min(abs(place) - room, 2 * LONGEST_REACH), 0, -_BACKING_STEP).tolist():
        if np.count_nonzero(np.abs(along_line - distance) < room - _BACKING_STEP) <= _MOST_SPECKLE:
            return complex(direction * distance)
    return 0j
