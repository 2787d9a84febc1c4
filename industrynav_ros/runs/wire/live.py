"""The topics of a body in motion, where they differ from those of the lockstep graph."""

from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.camera import Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.runs.wire import spatial, topics
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.runs.wire.types import message


@dataclass(frozen=True)
class Motion:
    pose: Pose
    speed: float
    turn_speed: float
    origin: Pose | None = None
    """Where `odom` lies in `map`, if that changes."""


@dataclass(frozen=True)
class Frames:
    camera: Mount
    odom_on_map: bool


def _odometry(stamp: int, motion: Motion) -> Any:
    odometry = spatial.odometry_message(stamp, motion.pose)
    odometry.twist.twist = message(
        "geometry_msgs/Twist",
        message("geometry_msgs/Vector3", motion.speed, 0.0, 0.0),
        message("geometry_msgs/Vector3", 0.0, 0.0, motion.turn_speed),
    )
    return odometry


def _moving(stamp: int, motion: Motion) -> Any:
    tf = spatial.body_transform(stamp, motion.pose)
    if motion.origin:
        (drift,) = spatial.body_transform(stamp, motion.origin).transforms
        drift.header.frame_id, drift.child_frame_id = spatial.MAP, spatial.ODOM
        tf.transforms.append(drift)
    return tf


def _static(stamp: int, frames: Frames) -> Any:
    tf = spatial.static_transforms(stamp, frames.camera)
    tf.transforms = [t for t in tf.transforms if frames.odom_on_map or t.child_frame_id != spatial.ODOM]
    return tf


ODOM = Topic[Motion](topics.ODOM.name, topics.ODOM.type, _odometry)
TF = Topic[Motion](topics.TF.name, topics.TF.type, _moving)
TF_STATIC = Topic[Frames](topics.TF_STATIC.name, topics.TF.type, _static, latched=True)
BUMPER = Topic[bool]("bumper", "std_msgs/Bool", lambda _, pressed: message("std_msgs/Bool", pressed))
