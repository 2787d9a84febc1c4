"""A subscription to someone else's topic, with QoS that follows whoever publishes it."""

import logging
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.sensors import info_beside
from industrynav_ros.messages.types import deserialize, full_name
from industrynav_ros.ros.messaging.node_io import (
    QUIET_SUBSCRIPTION,
    is_latched,
    is_reliable,
    qos,
    take_waiting,
)
from industrynav_ros.ros.messaging.types import ros_type

log = logging.getLogger(__name__)

IMAGE, COMPRESSED = "sensor_msgs/Image", "sensor_msgs/CompressedImage"
CAMERA_INFO = "sensor_msgs/CameraInfo"
Need = Literal["newest", "all", "urgent"]
_QUEUE = 100


class Offer(NamedTuple):
    """A publisher's topic, type and QoS. A subscription with the defaults connects to every publisher."""

    topic: str
    type: str
    reliable: bool = False
    latched: bool = False


def image_candidates(node: Any, topic: str, transport: str) -> dict[str, str]:
    """An image's topics with their types, best first. The compressed one serves where no raw one exists.

    As in image_transport, a remapping of the image takes its compressed topic along.
    """
    actual, compressed = node.resolve_topic_name(topic), f"{topic}/{transport}"
    if actual.endswith(("/compressed", "/compressedDepth")):
        return {topic: COMPRESSED}
    return {
        topic: IMAGE,
        compressed if _is_remapped(node, compressed) else f"{actual}/{transport}": COMPRESSED,
    }


def info_candidates(node: Any, topic: str, image: str) -> dict[str, str]:
    """The topics of an image's CameraInfo, best first. A remapping of the image alone takes it along."""
    if _is_remapped(node, topic) or not _is_remapped(node, image):
        return {topic: CAMERA_INFO}
    return dict.fromkeys((info_beside(node.resolve_topic_name(image)), topic), CAMERA_INFO)


def _is_remapped(node: Any, topic: str) -> bool:
    return bool(node.resolve_topic_name(topic) != node.resolve_topic_name(topic, only_expand=True))


class DriverTopic:
    """Hands each message of the first published of `candidates`, topics with their types, to `deliver`.

    `need` is "newest" for a sensor, and "all" where each message counts, even one latched before we came.
    "urgent" also keeps listening for a publisher that is not known yet, so a message may come twice.
    `queue` is how many of the newest messages may wait.
    """

    def __init__(
        self,
        node: Any,
        candidates: dict[str, str],
        deliver: Callable[[Any], None],
        need: Need = "newest",
        queue: int = 1,
    ) -> None:
        self._node, self._candidates, self._deliver, self._need = node, candidates, deliver, need
        self._chosen, self._queue = next(iter(candidates)), queue
        self._unpaired: deque[tuple[Offer, bytes]] = deque(maxlen=2 * queue)
        self.publishers: list[Offer] = []
        self.is_delivering_latched = False
        """Whether the message in hand came by the subscription that also fetches old ones."""
        self._subscriptions: dict[Offer, Any] = {}
        self._heard: set[Offer] = set()
        self._has_warned = self._had_several_latched = False
        self._subscribe(Offer(self._chosen, candidates[self._chosen]))
        self.refresh()

    @property
    def topic(self) -> str:
        """The full name of the candidate in use, after any remapping."""
        return str(self._node.resolve_topic_name(self._chosen))

    @property
    def offered(self) -> set[Offer]:
        return set(self.publishers)

    def refresh(self) -> None:
        """Look at the publishers again. A subscription goes only once its successor has been heard."""
        self.publishers = next(filter(None, map(self._offers, self._candidates)), [])
        if self._need == "urgent" and self._has_several_latched and not self._had_several_latched:
            self.reread()
        self._chosen = next((offer.topic for offer in self.offered), self._chosen)
        wanted = self._wanted()
        for offer in wanted - self._subscriptions.keys():
            self._subscribe(offer)
        if self._need != "urgent" and wanted <= self._heard:
            for offer in self._subscriptions.keys() - wanted:
                self._node.destroy_subscription(self._subscriptions.pop(offer))
                self._heard.discard(offer)
                self._unpaired.clear()

    def catch_up(self) -> None:
        """Deliver every message that has arrived, however far the executor is behind."""
        take_waiting(self._subscriptions.values())

    def reread(self) -> None:
        """Have each latched publisher send what it holds again."""
        for offer in [offer for offer in self._subscriptions if offer.latched]:
            self._node.destroy_subscription(self._subscriptions.pop(offer))
            self._subscribe(offer)

    @property
    def awaits_latched(self) -> bool:
        """Whether a publisher may hold a message that has not reached us yet."""
        return any(offer.latched for offer in self.offered - self._heard)

    @property
    def _has_several_latched(self) -> bool:
        return sum(offer.latched for offer in self.publishers) > 1

    def _offers(self, topic: str) -> list[Offer]:
        kind = self._candidates[topic]
        profiles = [
            publisher.qos_profile
            for publisher in self._node.get_publishers_info_by_topic(topic)
            if publisher.topic_type == full_name(kind)
        ]
        return [
            Offer(topic, kind, is_reliable(one), is_reliable(one) and is_latched(one)) for one in profiles
        ]

    def _wanted(self) -> set[Offer]:
        """There is always a subscription: a discovery server tells only of topics that we are on."""
        anyone = Offer(self._chosen, self._candidates[self._chosen])
        if self._need != "newest":
            return self.offered or {anyone}
        return {anyone._replace(reliable=bool(self.offered) and all(c.reliable for c in self.offered))}

    def _subscribe(self, offer: Offer) -> None:
        keeps_one = self._need == "newest"
        if self._need == "urgent" and offer.latched:
            # What one publisher latched before its last message is history. Of two, either may come last.
            self._had_several_latched = self._has_several_latched
            keeps_one = not self._has_several_latched
        profile = qos(self._queue if keeps_one else _QUEUE, offer.latched, offer.reliable)
        receive = partial(self._receive, offer)
        self._subscriptions[offer] = self._node.create_subscription(
            ros_type(offer.type), offer.topic, receive, profile, raw=True, **QUIET_SUBSCRIPTION
        )

    def _is_copy(self, offer: Offer, data: bytes) -> bool:
        """While one subscription takes over from another, both get each message."""
        for earlier in self._unpaired:
            if earlier[0] != offer and earlier[1] == data:
                self._unpaired.remove(earlier)
                return True
        self._unpaired.append((offer, data))
        return False

    def _receive(self, offer: Offer, data: bytes) -> None:
        self._heard.add(offer)
        if self._need == "newest" and len(self._subscriptions) > 1 and self._is_copy(offer, data):
            return
        try:
            message = deserialize(data, offer.type)
        except InputError as error:
            if not self._has_warned:
                log.warning("A message on %s is dropped. %s", self.topic, error)
            self._has_warned = True
        else:
            self.is_delivering_latched = offer.latched
            self._deliver(message)
