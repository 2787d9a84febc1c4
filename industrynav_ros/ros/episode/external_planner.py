"""Listening to a planner that is someone else's node."""

import logging
import time
from contextlib import suppress
from typing import NamedTuple

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import ActionRequest, Answer
from industrynav_ros.ros.messaging.graph_io import GraphIO

MAX_ACTION_TEXT = 100_000
"""Characters. A longer message is no action."""


class ActionText(NamedTuple):
    action: Action | None
    stamp: object = None

    def answers(self, stamp: int) -> bool:
        """One without a stamp answers whichever observation is open."""
        return self.stamp in (None, stamp, str(stamp))


def read_action(text: str) -> ActionText:
    if len(text) > MAX_ACTION_TEXT:
        return ActionText(None)
    data = text
    with suppress(InputError):
        data = parse_json(text, "cmd_action")
    fields = (
        {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {"action": data}
    )
    word = str(fields.get("action")).strip().lower()
    return ActionText(Action(word) if word in list(Action) else None, fields.get("stamp"))


log = logging.getLogger(__name__)
_SETTLING_TIME = 1.0
"""We cannot know which other topics a stranger's node wants, nor see when DDS has matched them."""


def await_external(ros: GraphIO) -> None:
    """Hold the first frame back until the planner is there to receive it."""
    log.info("Waiting for a node in %s that answers `observation` on `cmd_action`.", ros.graph.namespace)
    deadline = time.monotonic() + ros.graph.action_timeout
    while not (ros.is_watched(topics.OBSERVATION) and ros.is_published(topics.CMD_ACTION)):
        if time.monotonic() > deadline:
            raise IndustryNavError(
                f"No planner appeared within {ros.graph.action_timeout:g} s. Start a node that subscribes "
                "to `observation` and publishes `cmd_action`, in the same namespace and ROS_DOMAIN_ID."
            )
        time.sleep(0.05)
    time.sleep(_SETTLING_TIME)


def discover_external(ros: GraphIO) -> None:
    """Each node finds the planner by itself, up to seconds apart. What it publishes before is lost."""
    deadline = time.monotonic() + ros.graph.discovery_timeout
    while not ros.is_published(topics.CMD_ACTION) and time.monotonic() < deadline:
        time.sleep(0.05)
    time.sleep(_SETTLING_TIME)


def ask_external(ros: GraphIO, stamp: int, request: ActionRequest) -> Answer:
    """One action counts per observation. Raises TimeoutError if none comes."""
    for extra in ros.drain(topics.CMD_ACTION):
        if request.step:
            log.warning("Dropped %.80r on cmd_action: its observation had been answered already.", extra)
    ros.publish(stamp, [(topics.OBSERVATION, request)])
    _, text = ros.take(topics.CMD_ACTION, lambda _, text: _is_fresh(text, stamp), ros.graph.action_timeout)
    if not (action := read_action(text).action):
        log.warning("%.80r on cmd_action is none of %s. It costs a step.", text, ", ".join(Action))
    return Answer("action" if action else "invalid", action, reply=text[:MAX_ACTION_TEXT])


def _is_fresh(text: str, stamp: int) -> bool:
    if not (fresh := read_action(text).answers(stamp)):
        log.warning("Dropped %.80r on cmd_action: the observation now has the stamp %d.", text, stamp)
    return fresh
