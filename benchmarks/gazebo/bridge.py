"""Stands in for `ros_gz_bridge`, which cannot be installed without a full ROS, and reads the same file."""

import array
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import yaml

from industrynav_ros.ros.messaging.types import ros_type

_QUEUE = 10
"""Reliable and volatile, as `ros_gz_bridge` has it."""


@contextmanager
def bridging(node: Any, file: Path, environment: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    """Carry the file's topics for as long as `node` is spun. `environment` is that of a `Gazebo`."""
    entries, (ours, theirs) = yaml.safe_load(file.read_text()), Pipe()
    with theirs:
        words = ["python", str(Path(__file__).with_name("relay.py")), str(theirs.fileno())]
        relay = subprocess.Popen(words, env=environment, pass_fds=[theirs.fileno()], start_new_session=True)
    ours.send(entries)
    publishers = {}
    for index, entry in enumerate(entries):
        kind, topic = ros_type(entry["ros_type_name"]), entry["ros_topic_name"]
        if entry["direction"] == "GZ_TO_ROS":
            publishers[index] = node.create_publisher(kind, topic, _QUEUE)
        else:
            node.create_subscription(kind, topic, partial(_to_gazebo, ours, index), _QUEUE)
    reader = threading.Thread(target=_to_ros, args=(ours, publishers), daemon=True)
    reader.start()
    try:
        yield relay
    finally:
        relay.kill()
        relay.wait()
        reader.join()


def _to_gazebo(relay: Connection, index: int, message: Any) -> None:
    relay.send((index, _fields(message)))


def _to_ros(relay: Connection, publishers: Mapping[int, Any]) -> None:
    with suppress(EOFError, OSError):
        while True:
            index, fields = relay.recv()
            publishers[index].publish(_filled(publishers[index].msg_type(), fields))


def _fields(value: Any) -> Any:
    if not hasattr(value, "get_fields_and_field_types"):
        return value
    return {name: _fields(getattr(value, name)) for name in value.get_fields_and_field_types()}


def _filled(message: Any, fields: Mapping[str, Any]) -> Any:
    for name, value in fields.items():
        if isinstance(value, dict):
            _filled(getattr(message, name), value)
        elif name == "transforms":
            message.transforms = [_filled(ros_type("geometry_msgs/TransformStamped")(), one) for one in value]
        elif isinstance(empty := getattr(message, name), array.array):
            setattr(message, name, array.array(empty.typecode, value))
        else:
            setattr(message, name, value)
    return message
