"""What the nodes of a graph share, and so is loaded once, before they are forked. Never rclpy itself."""

import importlib
from contextlib import suppress

import industrynav_ros.navigation.bags.recorder
import industrynav_ros.navigation.planners.runner
import industrynav_ros.navigation.sequence  # noqa: F401
from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import STORE, full_name
from industrynav_ros.navigation import topics
from industrynav_ros.ros.messaging.types import ros_type

_OF_ANY_NODE = ("rosidl_generator_py", "rcl_interfaces.msg", "rcl_interfaces.srv")
"""Plain Python, like the messages' classes. Their compiled halves are loaded when a topic is made."""


def preload() -> None:
    for module in _OF_ANY_NODE:
        with suppress(ImportError):
            importlib.import_module(module)
    for topic in vars(topics).values():
        if isinstance(topic, Topic):
            STORE.get_msgdef(full_name(topic.type))
            ros_type(topic.type)
