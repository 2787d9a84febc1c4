"""Listening to a planner that is someone else's node."""

import logging
import time

from industrynav_ros.core.actions import Action
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.episode.action_text import MAX_ACTION_TEXT, read_action
from industrynav_ros.nodes.messaging.graph_io import GraphIO
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Answer, Request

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


def ask_external(ros: GraphIO, stamp: int, request: Request) -> Answer:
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
