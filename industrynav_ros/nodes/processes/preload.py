"""What the nodes of a graph share, and so is loaded once, before they are forked. Never rclpy itself."""

import importlib
from contextlib import suppress

import industrynav_ros.runs.bag.recorder
import industrynav_ros.runs.pilot
import industrynav_ros.runs.robot.mission
import industrynav_ros.runs.sequence  # noqa: F401
from industrynav_ros.nodes.messaging.types import ros_type
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.types import STORE, full_name

_OF_ANY_NODE = ("rosidl_generator_py", "rcl_interfaces.msg", "rcl_interfaces.srv")
"""Plain Python, like the messages' classes. Their compiled halves are loaded when a topic is made."""


def preload() -> None:
    for module in _OF_ANY_NODE:
        with suppress(ImportError):
            importlib.import_module(module)
    for topic in vars(topics).values():
        if isinstance(topic, topics.Topic):
            STORE.get_msgdef(full_name(topic.type))
            ros_type(topic.type)
