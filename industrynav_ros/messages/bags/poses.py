"""Reads any robot's messages in time order, with its poses from an odometry topic or from TF.

The odometry's stamps are the clock. A message whose stamp disagrees with it, or that has none, keeps its
place in the recording.
"""

import heapq
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose, is_near
from industrynav_ros.messages.bags.raw import RawMessage
from industrynav_ros.messages.bags.storage import read_messages
from industrynav_ros.messages.spatial import BODY_FRAMES, frame_of, planar_pose, upright
from industrynav_ros.messages.types import deserialize, stamp_of

log = logging.getLogger(__name__)

CLOCK_TOLERANCE = 2 * 10**9
"""Nanoseconds by which stamps from one clock may be out of order on arrival."""
_HELD_BYTES = 64 * 2**20
_HELD_MESSAGES = 5000


class PoseSource(NamedTuple):
    topic: str
    body: str | None = None
    """On TF, the child frame of the link that carries the odometry."""

    def __str__(self) -> str:
        return f"{self.topic}:{self.body}" if self.body else self.topic


class RecordedPose(NamedTuple):
    stamp: int
    frames: tuple[str, str]
    """The fixed frame and the body's."""
    pose: Pose | None
    """None if the numbers are not finite, or are the null pose of a lost tracker."""
    z: float = 0.0
    is_upright: bool = True


def read_pose(message: Any, source: PoseSource) -> RecordedPose | None:
    """None for a TF message that is about other links."""
    if source.body is None:
        return _recorded(message, message.pose.pose.position, message.pose.pose.orientation)
    for link in message.transforms:
        if link.child_frame_id.lstrip("/") == source.body:
            return _recorded(link, link.transform.translation, link.transform.rotation)
    return None


def body_frames(links: Iterable[tuple[str, str]]) -> list[str]:
    """The frames that are a robot's body by REP 105's names, among moving (parent, child) links."""
    named = [(parent.rpartition("/")[2], child.rpartition("/")[2], child) for parent, child in links]
    bases = {child for above, name, child in named if name in BODY_FRAMES and above not in BODY_FRAMES}
    on_odom = {child for above, name, child in named if "odom" in above and "odom" not in name}
    return sorted(bases & on_odom or on_odom or bases)


def _recorded(stamped: Any, position: Any, q: Any) -> RecordedPose:
    stamp, frames = stamp_of(stamped), (frame_of(stamped), stamped.child_frame_id.lstrip("/") or "base_link")
    # Some simple odometry leaves the orientation empty all the time. Its positions still count.
    numbers = (position.x, position.y, q.w, q.x, q.y, q.z)
    if not (is_near(numbers) and any(numbers)):
        return RecordedPose(stamp, frames, None)
    z = position.z if is_near([position.z]) else 0.0
    return RecordedPose(stamp, frames, planar_pose(position, q), z, upright(q) > 0.9)


class TimedMessage(NamedTuple):
    topic: str
    order: int
    """Its place among the topic's messages, as they were recorded."""
    log_time: int
    value: Any
    pose: RecordedPose | None
    """The robot's pose, if this is an odometry message."""


def read_in_order(
    path: Path,
    types: Mapping[str, str],
    odom: PoseSource | None,
    is_quiet: bool = False,
    decoders: Mapping[str, Callable[[RawMessage], Any]] | None = None,
) -> Iterator[TimedMessage]:
    """Yield the decoded messages of the topics in `types`. Warn of invalid ones, unless `is_quiet`.

    `decoders` read the topics whose type is not a standard one.
    """
    held: list[tuple[tuple[int, int, int], int, TimedMessage]] = []  # Each with its place and its size.
    read: Counter[str] = Counter()
    unread: Counter[str] = Counter()
    epoch = now = size = 0
    for order, stored in enumerate(read_messages(path, lambda name, _: name in types)):
        try:
            decode = decoders and decoders.get(stored.topic)
            value = decode(stored) if decode else deserialize(stored.data, types[stored.topic])
        except InputError:
            unread[stored.topic] += 1
            continue
        pose = read_pose(value, odom) if odom and stored.topic == odom.topic else None
        stamp = pose.stamp if pose else stamp_of(value) if hasattr(value, "header") else 0
        if pose:
            epoch += stamp < now - CLOCK_TOLERANCE  # A restarted simulator, or a clock that was set.
            now = stamp if stamp < now - CLOCK_TOLERANCE else max(now, stamp)
        when = stamp if now and stamp and abs(stamp - now) <= CLOCK_TOLERANCE else now
        message = TimedMessage(stored.topic, read[stored.topic], stored.log_time, value, pose)
        heapq.heappush(held, ((epoch, when, order), len(stored.data), message))
        read[stored.topic] += 1
        size += len(stored.data)
        while size > _HELD_BYTES or len(held) > _HELD_MESSAGES:
            _, freed, first = heapq.heappop(held)
            size -= freed
            yield first
    yield from (message for _, _, message in sorted(held))
    if is_quiet:
        return
    for topic, count in unread.items():
        log.warning("%s: %d of the messages on %r are no ROS 2 %s.", path, count, topic, types[topic])
