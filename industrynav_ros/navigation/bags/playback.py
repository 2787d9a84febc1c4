"""Reads an episode's bag for replay: grouped by time, with the images decompressed."""

import logging
import os
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import require_inside
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.messages.bags.raw import RawMessage
from industrynav_ros.messages.bags.storage import bag_files, read_messages
from industrynav_ros.messages.topic import Topic
from industrynav_ros.messages.types import deserialize, full_name, serialize
from industrynav_ros.navigation import topics as t
from industrynav_ros.navigation.bags.episodes import require_our_format
from industrynav_ros.navigation.payloads import EpisodeState
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.sim.overview import world_map
from industrynav_ros.world.file import load_world

log = logging.getLogger(__name__)

_RAW: dict[Topic[Any], Topic[Any]] = {packed: raw for raw, packed in t.STORED_AS.items()}
_AS_STORED: tuple[Topic[Any], ...] = (
    *(t.TF_STATIC, t.TF, t.ODOM, t.CAMERA_INFO, t.SCAN),
    *(t.GOAL, t.WARNING, t.COLLISION, t.DECISION, t.TRUTH),
)
PLAYED = (*_AS_STORED, *_RAW.values())
_WITHHELD: tuple[Topic[Any], ...] = (t.EPISODE, t.COMMAND, t.ACTION_RESULT, t.SAFETY)
"""A base or a sequencer on the network would act on these. They only feed the displays."""
_READ = {f"/{topic.name}": topic for topic in (*_AS_STORED, *_RAW, *_WITHHELD)}


class PlayedMessage(NamedTuple):
    topic: Topic[Any]
    data: bytes | None
    """What to publish, if anything."""
    value: Any
    """The decoded value, or None if the topic has no decoder."""


def find_bag(path: Path) -> Path:
    """`path` is a bag, an episode's folder, or a run of one episode."""
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{path} does not exist. Give an episode's folder, such as RUN/episodes/NAME.")
    nested = sorted(
        bag for pattern in ("bag", "episodes/*/bag", "*/episodes/*/bag") for bag in path.glob(pattern)
    )
    bags = [bag for bag in (path, *nested) if bag_files(bag)]
    if not bags:
        raise InputError(f"{path} holds no bag. A run with record=false writes none.")
    if len(bags) > 1:
        raise InputError(f"{path} holds {len(bags)} episodes. Choose one, such as {bags[0].parent}")
    for stored in read_messages(bags[0], _is_ours):
        require_our_format(stored, bags[0])
        if _READ[stored.topic] in _RAW:
            return bags[0]
    raise InputError(
        f"{bags[0]} has no frame on /{t.RGB_JPEG.name}, so it is no episode that eval or robot recorded. "
        "Play other bags with `ros2 bag play`."
    )


def instants(bag: Path) -> Iterator[tuple[int, list[PlayedMessage]]]:
    for stamp, group in groupby(_played(bag), key=itemgetter(0)):
        yield stamp, [message for _, message in group]


def _played(bag: Path) -> Iterator[tuple[int, PlayedMessage]]:
    """A robot's scans are left out. They lie between its steps, where the bag has no pose to show them at."""
    is_a_robots = False
    for stored in read_messages(bag, _is_ours):
        if is_a_robots and _READ[stored.topic] is t.SCAN:
            continue
        try:
            message = _restored(stored)
        except InputError as error:
            raise InputError(f"{bag} holds a message that cannot be read: {error}") from None
        if message.topic is t.EPISODE:
            is_a_robots = message.value.task.camera is not None
        yield stored.log_time, message


def floor_of(bag: Path, state: EpisodeState) -> OccupancyMap | None:
    """The occupancy map of the run's copy of the world, or None if the bag is outside its run."""
    folder = (bag if bag.is_dir() else bag.parent).resolve()
    run = NavigationRun(folder.parent.parent.parent)
    file = run.world_file(Path(state.task.world).name)
    try:
        require_inside(run.path, [file.parent])
        if not os.path.isfile(file):  # noqa: PTH113
            return None
        return world_map(load_world(file), state.task.protocol.body.height)
    except InputError as error:
        log.warning("There will be no map. %s", error)
        return None


def _is_ours(name: str, kind: str) -> bool:
    return name in _READ and full_name(kind) == full_name(_READ[name].type)


def _restored(stored: RawMessage) -> PlayedMessage:
    topic = _READ[stored.topic]
    message, live = deserialize(stored.data, topic.type), _RAW.get(topic, topic)
    stamp, value = live.decode(message) if live.decode else (0, None)
    if topic in _RAW:
        return PlayedMessage(live, serialize(live.encode(stamp, value)), value)
    return PlayedMessage(topic, stored.data if topic in _AS_STORED else None, value)
