"""A subscription to someone else's topic, with QoS that follows whoever publishes it."""

import importlib
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rosbags.serde import SerdeError

from industrynav_ros.nodes.quiet import QUIET_SUBSCRIPTION
from industrynav_ros.runs.wire.types import deserialize, full_name

log = logging.getLogger(__name__)

IMAGE, COMPRESSED = "sensor_msgs/Image", "sensor_msgs/CompressedImage"
Need = Literal["newest", "all", "urgent"]
_QUEUE = 100


class Channel(NamedTuple):
    """The defaults connect to every publisher."""

    topic: str
    type: str
    reliable: bool = False
    latched: bool = False


def ros_type(type_name: str) -> Any:
    """The class of a type such as "std_msgs/Bool"; None where its package is not installed."""
    package, _, name = full_name(type_name).split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name, None)
    except ImportError:
        return None


def image_sources(topic: str, transport: str) -> dict[str, str]:
    """An image's topics with their types, best first. The compressed one serves where no raw one exists."""
    if topic.endswith(("/compressed", "/compressedDepth")):
        return {topic: COMPRESSED}
    return {topic: IMAGE, f"{topic}/{transport}": COMPRESSED}


class Feed:
    """Hands each message of the first published of `sources`, topics with their types, to `deliver`.

    `need` is "newest" for a sensor, and "all" where each message counts, even one latched before we came.
    "urgent" also keeps listening for a publisher that is not known yet, so a message may come twice.
    """

    def __init__(
        self, node: Any, sources: dict[str, str], deliver: Callable[[Any], None], need: Need = "newest"
    ) -> None:
        self._node, self._sources, self._deliver, self._need = node, sources, deliver, need
        self.topic = next(iter(sources))
        self.offered: set[Channel] = set()
        self._subscriptions: dict[Channel, Any] = {}
        self._heard: set[Channel] = set()
        self._has_warned = False
        self._subscribe(Channel(self.topic, sources[self.topic]))
        self.refresh()

    def refresh(self) -> None:
        """Look at the publishers again. A subscription goes only once its successor has been heard."""
        self.offered = next(filter(None, map(self._offers, self._sources)), set())
        self.topic = next((channel.topic for channel in self.offered), self.topic)
        wanted = self._wanted()
        for channel in wanted - self._subscriptions.keys():
            self._subscribe(channel)
        if self._need != "urgent" and wanted <= self._heard:
            for channel in self._subscriptions.keys() - wanted:
                self._node.destroy_subscription(self._subscriptions.pop(channel))
                self._heard.discard(channel)

    @property
    def awaits_latched(self) -> bool:
        """Whether a publisher may hold a message that has not reached us yet."""
        return any(channel.latched for channel in self.offered - self._heard)

    def _offers(self, topic: str) -> set[Channel]:
        kind = self._sources[topic]
        profiles = [
            publisher.qos_profile
            for publisher in self._node.get_publishers_info_by_topic(topic)
            if publisher.topic_type == full_name(kind)
        ]
        return {
            Channel(topic, kind, is_reliable(qos), is_reliable(qos) and is_latched(qos)) for qos in profiles
        }

    def _wanted(self) -> set[Channel]:
        """There is always a subscription: a discovery server tells only of topics that we are on."""
        anyone = Channel(self.topic, self._sources[self.topic])
        if self._need != "newest":
            return self.offered or {anyone}
        return {anyone._replace(reliable=bool(self.offered) and all(c.reliable for c in self.offered))}

    def _subscribe(self, channel: Channel) -> None:
        # What a switch latched before its last message is history.
        keeps_one = self._need == "newest" or (self._need == "urgent" and channel.latched)
        qos = QoSProfile(
            depth=1 if keeps_one else _QUEUE,
            reliability=ReliabilityPolicy.RELIABLE if channel.reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if channel.latched else DurabilityPolicy.VOLATILE,
        )
        receive = partial(self._receive, channel)
        self._subscriptions[channel] = self._node.create_subscription(
            ros_type(channel.type), channel.topic, receive, qos, raw=True, **QUIET_SUBSCRIPTION
        )

    def _receive(self, channel: Channel, data: bytes) -> None:
        self._heard.add(channel)
        try:
            message = deserialize(data, channel.type)
        except (SerdeError, AssertionError):
            if not self._has_warned:
                log.warning("A message on %s is no %s, and is dropped.", channel.topic, channel.type)
            self._has_warned = True
        else:
            self._deliver(message)


def is_reliable(qos: Any) -> bool:
    return bool(qos.reliability == ReliabilityPolicy.RELIABLE)


def is_latched(qos: Any) -> bool:
    return bool(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL)
