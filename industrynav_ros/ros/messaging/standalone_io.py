"""What a node that runs alone has beyond any other: pausing, and a check that its clock runs."""

import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

from rclpy.duration import Duration

from industrynav_ros.messages.health import Health, Level
from industrynav_ros.messages.topic import PAUSE, RESUME, Topic
from industrynav_ros.navigation.topics import CLOCK
from industrynav_ros.robot.realtime.clock import RealTimeClock
from industrynav_ros.ros.executables import Wiring
from industrynav_ros.ros.messaging.node_io import NodeIO

T = TypeVar("T")
log = logging.getLogger(__name__)
_CLOCK_PATIENCE = 3
"""Checks of health, which are a second apart."""


class StandaloneIO(NodeIO):
    def __init__(self, node: Any, name: str, wiring: Wiring, output: Callable[[object], None]) -> None:
        super().__init__(node, name, wiring, output)
        self._clockless_checks = 0

    def listen(self, topic: Topic[T], hear: Callable[[int, T], None]) -> None:
        self.subscribe_as(topic, topic.name, hear, quiet=False)

    def offer_pause(self, clock: RealTimeClock) -> None:
        """The services `pause` and `resume`."""
        from std_srvs.srv import Empty

        for name, act in ((PAUSE.name, clock.pause), (RESUME.name, clock.resume)):
            self.node.create_service(Empty, name, lambda _, reply, act=act: act() or reply)
        if clock.paused:
            service = self.node.resolve_service_name(RESUME.name)
            log.info("Paused. To start: ros2 service call %s std_srvs/srv/Empty", service)

    def spin_until(self, holds: Callable[[], object], patience: float) -> None:
        deadline = time.monotonic() + patience
        while not holds() and time.monotonic() < deadline:
            self.spin(0.05)

    def flush(self, patience: float) -> None:
        """Wait until subscribers have all that was published, which would be lost with this node."""
        deadline = time.monotonic() + patience
        for publisher in filter(None, self._publishers.values()):
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))

    def _check_health(self) -> Health:
        """With `use_sim_time` and no clock, no period ends and no sensor ages."""
        health = super()._check_health()
        self._clockless_checks = 0 if self.now() else self._clockless_checks + 1
        if self._clockless_checks < _CLOCK_PATIENCE or CLOCK.name in self._publishers:
            return health
        text = f"Waiting for {self.node.resolve_topic_name('/clock')}, since use_sim_time is set."
        if self._clockless_checks == _CLOCK_PATIENCE:
            log.warning("%s", text)
        if health.level is Level.WARN:
            text += f" {health.text}"
        return health if health.level is Level.ERROR else health._replace(level=Level.WARN, text=text)
