"""The sequencer, which alone decides what happens next."""

from collections.abc import Iterator
from contextlib import contextmanager

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.harness.campaign import HOW_TO_GO_ON
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer, Command
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.records import Ending, StepRecord
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.ros.episode.external_planner import ask_external, await_external
from industrynav_ros.ros.graph import PLANNER
from industrynav_ros.ros.messaging.graph_io import GraphIO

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
