"""A simulated body's `cmd_vel`, in whichever type it is published."""

import logging
from collections.abc import Callable
from typing import Any

from industrynav_ros.nodes.drivers.cmd_vel import VELOCITY_TYPES
from industrynav_ros.nodes.messaging.qos import qos
from industrynav_ros.nodes.messaging.types import ros_type
from industrynav_ros.runs.wire import controls

log = logging.getLogger(__name__)

CMD_VEL = controls.CMD_VEL.name
_TYPES = {name: ros_type(name) for name in VELOCITY_TYPES.values()}
_ANY_PUBLISHER = qos(1, reliable=False)


class Velocities:
    """DDS lets a node have one type on a topic, so the subscription follows the publishers' type."""

    def __init__(self, node: Any, obey: Callable[[Any], None]) -> None:
        self._node, self._obey_twist, self._has_warned = node, obey, False
        kind = _TYPES[VELOCITY_TYPES["twist"]]
        self._subscription = node.create_subscription(kind, CMD_VEL, self._obey, _ANY_PUBLISHER)
        node.create_timer(0.1, self._follow)

    def _obey(self, message: Any) -> None:
        self._obey_twist(getattr(message, "twist", message))

    def _follow(self) -> None:
        node, current = self._node, self._subscription.msg_type
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(CMD_VEL))
        offered = {_TYPES[one.topic_type] for one in publishers if one.topic_type in _TYPES}
        if offered and current not in offered:
            node.destroy_subscription(self._subscription)
            self._subscription = node.create_subscription(offered.pop(), CMD_VEL, self._obey, _ANY_PUBLISHER)
        elif len(offered) > 1 and not self._has_warned:
            log.warning("cmd_vel has both Twist and TwistStamped. Only %s is obeyed.", current.__name__)
            self._has_warned = True
