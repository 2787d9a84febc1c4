"""A bag's topics, and their messages as values."""

from collections.abc import Collection, Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.serde import SerdeError

from industrynav_ros.core.errors import InputError
from industrynav_ros.runs.bag.storage import read_stored
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.runs.wire.types import deserialize


class Entry(NamedTuple):
    topic: Topic[Any]
    stamp: int
    log_time: int
    value: Any


def read_entries(path: Path, named: Mapping[str, Topic[Any]]) -> Iterator[Entry]:
    """In the order of recording. `named` says as which of our topics to read each of the bag's."""
    for stored in read_stored(path, lambda name, _: name in named):
        topic = named[stored.topic]
        assert topic.decode
        try:
            stamp, value = topic.decode(deserialize(stored.data, topic.type))
        except (SerdeError, InputError) as error:
            raise InputError(
                f"{path} holds a message on {stored.topic} that cannot be read: {error}"
            ) from None
        yield Entry(topic, stamp, stored.log_time, value)


def read_instants(path: Path, wanted: Collection[Topic[Any]]) -> Iterator[tuple[int, dict[Topic[Any], Any]]]:
    """For each stamp of a bag of our own, the value on each wanted topic."""
    entries = read_entries(path, {f"/{topic.name}": topic for topic in wanted})
    for stamp, group in groupby(entries, key=lambda entry: entry.stamp):
        yield stamp, {entry.topic: entry.value for entry in group}
