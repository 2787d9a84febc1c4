"""What every node of ours has: an rclpy node, its executor, and one way to subscribe and to publish.

Messages cross rclpy already serialised. The same codecs then serve the graph and the bags, and an image is
never converted item by item.
"""

import array
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from rclpy.clock import Clock, ClockType
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.health import DIAGNOSTICS, Health, Level
from industrynav_ros.messages.images import EncodingError, read_rgb
from industrynav_ros.messages.topic import OtherRunError, Post, Topic
from industrynav_ros.messages.types import deserialize, serialize, stamp_of
from industrynav_ros.navigation import topics
from industrynav_ros.ros.executables import Wiring
from industrynav_ros.ros.messaging.executor import Executor, next_message
from industrynav_ros.ros.messaging.types import required_type
from industrynav_ros.ros.process import is_launched

T = TypeVar("T")
log = logging.getLogger(__name__)

QUEUE = 10
LONGEST_WAIT = 0.2
"""Python runs signal handlers only between two waits."""
_LONGEST_TURN = 2.0
"""Seconds. A wait that took longer was one in which the process stood still."""
_QUIET_WAIT, _QUIET_START = 2.0, 15.0
"""Seconds before a wait is logged. The nodes of a launcher all start at once, which takes a while."""


class NodeIO:
    """`output` takes the node's progress and its result. `name` is its executable's."""

    def __init__(self, node: Any, name: str, wiring: Wiring, output: Callable[[object], None]) -> None:
        self.node, self.name, self.wiring, self.output = node, name, wiring, output
        self.parameters: dict[str, Any] = {}
        """The declared values of its settings."""
        self.news = threading.Condition()
        """Notified after each callback."""
        self._executor = Executor(node)
        self._spinner: threading.Thread | None = None
        self._failure: BaseException | None = None
        self._publishers: dict[str, Any] = {}
        self._awaited: Sequence[str] = ()
        self._tell_at = math.inf
        self._health = Health(node.get_fully_qualified_name(), Level.OK, "Running")
        self._diagnostics = self.advertise_as(DIAGNOSTICS, DIAGNOSTICS.name)
        steady_timer(node, 1.0, self._publish_health)

    def close(self) -> None:
        self.abort(SystemExit())
        if self._spinner:
            self._executor.wake()
            self._spinner.join()
        self._executor.shutdown()

    def now(self) -> int:
        """ROS time, which follows `/clock` with `use_sim_time`."""
        return int(self.node.get_clock().now().nanoseconds)

    def set_health(self, level: Level = Level.OK, text: str = "Running") -> None:
        """What `diagnostics` says from now on."""
        self._health = self._health._replace(level=level, text=text)

    def waiting_for(self, missing: Sequence[str]) -> None:
        """Call it again and again with what has not come yet. Each wait that lasts is logged."""
        if missing != self._awaited:
            quiet = _QUIET_START if is_launched() else _QUIET_WAIT
            self._awaited, self._tell_at = missing, time.monotonic() + quiet
            self.set_health(*(Level.WARN, f"Waiting for {', '.join(missing)}.") if missing else ())
        if missing and time.monotonic() > self._tell_at:
            log.info("%s", self._health.text)
            self._tell_at = math.inf

    def wait_for(self, missing: Callable[[], Sequence[str]], patience: float = math.inf) -> None:
        """Spin until nothing is missing. Raises a TimeoutError with what still is."""
        for _ in countdown(patience):
            self.waiting_for(lacks := missing())
            if not lacks:
                return
            self.spin_once(0.05)
        raise TimeoutError(", ".join(missing()))

    def spin_in_background(self) -> None:
        """For a node whose work takes long, or has several threads. `spin_once` then waits for a callback."""

        def spin() -> None:
            try:
                while not self._failure:
                    self._executor.spin_once(timeout_sec=1.0)
                    with self.news:
                        self.news.notify_all()
            except BaseException as error:
                self.abort(error)

        self._spinner = threading.Thread(target=spin, name="executor", daemon=True)
        self._spinner.start()

    def abort(self, error: BaseException) -> None:
        """Raise this in every thread that waits."""
        with self.news:
            self._failure = self._failure or error
            self.news.notify_all()

    def spin_once(self, timeout: float) -> None:
        """Take one message in, or wait so long for one."""
        if self._failure:
            raise self._failure
        if self._spinner:
            with self.news:
                self.news.wait(timeout)
        else:
            self._executor.spin_once(timeout_sec=timeout)

    def spin(self, seconds: float) -> None:
        """Run callbacks for this long, and at least once."""
        deadline = time.monotonic() + seconds
        while True:
            self.spin_once(min(max(deadline - time.monotonic(), 0), LONGEST_WAIT))
            if time.monotonic() >= deadline:
                return

    def subscribe_as(
        self,
        topic: Topic[T],
        name: str,
        hear: Callable[[int, T], None],
        quiet: bool = True,
        depth: int = QUEUE,
    ) -> Subscription:
        """Unless `quiet`, rclpy warns of a publisher with another QoS."""
        decode: Any = read_any_rgb if topic is topics.RGB else topic.decode

        def receive(data: bytes) -> None:
            try:
                stamp, value = decode(deserialize(data, topic.type))
            except OtherRunError:
                pass
            except InputError as error:
                log.warning("%s dropped a message on %s. %s", self.name, name, error)
            else:
                hear(stamp, value)

        kind, options = required_type(topic.type), QUIET_SUBSCRIPTION if quiet else {}
        return self.node.create_subscription(
            kind, name, receive, qos(depth, topic.latched), raw=True, **options
        )

    def advertise_as(self, topic: Topic[Any], name: str, quiet: bool = True) -> Any:
        """The publisher. None for TF where tf2_msgs could not be built."""
        kind, profile = required_type(topic.type), qos(1 if topic.latched else QUEUE, topic.latched)
        return kind and self.node.create_publisher(kind, name, profile, **(QUIET_PUBLISHER if quiet else {}))

    def advertise(self, topics: Iterable[Topic[Any]]) -> None:
        for topic in topics:
            if topic.name not in self._publishers:
                self._publishers[topic.name] = self.advertise_as(topic, topic.name, quiet=False)

    def publish(self, stamp: int, posts: Iterable[Post]) -> None:
        """Outside a run's graph. What nobody would hear is not even encoded."""
        for topic, value in posts:
            if topic.latched or self.is_watched(topic):
                self.send(topic, serialize(topic.encode(stamp, value)))

    def send(self, topic: Topic[Any], data: bytes) -> None:
        self.advertise([topic])
        if publisher := self._publishers[topic.name]:
            publisher.publish(data)

    def is_watched(self, topic: Topic[Any]) -> bool:
        self.advertise([topic])
        return bool(self._publishers[topic.name] and self._publishers[topic.name].get_subscription_count())

    def _check_health(self) -> Health:
        return self._health

    def _publish_health(self) -> None:
        health = self._check_health()
        if self._diagnostics.get_subscription_count():
            self._diagnostics.publish(serialize(DIAGNOSTICS.encode(self.now(), health)))


def steady_timer(node: Any, period: float, callback: Callable[[], None]) -> None:
    """A timer that also runs while simulated time stands still."""
    node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def countdown(seconds: float) -> Iterator[bool]:
    """Yields until so many seconds have passed. Those in which the process stood still do not count."""
    last = time.monotonic()
    while seconds >= 0:
        yield True
        before, last = last, time.monotonic()
        seconds -= min(last - before, _LONGEST_TURN)


def take_waiting(subscriptions: Iterable[Subscription]) -> None:
    """Hand each subscription's whole queue to its callback. An executor takes one message of it in a round.

    All are taken before the first callback, which may destroy a subscription.
    """
    waiting = []
    for subscription in subscriptions:
        for _ in range(subscription.qos_profile.depth):
            if (message := next_message(subscription)) is None:
                break
            waiting.append((subscription.callback, message))
    for callback, message in waiting:
        callback(message)


try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble.
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

# These leave out rclpy's own warnings of mismatched QoS and types. Each is one more thing that rclpy
# prepares for a round of its own, which delays a robot's stop.
QUIET_PUBLISHER = {"event_callbacks": PublisherEventCallbacks(use_default_callbacks=False)}
QUIET_SUBSCRIPTION = {"event_callbacks": SubscriptionEventCallbacks(use_default_callbacks=False)}


def qos(depth: int, latched: bool = False, reliable: bool = True) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def node_names(endpoints: Iterable[Any]) -> list[str]:
    """The full name of the node of each publisher or subscription that the ROS graph tells of."""
    return [f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}" for endpoint in endpoints]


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
