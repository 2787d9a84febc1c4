"""Bumper, emergency stop, hazards and dock. A press between two looks is never lost."""

import logging
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from industrynav_ros.core.drivers import BaseDriver, resolve
from industrynav_ros.core.samples import Contacts
from industrynav_ros.nodes.drivers.driver_topic import DriverTopic
from industrynav_ros.nodes.messaging.types import ros_type
from industrynav_ros.runs.wire.sensors import DOCK, HAZARDS, read_hazards

log = logging.getLogger(__name__)

_DISCOVERY_PATIENCE = 5.0
_LATCH_PATIENCE = 2.0
_BOOL = "std_msgs/Bool"
_READERS: dict[str, tuple[str, Callable[[Any], set[str]]]] = {
    "bumper": (_BOOL, lambda flag: {"bump"} if flag.data else set()),
    "estop": (_BOOL, lambda flag: {"estop"} if flag.data else set()),
    "hazards": (HAZARDS, read_hazards),
    "dock": (DOCK, lambda status: {"docked"} if status.is_docked else set()),
}
NO_CREATE_MSGS = (
    "irobot_create_msgs is not installed, so the base's bumper, cliff and dock messages are not read. "
    "Source a ROS 2 that has it: sudo apt install ros-$ROS_DISTRO-irobot-create-msgs."
)


class Switches:
    def __init__(self, node: Any, base: BaseDriver, on_message: Callable[[], None]) -> None:
        self._on_message = on_message
        self._held: dict[str, set[str]] = {}
        self._found: dict[str, float] = {}
        self._unread: set[str] = set()
        topics = {
            key: resolve(node.get_namespace(), name) for key in _READERS if (name := getattr(base, key))
        }
        self.inputs = {
            key: DriverTopic(node, {topic: _READERS[key][0]}, partial(self._receive, key), "urgent")
            for key, topic in topics.items()
            if ros_type(_READERS[key][0])
        }
        self._base = base
        self._warn_at = time.monotonic() + _DISCOVERY_PATIENCE
        if self.inputs.keys() != topics.keys():
            log.warning(NO_CREATE_MSGS)

    def refresh(self) -> None:
        for source in self.inputs.values():
            source.refresh()
        if time.monotonic() > self._warn_at:
            self._warn_at = math.inf
            if (found := self.inputs.get("hazards")) and not found.offered:
                log.warning("Nobody publishes %s, so a bump is not felt. %s", found.topic, self._base.hint)

    def pending(self) -> list[str]:
        """Topics whose latched state is still on its way. A publisher need not have latched any."""
        now = time.monotonic()
        waiting = [source.topic for source in self.inputs.values() if source.awaits_latched]
        return [topic for topic in waiting if now < self._found.setdefault(topic, now) + _LATCH_PATIENCE]

    def read(self) -> Contacts:
        active, self._unread = self._unread.union(*self._held.values()), set()
        hazard = next((name for name in ("stall", "cliff", "wheel_drop") if name in active), None)
        return Contacts("bump" in active, "estop" in active, hazard, bool(self._held.get("dock")))

    def _receive(self, key: str, message: Any) -> None:
        self._held[key] = _READERS[key][1](message)
        self._unread |= self._held[key]
        self._on_message()
