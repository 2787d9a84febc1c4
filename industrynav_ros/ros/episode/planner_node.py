"""Answers each observation with the decision of a built-in planner, or of a user's class."""

import json
from contextlib import closing

from industrynav_ros.harness.session import Backends, Session
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import Ack, Answer
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.planners.runner import PlannerRunner
from industrynav_ros.ros.messaging.graph_io import GraphIO


def run(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    with closing(Backends()) as backends:
        while True:
            state = ros.next_episode()
            job = campaign.job((state.row, state.id))
            with closing(PlannerRunner(Session(job, campaign, backends))) as planner:
                _drive(ros, job, planner)
            ros.publish(ros.take(topics.EPISODE)[0], [(topics.ACK, Ack(ros.name, None))])


def _drive(ros: GraphIO, job: EpisodeJob, planner: PlannerRunner) -> None:
    for stamp, request in ros.until_episode_ends(topics.OBSERVATION):
        if job.agent.planner != EXTERNAL:
            _publish(ros, stamp, planner.answer(request, ros.frame_at(stamp, job.agent.top_down)))


def _publish(ros: GraphIO, stamp: int, answer: Answer) -> None:
    ros.publish(stamp, [(topics.DECISION, answer)])
    if answer.action:
        ros.publish(stamp, [(topics.CMD_ACTION, json.dumps({"action": answer.action, "stamp": stamp}))])
