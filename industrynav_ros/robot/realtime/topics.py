"""The topics of a body in motion, where they differ from those of the lockstep graph."""

from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.camera import Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages import spatial
from industrynav_ros.messages.topic import Topic, flag_topic
from industrynav_ros.navigation import topics


@dataclass(frozen=True)
class BaseMotion:
    pose: Pose
    speed: float
    turn_speed: float
    origin: Pose | None = None
    """Where `odom` lies in `map`, if that changes."""


@dataclass(frozen=True)
class Frames:
    camera: Mount
    odom_on_map: bool


def _odometry(stamp: int, motion: BaseMotion) -> Any:
    linear, angular = (motion.speed, 0.0, 0.0), (0.0, 0.0, motion.turn_speed)
    return spatial.odometry_message(stamp, spatial.pose_message(motion.pose), linear, angular)


def _moving(stamp: int, motion: BaseMotion) -> Any:
    drift = [spatial.planar_link(spatial.MAP, spatial.ODOM, motion.origin)] if motion.origin else []
    body = spatial.planar_link(spatial.ODOM, spatial.BASE, motion.pose)
    return spatial.links_message(stamp, [body, *drift])


def _static(stamp: int, frames: Frames) -> Any:
    on_map = [spatial.ODOM_ON_MAP] * frames.odom_on_map
    return spatial.links_message(stamp, [*on_map, *spatial.camera_links(frames.camera)])


ODOM = Topic[BaseMotion](topics.ODOM.name, topics.ODOM.type, _odometry)
TF = Topic[BaseMotion](topics.TF.name, topics.TF.type, _moving)
TF_STATIC = Topic[Frames](topics.TF_STATIC.name, topics.TF.type, _static, latched=True)
BUMPER = flag_topic("bumper")
