"""Records one bag per episode."""

from contextlib import closing

from industrynav_ros.core.actions import Cause
from industrynav_ros.nodes.link import Link
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.bag.recorder import Recorder
from industrynav_ros.runs.campaign import Campaign, Job
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Ack


def run(link: Link, campaign: Campaign) -> None:
    while True:
        state = link.next_episode()
        job = campaign.job((state.row, state.id))
        with closing(Recorder(job.folder.bag, state)) as recorder:
            _record_steps(link, job, recorder)
            stamp, state = link.take(topics.EPISODE)
            recorder.add_end(state)
        link.publish(stamp, [(topics.ACK, Ack(link.name, None))])


def _record_steps(link: Link, job: Job, recorder: Recorder) -> None:
    _record_frame(link, recorder)
    for stamp, command in link.until_episode_ends(topics.COMMAND):
        if command.cause is not Cause.ARRIVAL:
            answer = None if job.agent.planner == EXTERNAL else link.at(topics.DECISION, stamp)
            recorder.add_decision(link.at(topics.OBSERVATION, stamp), answer)
        recorder.add_command(command)
        link.publish(_record_frame(link, recorder), [(topics.ACK, Ack(link.name, command.step))])


def _record_frame(link: Link, recorder: Recorder) -> int:
    stamp, done = link.take(topics.ACTION_RESULT)
    truth = link.at(topics.TRUTH, stamp) if done.action and not link.graph.robot else None
    recorder.add_frame(stamp, link.frame_at(stamp), done, truth, link.at(topics.SAFETY, stamp))
    return stamp
