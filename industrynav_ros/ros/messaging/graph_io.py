"""A node's connection to its run's graph. Topics arrive in no order, so messages are taken by stamp."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from industrynav_ros.core.readings import Frame
from industrynav_ros.messages.topic import Post, Topic
from industrynav_ros.messages.types import serialize
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import EpisodeState
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationRun
from industrynav_ros.ros.graph import FRAME, OPEN_TO_STRANGERS, PRESENCE, Graph
from industrynav_ros.ros.messaging.node_io import LONGEST_WAIT, QUEUE, NodeIO, countdown, take_waiting

T = TypeVar("T")


def run_id(io: NodeIO) -> str:
    return io.wiring.run_id or "default"


class GraphIO:
    """`namespace` is that of a further graph, for an episode_node that runs several."""

    def __init__(self, io: NodeIO, graph: Graph, namespace: str = "") -> None:
        self.io, self.node, self.name, self.graph = io, io.node, io.name, graph
        self.namespace, self._prefix = namespace or io.node.get_namespace(), namespace and f"{namespace}/"
        self._has_scan = graph.scan
        """Whether the frames of this episode come with one. A sweep may give only some rows a scan."""
        ports = graph.nodes[io.name]
        self._inbox: dict[Topic[Any], deque[tuple[int, Any]]] = {
            topic: deque(maxlen=self._depth(topic)) for topic in ports.subscribes
        }
        self._listeners: dict[Topic[Any], Callable[[int, Any], None]] = {}
        self._codecs = {
            topic: topic if topic in OPEN_TO_STRANGERS else topic.in_run(run_id(io))
            for topic in (*ports.subscribes, *ports.publishes)
        }
        self._subscriptions = {topic: self._subscribe(topic) for topic in ports.subscribes}
        self._publishers = {
            topic: publisher
            for topic in ports.publishes
            if (publisher := io.advertise_as(topic, self.name_of(topic)))
        }

    def name_of(self, topic: Topic[Any]) -> str:
        return self._prefix + self.graph.name_of(topic)

    def folder_of(self, state: EpisodeState) -> EpisodeFolder:
        return NavigationRun(Path(self.graph.rows[state.row].folder)).episode(state.id)

    def with_secret(self, state: EpisodeState) -> EpisodeState:
        """With the answer to a job in words, which no topic carries. It is for what is stored."""
        return replace(state, task=self.folder_of(state).with_secret(state.task))

    def world_file(self, state: EpisodeState) -> Path:
        first = next(iter(self.graph.rows.values()))
        return NavigationRun(Path(first.folder)).world_file(state.task.world)

    def spin_once(self, timeout: float) -> None:
        """Also takes every heartbeat in, or a busy node would fall behind and call the others silent."""
        self.io.spin_once(timeout)
        if heartbeats := self._subscriptions.get(topics.HEARTBEAT):
            take_waiting([heartbeats])

    def spin(self, seconds: float) -> None:
        for _ in countdown(seconds):
            self.spin_once(min(seconds, LONGEST_WAIT))

    def publish(self, stamp: int, posts: Iterable[Post]) -> None:
        for topic, value in posts:
            if topic in self._publishers:
                self._publishers[topic].publish(serialize(self._codecs[topic].encode(stamp, value)))

    def listen(self, topic: Topic[T], listener: Callable[[int, T], None]) -> None:
        """From now on, hand each message and its stamp to `listener` as it comes."""
        with self.io.news:
            self._listeners[topic] = listener
            while self._inbox[topic]:
                listener(*self._inbox[topic].popleft())

    def is_watched(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph subscribes."""
        return bool(self._publishers[topic].get_subscription_count() > len(self.graph.subscribers(topic)))

    def is_published(self, topic: Topic[Any]) -> bool:
        """Whether anyone outside the graph publishes."""
        publishers = self.node.get_publishers_info_by_topic(self.name_of(topic))
        return len(publishers) > len(self.graph.publishers(topic))

    def unmatched(self, names: dict[str, str]) -> list[str]:
        """The topics on which DDS has not connected this node with its peers, given their ROS names."""

        def lacks(executables: set[str], endpoints: Callable[[str], list[Any]], topic: Topic[Any]) -> bool:
            found = {endpoint.node_name for endpoint in endpoints(self.name_of(topic))}
            return any(names[executable] not in found for executable in executables)

        unheard = [
            topic
            for topic, publisher in self._publishers.items()
            if publisher.get_subscription_count() < len(self.graph.subscribers(topic))
            or lacks(self.graph.subscribers(topic), self.node.get_subscriptions_info_by_topic, topic)
        ]
        unhearing = [
            topic
            for topic in self._inbox
            if lacks(self.graph.publishers(topic), self.node.get_publishers_info_by_topic, topic)
        ]
        return [*dict.fromkeys(map(self.name_of, [*unheard, *unhearing]))]

    def take(
        self, topic: Topic[T], wanted: Callable[[int, T], bool] = lambda *_: True, timeout: float = math.inf
    ) -> tuple[int, T]:
        """The first wanted message and its stamp. Earlier ones are dropped. Raises TimeoutError."""
        turns = countdown(timeout)
        while True:
            self._wait([topic], turns)
            stamp, value = self._inbox[topic].popleft()
            if wanted(stamp, value):
                return stamp, value

    def at(self, topic: Topic[T], stamp: int, timeout: float = math.inf) -> T:
        return self.take(topic, lambda found, _: found == stamp, timeout)[1]

    def frame_at(self, stamp: int, top_down: bool = False) -> Frame:
        pose, rgb, depth, intrinsics = (self.at(topic, stamp) for topic in FRAME)
        plan = self.at(topics.TOP_DOWN, stamp) if top_down else None
        scan = self.at(topics.SCAN, stamp) if self._has_scan else None
        return Frame(pose, rgb, depth, intrinsics, plan, scan)

    def next_episode(self) -> EpisodeState:
        state = self.take(topics.EPISODE, lambda _, state: state.state == "running")[1]
        self._has_scan = self.graph.scan and state.task.protocol.is_continuous and state.task.protocol.scan
        return state

    def until_episode_ends(self, topic: Topic[T]) -> Iterable[tuple[int, T]]:
        """The messages of a topic that is silent between episodes, until there is news on `episode`."""
        while self._wait([topic, topics.EPISODE], countdown(math.inf)) is topic:
            yield self.take(topic)

    def drain(self, topic: Topic[T]) -> list[T]:
        """Remove and return what has arrived so far."""
        take_waiting([self._subscriptions[topic]])
        return [self._inbox[topic].popleft()[1] for _ in range(len(self._inbox[topic]))]

    def _depth(self, topic: Topic[Any]) -> int:
        return 2 * len(self.graph.nodes) + QUEUE if topic is PRESENCE else QUEUE

    def _subscribe(self, topic: Topic[Any]) -> Any:
        is_ours = topic not in OPEN_TO_STRANGERS or topic is topics.HEARTBEAT
        codec, hear = self._codecs[topic], partial(self._receive, topic)
        return self.io.subscribe_as(codec, self.name_of(topic), hear, is_ours, self._depth(topic))

    def _wait(self, candidates: list[Topic[Any]], turns: Iterator[bool]) -> Topic[Any]:
        with self.io.news:
            while not (ready := [topic for topic in candidates if self._inbox[topic]]):
                if not next(turns, False):
                    raise TimeoutError
                self.spin_once(LONGEST_WAIT)
        return ready[0]

    def _receive(self, topic: Topic[Any], stamp: int, value: Any) -> None:
        with self.io.news:
            if not (listener := self._listeners.get(topic)):
                self._inbox[topic].append((stamp, value))
                return
        listener(stamp, value)
