"""Records one bag per episode."""

from contextlib import closing

from industrynav_ros.control.actions import Cause
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.payloads import Ack
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.ros.messaging.graph_io import GraphIO


def run(ros: GraphIO, campaign: EpisodeCampaign) -> None:
    while True:
        state = ros.next_episode()
        job = campaign.job((state.row, state.id))
        with closing(Recorder(job.store.bag, state)) as recorder:
            _record_steps(ros, job, recorder)
            stamp, state = ros.take(topics.EPISODE)
            recorder.add_end(state)
        ros.publish(stamp, [(topics.ACK, Ack(ros.name, None))])


def _record_steps(ros: GraphIO, job: EpisodeJob, recorder: Recorder) -> None:
    _record_frame(ros, recorder)
    for stamp, command in ros.until_episode_ends(topics.COMMAND):
        if command.cause is not Cause.ARRIVAL:
            answer = None if job.agent.planner == EXTERNAL else ros.at(topics.DECISION, stamp)
            recorder.add_decision(ros.at(topics.OBSERVATION, stamp), answer)
        recorder.add_command(command)
        ros.publish(_record_frame(ros, recorder), [(topics.ACK, Ack(ros.name, command.step))])


def _record_frame(ros: GraphIO, recorder: Recorder) -> int:
    stamp, done = ros.take(topics.ACTION_RESULT)
    truth = ros.at(topics.TRUTH, stamp) if done.action and not ros.graph.robot else None
    recorder.add_frame(stamp, ros.frame_at(stamp), done, truth, ros.at(topics.SAFETY, stamp))
    return stamp
