"""Poses and frames as messages, following REP-103 and REP-105."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from transforms3d.euler import euler2quat, quat2euler
from transforms3d.quaternions import mat2quat

from industrynav_ros.core.camera import OPTICAL_IN_LINK, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.runs.soundness import is_near
from industrynav_ros.runs.wire.types import header, message, stamp_of

MAP, ODOM, BASE = "map", "odom", "base_link"
CAMERA, OPTICAL = "camera_link", "camera_optical_frame"
UNSOUND_ODOMETRY = "Odometry holds a number that is not finite, or absurd. Restart the base's driver."


def pose_message(pose: Pose, z: float = 0.0) -> Any:
    position = message("geometry_msgs/Point", pose.x, pose.y, z)
    return message("geometry_msgs/Pose", position, _quaternion(euler2quat(0, 0, pose.yaw)))


def odometry_message(stamp: int, pose: Pose) -> Any:
    """In lockstep the body is at rest whenever it is observed, so the twist is zero."""
    exact, zero = np.zeros(36), message("geometry_msgs/Vector3", 0.0, 0.0, 0.0)
    twist = message("geometry_msgs/TwistWithCovariance", message("geometry_msgs/Twist", zero, zero), exact)
    placed = message("geometry_msgs/PoseWithCovariance", pose_message(pose), exact)
    return message("nav_msgs/Odometry", header(stamp, ODOM), BASE, placed, twist)


def read_odometry(odometry: Any) -> tuple[int, Pose]:
    position, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    if not is_near((position.x, position.y, q.w, q.x, q.y, q.z)):
        raise InputError(UNSOUND_ODOMETRY)
    return stamp_of(odometry), _planar(position, q).rounded()


def read_links(transforms: Any) -> list[FrameLink]:
    return [_link(stamped) for stamped in transforms.transforms]


def frame_of(stamped: Any) -> str:
    return str(stamped.header.frame_id).lstrip("/")


def goal_message(stamp: int, goal: Point) -> Any:
    return message("geometry_msgs/PoseStamped", header(stamp, MAP), pose_message(Pose(*goal, 0.0)))


def body_transform(stamp: int, pose: Pose) -> Any:
    moving = _transform(stamp, ODOM, BASE, (pose.x, pose.y, 0.0), euler2quat(0, 0, pose.yaw))
    return message("tf2_msgs/TFMessage", [moving])


def static_transforms(stamp: int, mount: Mount) -> Any:
    """Simulated odometry never drifts, so `odom` stays on `map`."""
    origin, tilt = (0.0, 0.0, 0.0), euler2quat(mount.roll, mount.pitch, mount.yaw)
    transforms = [
        _transform(stamp, MAP, ODOM, origin, euler2quat(0, 0, 0)),
        _transform(stamp, BASE, CAMERA, (mount.x, mount.y, mount.z), tilt),
        _transform(stamp, CAMERA, OPTICAL, origin, mat2quat(OPTICAL_IN_LINK)),
    ]
    return message("tf2_msgs/TFMessage", transforms)


def _transform(stamp: int, parent: str, child: str, offset: Sequence[float], wxyz: Sequence[float]) -> Any:
    transform = message(
        "geometry_msgs/Transform", message("geometry_msgs/Vector3", *offset), _quaternion(wxyz)
    )
    return message("geometry_msgs/TransformStamped", header(stamp, parent), child, transform)


def _link(stamped: Any) -> FrameLink:
    t, q = stamped.transform.translation, stamped.transform.rotation
    return FrameLink(
        frame_of(stamped), stamped.child_frame_id.lstrip("/"), (t.x, t.y, t.z), (q.w, q.x, q.y, q.z)
    )


def _quaternion(wxyz: Sequence[float]) -> Any:
    w, x, y, z = map(float, wxyz)
    return message("geometry_msgs/Quaternion", x, y, z, w)


def _planar(position: Any, q: Any) -> Pose:
    return Pose(position.x, position.y, quat2euler((q.w, q.x, q.y, q.z))[2])
