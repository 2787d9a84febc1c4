"""Where a robot is: odometry's jumps and standstills, and goals and poses in the episode's TF frame."""

import math
from collections.abc import Collection
from typing import Any

from industrynav_ros.control.motion import STILL, Velocity
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.pose import Point, Pose, seen_from, wrap
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.robot.drivers import Limits

_JUMP = (0.1, 0.2)
"""Metres and radians between two messages, beyond what the speed explains."""
_AT_REST = {0.25: (0.005, 0.01), 1.0: (0.02, 0.04)}
"""Seconds within so many metres and radians. Odometry that jitters needs the longer look."""
_ODOMETRY_LATENCY, _SENSOR_LATENCY = 0.2, 1.0
"""A stamp that is older on arrival tells of another clock, not of a slow sensor."""


class OdometryTracker:
    """The newest pose, with a `time` by the base's stamps, so bursts or a slow simulator change no speed."""

    def __init__(self, limits: Limits) -> None:
        self.pose, self.time = Pose(0.0, 0.0, 0.0), 0.0
        self._limits = limits
        self._last: Sample[Odometry] | None = None
        self._resting = dict.fromkeys(_AT_REST, (self.pose, 0.0))

    @property
    def velocity(self) -> Velocity:
        return Velocity(self._last.value.speed, self._last.value.turn_speed) if self._last else STILL

    def add(self, sample: Sample[Odometry]) -> bool:
        """Take in a sample, and return whether the pose jumped."""
        last, self._last = self._last or sample, sample
        elapsed = max(
            (sample.stamp - last.stamp) / 1e9 if sample.stamp else sample.arrived - last.arrived, 0.0
        )
        self.pose, self.time = sample.value.pose, self.time + elapsed
        for seconds, leeway in _AT_REST.items():
            if differ(self.pose, self._resting[seconds][0], *leeway):
                self._resting[seconds] = self.pose, self.time
        speed = max(self._limits.speed, abs(last.value.speed), abs(sample.value.speed))
        turn_speed = max(self._limits.turn_speed, abs(last.value.turn_speed), abs(sample.value.turn_speed))
        reach = _JUMP[0] + 1.5 * speed * elapsed, _JUMP[1] + 1.5 * turn_speed * elapsed
        return sample.frame != last.frame or differ(self.pose, last.value.pose, *reach)

    def has_rested(self, since: float) -> bool:
        return any(self.time - max(began, since) >= seconds for seconds, (_, began) in self._resting.items())


def taken_at(sample: Sample[Any], odometry: Sample[Odometry]) -> float:
    """When it was measured, as `arrived` is. A sensor may have the base's clock, ours, or a third."""
    base_offset = odometry.skew - odometry.lag
    if 0 <= base_offset < _ODOMETRY_LATENCY:
        base_offset = 0.0
    latencies = (sample.skew - base_offset, sample.skew)
    return sample.arrived - next((one for one in latencies if 0 <= one < _SENSOR_LATENCY), sample.lag)


def differ(first: Pose, second: Pose, metres: float, radians: float) -> bool:
    return first.distance_to(second) > metres or abs(wrap(first.yaw - second.yaw)) > radians


def localization_frame(tree: TransformTree, odom: str, live: Collection[str]) -> str | None:
    """The frame in which localisation places `odom`, maybe through static links. None if nothing does.

    `live` are the frames whose link to their parent keeps being published.
    """
    return next((tree.parent(frame) for frame in tree.ancestry(odom) if frame in live), None)


def home_frame(tree: TransformTree, odom: str, live: Collection[str] = ()) -> str:
    """An episode's frame: one above odometry's where TF has one, so that a goal stays put under drift."""
    return localization_frame(tree, odom, live) or tree.parent(odom) or odom


def place_goal(
    tree: TransformTree, odometry: Sample[Odometry], frame: str, goal: Point, live: Collection[str] = ()
) -> tuple[str, Point]:
    """The episode's frame, and the goal in it."""
    odom, body = odometry.frame, odometry.value.body_frame
    home, frame = home_frame(tree, odom, live), frame or odom
    # Not every base puts its odometry in TF.
    if frame != odom and tree.joint(frame, body) == body and (on_body := tree.carry(goal, frame, body)):
        frame, goal = odom, odometry.value.pose.carried(on_body).point
    if placed := tree.carry(goal, frame, home):
        return home, placed
    if frame in tree.frames:
        raise InputError(
            f"TF does not link the goal's frame {frame!r} to {odom!r}. Start localisation first."
        )
    raise InputError(unknown("frame of the goal", frame, {*tree.frames, odom, body}))


def place_heading(
    tree: TransformTree, odometry: Sample[Odometry], frame: str, heading: float, live: Collection[str] = ()
) -> float:
    """A goal's heading in the episode's frame."""
    ends = (Point(0.0, 0.0), Point(math.cos(heading), math.sin(heading)))
    tail, tip = (place_goal(tree, odometry, frame, end, live)[1] for end in ends)
    return math.atan2(tip.y - tail.y, tip.x - tail.x)


def pose_in(frame: str, tree: TransformTree, odometry: Sample[Odometry], pose: Pose | None = None) -> Pose:
    """The robot's pose in a frame of TF, or that of another `pose` by its odometry."""
    pose = pose or odometry.value.pose
    if frame == odometry.frame or not (origin := origin_of(odometry.frame, tree, frame)):
        return pose
    return origin.carried(pose.point).turned(pose.yaw).rounded()


def origin_of(frame: str, tree: TransformTree, other: str) -> Pose | None:
    """Where a frame lies in another, such as the map's in odometry's. None if TF does not link the two."""
    if (link := tree.lookup(other, frame)) is None:
        return None
    return Pose(float(link[0, 3]), float(link[1, 3]), math.atan2(link[1, 0], link[0, 0]))


def in_other_frame(other: Pose, pose: Pose, point: Point) -> Point:
    """A point of the frame in which the robot has `pose`, in the frame in which it has `other`."""
    return other.carried(seen_from(pose, Pose(*point, 0.0)).point).point
