"""Describes topics (name, type, durability and codec), and those by which users steer a robot."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.messages.types import message

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    """Stamps are nanoseconds of simulated time. `decode` is set on the topics that we read."""

    name: str
    type: str
    encode: Callable[[int, T], Any]
    decode: Callable[[Any], tuple[int, T]] | None = None
    latched: bool = False
    payload: Any = None
    """The record that it carries, if that travels as JSON."""

    def in_run(self, run: str) -> "Topic[T]":
        """The same topic as the nodes of one run use it. Standard messages have no room for the run's id."""
        return json_topic(self.name, self.payload, self.latched, run) if self.payload else self


Post = tuple[Topic[Any], Any]
"""A topic and a value for it."""


class OtherRunError(InputError):
    """A message is from a node of another run, or of none."""


def json_message(stamp: int, value: object, run: str | None = None) -> Any:
    envelope = {"stamp": stamp} if run is None else {"stamp": stamp, "run": run}
    return message("std_msgs/String", json.dumps(envelope | to_data(value)))


def json_topic(name: str, payload: type[T], latched: bool = False, run: str | None = None) -> Topic[T]:
    """With a `run`, each message says that it is this run's, and any other is refused."""

    def decode(text: Any) -> tuple[int, T]:
        source = f"A message on {name}"
        try:
            data = parse_json(text.data, source)
            stamp = int(data["stamp"])
        except (InputError, ValueError, TypeError, KeyError):
            raise InputError(f"{source} is not a JSON object with a stamp.") from None
        if run is not None and data.get("run") != run:
            raise OtherRunError(f"{source} is of another run.")
        return stamp, validate(payload, data, source)

    return Topic(name, "std_msgs/String", partial(json_message, run=run), decode, latched, payload)


def flag_topic(name: str) -> Topic[bool]:
    return Topic(name, "std_msgs/Bool", lambda _, value: message("std_msgs/Bool", value))


def text_topic(name: str, latched: bool = False) -> Topic[str]:
    kind = "std_msgs/String"
    return Topic(name, kind, lambda _, text: message(kind, text), lambda said: (0, said.data), latched)


class Control(NamedTuple):
    """A topic or service by which a user steers a robot or the simulator."""

    name: str
    types: tuple[str, ...]
    """It takes any of these."""


CMD_VEL = Control("cmd_vel", ("geometry_msgs/Twist", "geometry_msgs/TwistStamped"))
CMD_POSE = Control("cmd_pose", ("geometry_msgs/PoseStamped",))
COMMAND = Control("command", ("std_msgs/String",))
GOAL_POSE = Control("goal_pose", ("geometry_msgs/PoseStamped",))
NAVIGATE_TO_POSE = "navigate_to_pose"
"""The action that takes the same goals, and answers them."""
INSTRUCTION = Control("instruction", ("std_msgs/String",))
PAUSE = Control("pause", ("std_srvs/Empty",))
RESUME = Control("resume", ("std_srvs/Empty",))
