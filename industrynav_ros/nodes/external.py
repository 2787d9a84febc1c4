"""Listening to a planner that is someone else's node."""

import json
import logging

from industrynav_ros.core.actions import Action
from industrynav_ros.nodes.link import Link
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Answer, Request

log = logging.getLogger(__name__)


def ask_external(link: Link, stamp: int, request: Request) -> Answer:
    """One action counts per observation. Raises TimeoutError if none comes."""
    for extra in link.drain(topics.CMD_ACTION):
        if request.step:
            log.warning("Dropped %.80r on cmd_action: its observation had been answered already.", extra)
    if request.step == 0 and not link.is_published(topics.CMD_ACTION):
        log.info(
            "Waiting for your planner to answer `observation` on `cmd_action`, in %s.", link.graph.namespace
        )
    link.publish(stamp, [(topics.OBSERVATION, request)])
    _, text = link.take(topics.CMD_ACTION, lambda _, text: _is_fresh(text, stamp), link.graph.action_timeout)
    word = _parsed(text).get("action")
    if word not in list(Action):
        log.warning("%.80r on cmd_action is none of %s. It costs a step.", text, ", ".join(Action))
        return Answer("invalid", reply=text)
    return Answer("action", Action(word), reply=text)


def _is_fresh(text: str, stamp: int) -> bool:
    fresh = _parsed(text).get("stamp", stamp) == stamp
    if not fresh:
        log.warning("Dropped %.80r on cmd_action: the observation now has the stamp %d.", text, stamp)
    return fresh


def _parsed(text: str) -> dict[str, object]:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    return data if isinstance(data, dict) else {"action": text.strip().lower()}
