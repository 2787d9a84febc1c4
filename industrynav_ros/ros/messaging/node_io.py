"""What every node of ours has: an rclpy node, its executor, and one way to subscribe and to publish.

Messages cross rclpy already serialised. The same codecs then serve the graph and the bags, and an image is
never converted item by item.
"""

import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.subscription import Subscription

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import deserialize
from industrynav_ros.navigation import topics
from industrynav_ros.ros.messaging.images import read_any_rgb
from industrynav_ros.ros.messaging.qos import QUIET_PUBLISHER, QUIET_SUBSCRIPTION, qos
from industrynav_ros.ros.messaging.types import required_type

T = TypeVar("T")
log = logging.getLogger(__name__)

QUEUE = 10
LONGEST_WAIT = 0.2
"""Python runs signal handlers only between two waits."""


class NodeIO:
    def __init__(self, name: str, namespace: str) -> None:
        self.name = name
        self.node = Node(
            name, namespace=namespace, start_parameter_services=False, use_global_arguments=False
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
