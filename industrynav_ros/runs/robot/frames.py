"""Goals and poses in the frame of an episode."""

import math

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.samples import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree


def place_goal(tree: TransformTree, odometry: Sample[Odometry], frame: str, goal: Point) -> tuple[str, Point]:
    """The episode's frame, and the goal in it.

    A goal on the map stays there while odometry drifts. One that is given from the robot is fixed at once.
    """
    odom, body = odometry.frame, odometry.value.body_frame
    if frame in ("", odom):
        return odom, goal
    lineage = _lineage(tree, frame)
    if body in lineage and (on_body := tree.carry(goal, frame, body)):  # Not every base puts odometry in TF.
        return odom, odometry.value.pose.carried(on_body).point
    home = odom if odom in lineage else tree.parent(odom) or odom
    if placed := tree.carry(goal, frame, home):
        return home, placed
    if frame in tree.frames:
        raise InputError(
            f"TF does not link the goal's frame {frame!r} to {odom!r}. Start localisation first."
        )
    raise InputError(f"{unknown('frame of the goal', frame, {*tree.frames, odom, body})}")


def pose_in(frame: str, tree: TransformTree, odometry: Sample[Odometry]) -> Pose:
    pose = odometry.value.pose
    if frame == odometry.frame or (link := tree.lookup(frame, odometry.frame)) is None:
        return pose
    origin = Pose(float(link[0, 3]), float(link[1, 3]), math.atan2(link[1, 0], link[0, 0]))
    return origin.carried(pose.point).turned(pose.yaw).rounded()


def as_seen_from(other: Pose, pose: Pose, point: Point) -> Point:
    """A point of the frame in which the robot has `pose`, in the frame in which it has `other`."""
    ahead = Pose(0.0, 0.0, -pose.yaw).carried(Point(point.x - pose.x, point.y - pose.y))
    return other.carried(ahead.point).point


def _lineage(tree: TransformTree, frame: str) -> list[str]:
    frames = [frame]
    while (parent := tree.parent(frames[-1])) and parent not in frames:
        frames.append(parent)
    return frames
