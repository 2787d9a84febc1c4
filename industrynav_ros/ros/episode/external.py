"""Talking to a planner or a safety monitor that is the user's own node."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.intents import MAX_ACTION_TEXT, read_action
from industrynav_ros.navigation.payloads import ActionRequest, Answer
from industrynav_ros.ros.graph import VERDICT
from industrynav_ros.ros.messaging.graph_io import GraphIO

log = logging.getLogger(__name__)
_SETTLING_TIME = 1.0
"""We cannot know which other topics a stranger's node wants, nor see when DDS has matched them."""
_DISCOVERY = 15.0


def await_planner(ros: GraphIO, patience: float) -> None:
    """Hold the first frame back until the planner is there to receive it."""
    log.info("Waiting for a node in %s that answers `observation` on `cmd_action`.", ros.namespace)
    try:
        _await(ros, [topics.CMD_ACTION], [topics.OBSERVATION], patience)
    except TimeoutError:
        raise IndustryNavError(
            f"No planner appeared within {patience:g} s. Start a node that subscribes to `observation` and "
            "publishes `cmd_action`, in the same namespace and ROS_DOMAIN_ID."
        ) from None


def await_monitor(ros: GraphIO, patience: float) -> None:
    log.info("Waiting for a safety monitor in %s that publishes `safety/status`.", ros.namespace)
    try:
        _await(ros, [VERDICT], [], patience)
    except TimeoutError:
        raise IndustryNavError(
            f"No safety monitor appeared within {patience:g} s. Start a node that publishes `safety/status` "
            "for each depth frame, in the same namespace and ROS_DOMAIN_ID."
        ) from None


def discover(ros: GraphIO, topic: Topic[Any]) -> None:
    """Each node finds a stranger by itself, up to seconds apart. What it publishes before is lost."""
    with suppress(TimeoutError):
        _await(ros, [topic], [], _DISCOVERY)


def _await(ros: GraphIO, said: Sequence[Topic[Any]], heard: Sequence[Topic[Any]], patience: float) -> None:
    def missing() -> list[str]:
        unsaid = [f"a publisher of {ros.name_of(topic)}" for topic in said if not ros.is_published(topic)]
        return unsaid + [
            f"a subscriber to {ros.name_of(topic)}" for topic in heard if not ros.is_watched(topic)
        ]

    ros.io.wait_for(missing, patience)
    time.sleep(_SETTLING_TIME)


def ask_external(ros: GraphIO, stamp: int, request: ActionRequest, timeout: float) -> Answer:
    """One action counts per observation. Raises TimeoutError if none comes."""
    for extra in ros.drain(topics.CMD_ACTION):
        if request.step:
            log.warning("Dropped %.80r on cmd_action: its observation had been answered already.", extra)
    ros.publish(stamp, [(topics.OBSERVATION, request)])
    _, text = ros.take(topics.CMD_ACTION, lambda _, text: _is_fresh(text, stamp), timeout)
    if not (action := read_action(text).action):
        log.warning(
            "%.80r on cmd_action is none of %s, nor a point. It costs a step.", text, ", ".join(Action)
        )
    return Answer("action" if action else "invalid", action, reply=text[:MAX_ACTION_TEXT])


def _is_fresh(text: str, stamp: int) -> bool:
    if not (fresh := read_action(text).answers(stamp)):
        log.warning("Dropped %.80r on cmd_action: the observation now has the stamp %d.", text, stamp)
    return fresh
