"""The sequencer, which alone decides what happens next. The planner may be ours, or someone else's node."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.harness.campaign import HOW_TO_GO_ON
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer, Command
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.records import Ending, StepRecord
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.ros.graph import PLANNER
from industrynav_ros.ros.messaging.graph_io import GraphIO

log = logging.getLogger(__name__)
STEP_PATIENCE = 60.0
EPISODE_PATIENCE = 600.0
"""Seconds for a world to load, or for a planner to close."""


def run(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    stamp, has_external = 0, False
    while job := campaign.next_job():
        if job.agent.planner == EXTERNAL and not has_external:
            await_external(ros)
            has_external = True
        rig = GraphRig(ros, job, stamp)
        run_episode(job, rig, campaign)
        stamp = rig.stamp


class GraphRig:
    advice = HOW_TO_GO_ON

    def __init__(self, ros: GraphIO, job: EpisodeJob, stamp: int) -> None:
        self._ros, self._job = ros, job
        self.stamp = stamp
        """Of the latest frame."""

    def reset(self) -> Reading:
        self._ros.publish(
            self.stamp, [(topics.EPISODE, self._job.state()), (topics.GOAL, self._job.episode.goal)]
        )
        return self._read(EPISODE_PATIENCE)

    def ask(self, request: ActionRequest) -> Answer:
        ros, timeout = self._ros, self._ros.graph.action_timeout
        try:
            if self._job.agent.planner == EXTERNAL:
                return ask_external(ros, self.stamp, request)
            ros.publish(self.stamp, [(topics.OBSERVATION, request)])
            return ros.at(topics.DECISION, self.stamp, timeout)
        except TimeoutError:
            error = f"No action came within {timeout:g} s. Check the planner, or raise action_timeout."
            return Answer("outage", error=error)

    def execute(self, command: Command) -> Reading:
        self._ros.publish(self.stamp, [(topics.COMMAND, command)])
        return self._read(STEP_PATIENCE)

    def store(self, record: StepRecord) -> None:
        self._ros.publish(self.stamp, [(topics.RECORD, record)])
        self._await_acks(record.step, self._ros.graph.publishers(topics.ACK) - {PLANNER}, STEP_PATIENCE)

    def finish(self, ending: Ending) -> None:
        self._ros.publish(self.stamp, [(topics.EPISODE, self._job.state(ending))])
        self._await_acks(None, self._ros.graph.publishers(topics.ACK), EPISODE_PATIENCE)

    def _read(self, patience: float) -> Reading:
        ros = self._ros
        with expecting("a frame from sim_node", patience):
            self.stamp, done = ros.take(topics.ACTION_RESULT, timeout=patience)
            pose = ros.at(topics.ODOM, self.stamp, patience)
            truth = ros.at(topics.TRUTH, self.stamp, patience) if done.action else None
        with expecting("safety_monitor_node", patience):
            return Reading(self.stamp, pose, ros.at(topics.SAFETY, self.stamp, patience), done.result, truth)

    def _await_acks(self, step: int | None, nodes: set[str], patience: float) -> None:
        while nodes:
            with expecting(" and ".join(sorted(nodes)), patience, self.advice):
                _, ack = self._ros.take(
                    topics.ACK, lambda stamp, ack: (stamp, ack.step) == (self.stamp, step), patience
                )
            nodes = nodes - {ack.node}


@contextmanager
def expecting(what: str, patience: float, advice: str = HOW_TO_GO_ON) -> Iterator[None]:
    """DDS drops a node that was frozen for a while, and the messages that were sent to it meanwhile."""
    try:
        yield
    except TimeoutError:
        raise IndustryNavError(f"Waited {patience:g} s for {what} in vain. {advice}") from None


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
