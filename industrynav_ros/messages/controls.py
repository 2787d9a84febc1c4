"""What users send to steer a simulator or a robot. The nodes take these through rclpy's own types."""

from typing import NamedTuple


class Control(NamedTuple):
    name: str
    types: tuple[str, ...]
    """It takes any of these."""


CMD_VEL = Control("cmd_vel", ("geometry_msgs/Twist", "geometry_msgs/TwistStamped"))
CMD_POSE = Control("cmd_pose", ("geometry_msgs/PoseStamped",))
COMMAND = Control("command", ("std_msgs/String",))
GOAL_POSE = Control("goal_pose", ("geometry_msgs/PoseStamped",))
PAUSE = Control("pause", ("std_srvs/Empty",))
RESUME = Control("resume", ("std_srvs/Empty",))
