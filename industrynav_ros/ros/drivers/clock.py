"""The time by which a robot moves, for the whole process: this computer's, or a simulator's after `follow`.

Speeds, ages and heartbeats go by it. What waits for DDS or for a person stays on the wall clock.
"""

import threading
import time
from typing import Any

import rclpy

from industrynav_ros.messages.types import deserialize
from industrynav_ros.navigation.topics import CLOCK
from industrynav_ros.robot.simulated_time import SimulatedTime
from industrynav_ros.ros.messaging.node_io import QUIET_SUBSCRIPTION, qos, take_waiting
from industrynav_ros.ros.messaging.types import required_type

_SHORTEST_WAIT = 0.005
"""Seconds. Simulated time comes in steps, so a shorter wait for it would be a busy loop."""


class _Follower:
    """Gazebo publishes its clock at every step of its physics, by default a thousand times a second.

    That many callbacks would starve the sensors'. So the subscription has a node that nobody spins, and
    the newest message is taken when somebody asks the time.
    """

    def __init__(self, node: Any, topic: str) -> None:
        self.topic = str(node.resolve_topic_name(topic))
        self.node = rclpy.create_node(
            f"_{node.get_name()}_clock",
            namespace=node.get_namespace(),
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._time, self._lock = SimulatedTime(time.monotonic()), threading.Lock()
        kind, profile = required_type(CLOCK.type), qos(1, reliable=False)
        self._subscription = self.node.create_subscription(
            kind, self.topic, self._hear, profile, raw=True, **QUIET_SUBSCRIPTION
        )

    def read(self) -> tuple[float, int]:
        with self._lock:
            take_waiting([self._subscription])
            return self._time.now(time.monotonic()), self._time.stamp

    def is_lost(self) -> bool:
        self.read()
        return self._time.is_lost(time.monotonic())

    def _hear(self, data: bytes) -> None:
        said = deserialize(data, CLOCK.type).clock
        self._time.hear(said.sec * 10**9 + said.nanosec, time.monotonic())


_follower: _Follower | None = None


def follow(node: Any, topic: str) -> None:
    """Take the time from a `rosgraph_msgs/Clock` topic. Call it before anything has asked the time."""
    global _follower  # noqa: PLW0603
    _follower = _Follower(node, topic)


def is_simulated() -> bool:
    return _follower is not None


def lack() -> str | None:
    """Why the simulator's clock is of no use, as a sentence for the user, or None."""
    if not (_follower and _follower.is_lost()):
        return None
    return (
        f"No simulated time comes on {_follower.topic}. Start the simulator and its bridge, or for a real "
        "robot unset use_sim_time and base.clock."
    )


def read() -> tuple[float, int]:
    """`now` and `stamp` of one instant."""
    return _follower.read() if _follower else (time.monotonic(), time.time_ns())


def now() -> float:
    """Seconds that never go back, as `time.monotonic`. They compare only within this process."""
    return read()[0]


def stamp() -> int:
    """Nanoseconds for a message, as `time.time_ns`."""
    return read()[1]


def instant_of(sent: int) -> float:
    """When a message that has just come with this stamp was sent, by `now`."""
    seconds, nanoseconds = read()
    return seconds - max(nanoseconds - sent, 0) / 1e9


def stamp_of(instant: float) -> int:
    """The inverse of `instant_of`."""
    seconds, nanoseconds = read()
    return max(nanoseconds - round((seconds - instant) * 1e9), 0)


def time_to_wait(seconds: float) -> float:
    """Real seconds to wait for so many of this clock's, after which the caller looks again."""
    if seconds <= 0:
        return 0.0
    return max(seconds, _SHORTEST_WAIT) if _follower else seconds
