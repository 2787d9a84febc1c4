"""Stores each step, and scores each episode."""

from industrynav_ros.core.records import Attempt, Ending, StepRecord
from industrynav_ros.nodes.graph import RECORDER
from industrynav_ros.nodes.link import Link
from industrynav_ros.runs.campaign import Campaign, Job
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.displays import Scoreboard
from industrynav_ros.runs.wire.payloads import Ack
from industrynav_ros.scoring.metrics import score_episode


def run(link: Link, campaign: Campaign) -> None:
    while True:
        state = link.next_episode()
        job = campaign.job((state.row, state.id))
        _store_steps(link, job)
        _store_ending(link, job)


def _store_steps(link: Link, job: Job) -> None:
    job.folder.begin()
    steps: list[StepRecord] = []
    for stamp, record in link.until_episode_ends(topics.RECORD):
        job.folder.add_step(record)
        steps.append(record)
        link.publish(stamp, [(topics.ACK, Ack(link.name, record.step))])
        if link.is_watched(topics.METRICS):
            so_far = Attempt(job.episode, tuple(steps), Ending("cut"), job.folder.usage())
            link.publish(stamp, [(topics.METRICS, Scoreboard(job.episode.id, score_episode(so_far)))])


def _store_ending(link: Link, job: Job) -> None:
    stamp, state = link.take(topics.EPISODE)
    assert state.ending
    if link.graph.record:
        # episode.json marks the episode as done, so the bag must be whole first.
        link.take(topics.ACK, lambda _, ack: ack == Ack(RECORDER, None))
    job.folder.finish(job.episode, state.ending)
    link.publish(stamp, [(topics.ACK, Ack(link.name, None))])
