"""Any robot's messages in the order in which things happened.

Odometry's stamps are the clock. A message whose stamp disagrees with it, or that has none, keeps its place
in the recording.
"""

import heapq
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.bags.poses import PoseSource, RecordedPose, read_pose
from industrynav_ros.messages.bags.storage import read_stored
from industrynav_ros.messages.types import deserialize, stamp_of

log = logging.getLogger(__name__)

AGREEMENT = 2 * 10**9
"""Nanoseconds by which the stamps of one clock may lie apart on arrival."""
_HELD_BYTES = 64 * 2**20
_HELD_MESSAGES = 5000


class TimedMessage(NamedTuple):
    topic: str
    order: int
    """Its place among the topic's messages, as they were recorded."""
    log_time: int
    value: Any
    pose: RecordedPose | None
    """The robot's, if this message is of the odometry."""


class _Held(NamedTuple):
    place: tuple[int, int, int]
    message: TimedMessage
    size: int


def read_in_order(
    path: Path, types: Mapping[str, str], odom: PoseSource | None, is_quiet: bool = False
) -> Iterator[TimedMessage]:
    """Each message of the topics in `types`. Those that cannot be read get a warning, unless `is_quiet`."""
    held: list[_Held] = []
    read: Counter[str] = Counter()
    unread: Counter[str] = Counter()
    epoch = now = size = 0
    for order, stored in enumerate(read_stored(path, lambda name, _: name in types)):
        try:
            value = deserialize(stored.data, types[stored.topic])
        except InputError:
            unread[stored.topic] += 1
            continue
        pose = read_pose(value, odom) if odom and stored.topic == odom.topic else None
        stamp = pose.stamp if pose else stamp_of(value) if hasattr(value, "header") else 0
        if pose:
            epoch += stamp < now - AGREEMENT  # A restarted simulator, or a clock that was set.
            now = stamp if stamp < now - AGREEMENT else max(now, stamp)
        when = stamp if now and stamp and abs(stamp - now) <= AGREEMENT else now
        message = TimedMessage(stored.topic, read[stored.topic], stored.log_time, value, pose)
        heapq.heappush(held, _Held((epoch, when, order), message, len(stored.data)))
        read[stored.topic] += 1
        size += len(stored.data)
        while size > _HELD_BYTES or len(held) > _HELD_MESSAGES:
            first = heapq.heappop(held)
            size -= first.size
            yield first.message
    yield from (entry.message for entry in sorted(held))
    for topic, count in () if is_quiet else unread.items():
        log.warning("%s: %d of the messages on %r are no ROS 2 %s.", path, count, topic, types[topic])
