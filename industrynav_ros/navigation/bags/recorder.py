"""Writes an episode's bag: a rosbag2 folder with one MCAP file. Every engine records through this."""

import shutil
from collections import Counter, deque
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from mcap.writer import CompressionType, Writer
from numpy.typing import NDArray

from industrynav_ros.core.files import write_atomically, writing
from industrynav_ros.core.readings import Frame
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.spatial import ODOM_ON_MAP, camera_links
from industrynav_ros.messages.topic import Post, Topic
from industrynav_ros.messages.types import STORE, full_name, serialize
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import (
    ActionRequest,
    ActionResult,
    Actual,
    Answer,
    Command,
    EpisodeState,
)
from industrynav_ros.navigation.records import Truth
from industrynav_ros.navigation.sim.scan import sensor_links

_MOST_EARLY = 500
"""Messages of a robot's streams that wait for the episode's first frame. Of more, the oldest are dropped."""
_FLUSH_PERIOD = 10**9
"""Nanoseconds. Each flush ends a chunk, whose index entry stays in memory until the bag is closed."""


class Recorder:
    """Decides which messages an episode's bag holds, and in which order."""

    def __init__(self, folder: Path, state: EpisodeState) -> None:
        self._bag = BagWriter(folder)
        self._state = state
        self._stamp = self._began = self._flushed = 0
        self._links = [ODOM_ON_MAP, *camera_links(state.camera)]
        self._early: deque[tuple[int, Post]] = deque(maxlen=_MOST_EARLY)

    def add_frame(
        self,
        stamp: int,
        frame: Frame,
        result: ActionResult,
        truth: Truth | None,
        safety: SafetyStatus,
        actual: Actual | None = None,
    ) -> NDArray[np.uint8]:
        """Returns the colour image's JPEG file, as it is stored."""
        posts = [
            *topics.sensor_posts(frame, result.drive),
            (topics.ACTION_RESULT, result),
            *topics.safety_posts(safety),
        ]
        if truth:
            posts.append((topics.TRUTH, truth))
        if actual:
            posts.append((topics.ACTUAL, actual))
        if result.action is None:
            # These follow the first clock, since nothing may be recorded before it.
            state = self._state
            if frame.scan and not state.task.camera:  # A robot's lidar is placed by its own transform.
                self._links = [ODOM_ON_MAP, *sensor_links(state.camera)]
            posts[1:1] = [
                (topics.EPISODE, state),
                *topics.goal_posts(state.task),
                (topics.TF_STATIC, self._links),
            ]
        self._stamp, self._began = stamp, self._began or stamp
        stored = self._bag.write(stamp, posts)
        while self._early:
            self.add_streamed(*self._early.popleft())
        return np.asarray(stored[topics.RGB_JPEG].data)

    def add_streamed(self, stamp: int, post: Post) -> None:
        """Store one message of a robot's streams. It is on the disk within a second, while more follow."""
        if not self._began:
            self._early.append((stamp, post))
            return
        is_due = abs(stamp - self._flushed) >= _FLUSH_PERIOD
        self._flushed = stamp if is_due else self._flushed
        self._bag.write(max(stamp, self._began), [post], flush=is_due)

    def add_static_link(self, link: FrameLink) -> None:
        """Place one more frame. Each message has all the links, since a latched topic keeps only its last."""
        self._links = [*self._links, link]
        if self._began:
            self._bag.write(self._stamp, [(topics.TF_STATIC, self._links)])

    def add_decision(self, request: ActionRequest, answer: Answer | None) -> None:
        """An external planner sends no decision, only the action that the command then carries."""
        decision = [(topics.DECISION, answer)] if answer else []
        self._bag.write(self._stamp, [(topics.OBSERVATION, request), *decision])

    def add_command(self, command: Command) -> None:
        self._bag.write(self._stamp, [(topics.COMMAND, command)])

    def add_end(self, state: EpisodeState) -> None:
        self._bag.write(self._stamp, [(topics.EPISODE, state)])

    def close(self) -> None:
        self._bag.close()


# Humble reads no later version, and rosbags writes no earlier one than 8, so the metadata is written here.
_METADATA_VERSION = 5
_KEEP_LAST, _RELIABLE, _TRANSIENT_LOCAL, _VOLATILE, _AUTOMATIC = 1, 1, 1, 2, 1
_FOREVER = (("sec", 9223372036), ("nsec", 854775807))


class BagWriter:
    """Replaces any bag at `folder`. Topics are stored under `/`, whatever namespace the run had."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "bag_0.mcap"
        self._channels: dict[Topic[Any], int] = {}
        self._schemas: dict[str, int] = {}
        self._counts: Counter[Topic[Any]] = Counter()
        self._extremes: tuple[int, ...] = ()
        with writing(self._path):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            self._file = self._path.open("wb")
            # The images, nearly all of the bytes, are compressed already.
            self._mcap = Writer(self._file, compression=CompressionType.NONE)
            self._mcap.start(profile="ros2", library="industrynav_ros")

    def write(self, stamp: int, posts: Iterable[Post], flush: bool = True) -> dict[Topic[Any], Any]:
        """Store messages of one instant, and return them. Once flushed, they survive a kill."""
        messages = {}
        with writing(self._path):
            for live, value in posts:
                topic = topics.STORED_AS.get(live, live)
                messages[topic] = topic.encode(stamp, value)
                self._mcap.add_message(self._channel(topic), stamp, serialize(messages[topic]), stamp)
                self._counts[topic] += 1
            if flush:
                self._mcap.flush()  # type: ignore[no-untyped-call]
        self._extremes = min((stamp, *self._extremes)), max((stamp, *self._extremes))
        return messages

    def close(self) -> None:
        if self._file.closed:
            return
        with writing(self._path), self._file:
            self._mcap.finish()  # type: ignore[no-untyped-call]
        metadata = {"rosbag2_bagfile_information": self._metadata()}
        write_atomically(self._path.with_name("metadata.yaml"), _yaml(metadata))

    def _channel(self, topic: Topic[Any]) -> int:
        if topic.type not in self._schemas:
            name = full_name(topic.type)
            definition, _ = STORE.generate_msgdef(name, ros_version=2)
            self._schemas[topic.type] = self._mcap.register_schema(name, "ros2msg", definition.encode())
        if topic not in self._channels:
            schema, qos = self._schemas[topic.type], {"offered_qos_profiles": _qos(topic.latched)}
            self._channels[topic] = self._mcap.register_channel(f"/{topic.name}", "cdr", schema, qos)
        return self._channels[topic]

    def _metadata(self) -> dict[str, Any]:
        first, last = self._extremes or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": self._counts.total(),
            }

        return {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [_entry(topic, count) for topic, count in self._counts.items()],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
        }


def _entry(topic: Topic[Any], count: int) -> dict[str, Any]:
    described = {
        "name": f"/{topic.name}",
        "type": full_name(topic.type),
        "serialization_format": "cdr",
        "offered_qos_profiles": _qos(topic.latched),
    }
    return {"topic_metadata": described, "message_count": count}


@cache
def _qos(latched: bool) -> str:
    profile = {
        "history": _KEEP_LAST,
        "depth": 1 if latched else 10,
        "reliability": _RELIABLE,
        "durability": _TRANSIENT_LOCAL if latched else _VOLATILE,
        "deadline": dict(_FOREVER),
        "lifespan": dict(_FOREVER),
        "liveliness": _AUTOMATIC,
        "liveliness_lease_duration": dict(_FOREVER),
        "avoid_ros_namespace_conventions": False,
    }
    return _yaml([profile])


def _yaml(data: object) -> str:
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False)
