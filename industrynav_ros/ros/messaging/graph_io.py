"""A node's connection to an episode's graph. Topics arrive in no order, so messages are taken by stamp."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from industrynav_ros.core.readings import Frame
from industrynav_ros.messages.topic import Post, Topic
from industrynav_ros.messages.types import serialize
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import EpisodeState
from industrynav_ros.ros.graph import FRAME, DiscoveryError, Graph
from industrynav_ros.ros.messaging.node_io import LONGEST_WAIT, QUEUE, NodeIO, take_waiting

T = TypeVar("T")


class GraphIO(NodeIO):
    def __init__(self, name: str, graph: Graph) -> None:
        super().__init__(name, graph.namespace)
        self.graph, ports = graph, graph.nodes[name]
        self._inbox: dict[Topic[Any], deque[tuple[int, Any]]] = {
            topic: deque(maxlen=QUEUE) for topic in ports.subscribes
        }
        self._listeners: dict[Topic[Any], Callable[[int, Any], None]] = {}
        self._subscriptions = {
            # A stranger may publish actions, with another QoS.
            topic: self._subscribe(
                topic,
                graph.name_of(topic),
                partial(self._receive, topic),
                quiet=topic is not topics.CMD_ACTION,
            )
            for topic in ports.subscribes
        }
        self._publishers = {
            topic: publisher
            for topic in ports.publishes
            if (publisher := self._publisher(topic, graph.name_of(topic), quiet=True))
        }

    def spin_once(self, timeout: float) -> None:
        """Also takes every heartbeat in, or a busy node would fall behind and call the others silent."""
        super().spin_once(timeout)
        if heartbeats := self._subscriptions.get(topics.HEARTBEAT):
            take_waiting([heartbeats])

    def wait_for_peers(self) -> None:
        """Return once every other node of the graph is matched, so that no first message is lost."""
        deadline = time.monotonic() + self.graph.discovery_timeout
        while missing := self._unmatched():
            if time.monotonic() > deadline:
                otherwise = "" if self.graph.robot else ", or run without ROS: --engine local"
                raise DiscoveryError(
                    f"DDS did not connect {self.name} with its peers on {', '.join(missing)}. Check your "
                    f"firewall and DDS settings{otherwise}."
                )
            self.spin_once(0.05)

    def publish(self, stamp: int, posts: Iterable[Post]) -> None:
        for topic, value in posts:
            if topic in self._publishers:
                self._publishers[topic].publish(serialize(topic.encode(stamp, value)))

    def listen(self, topic: Topic[T], listener: Callable[[int, T], None]) -> None:
        """From now on, hand each message and its stamp to `listener` as it comes."""
        self._listeners[topic] = listener
        while self._inbox[topic]:
            listener(*self._inbox[topic].popleft())

    def is_watched(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph subscribes."""
        return bool(self._publishers[topic].get_subscription_count() > len(self.graph.subscribers(topic)))

    def is_published(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph publishes."""
        publishers = self.node.get_publishers_info_by_topic(self.graph.name_of(topic))
        return len(publishers) > len(self.graph.publishers(topic))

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
        for _ in range(QUEUE):
            self.spin_once(0)
        return [self._inbox[topic].popleft()[1] for _ in range(len(self._inbox[topic]))]

    def _wait(self, candidates: list[Topic[Any]], deadline: float) -> Topic[Any]:
        while not (ready := [topic for topic in candidates if self._inbox[topic]]):
            if time.monotonic() > deadline:
                raise TimeoutError
            self.spin_once(LONGEST_WAIT)
        return ready[0]

    def _receive(self, topic: Topic[Any], stamp: int, value: Any) -> None:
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
        return {endpoint.node_name for endpoint in endpoints(self.graph.name_of(topic))}
