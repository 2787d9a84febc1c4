"""Which message a base takes on `cmd_vel`. That differs between bases, whatever the distribution."""

from typing import Any

from industrynav_ros.robot.drivers import Drivers, resolve

VELOCITY_TYPES = {"twist": "geometry_msgs/msg/Twist", "twist_stamped": "geometry_msgs/msg/TwistStamped"}


def cmd_vel_listeners(node: Any, drivers: Drivers) -> list[Any]:
    return list(node.get_subscriptions_info_by_topic(resolve(node.get_namespace(), drivers.base.cmd_vel)))


def cmd_vel_types(node: Any, drivers: Drivers) -> set[str]:
    """The configured type, or else those that its listeners use."""
    if chosen := VELOCITY_TYPES.get(drivers.base.cmd_vel_type):
        return {chosen}
    return {listener.topic_type for listener in cmd_vel_listeners(node, drivers)} & {*VELOCITY_TYPES.values()}
