"""Passing a robot's velocities, bumper, emergency stop and scan to the bag of the episode that runs."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from transforms3d.quaternions import mat2quat

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.spatial import BASE, LIDAR
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation.bags import streams
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.bags.streams import VELOCITY
from industrynav_ros.robot.drivers import Drivers, resolve
from industrynav_ros.ros.drivers.driver_topic import DriverTopic
from industrynav_ros.ros.drivers.sensors import REFRESH, Sensors
from industrynav_ros.ros.drivers.switches import READERS
from industrynav_ros.ros.messaging.node_io import steady_timer
from industrynav_ros.ros.messaging.types import ros_type

_STORED_ON = {"bumper": streams.BUMPER, "hazards": streams.BUMPER, "estop": streams.ESTOP}


class StreamRecorder:
    """Subscribes on the caller's node, and writes each message as it comes, so that none piles up.

    The velocities are those that our nodes say they sent. Nothing here subscribes to `cmd_vel`: a subscriber
    there is how a base is recognised, and behind a discovery server it cannot be told whose it is.
    """

    def __init__(self, node: Any, drivers: Drivers) -> None:
        self._node, self._base = node, drivers.base
        self._recorder: Recorder | None = None
        self._is_lidar_placed = False
        self._pressed: dict[str, bool] = {}
        """By the driver file's key, for the switches that have been heard."""
        self._inputs = [self._input(VELOCITY.name, VELOCITY.type, self._on_velocity)]
        for key in _STORED_ON:
            if (topic := getattr(self._base, key)) and ros_type(kind := READERS[key][0]):
                self._inputs.append(self._input(topic, kind, partial(self._on_switch, key)))
        self._sensors = Sensors(node, drivers, {"scan"}, self._on_sample)
        steady_timer(node, REFRESH, self._refresh)

    @contextmanager
    def into(self, recorder: Recorder) -> Iterator[None]:
        """Record while the block runs and the node is spun. Each switch begins with its last known state."""
        self._recorder, self._is_lidar_placed = recorder, False
        try:
            for topic in dict.fromkeys(_STORED_ON[key] for key in self._pressed):
                self._store_switch(topic)
            yield
            for source in self._inputs:  # What ended the episode may still be in a queue.
                source.catch_up()
        finally:
            self._recorder = None

    def _input(self, topic: str, kind: str, deliver: Any) -> DriverTopic:
        return DriverTopic(self._node, {resolve(self._node.get_namespace(), topic): kind}, deliver, "all")

    def _refresh(self) -> None:
        for source in self._inputs:
            source.refresh()

    def _on_velocity(self, text: Any) -> None:
        assert VELOCITY.decode
        try:
            stamp, sent = VELOCITY.decode(text)
        except InputError:
            return
        if self._recorder:
            self._recorder.add_streamed(stamp, (streams.CMD_VEL, sent))

    def _on_switch(self, key: str, message: Any) -> None:
        self._pressed[key] = not READERS[key][1](message).isdisjoint(("bump", "estop"))
        self._store_switch(_STORED_ON[key])

    def _store_switch(self, topic: Topic[bool]) -> None:
        self._store(topic, any(state for key, state in self._pressed.items() if _STORED_ON[key] is topic))

    def _on_sample(self, stream: str) -> None:
        sensors = self._sensors
        if stream != "scan" or not (self._recorder and (sample := sensors.streams["scan"].received)):
            return
        if not self._is_lidar_placed and sensors.scan() and sensors.lidar:
            on_body = sensors.lidar.on_body
            assert on_body is not None
            x, y, z = on_body[:3, 3].tolist()
            offset, rotation = (x, y, z + self._base.frame_height), mat2quat(on_body[:3, :3])
            self._recorder.add_static_link(FrameLink(BASE, LIDAR, offset, rotation))
            self._is_lidar_placed = True
        self._store(streams.SCAN, sample.value)

    def _store(self, topic: Topic[Any], value: object) -> None:
        if self._recorder:
            self._recorder.add_streamed(time.time_ns(), (topic, value))
