"""Goals and poses in the frame of an episode."""

import math
from collections.abc import Collection

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.pose import Point, Pose, wrap
from industrynav_ros.core.samples import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree


def localization_frame(tree: TransformTree, odom: str, live: Collection[str]) -> str | None:
    """The frame in which localisation places `odom`, maybe through static links. None if nothing does.

    `live` are the frames whose link to their parent keeps being published.
    """
    return next((tree.parent(frame) for frame in tree.ancestry(odom) if frame in live), None)


def place_goal(
    tree: TransformTree, odometry: Sample[Odometry], frame: str, goal: Point, live: Collection[str] = ()
) -> tuple[str, Point]:
    """The episode's frame, and the goal in it.

    That is a frame above odometry's where TF has one, so that the goal stays put while odometry drifts.
    """
    odom, body = odometry.frame, odometry.value.body_frame
    home, frame = localization_frame(tree, odom, live) or tree.parent(odom) or odom, frame or odom
    # Not every base puts its odometry in TF.
    if frame != odom and tree.joint(frame, body) == body and (on_body := tree.carry(goal, frame, body)):
        frame, goal = odom, odometry.value.pose.carried(on_body).point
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


def seen_from(viewer: Pose, pose: Pose) -> Pose:
    """`pose` in the viewer's own frame."""
    offset = Pose(0.0, 0.0, -viewer.yaw).carried(Point(pose.x - viewer.x, pose.y - viewer.y))
    return offset._replace(yaw=wrap(pose.yaw - viewer.yaw))


def in_other_frame(other: Pose, pose: Pose, point: Point) -> Point:
    """A point of the frame in which the robot has `pose`, in the frame in which it has `other`."""
    return other.carried(seen_from(pose, Pose(*point, 0.0)).point).point
