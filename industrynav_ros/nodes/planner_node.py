"""Answers each observation with the decision of a built-in planner, or of a user's class."""

import json
from contextlib import ExitStack, closing

from industrynav_ros.nodes.link import Link
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.campaign import Campaign, Job, Key
from industrynav_ros.runs.pilot import Backends, Pilot
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Answer


def run(link: Link, campaign: Campaign) -> None:
    with closing(Backends()) as backends, ExitStack() as episode:
        while True:
            stamp, request = link.take(topics.OBSERVATION)
            if request.step == 0:
                episode.close()
                job = _announced(link, campaign, (request.row, request.episode))
                pilot = episode.enter_context(closing(Pilot(job, job.folder, campaign, backends)))
            if job.agent.planner != EXTERNAL:
                _publish(link, stamp, pilot.answer(request, link.frame_at(stamp, job.agent.top_down)))


def _announced(link: Link, campaign: Campaign, key: Key) -> Job:
    link.take(topics.EPISODE, lambda _, state: (state.row, state.id) == key)
    return campaign.job(key)


def _publish(link: Link, stamp: int, answer: Answer) -> None:
    link.publish(stamp, [(topics.DECISION, answer)])
    if answer.action:
        link.publish(stamp, [(topics.CMD_ACTION, json.dumps({"action": answer.action, "stamp": stamp}))])
