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
from industrynav_ros.runs.bag.storage import read_stored
from industrynav_ros.runs.wire.types import deserialize, stamp_of

log = logging.getLogger(__name__)

AGREEMENT = 2 * 10**9
"""Nanoseconds by which the stamps of one clock may lie apart on arrival."""
_HELD_BYTES = 64 * 2**20
_HELD_MESSAGES = 5000


class _Held(NamedTuple):
    place: tuple[int, int, int]
    topic: str
    message: Any
    size: int


def read_in_order(path: Path, types: Mapping[str, str], odom: str | None) -> Iterator[tuple[str, Any]]:
    """Each message of the topics in `types`, with its topic."""
    held: list[_Held] = []
    epoch = now = size = 0
    for order, (topic, message, length) in enumerate(_messages(path, types)):
        stamp = stamp_of(message) if hasattr(message, "header") else 0
        if topic == odom:
            epoch += stamp < now - AGREEMENT  # A restarted simulator, or a clock that was set.
            now = stamp if stamp < now - AGREEMENT else max(now, stamp)
        when = stamp if now and stamp and abs(stamp - now) <= AGREEMENT else now
        heapq.heappush(held, _Held((epoch, when, order), topic, message, length))
        size += length
        while size > _HELD_BYTES or len(held) > _HELD_MESSAGES:
            first = heapq.heappop(held)
            size -= first.size
            yield first.topic, first.message
    yield from ((entry.topic, entry.message) for entry in sorted(held))


def _messages(path: Path, types: Mapping[str, str]) -> Iterator[tuple[str, Any, int]]:
    unread: Counter[str] = Counter()
    for stored in read_stored(path, lambda name, _: name in types):
        try:
            yield stored.topic, deserialize(stored.data, types[stored.topic]), len(stored.data)
        except InputError:
            unread[stored.topic] += 1
    for topic, count in unread.items():
        log.warning("%s: %d of the messages on %r are no ROS 2 %s.", path, count, topic, types[topic])
