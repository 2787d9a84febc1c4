"""Message types by name, as rclpy knows them, and bytes from anyone as messages."""

import importlib
import struct
from typing import Any

from rosbags.serde import SerdeError

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.runs.wire.types import deserialize, full_name


def ros_type(type_name: str) -> Any:
    """The class of a type such as "std_msgs/Bool"; None where its package is not installed."""
    package, _, name = full_name(type_name).split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name, None)
    except ImportError:
        return None


def required_type(type_name: str) -> Any:
    """None for TF where tf2_msgs could not be built. All else runs without it."""
    package = type_name.partition("/")[0]
    if (kind := ros_type(type_name)) or package == "tf2_msgs":
        return kind
    raise IndustryNavError(f"The ROS package {package} is missing. Install it, or use --engine local.")


def read_message(data: bytes, type_name: str) -> Any:
    """DDS checks nothing of what it carries, not even that a C++ node's text is UTF-8."""
    try:
        return deserialize(data, type_name)
    except (InputError, SerdeError, AssertionError, ValueError, IndexError, struct.error):
        raise InputError(f"It is no valid {type_name}.") from None
