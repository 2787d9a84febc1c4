"""Keeps a simulated goal from moving a real robot, by what the ROS graph shows."""

import time
from collections.abc import Iterator
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.topic import CMD_VEL, GOAL_POSE, NAVIGATE_TO_POSE
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.stack import NEVER_THE_ROOT
from industrynav_ros.ros.drivers.cmd_vel import VELOCITY_TYPES
from industrynav_ros.ros.messaging.node_io import countdown, node_names
from industrynav_ros.ros.stack.goals import ACTION_STATUS

_SENSORS = (topics.ODOM, topics.SCAN, topics.MAP, topics.DEPTH, topics.RGB)
_ONLOOKERS = ("_ros2cli_", "rosbag2_recorder")
"""How the nodes of `ros2 topic echo` and `ros2 bag record` are named."""
_UNNAMED = "_UNKNOWN_"
_NAMING = 0.5
"""Seconds for DDS to tell whose a new publisher or subscription is."""


def require_own_namespace(node: Any) -> None:
    """Raise an InputError in the root, or if a remapping would lead a goal or a sensor past the guard."""
    home = node.get_namespace()
    if home == "/":
        raise InputError(NEVER_THE_ROOT)
    names = (
        CMD_VEL.name,
        GOAL_POSE.name,
        NAVIGATE_TO_POSE,
        ACTION_STATUS,
        *(topic.name for topic in _SENSORS),
    )
    resolved = {name: node.resolve_topic_name(name) for name in names}
    for service in (f"{NAVIGATE_TO_POSE}/_action/send_goal", f"{NAVIGATE_TO_POSE}/_action/cancel_goal"):
        resolved[service] = node.resolve_service_name(service)
    for name, actual in resolved.items():
        if actual != f"{home}/{name}":
            raise InputError(
                f"{name} is remapped to {actual}. A stack is scored only on the plain names in {home}, which "
                "are watched for a real base. Remap in the stack instead."
            )


def signs_of_a_base(node: Any) -> list[str]:
    """Whatever suggests that a goal in the node's namespace could move something but our simulator."""
    for _ in countdown(_NAMING):
        signs = list(dict.fromkeys(_signs(node)))
        if not any(_UNNAMED in sign for sign in signs):
            break
        time.sleep(0.02)
    return [one_line(sign) for sign in signs]


def _signs(node: Any) -> Iterator[str]:
    inside, own = f"{node.get_namespace()}/", node.get_fully_qualified_name()
    cmd_vel, odom = inside + CMD_VEL.name, inside + topics.ODOM.name
    for listener in node_names(node.get_subscriptions_info_by_topic(cmd_vel)):
        if listener != own and not listener.rpartition("/")[2].startswith(_ONLOOKERS):
            yield f"{listener} listens to {cmd_vel}"
    stack = {
        *node_names(node.get_subscriptions_info_by_topic(inside + GOAL_POSE.name)),
        *node_names(node.get_publishers_info_by_topic(inside + ACTION_STATUS)),
        *node_names(node.get_publishers_info_by_topic(cmd_vel)),
    }
    for topic, kinds in node.get_topic_names_and_types():
        if topic.startswith(inside) and topic.endswith(f"/{topics.ODOM.name}"):
            publishers = node_names(node.get_publishers_info_by_topic(topic))
            # One publisher is ours, if we have made it yet. Another may well have our name.
            if own in publishers and any(ours.topic_name == topic == odom for ours in node.publishers):
                publishers.remove(own)
            yield from (f"{name} publishes {topic}" for name in publishers)
        elif not topic.startswith(inside) and not set(kinds).isdisjoint(VELOCITY_TYPES.values()):
            for name in node_names(node.get_publishers_info_by_topic(topic)):
                if name.startswith(inside) or name in stack:
                    yield f"{name} also sends velocities on {topic}"
