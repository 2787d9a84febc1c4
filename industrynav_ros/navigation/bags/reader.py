"""Reads our own topics from a bag as decoded values."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json, require_format
from industrynav_ros.harness.manifest import FORMAT
from industrynav_ros.messages.bags.storage import RawMessage, read_messages
from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import deserialize, full_name
from industrynav_ros.navigation.topics import EPISODE


class Entry(NamedTuple):
    topic: Topic[Any]
    stamp: int
    log_time: int
    value: Any


def require_our_format(stored: RawMessage, bag: Path) -> None:
    """Refuse a later format. Its number is in each `episode` message, so it survives `ros2 bag convert`."""
    if stored.topic.endswith(f"/{EPISODE.name}") and full_name(stored.type) == full_name(EPISODE.type):
        state = None
        with suppress(InputError):  # Someone else's topic of that name.
            state = parse_json(deserialize(stored.data, EPISODE.type).data, bag)
        if isinstance(state, dict) and "stamp" in state:
            require_format(state, FORMAT, bag)


def read_entries(path: Path, named: Mapping[str, Topic[Any]]) -> Iterator[Entry]:
    """Yield decoded messages in recording order. `named` maps the bag's topic names to our topics."""
    for stored in read_messages(path, lambda name, _: name in named):
        topic = named[stored.topic]
        assert topic.decode
        try:
            stamp, value = topic.decode(deserialize(stored.data, topic.type))
        except InputError as error:
            raise InputError(
                f"{path} holds a message on {stored.topic} that cannot be read: {error}"
            ) from None
        yield Entry(topic, stamp, stored.log_time, value)


def read_instants(path: Path, wanted: Collection[Topic[Any]]) -> Iterator[tuple[int, dict[Topic[Any], Any]]]:
    """For each stamp of a bag of our own, the value on each wanted topic."""
    entries = read_entries(path, {f"/{topic.name}": topic for topic in wanted})
    for stamp, group in groupby(entries, key=lambda entry: entry.stamp):
        yield stamp, {entry.topic: entry.value for entry in group}
