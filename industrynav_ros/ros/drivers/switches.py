"""Subscriptions to the bumper, e-stop, hazards and dock. A press between two reads is never lost."""

import importlib
import logging
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.readings import Contacts
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.sensors import DOCK, HAZARDS, WHEELS, read_hazards
from industrynav_ros.robot.drivers import BaseDriver, resolve
from industrynav_ros.robot.switches import BaseEstop, SafetySwitches, release_command
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.driver_topic import DriverTopic
from industrynav_ros.ros.messaging.types import ros_type

log = logging.getLogger(__name__)


class EstopService:
    """Client of the base's e-stop service. No call blocks, since the same loop checks each depth frame."""

    def __init__(self, node: Any, name: str, stop: BaseEstop) -> None:
        self._type = importlib.import_module("irobot_create_msgs.srv").EStop
        self._client, self._name, self._stop = node.create_client(self._type, name), name, stop
        self._pending: Any = None
        self._told: tuple[bool, bool] | None = None

    def is_served(self) -> bool:
        return bool(self._client.service_is_ready())

    def call(self, is_on: bool) -> None:
        if self._pending and not self._pending.done():
            self._client.remove_pending_request(self._pending)
        self._pending = self._client.call_async(self._type.Request(e_stop_on=is_on))
        self._pending.add_done_callback(partial(self._on_answer, is_on))

    def _on_answer(self, is_on: bool, future: Any) -> None:
        answer = future.result()
        self._stop.hear_answer(is_on, answer.success)
        if not answer.success:
            if self._told != (is_on, False):
                deed = "set" if is_on else "release"
                log.warning("%s did not %s the base's stop: %s", self._name, deed, one_line(answer.message))
        elif is_on:
            log.warning(
                "The base's own emergency stop is set too. The next goal of this run releases it. After the "
                "run, use: %s",
                release_command(self._name),
            )
        else:
            log.info("The base's own emergency stop is released for the new goal.")
        self._told = is_on, answer.success


_DISCOVERY_PATIENCE = 5.0
_LATCH_PATIENCE = 2.0
_BOOL = "std_msgs/Bool"
READERS: dict[str, tuple[str, Callable[[Any], set[str]]]] = {
    "bumper": (_BOOL, lambda flag: {"bump"} if flag.data else set()),
    "estop": (_BOOL, lambda flag: {"estop"} if flag.data else set()),
    "hazards": (HAZARDS, read_hazards),
    "dock": (DOCK, lambda status: {"docked"} if status.is_docked else set()),
}
NO_CREATE_MSGS = (
    "irobot_create_msgs is not installed, so the base's bumper, cliff sensors, dock and emergency stop "
    "cannot be used, and the robot will not drive. ROS from pip lacks it. Source the release of ROS 2 that "
    "the robot runs, run `sudo apt install ros-$ROS_DISTRO-irobot-create-msgs`, and start again in that "
    "terminal: by scripts/industrynav, or from an install without the extra `ros`."
)


class SwitchListener:
    """Feeds the switches' messages into `state`. It calls no service until `arm` is called."""

    def __init__(self, node: Any, base: BaseDriver, on_message: Callable[[], None]) -> None:
        names = {
            key: resolve(node.get_namespace(), name)
            for key in (*READERS, "wheels", "estop_service")
            if (name := getattr(base, key))
        }
        self._node, self._on_message = node, on_message
        self._base = base.model_copy(update=names)
        self._service: EstopService | None = None
        self.state = SafetySwitches(self._base, self._call)
        self.inputs = {
            key: DriverTopic(node, {names[key]: kind}, partial(self._receive, key), "urgent")
            for key, (kind, _) in READERS.items()
            if key in names and ros_type(kind)
        }
        self._wheels = None
        if self._base.wheels and ros_type(WHEELS):
            self._wheels = DriverTopic(node, {self._base.wheels: WHEELS}, self._receive_wheels)
        self._release_due = math.inf
        """When a bumper that says nothing of its release counts as free."""
        self._found: dict[str, float] = {}
        self._silent: list[str] = []
        self._warn_at = time.monotonic() + _DISCOVERY_PATIENCE
        self.lacks_types = not ros_type(HAZARDS) and bool(names.keys() - {"bumper", "estop"})

    def arm(self) -> None:
        """Call it before driving. A true on `estop` then also sets the base's own stop, if it has one."""
        if self.lacks_types:
            raise InputError(NO_CREATE_MSGS)
        if self._base.estop_service:
            self._service = EstopService(self._node, self._base.estop_service, self.state.base_estop)

    def refresh(self) -> None:
        for key in self.inputs:
            self._count_publishers(key)
        if self._wheels:
            self._wheels.refresh()
        self.update()
        now = time.monotonic()
        silent = self.state.silent(now)
        for topic in set(silent) - set(self._silent):
            log.warning("%s has fallen silent. The robot stands until it is heard again.", topic)
        self._silent = silent
        if now > self._warn_at:
            self._warn_at = math.inf
            if (found := self.inputs.get("hazards")) and not found.offered:
                log.warning("Nobody publishes %s, so a bump is not felt. %s", found.topic, self._base.hint)
            if self._service and not self._service.is_served():
                log.warning("Nobody serves %s, so `estop` only sends zeros.", self._base.estop_service)

    def update(self) -> None:
        self._catch_up()
        for key, source in self.inputs.items():
            if (switch := self.state.switches[key]).needs_reread:
                switch.needs_reread = False
                source.reread()
        self.state.update(time.monotonic(), bool(self._service and self._service.is_served()))

    def reset(self, given: int, answer: Callable[[str], None]) -> None:
        """As `SafetySwitches.reset`, for a goal that was `given` at a stamp of the wall clock."""
        now = time.monotonic()
        self.state.reset(now, now - max(time.time_ns() - given, 0) / 1e9, answer)
        self.update()

    def pending(self) -> list[str]:
        """Topics whose latched state is still on its way. A publisher need not have latched any."""
        now = time.monotonic()
        waiting = [source.topic for source in self.inputs.values() if source.awaits_latched]
        return [topic for topic in waiting if now < self._found.setdefault(topic, now) + _LATCH_PATIENCE]

    def read(self) -> Contacts:
        self._catch_up()
        return self.state.read(time.monotonic())

    def _catch_up(self) -> None:
        """On a busy computer a true would wait behind repeated falses, and a heartbeat would seem silent."""
        for source in self.inputs.values():
            source.catch_up()
        if clock.now() >= self._release_due:
            self._release_due = math.inf
            self.state.hear("bumper", set(), time.monotonic())

    def _count_publishers(self, key: str) -> None:
        source, switch = self.inputs[key], self.state.switches[key]
        source.refresh()
        switch.latched_publishers = sum(offer.latched for offer in source.publishers)
        switch.volatile_publishers = len(source.publishers) - switch.latched_publishers

    def _receive(self, key: str, message: Any) -> None:
        said, is_live = READERS[key][1](message), not self.inputs[key].is_delivering_latched
        if self.state.switches[key].active - said and self.state.switches[key].publishers <= 1:
            self._count_publishers(key)  # The false may be the first word of a second publisher.
        self.state.hear(key, said, time.monotonic(), is_live)
        if key == "bumper" and self._base.bumper_release:
            self._release_due = clock.now() + self._base.bumper_release if said else math.inf
        if key == "estop" and said and self._service:
            self.state.base_estop.update(time.monotonic(), self._service.is_served())
        self._on_message()

    def _receive_wheels(self, status: Any) -> None:
        self.state.base_estop.hear_wheels(status.wheels_enabled)

    def _call(self, is_on: bool) -> None:
        assert self._service
        self._service.call(is_on)
