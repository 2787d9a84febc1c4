"""Runs any body in real time: the clock, its pausing, its sensor streams and its `cmd_vel`."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import Any, NoReturn

from industrynav_ros.messages import topic
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime.clock import RealTimeClock
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.stream import TOPICS, Plant, SensorStreams
from industrynav_ros.ros.drivers.cmd_vel import VELOCITY_TYPES
from industrynav_ros.ros.messaging.node_io import qos, steady_timer
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.messaging.types import ros_type

log = logging.getLogger(__name__)

CMD_VEL = topic.CMD_VEL.name
_TYPES = {name: ros_type(name) for name in VELOCITY_TYPES.values()}
_ANY_PUBLISHER = qos(1, reliable=False)


class VelocitySubscriber:
    """Subscribes to `cmd_vel` with the publishers' type, since DDS lets a node have one type on a topic."""

    def __init__(self, node: Any, obey: Callable[[Any], None]) -> None:
        self._node, self._obey_twist, self._has_warned = node, obey, False
        kind = _TYPES[VELOCITY_TYPES["twist"]]
        self._subscription = node.create_subscription(kind, CMD_VEL, self._obey, _ANY_PUBLISHER)
        steady_timer(node, 0.1, self._follow)

    def _obey(self, message: Any) -> None:
        self._obey_twist(getattr(message, "twist", message))

    def _follow(self) -> None:
        node, current = self._node, self._subscription.msg_type
        publishers = node.get_publishers_info_by_topic(CMD_VEL)
        offered = {_TYPES[one.topic_type] for one in publishers if one.topic_type in _TYPES}
        if offered and current not in offered:
            node.destroy_subscription(self._subscription)
            self._subscription = node.create_subscription(offered.pop(), CMD_VEL, self._obey, _ANY_PUBLISHER)
        elif len(offered) > 1 and not self._has_warned:
            log.warning("cmd_vel has both Twist and TwistStamped. Only %s is obeyed.", current.__name__)
            self._has_warned = True


def stream(
    ros: StandaloneIO, plant: Plant, renderer: Renderer, settings: LiveSettings, grain: float = 0.0
) -> NoReturn:
    """Commands come through callbacks on `ros`. With a `grain`, time moves in whole steps of it."""
    ros.advertise([*TOPICS, *(topic for topic, _ in plant.posts())])
    with closing(SensorStreams(plant, renderer, settings, ros)) as streams:
        clock = RealTimeClock(settings.real_time_factor, settings.paused)
        ros.offer_pause(clock)
        log.info("Ready. Ctrl-C ends it.")
        while True:
            ros.spin(clock.until_tick())
            for dt in clock.steps(grain):
                streams.tick(dt)
                ros.spin(0)  # Catching up takes many steps, during which fresh commands must not wait.
