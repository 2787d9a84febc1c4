"""Listening to a robot's drivers for a few seconds, exactly as `robot` would."""

import time
from collections import defaultdict
from typing import Any

from industrynav_ros.robot.drivers import Drivers, resolve
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.cmd_vel import cmd_vel_listeners
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.messaging.node_io import node_names
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

_QUIET = 4.0
"""Discovery counts as over once nothing new has turned up for so many seconds."""
_LONGEST = 30.0
_MEASURED = 2.0
SHOWN = 4


class TopicSurvey:
    def __init__(self, ros: StandaloneIO, drivers: Drivers) -> None:
        self._ros, self.node, self.drivers = ros, ros.node, drivers
        self.arrivals: dict[str, list[float]] = defaultdict(list)
        """Of each stream, while rates were measured."""
        self.sensors = Sensors(ros.node, drivers, on_sample=self._note)
        self._discover()
        self.arrivals.clear()
        self.began = clock.now()
        ros.spin_until(lambda: clock.now() >= self.began + _MEASURED, _LONGEST)
        self.ended = clock.now()

    def published(self) -> dict[str, set[str]]:
        """Each topic that somebody publishes, with its types."""
        names = [name for name, _ in self.node.get_topic_names_and_types()]
        return {name: kinds for name in names if (kinds := {p.topic_type for p in self.publishers(name)})}

    def publishers(self, topic: str) -> list[Any]:
        return self.others(self.node.get_publishers_info_by_topic(topic))

    def subscribers(self, topic: str) -> list[Any]:
        return self.others(self.node.get_subscriptions_info_by_topic(topic))

    def others(self, endpoints: list[Any]) -> list[Any]:
        return [endpoint for endpoint in endpoints if endpoint.node_name != self.node.get_name()]

    def in_namespace(self, topics: list[str]) -> list[str]:
        return [topic for topic in topics if topic.startswith(resolve(self.node.get_namespace(), ""))]

    def offer(self, key: str, topics: list[str]) -> str:
        """The fix for a missing topic. Those outside the namespace may be another robot's."""
        inside = self.in_namespace(topics)
        if inside or not topics:
            return f"Set {key} to {' or '.join(inside[:SHOWN])}." if inside else "Start its driver."
        return f"Start its driver, or if {' or '.join(topics[:SHOWN])} is this robot's, set {key} to it."

    def _note(self, stream: str) -> None:
        self.arrivals[stream].append(clock.now())

    def _discover(self) -> None:
        started = changed = time.monotonic()
        known: object = None
        while not self._is_complete() and time.monotonic() < min(changed + _QUIET, started + _LONGEST):
            if (seen := (self.published(), set(self.arrivals))) != known:
                known, changed = seen, time.monotonic()
            self._ros.spin(0.2)

    def _is_complete(self) -> bool:
        return not self.sensors.missing() and bool(cmd_vel_listeners(self.node, self.drivers.base))


def names(endpoints: list[Any]) -> str:
    return ", ".join(sorted(set(node_names(endpoints))))
