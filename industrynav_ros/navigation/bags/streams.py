"""The topics that a robot's bag holds between its steps."""

from dataclasses import dataclass, replace
from typing import Any

from industrynav_ros.messages.scans import LASER_SCAN
from industrynav_ros.messages.spatial import LIDAR, vector_message
from industrynav_ros.messages.topic import Topic, flag_topic, json_topic
from industrynav_ros.messages.types import header, message


@dataclass(frozen=True)
class SentVelocity:
    """What one of our nodes has just sent on a robot's `cmd_vel`, in m/s and rad/s."""

    speed: float
    turn_speed: float


VELOCITY = json_topic("step/velocity", SentVelocity)
"""How the recorder hears of it. The topics below are only ever stored, and never published."""


def _twist(_stamp: int, sent: SentVelocity) -> Any:
    linear, angular = vector_message((sent.speed, 0, 0)), vector_message((0, 0, sent.turn_speed))
    return message("geometry_msgs/Twist", linear, angular)


def _restamped(stamp: int, laser: Any) -> Any:
    """The driver's own message, in the bag's clock and frames, as each step's images are."""
    return replace(laser, header=header(stamp, LIDAR))


# Under their own names, `ros2 bag play` would drive any base that hears it, or release its emergency stop.
CMD_VEL = Topic[SentVelocity]("recorded/cmd_vel", "geometry_msgs/Twist", _twist)
ESTOP = flag_topic("recorded/estop")
BUMPER = flag_topic("bumper")
SCAN = Topic[Any]("scan", LASER_SCAN, _restamped)
