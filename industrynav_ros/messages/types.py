"""Builds, serialises and parses standard messages with rosbags.

Humble, Jazzy and Kilted define the types that we use alike.
"""

import struct
import threading
from functools import cache
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from industrynav_ros.core.errors import InputError

MAX_STRUCTURED_BYTES = 16 * 2**20
"""Size of a message that is no image, map or text. Each list entry in one becomes several Python objects."""
_FLAT = (
    "sensor_msgs/msg/Image",
    "sensor_msgs/msg/CompressedImage",
    "std_msgs/msg/String",
    "nav_msgs/msg/OccupancyGrid",
)
STORE = get_typestore(Stores.ROS2_HUMBLE)
# The TurtleBot 4's types, so that its bags can be read without its packages.
_CREATE_FIELDS = {
    "HazardDetection": "uint8 type",
    "HazardDetectionVector": "irobot_create_msgs/HazardDetection[] detections",
    "DockStatus": "bool dock_visible\nbool is_docked",
    "WheelStatus": "int16 current_ma_left\nint16 current_ma_right\nint16 pwm_left\nint16 pwm_right\n"
    "bool wheels_enabled",
}
_NANOSECONDS = 10**9
# rosbags compiles a type's codec on first use, which two threads must not do at once.
_compiling = threading.Lock()


def message(type_name: str, /, *fields: Any, **named: Any) -> Any:
    """A message of a type such as "std_msgs/String"."""
    return STORE.types[full_name(type_name)](*fields, **named)


def full_name(type_name: str) -> str:
    return type_name if "/msg/" in type_name else type_name.replace("/", "/msg/")


def serialize(value: Any) -> bytes:
    return bytes(STORE.serialize_cdr(value, _compiled(value.__msgtype__)))


def deserialize(data: bytes, type_name: str) -> Any:
    """Parse untrusted CDR by our own definition of the type, or raise InputError. Arrays are not copied."""
    _check_size(data, type_name)
    try:
        return STORE.deserialize_cdr(data, _compiled(type_name))
    except (SerdeError, AssertionError, ValueError, IndexError, struct.error):
        raise InputError(f"It is no valid {type_name} of ROS 2.") from None


def from_ros1(data: bytes, type_name: str) -> bytes:
    """CDR of an untrusted ROS 1 message whose type has the same fields in ROS 2, or an InputError."""
    _check_size(data, type_name)
    try:
        return bytes(STORE.ros1_to_cdr(data, _compiled(type_name)))
    except (SerdeError, AssertionError, ValueError, IndexError, struct.error):
        raise InputError(f"It is no valid {type_name} of ROS 1.") from None


def _check_size(data: bytes, type_name: str) -> None:
    if len(data) > MAX_STRUCTURED_BYTES and full_name(type_name) not in _FLAT:
        raise InputError(f"It is past the limit of {MAX_STRUCTURED_BYTES >> 20} MB for a {type_name}.")


def time_message(stamp: int) -> Any:
    return message("builtin_interfaces/Time", *divmod(stamp, _NANOSECONDS))


def header(stamp: int, frame: str) -> Any:
    return message("std_msgs/Header", time_message(stamp), frame)


def stamp_of(value: Any) -> int:
    """The header's stamp, in nanoseconds."""
    return int(value.header.stamp.sec * _NANOSECONDS + value.header.stamp.nanosec)


@cache
def _compiled(type_name: str) -> str:
    """Compile the type's codec, and return its full name."""
    type_name = full_name(type_name)
    with _compiling:
        if type_name.startswith("irobot_create_msgs/") and type_name not in STORE.types:
            for name, fields in _CREATE_FIELDS.items():
                text = f"std_msgs/Header header\n{fields}"
                STORE.register(get_types_from_msg(text, f"irobot_create_msgs/msg/{name}"))
        STORE.get_msgdef(type_name)
    return type_name
