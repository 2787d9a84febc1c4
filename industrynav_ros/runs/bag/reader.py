"""Reading a bag from front to back, so that one which a killed recorder left unfinished opens too."""

import struct
from collections.abc import Collection, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from mcap.exceptions import EndOfFile, McapError
from mcap.reader import NonSeekingReader
from rosbags.serde import SerdeError

from industrynav_ros.core.errors import InputError
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.runs.wire.types import deserialize


def bag_files(path: Path) -> list[Path]:
    """The MCAP files of a rosbag2 folder, or `path` itself if it is one."""
    if path.is_dir():
        return sorted(path.glob("*.mcap"), key=lambda file: (len(file.name), file.name))
    return [path] if path.suffix.lower() == ".mcap" else []


def read_instants(path: Path, wanted: Collection[Topic[Any]]) -> Iterator[tuple[int, dict[Topic[Any], Any]]]:
    """For each stamp in turn, the last value on each wanted topic."""
    messages = (message for file in bag_files(path) for message in _read_file(file, wanted))
    for stamp, group in groupby(messages, key=lambda message: message[0]):
        yield stamp, {topic: value for _, topic, value in group}


def _read_file(file: Path, wanted: Collection[Topic[Any]]) -> Iterator[tuple[int, Topic[Any], Any]]:
    named = {f"/{topic.name}": topic for topic in wanted}
    try:
        with file.open("rb") as stream:
            reader = NonSeekingReader(stream, validate_crcs=True, record_size_limit=2**30)
            for _, channel, message in reader.iter_messages(topics=list(named), log_time_order=False):
                topic = named[channel.topic]
                assert topic.decode
                stamp, value = topic.decode(deserialize(message.data, topic.type))
                yield stamp, topic, value
    except (EndOfFile, struct.error):
        return  # It was cut short, and everything before the cut has been read.
    except (OSError, McapError, SerdeError, ValueError, InputError) as error:
        raise InputError(f"{file} cannot be read as an MCAP bag: {error}") from None
