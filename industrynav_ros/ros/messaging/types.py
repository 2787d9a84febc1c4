"""Message types by name, as rclpy knows them."""

import importlib
from typing import Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.messages.types import full_name


def ros_type(type_name: str) -> Any:
    """The class of a type such as "std_msgs/Bool"; None where its package is not installed."""
    package, _, name = full_name(type_name).split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name, None)
    except ImportError:
        return None


def navigate_to_pose_type() -> Any:
    """Nav2's action; None where nav2_msgs is not installed. On the wheels, `ros_environment` builds it."""
    try:
        return importlib.import_module("nav2_msgs.action").NavigateToPose
    except ImportError:
        return None


def required_type(type_name: str) -> Any:
    """None for TF where tf2_msgs could not be built. All else runs without it."""
    package = type_name.partition("/")[0]
    if (kind := ros_type(type_name)) or package == "tf2_msgs":
        return kind
    raise IndustryNavError(f"The ROS package {package} is missing. Install it, or use --engine local.")
