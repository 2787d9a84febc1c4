"""The episodes in a bag of our graph, worked out again from its sensor messages and commands.

It may be an episode's own bag, or one that `ros2 bag record` made of a whole run, so messages are matched by
stamp. Warnings and collisions come from depth and odometry, not from what the live monitor said.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from industrynav_ros.core.actions import Result
from industrynav_ros.core.records import Attempt, Ending, StepRecord, Usage
from industrynav_ros.perception.monitor import SafetyMonitor, SafetyStatus, is_collision
from industrynav_ros.runs.bag.reader import read_entries
from industrynav_ros.runs.sequence import Reading, record_step
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.payloads import EpisodeState
from industrynav_ros.runs.wire.topics import Topic

NEEDED: tuple[Topic[Any], ...] = (topics.EPISODE, topics.ACTION_RESULT, topics.ODOM)
_SMALL: tuple[Topic[Any], ...] = (*NEEDED, topics.COMMAND, topics.CAMERA_INFO, topics.TRUTH, topics.DECISION)
ON_A_ROBOT: Mapping[Topic[Any], str] = {
    topics.ODOM: "step/odom",
    topics.DEPTH: "step/depth",
    topics.CAMERA_INFO: "step/camera_info",
}
"""A live robot's graph has each step's frame there, since the usual names carry its drivers' streams."""
_UNSEEN = SafetyStatus(warning=False, nearest=None, collision=False, corridor_clear=False)


@dataclass(frozen=True)
class Replayed:
    label: str
    attempt: Attempt
    has_depth: bool
    """Whether the bag holds the frame of every step. If not, the warnings are unknown."""


@dataclass(frozen=True)
class _Span:
    state: EpisodeState
    stamps: list[int]
    """Of its frames."""


def replay(path: Path, namespace: str = "", on_a_robot: bool = False) -> list[Replayed]:
    """Every episode whose beginning was recorded. None is, if the recorder left the commands out."""
    recording = _Recording(path, namespace, ON_A_ROBOT if on_a_robot else {})
    return [] if recording.lacks_commands else [recording.replay(span) for span in recording.spans]


class _Recording:
    def __init__(self, path: Path, namespace: str, renamed: Mapping[Topic[Any], str]) -> None:
        self._path, self._namespace, self._renamed = path, namespace, renamed
        self._values: dict[Topic[Any], dict[int, Any]] = defaultdict(dict)
        self._started: dict[int, EpisodeState] = {}
        for topic, stamp, _, value in read_entries(path, self._named(*_SMALL)):
            # One episode's end has the same stamp as the next one's start.
            is_start = topic is topics.EPISODE and not value.ending
            (self._started if is_start else self._values[topic])[stamp] = value
        self.spans = list(self._spans())
        self._looks = dict(self._look())

    @property
    def lacks_commands(self) -> bool:
        return not self._values[topics.COMMAND] and any(len(span.stamps) > 1 for span in self.spans)

    def replay(self, span: _Span) -> Replayed:
        steps = tuple(self._steps(span))
        ended = self._values[topics.EPISODE].get(span.stamps[-1])
        if len(steps) < len(span.stamps) - 1 or any(step.step != index for index, step in enumerate(steps)):
            ending = Ending("cut", "The bag lacks the odometry, command or result of a step.")
        else:
            ending = ended.ending if ended else Ending("cut", "The bag ends before the episode does.")
        answers = filter(None, map(self._values[topics.DECISION].get, span.stamps))
        attempt = Attempt(span.state.task, steps, ending, Usage.total(answer.usage for answer in answers))
        return Replayed(span.state.row, attempt, all(stamp in self._looks for stamp in span.stamps[:-1]))

    def _named(self, *wanted: Topic[Any]) -> Mapping[str, Topic[Any]]:
        return {f"{self._namespace}/{self._renamed.get(topic, topic.name)}": topic for topic in wanted}

    def _spans(self) -> Iterator[_Span]:
        results, announced = self._values[topics.ACTION_RESULT], sorted(self._started)
        stamps = sorted(results)
        resets = [index for index, stamp in enumerate(stamps) if results[stamp].action is None]
        for first, end in pairwise([*resets, len(stamps)]):
            if known := bisect_right(announced, stamps[first]):
                yield _Span(self._started[announced[known - 1]], stamps[first:end])

    def _look(self) -> Iterator[tuple[int, SafetyStatus]]:
        """A second pass, which holds one depth image at a time."""
        tasks = {stamp: span.state.task for span in self.spans for stamp in span.stamps}
        for _, stamp, _, depth in read_entries(self._path, self._named(topics.DEPTH, topics.DEPTH_PNG)):
            pose, camera = self._values[topics.ODOM].get(stamp), self._values[topics.CAMERA_INFO].get(stamp)
            if (
                (task := tasks.get(stamp))
                and pose
                and camera
                and depth.shape == (camera.height, camera.width)
            ):
                yield (
                    stamp,
                    SafetyMonitor(task.protocol, task.camera).check(pose, depth, camera, None, Result.DONE),
                )

    def _steps(self, span: _Span) -> Iterator[StepRecord]:
        poses, commands = self._values[topics.ODOM], self._values[topics.COMMAND]
        for start, end in pairwise(span.stamps):
            if start in poses and end in poses and start in commands:
                done, answer = (
                    self._values[topics.ACTION_RESULT][end],
                    self._values[topics.DECISION].get(start),
                )
                task, covered = span.state.task, poses[start].distance_to(poses[end])
                # A robot falls short for many reasons, so only its bumper or a stall tells of contact.
                blocked = done.result is Result.BLOCKED
                hit = (
                    blocked if task.camera else is_collision(task.protocol, done.action, done.result, covered)
                )
                before = Reading(start, poses[start], self._looks.get(start, _UNSEEN))
                truth = self._values[topics.TRUTH].get(end)
                after = Reading(
                    end, poses[end], replace(_UNSEEN, collision=hit), done.result, truth, done.stop
                )
                yield record_step(commands[start], before, after, answer.reasoning if answer else "")
