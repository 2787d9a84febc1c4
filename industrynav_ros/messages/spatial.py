"""Poses and frames as messages, following REP-103 and REP-105."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import mat2quat

from industrynav_ros.core.camera import OPTICAL_IN_LINK, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose, is_near
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.types import header, message, stamp_of

MAP, ODOM, BASE = "map", "odom", "base_link"
BODY_FRAMES = ("base_footprint", BASE)
"""The first is on the floor by definition (REP-120), and the second often is."""
CAMERA, OPTICAL, LIDAR = "camera_link", "camera_optical_frame", "lidar_link"
UNSOUND_ODOMETRY = "Odometry holds a number that is not finite, or absurd. Restart the base's driver."
_NULL_POSE = (
    "Odometry holds a null pose, which visual odometry sends when it has lost track. Reset it, or set "
    "base.odom to the wheels' odometry."
)
_ON_ITS_SIDE = (
    "Odometry has the body on its side, as in a camera's axes. Set base.odom to odometry of the base, with x "
    "forward and z up."
)
_ZERO = (0.0, 0.0, 0.0)
ODOM_ON_MAP = FrameLink(MAP, ODOM, _ZERO, euler2quat(0, 0, 0))
"""Of odometry that never drifts."""
LENS = FrameLink(CAMERA, OPTICAL, _ZERO, mat2quat(OPTICAL_IN_LINK))


def vector_message(values: Iterable[float], kind: str = "Vector3") -> Any:
    return message(f"geometry_msgs/{kind}", *map(float, values))


def quaternion_message(wxyz: Iterable[float]) -> Any:
    w, *xyz = wxyz
    return vector_message((*xyz, w), "Quaternion")


def pose_message(pose: Pose, z: float = 0.0) -> Any:
    position = vector_message((pose.x, pose.y, z), "Point")
    return message("geometry_msgs/Pose", position, quaternion_message(euler2quat(0, 0, pose.yaw)))


def odometry_message(stamp: int, pose: Any, linear: Iterable[float], angular: Iterable[float]) -> Any:
    """`pose` is a message already. The velocities are along the body's axes."""
    exact, twist = np.zeros(36), message("geometry_msgs/Twist", *map(vector_message, (linear, angular)))
    placed = message("geometry_msgs/PoseWithCovariance", pose, exact)
    moving = message("geometry_msgs/TwistWithCovariance", twist, exact)
    return message("nav_msgs/Odometry", header(stamp, ODOM), BASE, placed, moving)


def resting_odometry(stamp: int, pose: Pose) -> Any:
    """In lockstep the body is at rest whenever it is observed."""
    return odometry_message(stamp, pose_message(pose), _ZERO, _ZERO)


def read_odometry(odometry: Any) -> tuple[int, Pose]:
    position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    if not is_near((position.x, position.y, q.w, q.x, q.y, q.z)):
        raise InputError(UNSOUND_ODOMETRY)
    if not (q.w or q.x or q.y or q.z):
        raise InputError(_NULL_POSE)
    if abs(upright(q)) < 0.5:
        raise InputError(_ON_ITS_SIDE)
    return stamp_of(odometry), planar_pose(position, q)


def planar_pose(position: Any, q: Any) -> Pose:
    return Pose(position.x, position.y, quat2euler((q.w, q.x, q.y, q.z))[2]).rounded()


def upright(q: Any) -> float:
    """The cosine of a quaternion's tilt: 1 if it leaves z pointing up, and 0 if it lays z flat."""
    flat, level = q.x * q.x + q.y * q.y, q.w * q.w + q.z * q.z
    return float((level - flat) / (level + flat)) if level + flat else 1.0


def read_links(transforms: Any) -> list[FrameLink]:
    links = []
    for stamped in transforms.transforms:
        t, q = stamped.transform.translation, stamped.transform.rotation
        parent, child = frame_of(stamped), stamped.child_frame_id.lstrip("/")
        links.append(FrameLink(parent, child, (t.x, t.y, t.z), (q.w, q.x, q.y, q.z)))
    return links


def frame_of(stamped: Any) -> str:
    return str(stamped.header.frame_id).lstrip("/")


def goal_message(stamp: int, goal: Point, frame: str = MAP) -> Any:
    return message("geometry_msgs/PoseStamped", header(stamp, frame), pose_message(Pose(*goal, 0.0)))


def links_message(stamp: int, links: Iterable[FrameLink]) -> Any:
    stamped = []
    for parent, child, offset, wxyz in links:
        transform = message("geometry_msgs/Transform", vector_message(offset), quaternion_message(wxyz))
        stamped.append(message("geometry_msgs/TransformStamped", header(stamp, parent), child, transform))
    return message("tf2_msgs/TFMessage", stamped)


def planar_link(parent: str, child: str, pose: Pose) -> FrameLink:
    return FrameLink(parent, child, (pose.x, pose.y, 0.0), euler2quat(0, 0, pose.yaw))


def camera_links(mount: Mount) -> list[FrameLink]:
    tilt = euler2quat(mount.roll, mount.pitch, mount.yaw)
    return [FrameLink(BASE, CAMERA, (mount.x, mount.y, mount.z), tilt), LENS]


def body_transform(stamp: int, pose: Pose) -> Any:
    return links_message(stamp, [planar_link(ODOM, BASE, pose)])
