"""An episode's steps, worked out again from the sensor messages and commands in its bag."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.records import Attempt, Ending, StepRecord, Usage
from industrynav_ros.perception.monitor import SafetyMonitor
from industrynav_ros.runs.bag.reader import read_instants
from industrynav_ros.runs.sequence import Reading, record_step
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import Answer, EpisodeState
from industrynav_ros.runs.wire.topics import Topic

Instant = dict[Topic[Any], Any]
_FRAME = (topics.ODOM, topics.DEPTH_PNG, topics.CAMERA_INFO, topics.ACTION_RESULT)
_UNFINISHED = Ending("cut", "The bag ends before the episode does.")


def attempt_from_bag(path: Path) -> tuple[str, Attempt]:
    """The row's label and its attempt. Warnings and collisions come from depth and odometry again."""
    states: list[EpisodeState] = []
    answers: list[Answer] = []
    for _, instant in read_instants(path, (topics.EPISODE, topics.DECISION)):
        states += [instant[topics.EPISODE]] if topics.EPISODE in instant else []
        answers += [instant[topics.DECISION]] if topics.DECISION in instant else []
    if not states:
        raise InputError(f"{path} has no /episode topic. Give a bag that `industrynav eval` recorded.")
    episode = states[0].task
    steps = tuple(_steps(path, SafetyMonitor(episode.protocol)))
    usage = Usage.total(answer.usage for answer in answers)
    return states[0].row, Attempt(episode, steps, states[-1].ending or _UNFINISHED, usage)


def _steps(path: Path, monitor: SafetyMonitor) -> Iterator[StepRecord]:
    earlier: Instant = {}
    before = None
    for stamp, instant in read_instants(path, (*_FRAME, topics.TRUTH, topics.COMMAND, topics.DECISION)):
        if missing := [f"/{topic.name}" for topic in _FRAME if topic not in instant]:
            raise InputError(
                f"{path} lacks {', '.join(missing)} at {stamp / 1e9:g} s, so it cannot be scored."
            )
        after = _reading(stamp, instant, monitor)
        if before and topics.COMMAND in earlier:
            reasoning = earlier[topics.DECISION].reasoning if topics.DECISION in earlier else ""
            yield record_step(earlier[topics.COMMAND], before, after, reasoning)
        earlier, before = instant, after


def _reading(stamp: int, instant: Instant, monitor: SafetyMonitor) -> Reading:
    pose, depth, intrinsics, done = (instant[topic] for topic in _FRAME)
    safety = monitor.check(pose, depth, intrinsics, done.action, done.result)
    return Reading(stamp, pose, safety, done.result, instant.get(topics.TRUTH))
