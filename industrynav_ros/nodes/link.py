"""A node's connection to the graph. Topics arrive in no order, so messages are taken by their stamp.

Messages cross rclpy already serialised. The same codecs then serve the graph and the bags, and an image is
never converted item by item.
"""

import importlib
import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.observation import Frame
from industrynav_ros.nodes.graph import FRAME, DiscoveryError, Graph
from industrynav_ros.nodes.images import read_any_rgb
from industrynav_ros.nodes.quiet import QUIET_PUBLISHER, QUIET_SUBSCRIPTION
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import EpisodeState
from industrynav_ros.runs.wire.topics import Post, Topic
from industrynav_ros.runs.wire.types import deserialize, serialize

T = TypeVar("T")
log = logging.getLogger(__name__)

_DEPTH = 10
_DISCOVERY_TIMEOUT = 15.0
"""From when every node has made its topics. Discovery takes under a second."""
_POLL = 0.2
"""Python runs signal handlers only between two waits."""


class Link:
    def __init__(self, name: str, graph: Graph) -> None:
        self.name, self.graph = name, graph
        self.node = Node(
            name, namespace=graph.namespace, start_parameter_services=False, use_global_arguments=False
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)
        ports = graph.nodes[name]
        self._inbox: dict[Topic[Any], deque[tuple[int, Any]]] = {
            topic: deque(maxlen=_DEPTH) for topic in ports.subscribes
        }
        self._listeners: dict[Topic[Any], Callable[[int, Any], None]] = {}
        for topic in ports.subscribes:
            callback = partial(self._receive, topic)
            quiet = {} if topic is topics.CMD_ACTION else QUIET_SUBSCRIPTION  # A stranger may publish it.
            self.node.create_subscription(
                ros_type(topic), graph.name_of(topic), callback, qos(topic, _DEPTH), raw=True, **quiet
            )
        self._publishers = {
            topic: self.node.create_publisher(
                kind, graph.name_of(topic), qos(topic, 1 if topic.latched else _DEPTH), **QUIET_PUBLISHER
            )
            for topic in ports.publishes
            if (kind := ros_type(topic))
        }

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def wait_for_peers(self) -> None:
        """Return once every other node of the graph is matched, so that no first message is lost."""
        deadline = time.monotonic() + _DISCOVERY_TIMEOUT
        while missing := self._unmatched():
            if time.monotonic() > deadline:
                otherwise = "" if self.graph.robot else ", or run without ROS: --engine local"
                raise DiscoveryError(
                    f"DDS did not connect {self.name} with its peers on {', '.join(missing)}. Check your "
                    f"firewall and DDS settings{otherwise}."
                )
            self._executor.spin_once(timeout_sec=0.05)

    def publish(self, stamp: int, posts: Iterable[Post]) -> None:
        for topic, value in posts:
            if topic in self._publishers:
                self._publishers[topic].publish(serialize(topic.encode(stamp, value)))

    def listen(self, topic: Topic[T], listener: Callable[[int, T], None]) -> None:
        """From now on, hand each message and its stamp to `listener` as it comes."""
        self._listeners[topic] = listener
        while self._inbox[topic]:
            listener(*self._inbox[topic].popleft())

    def spin(self, timeout: float) -> None:
        """Take one message in, or wait so long for one."""
        self._executor.spin_once(timeout_sec=timeout)

    def is_watched(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph subscribes."""
        return bool(self._publishers[topic].get_subscription_count() > len(self.graph.subscribers(topic)))

    def is_published(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph publishes."""
        return bool(self.node.count_publishers(self.graph.name_of(topic)) > len(self.graph.publishers(topic)))

    def take(
        self, topic: Topic[T], wanted: Callable[[int, T], bool] = lambda *_: True, timeout: float = math.inf
    ) -> tuple[int, T]:
        """The first wanted message and its stamp. Earlier ones are dropped. Raises TimeoutError."""
        deadline = time.monotonic() + timeout
        while True:
            self._wait([topic], deadline)
            stamp, value = self._inbox[topic].popleft()
            if wanted(stamp, value):
                return stamp, value

    def at(self, topic: Topic[T], stamp: int, timeout: float = math.inf) -> T:
        return self.take(topic, lambda found, _: found == stamp, timeout)[1]

    def frame_at(self, stamp: int, top_down: bool = False) -> Frame:
        parts = (self.at(topic, stamp) for topic in FRAME)
        pose, rgb, depth, intrinsics = parts
        return Frame(pose, rgb, depth, intrinsics, self.at(topics.TOP_DOWN, stamp) if top_down else None)

    def next_episode(self) -> EpisodeState:
        return self.take(topics.EPISODE, lambda _, state: state.state == "running")[1]

    def until_episode_ends(self, topic: Topic[T]) -> Iterable[tuple[int, T]]:
        """The messages of a topic that is silent between episodes, until there is news on `episode`."""
        while self._wait([topic, topics.EPISODE], math.inf) is topic:
            yield self.take(topic)

    def drain(self, topic: Topic[T]) -> list[T]:
        """Remove and return what has arrived so far."""
        for _ in range(_DEPTH):
            self._executor.spin_once(timeout_sec=0)
        return [self._inbox[topic].popleft()[1] for _ in range(len(self._inbox[topic]))]

    def _wait(self, candidates: list[Topic[Any]], deadline: float) -> Topic[Any]:
        while not (ready := [topic for topic in candidates if self._inbox[topic]]):
            if time.monotonic() > deadline:
                raise TimeoutError
            self._executor.spin_once(timeout_sec=_POLL)
        return ready[0]

    def _receive(self, topic: Topic[Any], data: bytes) -> None:
        decode = read_any_rgb if topic is topics.RGB else topic.decode
        assert decode
        try:
            stamp, value = decode(deserialize(data, topic.type))
        except InputError as error:
            log.warning("%s dropped a message on %s. %s", self.name, topic.name, error)
            return
        if self.graph.is_foreign(topic, stamp):
            return
        if topic in self._listeners:
            self._listeners[topic](stamp, value)
        else:
            self._inbox[topic].append((stamp, value))

    def _unmatched(self) -> list[str]:
        unheard = [
            topic.name
            for topic, publisher in self._publishers.items()
            if publisher.get_subscription_count() < len(self.graph.subscribers(topic))
            or self.graph.subscribers(topic) - self._names(self.node.get_subscriptions_info_by_topic, topic)
        ]
        return unheard + [
            topic.name
            for topic in self._inbox
            if self.graph.publishers(topic) - self._names(self.node.get_publishers_info_by_topic, topic)
        ]

    def _names(self, endpoints: Callable[[str], list[Any]], topic: Topic[Any]) -> set[str]:
        return {
            endpoint.node_name
            for endpoint in endpoints(self.node.resolve_topic_name(self.graph.name_of(topic)))
        }


def ros_type(topic: Topic[Any]) -> Any:
    """None for TF where tf2_msgs could not be built. All else runs without it."""
    package, name = topic.type.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except ModuleNotFoundError:
        if package == "tf2_msgs":
            return None
        raise IndustryNavError(
            f"The ROS package {package} is missing. Install it, or use --engine local."
        ) from None


def qos(topic: Topic[Any], depth: int) -> QoSProfile:
    durability = DurabilityPolicy.TRANSIENT_LOCAL if topic.latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.RELIABLE, durability=durability)
