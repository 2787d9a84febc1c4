"""What every node of ours has: an rclpy node, its executor, and one way to subscribe and to publish.

Messages cross rclpy already serialised. The same codecs then serve the graph and the bags, and an image is
never converted item by item.
"""

import array
import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.images import EncodingError, read_rgb
from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import deserialize, stamp_of
from industrynav_ros.navigation import topics
from industrynav_ros.ros.messaging.types import required_type
from industrynav_ros.ros.namespaces import remappings

T = TypeVar("T")
log = logging.getLogger(__name__)

QUEUE = 10
LONGEST_WAIT = 0.2
"""Python runs signal handlers only between two waits."""


class NodeIO:
    def __init__(self, name: str, namespace: str) -> None:
        self.name = name
        rules = [word for old, new in remappings() for word in ("-r", f"{old}:={new}")]
        self.node = Node(
            name,
            namespace=namespace,
            cli_args=["--ros-args", *rules],
            start_parameter_services=False,
            use_global_arguments=False,
        )
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self.node)

    def close(self) -> None:
        self._executor.shutdown()
        self.node.destroy_node()

    def spin_once(self, timeout: float) -> None:
        """Take one message in, or wait so long for one."""
        self._executor.spin_once(timeout_sec=timeout)

    def spin(self, seconds: float) -> None:
        """Run callbacks for this long, and at least once."""
        deadline = time.monotonic() + seconds
        while True:
            self.spin_once(min(max(deadline - time.monotonic(), 0), LONGEST_WAIT))
            if time.monotonic() >= deadline:
                return

    def _subscribe(
        self, topic: Topic[T], name: str, hear: Callable[[int, T], None], quiet: bool
    ) -> Subscription:
        decode: Any = read_any_rgb if topic is topics.RGB else topic.decode

        def receive(data: bytes) -> None:
            try:
                stamp, value = decode(deserialize(data, topic.type))
            except InputError as error:
                log.warning("%s dropped a message on %s. %s", self.name, name, error)
            else:
                hear(stamp, value)

        kind, options = required_type(topic.type), QUIET_SUBSCRIPTION if quiet else {}
        return self.node.create_subscription(
            kind, name, receive, qos(QUEUE, topic.latched), raw=True, **options
        )

    def _publisher(self, topic: Topic[Any], name: str, quiet: bool) -> Any:
        """None for TF where tf2_msgs could not be built."""
        kind, profile = required_type(topic.type), qos(1 if topic.latched else QUEUE, topic.latched)
        return kind and self.node.create_publisher(kind, name, profile, **(QUIET_PUBLISHER if quiet else {}))


def take_waiting(subscriptions: Iterable[Subscription]) -> None:
    """Hand each subscription's whole queue to its callback. An executor takes one message of it in a round.

    All are taken before the first callback, which may destroy a subscription.
    """
    waiting = []
    for subscription in subscriptions:
        for _ in range(subscription.qos_profile.depth):
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
            if taken is None:
                break
            waiting.append((subscription.callback, taken[0]))
    for callback, message in waiting:
        callback(message)


try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

# These leave out rclpy's own warnings of mismatched QoS and types. Each is one more thing that the executor
# prepares before every wait, which delays a robot's stop.
QUIET_PUBLISHER = {"event_callbacks": PublisherEventCallbacks(use_default_callbacks=False)}
QUIET_SUBSCRIPTION = {"event_callbacks": SubscriptionEventCallbacks(use_default_callbacks=False)}


def qos(depth: int, latched: bool = False, reliable: bool = True) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def is_reliable(profile: Any) -> bool:
    return bool(profile.reliability == ReliabilityPolicy.RELIABLE)


def is_latched(profile: Any) -> bool:
    return bool(profile.durability == DurabilityPolicy.TRANSIENT_LOCAL)


def read_any_rgb(image: Any) -> tuple[int, Rgb]:
    """Decode colour, through cv_bridge for encodings such as Bayer and YUV."""
    try:
        return read_rgb(image)
    except EncodingError as unread:
        try:
            from cv_bridge import CvBridge, CvBridgeError
        except ImportError:
            raise unread from None
    fields = {name: getattr(image, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
    native = Image(data=array.array("B", image.data.tobytes()), **fields)
    try:
        return stamp_of(image), np.asarray(CvBridge().imgmsg_to_cv2(native, "rgb8"))
    except (CvBridgeError, RuntimeError) as error:
        raise EncodingError(f"cv_bridge cannot turn {image.encoding!r} into colour: {error}") from None
