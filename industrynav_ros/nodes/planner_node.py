"""Answers each observation with the decision of a built-in planner, or of a user's class."""

import json
from contextlib import closing

from industrynav_ros.nodes.link import Link
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.campaign import Campaign, Job
from industrynav_ros.runs.pilot import Backends, Pilot
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Ack, Answer


def run(link: Link, campaign: Campaign) -> None:
    with closing(Backends()) as backends:
        while True:
            state = link.next_episode()
            job = campaign.job((state.row, state.id))
            with closing(Pilot(job, job.folder, campaign, backends)) as pilot:
                _drive(link, job, pilot)
            link.publish(link.take(topics.EPISODE)[0], [(topics.ACK, Ack(link.name, None))])


def _drive(link: Link, job: Job, pilot: Pilot) -> None:
    for stamp, request in link.until_episode_ends(topics.OBSERVATION):
        if job.agent.planner != EXTERNAL:
            _publish(link, stamp, pilot.answer(request, link.frame_at(stamp, job.agent.top_down)))


def _publish(link: Link, stamp: int, answer: Answer) -> None:
    link.publish(stamp, [(topics.DECISION, answer)])
    if answer.action:
        link.publish(stamp, [(topics.CMD_ACTION, json.dumps({"action": answer.action, "stamp": stamp}))])
