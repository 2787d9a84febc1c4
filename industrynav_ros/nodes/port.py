"""The ROS side of a node that stands alone, outside an episode's graph."""

import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.nodes.feeds import ros_type
from industrynav_ros.runs.live.pace import Pace
from industrynav_ros.runs.wire.topics import Post, Topic
from industrynav_ros.runs.wire.types import deserialize, serialize

T = TypeVar("T")
log = logging.getLogger(__name__)

_DEPTH = 10
_POLL = 0.2
"""Python runs signal handlers only between two waits."""


class Port:
    def __init__(self, name: str, namespace: str, ready: Callable[[], None]) -> None:
        self.node = Node(
            name, namespace=namespace, start_parameter_services=False, use_global_arguments=False
        )
        self.ready = ready
        """Tells whoever started this node that it is at work."""
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        self._publishers: dict[str, Any] = {}

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def advertise(self, topics: Iterable[Topic[Any]]) -> None:
        """TF is left out where tf2_msgs could not be built."""
        for topic in topics:
            if topic.name not in self._publishers and (kind := ros_type(topic.type)):
                self._publishers[topic.name] = self.node.create_publisher(kind, topic.name, _qos(topic))

    def publish(self, stamp: int, posts: Iterable[Post]) -> None:
        for topic, value in posts:
            if topic.latched or self.is_watched(topic):
                self.send(topic, serialize(topic.encode(stamp, value)))

    def send(self, topic: Topic[Any], data: bytes) -> None:
        self.advertise([topic])
        if publisher := self._publishers.get(topic.name):
            publisher.publish(data)

    def is_watched(self, topic: Topic[Any]) -> bool:
        self.advertise([topic])
        return bool(topic.name in self._publishers and self._publishers[topic.name].get_subscription_count())

    def listen(self, topic: Topic[T], hear: Callable[[int, T], None]) -> None:
        def receive(data: bytes) -> None:
            assert topic.decode
            try:
                hear(*topic.decode(deserialize(data, topic.type)))
            except InputError as error:
                log.warning("%s dropped a message on %s. %s", self.node.get_name(), topic.name, error)

        self.node.create_subscription(ros_type(topic.type), topic.name, receive, _qos(topic), raw=True)

    def offer_pause(self, pace: Pace) -> None:
        """The services `pause` and `resume`."""
        try:
            from std_srvs.srv import Empty
        except ImportError:
            raise IndustryNavError(
                "The ROS package std_srvs is missing. Install it, or the `ros` extra: pip install '.[ros]'."
            ) from None
        for name, act in (("pause", pace.pause), ("resume", pace.resume)):
            self.node.create_service(Empty, name, lambda _, reply, act=act: act() or reply)
        if pace.paused:
            service = self.node.resolve_service_name("resume")
            log.info("Paused. To start: ros2 service call %s std_srvs/srv/Empty", service)

    def spin(self, seconds: float) -> None:
        """Run callbacks for this long, and at least once."""
        deadline = time.monotonic() + seconds
        while True:
            self._executor.spin_once(timeout_sec=min(max(deadline - time.monotonic(), 0), _POLL))
            if time.monotonic() >= deadline:
                return

    def spin_until(self, holds: Callable[[], object], patience: float) -> None:
        deadline = time.monotonic() + patience
        while not holds() and time.monotonic() < deadline:
            self.spin(0.05)

    def flush(self, patience: float) -> None:
        """Wait until subscribers have all that was published, which would be lost with this node."""
        deadline = time.monotonic() + patience
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))


def _qos(topic: Topic[Any]) -> QoSProfile:
    if topic.latched:
        return QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    return QoSProfile(depth=_DEPTH)
