"""The simulator as a robot's drivers: `cmd_vel` in, sensor streams out."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy

from industrynav_ros.nodes.port import Port
from industrynav_ros.nodes.streaming import stream
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.runs.live.base import WheeledBase, chosen_task
from industrynav_ros.runs.live.settings import LiveSettings
from industrynav_ros.runs.suite import own_task
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world

log = logging.getLogger(__name__)

_TOPIC = "cmd_vel"
_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
_ANY_PUBLISHER = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def run(port: Port, settings: LiveSettings) -> None:
    world = load_world(find_world(settings.world))
    task = chosen_task(world, settings)
    start = task.start if task else own_task(settings.start or (), (0.0, 0.0)).start
    base = WheeledBase(world, start, settings)
    with closing(Renderer(world)) as renderer:
        Velocities(port.node, lambda twist: base.command(twist.linear.x, twist.angular.z))
        goal = f" The goal of {task.id} is {task.goal.x:g},{task.goal.y:g}." if task else ""
        topic = port.node.resolve_topic_name(_TOPIC)
        log.info("In %s at %g,%g, obeying %s.%s", world.name, start.x, start.y, topic, goal)
        stream(port, base, renderer, settings)


class Velocities:
    """DDS lets a node have one type on a topic, so the subscription follows the publishers' type."""

    def __init__(self, node: Any, obey: Callable[[Any], None]) -> None:
        self._node, self._obey_twist, self._has_warned = node, obey, False
        self._subscription = node.create_subscription(Twist, _TOPIC, self._obey, _ANY_PUBLISHER)
        node.create_timer(0.1, self._follow)

    def _obey(self, message: Any) -> None:
        self._obey_twist(getattr(message, "twist", message))

    def _follow(self) -> None:
        node, current = self._node, self._subscription.msg_type
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(_TOPIC))
        offered = {_TYPES[one.topic_type] for one in publishers if one.topic_type in _TYPES}
        if offered and current not in offered:
            node.destroy_subscription(self._subscription)
            self._subscription = node.create_subscription(offered.pop(), _TOPIC, self._obey, _ANY_PUBLISHER)
        elif len(offered) > 1 and not self._has_warned:
            log.warning("cmd_vel has both Twist and TwistStamped. Only %s is obeyed.", current.__name__)
            self._has_warned = True
