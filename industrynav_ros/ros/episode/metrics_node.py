"""Stores each step, and scores each episode."""

from industrynav_ros.messages.displays import Scoreboard
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.metrics import score_episode
from industrynav_ros.navigation.payloads import Ack
from industrynav_ros.navigation.records import Attempt, Ending, StepRecord
from industrynav_ros.ros.graph import RECORDER
from industrynav_ros.ros.messaging.graph_io import GraphIO


def run(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    while True:
        state = ros.next_episode()
        job = campaign.job((state.row, state.id))
        _store_steps(ros, job)
        _store_ending(ros, job)


def _store_steps(ros: GraphIO, job: EpisodeJob) -> None:
    job.store.begin()
    steps: list[StepRecord] = []
    for stamp, record in ros.until_episode_ends(topics.RECORD):
        job.store.add_step(record)
        steps.append(record)
        ros.publish(stamp, [(topics.ACK, Ack(ros.name, record.step))])
        if ros.is_watched(topics.METRICS):
            so_far = Attempt(job.episode, tuple(steps), Ending("cut"), job.store.usage())
            ros.publish(stamp, [(topics.METRICS, Scoreboard(job.episode.id, score_episode(so_far)))])


def _store_ending(ros: GraphIO, job: EpisodeJob) -> None:
    stamp, state = ros.take(topics.EPISODE)
    assert state.ending
    if ros.graph.record:
        # episode.json marks the episode as done, so the bag must be whole first.
        ros.take(topics.ACK, lambda _, ack: ack == Ack(RECORDER, None))
    job.store.finish(state.task, state.ending)
    ros.publish(stamp, [(topics.ACK, Ack(ros.name, None))])
